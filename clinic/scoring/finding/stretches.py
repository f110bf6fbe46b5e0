"""Divide a visit's turns into stretches, one for each administration of a test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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

_AFTER_CLOSING = 0.6
_MAX_REMARK_WORDS = 2  # Whether so short a reply is inside a test hardly bears on its score.


@dataclass(frozen=True)
class TestStretch:
    """The turns of one administration."""

    kind: TestKind
    instruction: Sequence[ReadTurn]
    answers: Sequence[ReadTurn]
    kinds: dict[TestKind, float]
    """The probability of each kind. What is left of 1 is the probability that it is no test."""
    boundaries: float
    """The probability of the least certain turn that decides its clock or its answers."""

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

    is_answering = probabilities[:, states_of(KINDS, [Phase.ANSWERS])].sum(axis=1)
    certainties = [1.0]
    # The instruction's last turn sets the clock.
    asked = [number for number in instruction if turns[number].turn.is_examiners]
    certainties += [1 - is_answering[number] for number in asked[-1:]]
    # Up to the last reply, no turn may be a new instruction or an end.
    replies = [n for n in replies if len(turns[n].turn.words) > _MAX_REMARK_WORDS] or replies
    certainties += [is_answering[number] for number in answers if replies and number <= replies[-1]]
    # The patient's next words, unless another test comes first, must not be further answers.
    for number in range(run[-1] + 1, len(turns)):
        if path[number] != OUTSIDE or turns[number].turn.role is Role.PATIENT:
            # What follows the examiner's last word is seldom answers, and so weighs less.
            is_closed = any(turns[n].turn.is_examiners for n in range(run[-1], number))
            certainties.append(1 - is_answering[number] * (_AFTER_CLOSING if is_closed else 1))
            break
    return TestStretch(
        split_state(path[run[0]])[0],
        [turns[number] for number in instruction],
        [turns[number] for number in answers],
        kinds,
        float(min(certainties)),
    )
