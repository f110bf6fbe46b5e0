"""Divide a visit's turns into stretches, one for each administration of a test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clinic.core.administrations import TestKind
from clinic.core.transcript import Role
from clinic.core.viterbi import best_path
from clinic.scoring.finding.chain import (
    KINDS,
    MOVES,
    OUTSIDE,
    Floats,
    Phase,
    split_state,
    state_probabilities,
    states_of,
)
from clinic.scoring.finding.model import ReadTurn

_LIKELY = 0.3  # The least probability of a turn's other state that makes rival bounds.
_AFTER_CLOSING = 0.6
_MAX_REMARK_WORDS = 2  # Whether so short a reply is inside a test hardly bears on its score.


class Bounds(NamedTuple):
    positions: range
    instruction_end: int | None


@dataclass(frozen=True)
class TestStretch:
    """The turns of one administration."""

    kind: TestKind
    instruction: Sequence[ReadTurn]
    answers: Sequence[ReadTurn]
    kinds: dict[TestKind, float]
    """The probability of each kind. What is left of 1 is the probability that it is no test."""
    rivals: Sequence[Bounds]
    """The other bounds that it may well have."""

    @property
    def positions(self) -> range:
        turns = [*self.instruction, *self.answers]
        first = turns[0].beginning if self.instruction else turns[0].turn.positions[0]
        return range(first, turns[-1].turn.positions[-1] + 1)

    @property
    def examiners_turns(self) -> list[ReadTurn]:
        """The examiner's turns in the instruction."""
        return [each for each in self.instruction if each.turn.is_examiners]

    @property
    def instruction_end(self) -> int | None:
        return self.examiners_turns[-1].turn.positions[-1] if self.examiners_turns else None

    @cached_property
    def instructed_words(self) -> list[str]:
        return [word for each in self.examiners_turns for word in each.turn.words]

    @cached_property
    def answered_words(self) -> list[str]:
        patients = (each.turn for each in self.answers if each.turn.role is Role.PATIENT)
        return [word for turn in patients for word in turn.words]


def find_stretches(turns: Sequence[ReadTurn], priors: Floats, first: Floats) -> list[TestStretch]:
    """Return the likeliest administrations in order.

    `priors` is added to each turn's scores, and `first` weighs the states of the first turn.
    """
    if not turns:
        return []
    scores = np.array([each.scores for each in turns]) + priors
    probabilities = state_probabilities(scores, MOVES, first)
    with np.errstate(divide="ignore"):
        moves = np.broadcast_to(np.log(MOVES), (len(turns) - 1, *MOVES.shape))
        path = best_path(np.log(probabilities), moves).tolist()

    runs: list[list[int]] = []
    for number, state in enumerate(path):
        if state == OUTSIDE:
            continue
        if not runs or split_state(state)[1] is Phase.OPENING:
            runs.append([])
        runs[-1].append(number)
    return [_describe_run(run, turns, path, probabilities) for run in runs]


def _describe_run(
    run: list[int], turns: Sequence[ReadTurn], path: list[int], probabilities: Floats
) -> TestStretch:
    answers = [number for number in run if split_state(path[number])[1] is Phase.ANSWERS]
    instruction = run[: len(run) - len(answers)]
    replies = [number for number in answers if turns[number].turn.role is Role.PATIENT]
    telling = max(replies, key=lambda number: len(turns[number].turn.words), default=run[-1])
    kinds = {kind: float(probabilities[telling, states_of([kind])].sum()) for kind in KINDS}

    stretch = TestStretch(
        split_state(path[run[0]])[0],
        [turns[number] for number in instruction],
        [turns[number] for number in answers],
        kinds,
        rivals=(),
    )
    rivals = [
        *_find_rival_starts(stretch, instruction, turns, probabilities),
        *_find_rival_ends(stretch, answers, turns, probabilities),
        *_find_later_end(stretch, run[-1], turns, path, probabilities),
    ]
    return replace(stretch, rivals=rivals)


def _chance_of(phase: Phase, probabilities: Floats) -> float:
    return float(probabilities[states_of(KINDS, [phase])].sum())


def _find_rival_starts(
    stretch: TestStretch, instruction: list[int], turns: Sequence[ReadTurn], probabilities: Floats
) -> Iterator[Bounds]:
    """Yield an earlier start of the clock, if the instruction's last turn may be only a prompt."""
    asked = [number for number in instruction if turns[number].turn.is_examiners]
    if asked and _chance_of(Phase.ANSWERS, probabilities[asked[-1]]) > _LIKELY:
        if len(asked) > 1:
            yield Bounds(stretch.positions, turns[asked[-2]].turn.positions[-1])
        else:  # Its answers may all belong to the test before it.
            yield Bounds(stretch.positions[:1], stretch.positions[0])


def _find_rival_ends(
    stretch: TestStretch, answers: list[int], turns: Sequence[ReadTurn], probabilities: Floats
) -> Iterator[Bounds]:
    """Yield other bounds for each turn up to the last reply that may not be among the answers."""
    replies = [number for number in answers if turns[number].turn.role is Role.PATIENT]
    replies = [n for n in replies if len(turns[n].turn.words) > _MAX_REMARK_WORDS] or replies
    for number in answers:
        own, chances = turns[number].turn.positions, probabilities[number]
        if not replies or number > replies[-1] or _chance_of(Phase.ANSWERS, chances) >= 1 - _LIKELY:
            continue
        instructing = _chance_of(Phase.INSTRUCTION, chances)
        if instructing > 1 - _chance_of(Phase.ANSWERS, chances) - instructing:
            yield Bounds(stretch.positions, own[-1])
        else:
            yield Bounds(range(stretch.positions.start, own[0]), stretch.instruction_end)


def _find_later_end(
    stretch: TestStretch,
    last: int,
    turns: Sequence[ReadTurn],
    path: list[int],
    probabilities: Floats,
) -> Iterator[Bounds]:
    """Yield a later end, if the patient's next words may be further answers."""
    following = range(last + 1, len(turns))
    reply = next((n for n in following if turns[n].turn.role is Role.PATIENT), None)
    if reply is None:
        return
    decisive = next(n for n in following if path[n] != OUTSIDE or n == reply)
    # What follows the examiner's last word is seldom answers, and so weighs less.
    is_closed = any(turns[n].turn.is_examiners for n in range(last, decisive))
    is_further = _chance_of(Phase.ANSWERS, probabilities[decisive])
    if is_further * (_AFTER_CLOSING if is_closed else 1) > _LIKELY:
        stop = turns[reply].turn.positions[-1] + 1
        yield Bounds(range(stretch.positions.start, stop), stretch.instruction_end)
