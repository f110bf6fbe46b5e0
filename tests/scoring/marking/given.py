"""Fluency administrations whose boundaries are known, for testing the marking alone."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby

from clinic.core.administrations import Administration, Mark
from clinic.scoring.marking.fluency import mark_fluency
from tests.scoring.visits.loader import PATIENT

# How these visits' examiners start the clock, when they do so in a later turn than their first.
_GO = re.compile(r"\b(go|begin|(start|okay) now|ahead|letter is \w|sorry \w)$")


def true_administration(visit, given):
    """The labels have no instruction's end. It is the examiner's last word before the list."""
    positions = visit.positions(given)
    runs = groupby(positions, lambda i: visit.words[i].speaker)
    turns = [(speaker, list(own)) for speaker, own in runs]
    lengths = [len(own) if speaker == PATIENT else 0 for speaker, own in turns]
    end = turns[0][1][-1]
    for speaker, own in turns[1 : lengths.index(max(lengths))]:
        text = re.sub(r"[^\w ]", "", " ".join(visit.words[i].text for i in own).lower())
        if speaker == "Examiner" and _GO.search(text):
            end = own[-1]
    return Administration(given.test, positions, end)


def mark_visit(visit, dialogue):
    """Yield each fluency test of a visit under each of its rule sets, with the true counts."""
    for given in visit.tests:
        if given.default is None:
            continue
        stated = true_administration(visit, given)
        default = replace(stated, test=replace(stated.test, rules=""))
        for rules, administration, truth in (
            ("default", default, given.default),
            ("battery", stated, given.battery),
        ):
            score = mark_fluency(dialogue, administration, PATIENT, {}, is_recognised=False)
            yield given, rules, score, (truth.correct, truth.repeats, truth.errors)


def counts(score):
    return tuple(score.count(mark) for mark in (Mark.CORRECT, Mark.REPEAT, Mark.INTRUSION))


def count_agreement(visits, tagger):
    """Count the tests, those with a trusted score, and the scores that differ from the labels."""
    tallies = defaultdict(Counter)
    for visit in visits:
        for _, rules, score, truth in mark_visit(visit, visit.dialogue(tagger)):
            is_trusted = score is not None and score.is_trusted
            found = counts(score) if score else (None,)
            tallies[rules].update(
                {
                    "tests": 1,
                    "number correct agrees": found[0] == truth[0],
                    "trusted": is_trusted,
                    "trusted, number correct differs": is_trusted and found[0] != truth[0],
                    "trusted, differs by two or more": is_trusted and abs(found[0] - truth[0]) > 1,
                    "trusted, any count differs": is_trusted and found != truth,
                }
            )
    return tallies
