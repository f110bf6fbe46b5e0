"""Weigh each proposed test against the next: it may be a practice, or the two may be one test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from clinic.core.administrations import Administration, Test, TestKind
from clinic.core.scores import FLUENCY_KINDS
from clinic.core.transcript import Role
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.rules import rules_for

_MAX_WORDS_BETWEEN = 10  # Of two administrations that follow each other at once.
_OVERRUN_S, _UNDERRUN_S = 8, 20  # How far from its time limit one administration may end.
_USUAL_LETTERS = frozenset("FASCLP")  # Those of the standard tests, which nobody practises with.
_MAX_PRACTICE_WORDS, _MAX_PRACTICE_S = 5, 10


@dataclass(frozen=True)
class Proposal:
    administration: Administration
    """It has the likeliest kind and cue. A picture has a cue only from a battery or a person."""
    probability: float
    """That a test of this kind and cue was given here."""
    is_sure: bool
    """If not, it is an open question and gets no score."""


def join_reminders(
    proposals: Sequence[Proposal], dialogue: Dialogue, battery: Sequence[Test]
) -> list[Proposal]:
    """Make one test of two with one cue that share one minute: the second was only a reminder."""
    joined: list[Proposal] = []
    for proposal in proposals:
        if joined and _share_one_clock(
            joined[-1].administration, proposal.administration, dialogue
        ):
            first = joined.pop()
            test = (
                proposal if proposal.administration.test in battery else first
            ).administration.test
            start, stop = (
                first.administration.positions.start,
                proposal.administration.positions.stop,
            )
            proposal = Proposal(
                replace(first.administration, test=test, positions=range(start, stop)),
                max(first.probability, proposal.probability),
                first.is_sure or proposal.is_sure,
            )
        joined.append(proposal)
    return joined


def _share_one_clock(first: Administration, second: Administration, dialogue: Dialogue) -> bool:
    if not _are_same_fluency(first, second) or first.instruction_end is None:
        return False
    words = dialogue.transcript.words
    following = words[min(second.positions.stop, len(words) - 1)]
    start, end = words[first.instruction_end].end, following.start
    if start is None or end is None:
        return False
    limit_s = first.test.seconds or rules_for(first.test).seconds
    return limit_s - _UNDERRUN_S <= end - start <= limit_s + _OVERRUN_S


def settle_practice(
    proposals: Sequence[Proposal], dialogue: Dialogue, battery: Sequence[Test]
) -> Iterator[Proposal]:
    """Take a few quick words before the first real letter for a practice, or else ask.

    It is surely a practice, and is left out, if a battery lacks its letter but has the next one.
    """
    kinds = [proposal.administration.test.kind for proposal in proposals]
    first = kinds.index(TestKind.LETTER) if TestKind.LETTER in kinds else None
    for number, proposal in enumerate(proposals):
        own = proposal.administration
        is_followed = number == first and kinds[number + 1 : number + 2] == [TestKind.LETTER]
        is_expected = own.test in battery or own.test.cue in _USUAL_LETTERS
        if not is_followed or is_expected or own.instruction_end is None:
            yield proposal
            continue
        words = dialogue.transcript.words
        after = range(own.instruction_end + 1, own.positions.stop)
        answers = [i for i in after if dialogue.roles.get(words[i].speaker) is Role.PATIENT]
        if not answers or len(answers) > _MAX_PRACTICE_WORDS:
            yield proposal
            continue
        start, end = words[own.instruction_end].end, words[answers[-1] + 1].start
        if start is not None and end is not None and end - start > _MAX_PRACTICE_S:
            yield proposal
        elif proposals[number + 1].administration.test not in battery:
            yield replace(proposal, is_sure=False)


def doubt_by_neighbours(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Make questions of the proposals that their neighbours put in doubt.

    Where a fluency test is at once followed by the same test, the examiner may have started it
    again or only reminded the patient of it. After an unsure trial, later numbers are unsure.
    """
    doubted = set()
    for number, pair in enumerate(pairwise(proposals)):
        first, second = (proposal.administration for proposal in pair)
        if _is_given_again(first, second):
            doubted |= {number, number + 1}
        are_trials = first.test.kind is second.test.kind is TestKind.WORD_LIST
        if (
            are_trials
            and _are_adjacent(first, second)
            and (number in doubted or not pair[0].is_sure)
        ):
            doubted.add(number + 1)
    return [replace(p, is_sure=False) if n in doubted else p for n, p in enumerate(proposals)]


def _is_given_again(first: Administration, second: Administration) -> bool:
    return _are_same_fluency(first, second) and _are_adjacent(first, second)


def _are_same_fluency(first: Administration, second: Administration) -> bool:
    is_same = first.test.kind is second.test.kind and first.test.cue == second.test.cue
    return is_same and first.test.kind in FLUENCY_KINDS


def _are_adjacent(first: Administration, second: Administration) -> bool:
    return first.positions.stop + _MAX_WORDS_BETWEEN >= second.positions.start
