import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinic.cohort.fitting.fusion import FUSION
from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.scores import CROSS_VALIDATED, INDEPENDENT, auc_figures, gain_figures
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
    backwards, useless, perfect = -1.0 * positive, person // 2 * 1.0, 1.0 * positive
    figures = gain_figures(positive, backwards, useless, person, random)
    assert figures["gain_interval"][0] < figures["gain"] == 0 < figures["gain_interval"][1]
    assert gain_figures(positive, backwards, perfect, person, random)["gain"] == 0.5


@pytest.mark.parametrize("is_regression", [False, True])
def test_the_intervals_cover_the_truth_without_an_effect(is_regression):
    covered = coverage(FUSION, 0.0, is_regression, cohorts=25)
    assert covered["rmse" if is_regression else "auc"] >= 0.92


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
