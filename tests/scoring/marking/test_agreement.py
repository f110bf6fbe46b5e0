"""Marking against real people's lists, and against the synthetic development visits."""

from clinic.core.administrations import Mark
from tests.benchmarks.fluency_lists import mark_lists, read_lists
from tests.scoring.marking.given import count_agreement
from tests.scoring.visits.loader import WRITERS, read_visits


def test_hardly_any_of_real_peoples_animals_are_called_errors(data):
    lists = read_lists(data)
    answers = [
        answer
        for part in ("Nour, test", "memnet, test")
        for answer in mark_lists(lists[part, "animals"], "animals")
    ]
    refused = [answer for answer in answers if answer.mark in (Mark.INTRUSION, Mark.NO_ANSWER)]
    assert len(answers) > 2000
    assert len(refused) <= 0.005 * len(answers)


def test_agreement_on_one_writers_visits_does_not_fall(tagger):
    for counts in count_agreement(read_visits(WRITERS[0]), tagger).values():
        assert counts["trusted"] >= 68
        assert counts["trusted, number correct differs"] <= 5
