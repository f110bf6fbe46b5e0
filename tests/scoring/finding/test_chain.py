from itertools import pairwise, product

import numpy as np
import pytest

from clinic.scoring.finding.alignment import align
from clinic.scoring.finding.chain import state_probabilities


@pytest.mark.parametrize("seed", range(5))
def test_state_probabilities_equal_the_sum_over_every_path(seed):
    random = np.random.default_rng(seed)
    scores, moves, first = random.normal(size=(4, 3)), random.random((3, 3)), random.random(3)
    moves[2, 1] = 0
    expected = np.zeros((4, 3))
    for path in product(range(3), repeat=4):
        weight = first[path[0]] * np.prod([moves[a, b] for a, b in pairwise(path)])
        expected[range(4), path] += weight * np.exp(scores[range(4), path].sum())
    expected /= expected.sum(axis=1, keepdims=True)
    assert state_probabilities(scores, moves, first) == pytest.approx(expected)


def test_alignment_follows_the_fit_through_skips_repeats_and_extras():
    fits = np.array([[0, 0, 1], [1, 0, 0], [1, 0, 0], [0, 0, 0]], dtype=float)
    assert align(fits) == pytest.approx(fits, abs=0.01)


def test_alignment_goes_by_the_order_where_the_fit_does_not_decide():
    fits = np.array([[1, 0, 0], [0.6, 0.6, 0.6], [0, 0, 1]])
    assert align(fits)[1, 1] > 0.9
