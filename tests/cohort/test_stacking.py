from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from clinic.cohort.fitting import stacking
from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.stacking import fit_read_out, fit_stacked
from clinic.cohort.fitting.validation import Validation


def cohort_with(people, seed, **effects):
    """A block of 60 columns for each name, in which the classes differ by that much."""
    random, target = np.random.default_rng(seed), np.arange(people) % 2 == 1
    blocks = {n: random.normal(size=(people, 60)) + e * target[:, None] for n, e in effects.items()}
    return Cohort(np.zeros((people, 0)), target, np.arange(people)).with_blocks(blocks)


def auc(cohort, seed=0):
    return Validation.run(cohort, fit_stacked, seed).figures()["auc"]


def test_a_held_out_score_is_that_of_a_fit_without_the_person(monkeypatch):
    monkeypatch.setattr(stacking, "_PENALTIES", [0.7])
    random, person = np.random.default_rng(0), np.repeat(np.arange(8), [1, 3, 2, 1, 2, 4, 1, 1])
    values, target = random.normal(size=(15, 20)), random.normal(size=15)
    weights = 1 / np.bincount(person)[person]
    target -= np.average(target, weights=weights)
    found = fit_read_out(values, target, weights, person)
    whole = Ridge(0.7).fit(values, target, weights)
    assert values @ found.weights + found.offset == pytest.approx(whole.predict(values))
    for own in (person == n for n in range(8)):
        without = Ridge(0.7).fit(values[~own], target[~own], weights[~own])
        mean = np.average(target[~own], weights=weights[~own])
        assert found.held_out[own] == pytest.approx(without.predict(values[own]) - mean)


def test_a_branch_of_noise_costs_little():
    cohorts = [cohort_with(100, seed, good=0.3, noise=0) for seed in range(6)]
    losses = [auc(each.only(["good"])) - auc(each) for each in cohorts]
    assert np.mean(losses) <= 0.03


def test_a_model_of_noise_is_not_made_to_look_sure():
    cohorts = [cohort_with(44, seed, noise=0) for seed in range(9)]
    new = cohort_with(200, 99, noise=0)
    spreads = [fit_stacked(each, None).score_cohort(new).std() for each in cohorts]
    assert np.median(spreads) < 0.1  # In log-odds.


def test_two_good_branches_beat_either():
    cohort = cohort_with(300, 0, sound=0.2, words=0.2)
    assert auc(cohort) > 0.03 + max(auc(cohort.only([name])) for name in cohort.columns)


def test_random_labels_with_repeat_visits_score_chance():
    scores = []
    for seed in range(16):
        once = cohort_with(44, seed, sound=0, words=0)
        cohort = once[np.repeat(np.arange(44), 3)]
        noise = np.random.default_rng(seed).normal(0, 0.01, cohort.values.shape)
        scores.append(auc(replace(cohort, values=cohort.values + noise), seed))
    assert 0.42 <= np.mean(scores) <= 0.58
