"""The states that a turn can be in, and their probabilities over a whole visit.

A turn is outside any test, or in one of three phases of a test of some kind. A test begins with its
opening, may have more turns of instruction, and then has its answers. It never goes back from the
answers to the instruction, so a prompt during the minute can't restart the clock.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from clinic.core.administrations import TestKind
from clinic.scoring.finding.turns import RoleTurn

Floats = NDArray[np.float64]


class Phase(IntEnum):
    OPENING = 0
    """The examiner's turn in which the instruction begins."""
    INSTRUCTION = 1
    """The rest of it, with any examples, practice and questions."""
    ANSWERS = 2
    """Everything from there to the test's end, the examiner's prompts and "stop" included."""


KINDS = tuple(TestKind)
OUTSIDE = 0
STATE_COUNT = 1 + len(KINDS) * len(Phase)
IMPOSSIBLE = -200.0
"""A score that rules a state out. It is finite, so that some path always remains."""
MAX_SILENCE_IN_INSTRUCTION_S = 10.0


def states_of(kinds: Iterable[TestKind], phases: Sequence[Phase] = tuple(Phase)) -> list[int]:
    return [1 + KINDS.index(kind) * len(Phase) + phase for kind in kinds for phase in phases]


def split_state(state: int) -> tuple[TestKind, Phase]:
    """Return the kind and the phase of a state within a test."""
    kind, phase = divmod(state - 1, len(Phase))
    return KINDS[kind], Phase(phase)


def _allowed_moves() -> Floats:
    moves = np.zeros((STATE_COUNT, STATE_COUNT))
    moves[:, [OUTSIDE, *states_of(KINDS, [Phase.OPENING])]] = 1
    for kind in KINDS:
        opening, instruction, answers = states_of([kind])
        moves[[opening, instruction], instruction] = 1
        moves[[opening, instruction, answers], answers] = 1
    return moves


MOVES = _allowed_moves()
"""(earlier state, later state): 1 where one may follow the other, and else 0."""


def rule_out_states(turns: Sequence[RoleTurn]) -> Floats:
    """Return (turn, state) scores that are `IMPOSSIBLE` where a turn can't be in a state."""
    scores = np.zeros((len(turns), STATE_COUNT))
    openings = states_of(KINDS, [Phase.OPENING])
    timed_instructions = states_of([TestKind.CATEGORY, TestKind.LETTER], [Phase.INSTRUCTION])
    for row, turn in zip(scores, turns, strict=True):
        if not turn.is_examiners:
            row[openings] = IMPOSSIBLE
        if turn.silence_before_s >= MAX_SILENCE_IN_INSTRUCTION_S:
            row[timed_instructions] = IMPOSSIBLE
    return scores


def state_probabilities(scores: Floats, moves: Floats, first: Floats) -> Floats:
    """Return each state's probability at each step, by the forward-backward algorithm.

    `scores` is (step, ..., state), in logarithms. `moves` weighs each move from one state to the
    next, and `first` each state at the first step.
    """
    weights = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), IMPOSSIBLE))
    forward, backward = np.empty_like(weights), np.ones_like(weights)
    arriving = first
    for step, weight in enumerate(weights):
        forward[step] = _normalise(arriving * weight)
        arriving = forward[step] @ moves
    for step in reversed(range(len(weights) - 1)):
        backward[step] = _normalise((backward[step + 1] * weights[step + 1]) @ moves.T)
    return _normalise(forward * backward)


def _normalise(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
