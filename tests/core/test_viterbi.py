from itertools import product

import numpy as np
import pytest

from clinic.core.viterbi import best_path, viterbi


@pytest.mark.parametrize("seed", range(20))
def test_no_path_scores_higher(seed):
    random, steps = np.random.default_rng(seed), 1 + seed % 5
    scores, transitions = random.normal(size=(steps, 3)), random.normal(size=(steps - 1, 3, 3))

    def total(path):
        moves = transitions[range(steps - 1), path[:-1], path[1:]]
        return scores[range(steps), path].sum() + moves.sum()

    best = max(map(list, product(range(3), repeat=steps)), key=total)
    assert best_path(scores, transitions).tolist() == best


def test_a_change_that_gains_only_its_cost_is_not_made():
    scores = np.array([[1.0, 0.0], [0.0, 5.0]])
    assert viterbi(scores, np.array([1.0])).tolist() == [1, 1]
    assert viterbi(scores, np.array([0.5])).tolist() == [0, 1]
