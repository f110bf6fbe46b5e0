"""Propose the administrations in a visit, or in a stretch of it that a person stated."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clinic.core.administrations import Administration, Test, TestKind
from clinic.core.lexicon import is_fragment
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.finding.alignment import align, measure_fit
from clinic.scoring.finding.chain import (
    IMPOSSIBLE,
    KINDS,
    MOVES,
    OUTSIDE,
    STATE_COUNT,
    Phase,
    states_of,
)
from clinic.scoring.finding.cues import CueReader
from clinic.scoring.finding.model import InstructionModel, model_for
from clinic.scoring.finding.stretches import TestStretch, find_stretches
from clinic.scoring.finding.turns import split_turns

SURE = 0.9
"""The least probability of a test's kind and cue at which it is scored without a question."""
SURE_BOUNDARIES = 0.7
"""The same for each turn that decides where a scored test's clock starts, or where it ends."""
_FLUENCY = (TestKind.CATEGORY, TestKind.LETTER)
_MAX_WORDS_BETWEEN = 10  # Of two administrations that follow each other at once.
_WHOLE_INSTRUCTION_WORDS, _CONFIRMING_ANSWERS = 10, 2
_BRIEF_ANSWER_WORDS = 2
_EXPECTED_KIND = 0.5  # Log-odds for opening a test of a kind that the battery has.
_LIKE_TALK = -2.0  # The same for the kinds that ordinary questions and lists most resemble.
_CONTEXT_WORDS = 500  # Read on each side of a stated stretch.
_SECOND_STATED_TEST = -1.0  # Log-odds for each opening within a stated stretch.


@dataclass(frozen=True)
class Proposal:
    administration: Administration
    """It has the likeliest kind and cue. A picture has a cue only from a battery or a person."""
    probability: float
    """That a test of this kind and cue was given here."""
    is_sure: bool
    """If not, it is an open question and gets no score."""


def propose_administrations(
    dialogue: Dialogue, battery: Sequence[Test] = (), *, model: InstructionModel | None = None
) -> list[Proposal]:
    """Return the tests that the examiner gave, in order. They never overlap.

    An administration that matches one of the battery's tests has that very `Test`. Nothing is
    proposed without an examiner, or in a language that has no instruction model.
    """
    language = dialogue.transcript.language
    model = model or model_for(language)
    if model is None:
        return []
    priors = np.zeros(STATE_COUNT)
    priors[states_of([TestKind.OTHER, TestKind.WORD_LIST], [Phase.OPENING])] = _LIKE_TALK
    expected = {test.kind for test in battery} - {TestKind.OTHER}
    priors[states_of(expected, [Phase.OPENING])] += _EXPECTED_KIND
    turns = model.read(split_turns(dialogue.transcript, dialogue.roles))
    stretches = find_stretches(turns, priors, first=MOVES[OUTSIDE])
    if len(stretches) == 1 and not battery and _is_passing_question(stretches[0]):
        return []
    return _identify_tests(stretches, battery, CueReader(model, language))


def _is_passing_question(stretch: TestStretch) -> bool:
    """Say whether a stretch is at most an unsure, unscored test with a word or two for an answer.

    Whether it was a test changes no score and hardly any measure, so it is worth no question.
    """
    scored = sum(share for kind, share in stretch.kinds.items() if kind is not TestKind.OTHER)
    is_brief = len(stretch.answered_words) <= _BRIEF_ANSWER_WORDS
    return is_brief and stretch.kinds[TestKind.OTHER] < SURE and scored < 1 - SURE


def divide_stated_stretch(
    dialogue: Dialogue, positions: range, stated: Test | None = None
) -> list[Proposal]:
    """Return the administrations within a stretch whose ends a person stated.

    Without `stated`, they are proposed as in a whole visit, and there may be none. With it there is
    at least one, all are of its kind, and together they reach from one end of the stretch to the
    other. They have its cue, if it has one, unless there are several and one surely has another.
    """
    language = dialogue.transcript.language
    model = model_for(language)
    window = range(positions.start - _CONTEXT_WORDS, positions.stop + _CONTEXT_WORDS)
    edges = {positions.start, positions.stop}
    turns = split_turns(dialogue.transcript, dialogue.roles, edges, window)
    read = model.read(turns) if model else []
    inside = [each for each in read if each.turn.positions[0] in positions]
    if model is None or not inside:
        return [_take_as_stated(Administration(stated, positions))] if stated else []
    reader = CueReader(model, language)
    if stated is None:
        stretches = find_stretches(inside, np.zeros(STATE_COUNT), first=MOVES[OUTSIDE])
        return _identify_tests(stretches, (), reader)

    priors = np.full(STATE_COUNT, IMPOSSIBLE)
    priors[states_of([stated.kind])] = 0
    priors[states_of([stated.kind], [Phase.OPENING])] = _SECOND_STATED_TEST
    first = np.ones(STATE_COUNT)
    if inside[0].turn.is_examiners:
        first = MOVES[OUTSIDE]
    stretches = find_stretches(inside, priors, first)
    # An opening that nobody answers before the next is only a lead-in to that one.
    stretches = [each for each in stretches if each.answers] or stretches[-1:]
    proposals = _identify_tests(stretches, (), reader)
    starts = [positions.start, *(each.positions.start for each in stretches[1:])]
    divided = []
    for proposal, start, stop in zip(proposals, starts, [*starts[1:], positions.stop], strict=True):
        found = proposal.administration
        own = replace(found, test=stated, positions=range(start, stop))
        stated_cue = reader.name_category(stated.cue) or stated.cue
        differs = len(proposals) > 1 and found.test.cue != stated_cue
        if stated.cue and not differs:
            divided.append(_take_as_stated(own))
        else:
            test = Test(stated.kind) if stated.cue else stated
            own = replace(own, test=replace(test, cue=found.test.cue))
            is_sure = proposal.is_sure or (len(proposals) == 1 and proposal.probability >= SURE)
            divided.append(Proposal(own, proposal.probability, is_sure))
    return divided


