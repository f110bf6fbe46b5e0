from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from clinic.core.transcript import RepairKind
from clinic.languages import get_language
from clinic.tagging.features import Token
from clinic.tagging.scheme import BEFORE_FIRST_WORD, STATES, Part, TagState
from clinic.tagging.tagger import Tagger
from clinic.training.batches import epoch_batches
from clinic.training.multilingual.corpora import parse_lines
from clinic.training.multilingual.disfluencies import DisfluencySplicer
from clinic.training.multilingual.phrases import invent_lists, read_phrases
from clinic.training.multilingual.shared import build_shared_model, cut_out_language
from clinic.training.multilingual.typists import as_typed
from clinic.training.multilingual.vocabulary import TranslatedVocabulary
from clinic.training.splicing import join_turns
from clinic.training.targets import disfluency_parts
from models.multilingual.make import LANGUAGES, PHRASES

NEIGHBOURS = SimpleNamespace(similar=lambda word: ["lion", "tiger"])


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.code)
def test_splices_obey_the_tag_grammar_and_keep_the_real_words(language):
    phrases, random = read_phrases(PHRASES, language), Random(1)
    lines = [*phrases.train.strip().splitlines(), *invent_lists(phrases, language, 20, random)]
    side = join_turns(parse_lines(lines, language))
    spliced = DisfluencySplicer(language, phrases, NEIGHBOURS).splice(side, 0.3, random)

    remaining = iter(token.text for token in spliced.tokens)
    assert all(token.text in remaining for token in side.tokens)
    assert {repair.kind for repair in spliced.repairs} == set(RepairKind)
    previous = STATES[BEFORE_FIRST_WORD]
    for tags, part in zip(spliced.tags, disfluency_parts(spliced.tags), strict=True):
        only_edits = part is Part.EDIT and (tags.starts_utterance or previous.only_edits)
        state = TagState(part, tags.starts_utterance, tags.ends_utterance, only_edits)
        assert state.is_possible()
        assert state.may_follow(previous)
        previous = state
    assert as_typed(spliced, random).tags == spliced.tags


def test_before_training_a_word_is_read_as_its_english_translation(tagger):
    german, french = get_language("de"), get_language("fr")
    words = {german: {"die": "the", "katze": "cat"}, french: {"chat": "cat"}}
    vocabularies = {
        language: TranslatedVocabulary({w: {like: 1.0} for w, like in own.items()}, tagger.model)
        for language, own in words.items()
    }
    shared = build_shared_model(tagger.model, vocabularies)
    (side,) = parse_lines(["die Katze chat"], german)
    (batch,) = epoch_batches([(side, 0)], shared, np.random.default_rng(1))
    read = [shared.vocabulary[number] for number in batch.true_words[0]]
    assert read == ["de:die", "de:katze", "<unknown>"]

    own = cut_out_language(shared, german)
    assert own.vocabulary == ["<unknown>", "die", "katze"]
    cats = [shared.vocabulary.index(word) for word in ("cat", "de:katze", "fr:chat")]
    for cat in cats:
        torch.testing.assert_close(shared.network.vectors[cat], own.network.vectors[2])
        torch.testing.assert_close(shared.network.words.weight[cat], own.network.words.weight[2])
    tags = Tagger(own).tag(list(map(Token, ["die", "äh", "die", "Katze"])))
    assert [(each.edit_term, each.reach, each.pos) for each in tags[1:3]] == [
        (True, 0, ""),
        (False, 2, ""),
    ]
