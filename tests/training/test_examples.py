"""Seeded properties of the examples that training makes up."""

from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from clinic.core.transcript import RepairKind
from clinic.languages import ENGLISH
from clinic.tagging.scheme import BEFORE_FIRST_WORD, EDITS, ONSETS, STATES, Part, TagState
from clinic.training.corpora.answers import parse_answer, read_answers
from clinic.training.corpora.labels import (
    drop_repair_end_labels,
    keep_only_repair_labels,
    labelled_sides,
)
from clinic.training.corpora.swda import parse_side
from clinic.training.lessons import blank_lessons
from clinic.training.mixture import Corpus, Mixture
from clinic.training.splicing import Splicer, insert_turns
from clinic.training.targets import disfluency_parts, targets_of
from clinic.training.variation import augment
from clinic.training.vectors import SimilarWords

NOUNS = "lion tiger bear fork spoon knife Monday Friday sister brother".split()


@pytest.fixture(scope="module")
def call():
    rows = []
    for noun in NOUNS * 12:
        tagged = f"we/PRP saw/VBD the/DT {noun}/NN"
        rows.append((f"we saw the {noun}. /", tagged))
        rows.append(("{F uh, } [ we, + we ] saw the " + f"{noun} /", f"uh/UH we/PRP {tagged}"))
    return labelled_sides("1", {"A": parse_side(rows)})[0]


@pytest.fixture(scope="module")
def like_words(call):
    return SimilarWords([call])


def obeys_the_grammar(tags):
    previous = STATES[BEFORE_FIRST_WORD]
    for tag, part in zip(tags, disfluency_parts(tags), strict=True):
        only_edits = part is Part.EDIT and (tag.starts_utterance or previous.only_edits)
        state = TagState(part, tag.starts_utterance, tag.ends_utterance, only_edits)
        if not (state.is_possible() and state.may_follow(previous)):
            return False
        previous = state
    return True


def test_like_words_are_near_in_meaning_and_of_one_part_of_speech(like_words):
    nearest = [like_words.of(word)[0] for word in ("lion", "monday", "sister")]
    assert nearest == ["tiger", "friday", "brother"]
    assert like_words.of("saw") == like_words.of("zorbly") == []


@pytest.mark.parametrize("seed", range(10))
def test_splices_keep_the_real_labels_and_add_well_formed_ones(call, like_words, seed):
    answers, random = read_answers("train"), Random(seed)
    spliced = Splicer(like_words, answers).splice(call, random)

    def said(side, kind):
        texts = [ENGLISH.normalise(token.text) for token in side.tokens]
        return [
            ([texts[i] for i in repair.reparandum], [texts[i] for i in repair.repair])
            for repair in side.repairs
            if repair.kind is kind
        ]

    assert said(spliced, RepairKind.REPEAT) == said(call, RepairKind.REPEAT)
    corrections = said(spliced, RepairKind.SUBSTITUTION)
    assert corrections
    for reparandum, repair in corrections:
        assert sum(a != b for a, b in zip(reparandum, repair, strict=True)) == 1
    assert obeys_the_grammar(insert_turns(spliced, random.sample(answers, 40), 0.3, random).tags)


@pytest.mark.parametrize("seed", range(5))
def test_lessons_stay_with_their_words_through_splices(call, like_words, seed):
    lessons = blank_lessons(len(call.tokens))
    lessons[:, 0] = np.arange(len(lessons))
    splicer = Splicer(like_words, read_answers("heldout"))
    spliced = splicer.splice(replace(call, lessons=lessons), Random(seed))
    kept = np.flatnonzero(~np.isnan(spliced.lessons[:, 0]))
    origins = spliced.lessons[kept, 0].astype(int)
    assert 0.8 * len(lessons) < len(kept) < len(lessons)
    assert [(spliced.tokens[n], spliced.tags[n]) for n in kept] == [
        (call.tokens[n], call.tags[n]) for n in origins
    ]


@pytest.mark.parametrize("uses", [1, 3])
def test_the_parts_of_an_epoch_add_up_to_it(uses):
    sides = [[replace(parse_answer("Yes."), name=str(n))] for n in range(23)]
    mixture = Mixture([Corpus("Some", sides, uses)], ())
    drawn = [side.name for n in range(10) for side, _ in mixture.epoch(Random(n), (n, 10))]
    assert Counter(drawn) == {str(n): uses for n in range(23)}


def test_a_cut_off_word_comes_with_and_without_its_hyphen():
    side = parse_answer("It was [w-, + when] I fell.")
    written = {augment(side, 1, np.random.default_rng(seed))[2].text for seed in range(20)}
    assert written == {"w-", "w"}


def test_no_scored_answer_is_trained_on():
    def texts(split):
        return {tuple(token.text for token in side.tokens) for side in read_answers(split)}

    assert not texts("train") & (texts("heldout") | texts("test"))


def test_every_written_answer_obeys_the_grammar():
    answers = [side for split in ("train", "heldout", "test") for side in read_answers(split)]
    assert [side.tokens for side in answers if not obeys_the_grammar(side.tags)] == []


@pytest.mark.parametrize("seed", range(20))
def test_variation_keeps_the_words_and_their_order_in_time(call, seed):
    tokens = augment(call, 0.5, np.random.default_rng(seed))
    assert [ENGLISH.normalise(t.text) for t in tokens] == [
        ENGLISH.normalise(t.text) for t in call.tokens
    ]
    assert not any(token.end <= token.start for token in tokens)


def test_what_a_corpus_does_not_label_accepts_every_answer():
    side = parse_answer("so [the fork, + {no,} a spoon] is what we need")

    def accepted(side):
        return [set(np.flatnonzero(row)) for row in targets_of(side, {}).part]

    either = {Part.FLUENT, Part.EDIT}
    assert accepted(side)[3:6] == [{Part.EDIT}, {Part.ONSET}, {Part.END}]
    assert accepted(keep_only_repair_labels(side))[:5] == [*[either] * 3, {Part.EDIT}, {Part.ONSET}]
    assert accepted(drop_repair_end_labels(side))[4] == ONSETS
    assert accepted(drop_repair_end_labels(side))[5] == set(Part) - ONSETS - EDITS
    boundaries = targets_of(keep_only_repair_labels(side), {}).boundary.sum(axis=1)
    assert boundaries[:7].tolist() == [2, 2, 1, 1, 1, 2, 4]
