"""The held-out synthetic visits beside this file, which no rule or model was fitted on."""

from pathlib import Path

import clinic
from models.tasks.visits import read_synthetic_visits
from tests.builders import timed_words, typed, write, write_csv


def held_out_visits():
    return read_synthetic_visits(Path(__file__).with_name("visits_test.txt"))


def analysed(visit, number, folder):
    """In turn: as typed, without punctuation or capitals, and with word times."""
    if number % 3 == 2:
        rows = [("speaker", "start", "end", "word"), *timed_words(visit.turns)]
        return clinic.analyze(write_csv(folder / f"{number}.csv", rows))
    turns = visit.unpunctuated().turns if number % 3 else visit.turns
    return clinic.analyze(write(folder / f"{number}.txt", typed(turns)))


def found_tasks(visit, analysis):
    """The name, first turn and stop of each."""
    turn_of = [n for n, (_, text) in enumerate(visit.turns) for _ in text.split()]
    assert len(turn_of) == len(analysis.transcript.words)
    return [(name, turn_of[own[0]], turn_of[own[-1]] + 1) for name, own in analysis.tasks]
