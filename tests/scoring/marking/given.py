"""Fluency administrations whose boundaries are known, for testing the marking alone."""

import re
from dataclasses import replace
from itertools import groupby

from clinic.core.administrations import Administration
from clinic.core.tasks import Mark
from clinic.scoring.marking.fluency import mark_fluency
from tests.scoring.visits.loader import PATIENT

# How these visits' examiners start the clock, when they do so in a later turn than their first.
_GO = re.compile(r"\b(go|begin|now|ahead|letter is \w|sorry \w)$")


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