def _take_as_stated(administration: Administration) -> Proposal:
    test = administration.test
    needs_cue = test.kind in _FLUENCY and not test.cue
    return Proposal(administration, 0.0 if needs_cue else 1.0, is_sure=not needs_cue)


def _identify_tests(
    stretches: Sequence[TestStretch], battery: Sequence[Test], reader: CueReader
) -> list[Proposal]:
    """Give each stretch its test: one of the battery's where it fits, or else what was heard."""
    heard, fits = [], []
    for stretch, trial in zip(stretches, reader.number_trials(stretches), strict=True):
        kinds = [kind for kind in KINDS if kind is stretch.kind or battery]
        cues = {kind: reader.weigh_cues(stretch, kind, trial) for kind in kinds}
        cue, probability = max(cues[stretch.kind].items(), key=lambda pair: pair[1])
        heard.append(
            _propose(stretch, Test(stretch.kind, cue), probability * stretch.kinds[stretch.kind])
        )
        fits.append(
            [
                stretch.kinds[test.kind] * measure_fit(test, stretch, cues[test.kind], reader)
                for test in battery
            ]
        )
    if not (battery and stretches):
        return _doubt_by_neighbours(heard)

    proposals = []
    for stretch, own, matches in zip(stretches, heard, align(np.array(fits)), strict=True):
        by_test: dict[Test, float] = defaultdict(float)
        for test, match in zip(battery, matches.tolist(), strict=True):
            by_test[test] += match
        test = max(by_test, key=by_test.__getitem__)
        matched = _propose(stretch, test, by_test[test] * sum(stretch.kinds.values()))
        is_extra = by_test[test] < 1 - matches.sum()
        # Which unscored test it was is worth no question.
        is_unnamed = test.kind is TestKind.OTHER and not matched.is_sure
        proposals.append(own if is_extra or is_unnamed else matched)
    return _doubt_by_neighbours(proposals)


def _doubt_by_neighbours(proposals: list[Proposal]) -> list[Proposal]:
    """Make questions of the proposals that their neighbours put in doubt.

    Where a fluency test is at once followed by the same test, the examiner may have started it
    again or only reminded the patient of it. After an unsure trial, later numbers are unsure.
    """
    doubted = set()
    for number, pair in enumerate(pairwise(proposals)):
        first, second = (proposal.administration for proposal in pair)
        is_adjacent = first.positions.stop + _MAX_WORDS_BETWEEN >= second.positions.start
        if first.test == second.test and first.test.kind in _FLUENCY and is_adjacent:
            doubted |= {number, number + 1}
        is_next_trial = first.test.kind is second.test.kind is TestKind.WORD_LIST and is_adjacent
        if is_next_trial and (number in doubted or not pair[0].is_sure):
            doubted.add(number + 1)
    return [replace(p, is_sure=False) if n in doubted else p for n, p in enumerate(proposals)]


def _propose(stretch: TestStretch, test: Test, probability: float) -> Proposal:
    has_boundaries = test.kind is TestKind.OTHER or stretch.boundaries >= SURE_BOUNDARIES
    administration = Administration(test, stretch.positions, stretch.instruction_end)
    is_sure = probability >= SURE and has_boundaries and not _may_be_a_hint(stretch, test)
    return Proposal(administration, probability, is_sure)


def _may_be_a_hint(stretch: TestStretch, test: Test) -> bool:
    """Say whether a few words about a letter or category got too few answers to confirm a test.

    "It begins with P" is a hint in a naming test. A whole instruction needs no answer at all.
    """
    is_brief = len(stretch.instructed_words) < _WHOLE_INSTRUCTION_WORDS
    answers = {word for word in stretch.answered_words if not is_fragment(word)}
    if test.kind is TestKind.LETTER:
        answers = {word for word in answers if word.startswith(test.cue.lower())}
    return test.kind in _FLUENCY and is_brief and len(answers) < _CONFIRMING_ANSWERS
