"""Viterbi's search for the best sequence of states."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]


def best_path(scores: Scores, transitions: Scores) -> NDArray[np.int64]:
    """Return the state at each step on the path with the highest total score.

    `scores` is (step, state). `transitions` is (step - 1, earlier state, later state), and is added
    for each move from one step to the next. In a tie, the path stays in its state.
    """
    totals = [scores[0]]
    for transition, row in zip(transitions, scores[1:], strict=True):
        totals.append((totals[-1][:, None] + transition).max(axis=0) + row)

    path = [int(totals[-1].argmax())]
    for step in reversed(range(len(transitions))):
        later = path[-1]
        arrivals = totals[step] + transitions[step, :, later]
        earlier = int(arrivals.argmax())
        path.append(later if arrivals[later] == arrivals[earlier] else earlier)
    return np.array(path[::-1])


def viterbi(scores: Scores, costs: Scores) -> NDArray[np.int64]:
    """Return the best path through (step, state) scores when every change of state has a cost.

    `costs` has one value for each two neighbouring steps, whichever states they are in.
    """
    is_change = 1 - np.eye(scores.shape[1])
    return best_path(scores, -costs[:, None, None] * is_change)
