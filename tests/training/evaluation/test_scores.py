"""Scores small enough to check by hand."""

import pytest

from clinic.core.transcript import TaggedTranscript, Tags, Word
from clinic.tagging.features import Token
from clinic.training.corpora.labels import LabelledSide
from clinic.training.corpora.recordings import ReferenceTranscript
from clinic.training.evaluation.counts import DetectionCounts
from clinic.training.evaluation.incremental import replay_updates, score_latency_and_stability
from clinic.training.evaluation.speech import score_speech
from clinic.training.evaluation.tags import score_by_class, score_tags
from tests.builders import marked


def side(markup):
    words, tags = marked(markup)
    return LabelledSide.of("A", list(map(Token, words)), tags)


def test_counts_are_summed_over_sides_before_dividing():
    true = [side("[ a + a ] {F uh } b / [ c d + c e ] /"), side("[ f + f ] g /")]
    found = [marked("[ a + a ] {F uh } b c d c e /")[1], marked("f {F f } g /")[1]]
    figures = score_tags(true, found)
    assert figures["F_rpS"] == pytest.approx(2 * 1 / (1 + 3))
    assert figures["F_e"] == pytest.approx(2 * 1 / (2 + 1))
    assert figures["F_rm"] == pytest.approx(2 * 1 / (1 + 4))
    assert figures["F_uttSeg"] == pytest.approx(2 * 2 / (2 + 3))
    classes = score_by_class(true, found)
    assert (classes["F_repeat"], classes["F_substitution"], classes["F_delete"]) == (2 / 3, 0, None)


def test_in_windows_the_smaller_count_are_hits():
    assert DetectionCounts.in_windows([1, 2, 9.9, 25], [3, 10, 29]) == DetectionCounts(
        hits=2, found=4, true=3
    )


def test_an_immediate_detection_counts_as_one(tagger):
    assert score_latency_and_stability(tagger, [side("and [ I + I ] like it /")])["FTD_words"] == 1


def test_a_recognisers_update_replaces_the_words_that_it_covers(tagger):
    updates = [[Token("I", 0, 1), Token("sea", 1, 2)], [Token("see", 1, 2), Token("it", 2, 3)]]
    assert [token.text for token in replay_updates(tagger, updates).tokens] == ["I", "see", "it"]


def test_speech_is_scored_verbatim():
    true = [Word(text, "P") for text in "Um I I wa- went OK".split()] + [Word("good", "D")]
    found = tuple(Word(text, "1") for text in "er, I went okay. Good".split())
    transcript = TaggedTranscript(found, tags=(Tags(),) * len(found))
    figures = score_speech(ReferenceTranscript(true), transcript).figures()
    assert (figures["WER"], figures["filler_recall"], figures["right_speaker"]) == (1 / 6, 1, 4 / 5)
    assert (figures["repeats_true"], figures["repeats_written"]) == (1, 0)
