"""Gaps, overlaps and floor share, where only each turn as a whole has a time."""

import pytest

import clinic
from clinic.exports.tables import TURNS
from tests.builders import timed_turns, word_table, write_csv

BETWEEN_TURNS = (
    "gaps",
    "gap_mean_seconds",
    "floor_share",
    "conversation_gaps_per_minute",
    "conversation_overlaps_per_minute",
    "conversation_speaker_changes_per_minute",
)


def analyse(path, rows):
    return clinic.analyze(write_csv(path, [("speaker", "start", "end", "text"), *rows]))


def test_turn_times_give_what_word_times_give_between_turns_and_no_pauses(tmp_path):
    by_turn = analyse(tmp_path / "turns.csv", timed_turns()).patient.measures
    by_word = clinic.analyze(word_table(tmp_path / "words.csv")).patient.measures
    assert by_turn["gaps"] == 2
    assert [by_turn[name] for name in BETWEEN_TURNS] == [by_word[name] for name in BETWEEN_TURNS]
    assert {by_turn[name] for name in ("long_pauses", "speaking_seconds", "phonation_rate")} == {
        None
    }


def test_an_overlap_a_backchannel_and_speech_without_words(tmp_path):
    analysis = analyse(
        tmp_path / "a.csv",
        [
            ("Doctor", 0, 4, "How have you been since the last visit?"),
            ("Patient", 3.5, 13.5, "I have not been sleeping well at all."),
            ("Doctor", 8, 9, "Mm-hm."),
            ("Patient", 13.6, 19, "[inaudible]"),
            ("Doctor", 20, 22, "Tell me more."),
        ],
    )
    measures = analysis.patient.measures
    assert measures["conversation_overlaps_per_minute"] == pytest.approx(2 / (22 / 60), abs=1e-3)
    assert measures["floor_share"] == pytest.approx(15.5 / 22.5, abs=1e-3)
    assert [row["gap_before"] for row in TURNS.rows(analysis)] == [None, -0.5, None, 1]


def test_turns_that_all_end_where_the_next_starts_measure_no_gaps(tmp_path):
    rows = [(speaker, start, end + 1, text) for speaker, start, end, text in timed_turns()]
    measures = analyse(tmp_path / "a.csv", rows).patient.measures
    assert {measures[name] for name in BETWEEN_TURNS} == {None}
