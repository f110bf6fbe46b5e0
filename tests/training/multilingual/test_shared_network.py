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
from clinic.training.multilingual.shared import SHARED, build_shared_model, cut_out_language
from clinic.training.multilingual.typists import as_typed
from clinic.training.splicing import join_turns
from clinic.training.targets import disfluency_parts
from models.multilingual.make import LANGUAGES, PHRASES

NEIGHBOURS = SimpleNamespace(similar=lambda word, language: ["lion", "tiger"])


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


def test_a_language_is_cut_out_with_the_weights_that_its_words_trained():
    torch.manual_seed(1)
    entries = ["<unknown>", "die", "fr:die", "de:die", "de:katze"]
    vectors = torch.randn(len(entries), SHARED.vector_size)
    shared = build_shared_model(SimpleNamespace(entries=entries, vectors=vectors), ["NOUN"])
    torch.nn.init.normal_(shared.network.words.weight)
    german = get_language("de")
    sides = parse_lines(["die Katze chat"], german)
    (batch,) = epoch_batches([(sides[0], 0)], shared, np.random.default_rng(1))
    assert batch.true_words.tolist() == [[3, 4, 0]]

    own = cut_out_language(shared, german)
    assert own.vocabulary == ["<unknown>", "die", "katze"]
    assert torch.equal(own.network.words.weight, shared.network.words.weight[[0, 3, 4]])
    assert torch.equal(own.network.vectors, shared.network.vectors[[0, 3, 4]])
    with torch.no_grad():
        tags = Tagger(own).tag([Token("die"), Token("äh"), Token("Katze")])
    assert tags[1].edit_term
    assert [each.pos for each in tags] == [""] * 3
