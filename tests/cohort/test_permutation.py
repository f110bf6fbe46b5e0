"""The permutation test is of the very model that was validated."""

from dataclasses import replace

import numpy as np
import pytest

from clinic.cohort.fitting.permutation import _does_as_well, permutation_test
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.cohort.fitting.validation import Validation
from tests.benchmarks.coverage import simulated


def run(cohort, count, learner=fit_stacked):
    validation = Validation.run(cohort, fit_stacked, 0)
    return permutation_test(validation, learner, count, np.random.default_rng(0))


def test_it_refits_the_same_learner_on_folds_of_the_same_size():
    cohort, sizes = simulated(10, 4, False, np.random.default_rng(0)), []

    def counting(part, random):
        sizes.append(part.people)
        return fit_stacked(part, random)

    assert run(cohort, 49, counting) == {"permutation_p": 0.02, "permutations": 49}
    assert set(sizes) == {8}
    assert 49 <= len(sizes) < 49 * 5  # A shuffle is given up once it can't match.


@pytest.mark.parametrize("is_regression", [False, True])
def test_giving_up_early_changes_no_verdict(is_regression):
    verdicts = set()
    observed = Validation.run(
        simulated(44, 0, is_regression, np.random.default_rng(0)), fit_stacked, 0
    ).held_out
    for seed in range(1, 9):
        cohort = simulated(44, 0, is_regression, np.random.default_rng(seed))
        is_better = Validation.run(cohort, fit_stacked, seed).held_out.score() > observed.score()
        assert is_better == _does_as_well(
            cohort, fit_stacked, observed, np.random.default_rng(seed)
        )
        verdicts.add(is_better)
    assert verdicts == {False, True}


def test_noise_stops_it_early_and_no_shuffles_give_no_p():
    cohort = simulated(44, 0, False, np.random.default_rng(1))
    found = run(cohort, 49)
    assert found["permutations"] < 49
    assert found["permutation_p"] == 3 / found["permutations"]
    assert run(cohort, 0) == {"permutation_p": None, "permutations": 0}


def test_visits_whose_targets_differ_are_tested_by_their_persons_mean():
    once = simulated(20, 3, True, np.random.default_rng(0))
    twice = once[np.repeat(np.arange(20), 2)]
    cohort = replace(twice, target=twice.target + np.tile([-3, 3], 20))
    assert run(cohort, 9)["permutation_p"] == 0.1
