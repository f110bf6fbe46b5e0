import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.scores import (
    CROSS_VALIDATED,
    INDEPENDENT,
    HeldOut,
    auc,
    auc_figures,
    gain_figures,
)
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.cohort.fitting.validation import Validation, split
from tests.benchmarks.coverage import coverage


def interval(scores, person, inflation=INDEPENDENT):
    return auc_figures(person % 2 == 1, scores, person, inflation)["auc_interval"]


def test_an_interval_counts_people_and_has_a_width_even_when_all_are_right():
    person = np.arange(20)
    low, high = interval(person % 2.0, person)
    assert (0.7 < low < 0.9, high) == (True, 1)
    assert interval(person % 2.0, person, CROSS_VALIDATED)[0] < low
    again = np.repeat(person, 5)
    assert interval(again % 2.0, again) == pytest.approx([low, high])


def test_nothing_is_gained_by_being_less_far_below_chance():
    person, random = np.arange(40), np.random.default_rng(0)
    positive = person % 2 == 1
    backwards, useless, perfect = (
        HeldOut(positive, scores, person, person // 4)
        for scores in (-1.0 * positive, person // 2 * 1.0, 1.0 * positive)
    )
    figures = gain_figures(backwards, useless, random)
    assert figures["gain_interval"][0] < figures["gain"] == 0 < figures["gain_interval"][1]
    assert gain_figures(backwards, perfect, random)["gain"] == 0.5


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 3)), max_size=30))
def test_the_auc_counts_the_pairs_in_each_fold_whatever_its_scale(rows):
    rows = [(True, 1, 0), (False, 2, 0), *rows]
    pairs = [(a, b) for p, a, f in rows for q, b, g in rows if p and not q and f == g]
    expected = np.mean([(a > b) + (a == b) / 2 for a, b in pairs])
    positive, scores, fold = map(np.array, zip(*rows, strict=True))
    assert auc(positive, scores * (1.0 + fold) - 3 * fold, fold) == pytest.approx(expected)


def test_an_interval_is_wider_where_fewer_pairs_are_compared():
    person = np.arange(40)
    scored = person % 2 == 1, person % 2.0, person, INDEPENDENT
    all_pairs, in_fours, in_twos = (
        auc_figures(*scored, person // size)["auc_interval"][0] for size in (40, 4, 2)
    )
    assert all_pairs > in_fours > in_twos
    # Twenty pairs with nobody in common are twenty coin tosses, so this is Wilson's interval.
    assert in_twos == pytest.approx(20 / (20 + 1.96**2), abs=1e-4)


@pytest.mark.parametrize(("negative", "positive"), [(5, 5), (9, 5), (5, 30)])
def test_leaving_one_out_scores_as_many_different_pairs_as_there_are_people(negative, positive):
    people = negative + positive
    cohort = Cohort(np.zeros((people, 1)), np.arange(people) >= negative, np.arange(people))
    folds = split(cohort, np.random.default_rng(0))
    assert len({tuple(np.flatnonzero(fold.unseen)) for fold in folds}) == people
    for fold in folds:
        assert sorted(cohort.target[fold.unseen]) == [False, True]
        assert (fold.training == ~fold.unseen).all()
        assert fold.unseen[fold.test].all()


def test_sites_with_one_class_each_are_compared_with_each_other():
    person = np.arange(24)
    site = person // 6
    values = np.random.default_rng(0).normal(3 * (site[:, None] % 2), 1, (24, 3))
    figures = Validation.run(
        Cohort(values, site % 2 == 1, person, site=site), fit_stacked, 0
    ).figures()
    assert not figures["auc_within_folds"]
    assert figures["auc"] == figures["pooled_auc"] > 0.9


@pytest.mark.parametrize("is_regression", [False, True])
def test_the_intervals_cover_the_truth_without_an_effect(is_regression):
    covered = coverage(fit_stacked, 0.0, is_regression, cohorts=60)
    assert covered["rmse" if is_regression else "auc"] >= 0.92
    assert is_regression or abs(covered["mean AUC"] - 0.5) <= 0.03


@given(st.lists(st.integers(1, 4), min_size=10, max_size=60), st.booleans(), st.integers(0, 99))
def test_every_row_is_tested_once_and_never_beside_its_person(visits, is_regression, seed):
    random, person = np.random.default_rng(seed), np.repeat(np.arange(len(visits)), visits)
    target = random.normal(size=len(person)) if is_regression else person % 2 == 1
    folds = list(Cohort(np.zeros((len(person), 1)), target, person).outer_folds(random))
    assert (sum(test for _, test in folds) == 1).all()
    assert all(test.any() and {*person[test]}.isdisjoint(person[rest]) for rest, test in folds)


def test_a_sample_keeps_people_whole_and_a_rare_class_in():
    person = np.repeat(np.arange(2000), 2)
    sample = Cohort(person[:, None] * 1.0, person < 6, person).sample(
        1000, np.random.default_rng(0)
    )
    assert (sample.person_targets.sum(), len(sample.person)) == (6, 512)
    assert set(np.bincount(sample.person)) == {2}
