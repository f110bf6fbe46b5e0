from dataclasses import replace

import pytest

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import Norms, NormsRow
from clinic.core.scores import NoPercentile
from clinic.core.visit import Visit
from clinic.scoring.battery import load_battery, parse_battery
from clinic.scoring.norms import add_up, find_percentile, shipped_norms
from models.norms import make

ANIMALS = Test(TestKind.CATEGORY, "animals")
PATIENT = Visit(age=72, sex="female", education=12)


def look_up(test=ANIMALS, correct=12, language="en", own=(), **details):
    return find_percentile(test, correct, replace(PATIENT, **details), language=language, own=own)


def letter(cue, **fields):
    return Test(TestKind.LETTER, cue, **{"rules": "cowat"} | fields)


def test_animals_go_by_nhanes_from_60_and_by_tombaugh_before():
    assert look_up(age=60, sex="").source == "NHANES 2011-12, United States"
    young = look_up(age=59.9, correct=15.6)
    assert (young.norms, young.z, round(young.value)) == ("tombaugh", pytest.approx(-1), 16)


def test_low_is_poor_and_the_same_score_ranks_higher_with_age_and_less_schooling():
    values = [look_up(correct=correct).value for correct in range(45)]
    assert values == sorted(values)
    assert (values[0], values[-1]) == (1, 99)
    assert look_up(age=62).value < look_up(age=79).value < look_up(age=85).value
    assert look_up(education=18).value < look_up(education=12.5).value < look_up(education=6).value


def test_naccs_regression_is_as_published():
    result = look_up(Test(TestKind.CATEGORY, "vegetables", rules="cerad"), 10)
    assert result.z == pytest.approx((10 - (14.435 + 2.495 - 0.083 * 72 + 0.312 * 12)) / 4.018)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"age": None}, "age_missing"),
        ({"education": None}, "education_missing"),
        ({"age": 30, "education": None}, "education_missing"),
        ({"age": 12}, "age_outside"),
        ({"age": 101}, "age_outside"),
        ({"age": 30, "education": 4}, "education_outside"),
        ({"age": 40, "test": replace(ANIMALS, norms="nhanes")}, "age_outside"),
        ({"language": "fr", "age": None}, "other_language"),
        ({"test": replace(ANIMALS, seconds=90)}, "other_time_limit"),
        ({"test": replace(ANIMALS, rules="ace3")}, "other_rules"),
        ({"test": replace(ANIMALS, cue="tools"), "age": None}, "no_norms"),
        ({"test": replace(ANIMALS, norms="none")}, "no_norms"),
        ({"test": letter("F"), "sex": ""}, "sex_missing"),
        ({"test": letter("F"), "sex": "other"}, "sex_outside"),
    ],
)
def test_a_score_without_a_percentile_says_why(changes, reason):
    assert look_up(**changes) is NoPercentile(reason)


def test_cerads_norms_are_only_for_a_list_that_names_them_and_has_ten_words():
    delayed = Test(TestKind.WORD_LIST, "delayed", items=tuple("abcdefghij"))
    assert look_up(delayed, 2) is NoPercentile.NO_NORMS
    named = replace(delayed, norms="nhanes_cerad")
    assert look_up(named, 2).value < 10 < look_up(named, 6).value
    assert look_up(replace(named, items=tuple("abcde")), 2) is NoPercentile.OTHER_LIST


def test_the_letters_of_fas_have_a_percentile_for_their_sum():
    tests = load_battery("fas").tests
    (total,) = add_up(list(zip(tests, (10, 8, 12, 20), strict=True)))
    assert (total.test.cue, total.correct, total.parts) == ("F+A+S", 30, (0, 1, 2))
    assert look_up(total.test, total.correct).z == pytest.approx((30 - 35.6) / 12.5)
    assert look_up(tests[0]) is NoPercentile.NO_NORMS


def test_a_sum_finds_its_norms_in_any_order():
    (total,) = add_up([(letter("L", rules="", seconds=60), 9), (letter("F"), 11)])
    assert look_up(total.test, total.correct).norms == "nacc"


@pytest.mark.parametrize(
    "second",
    [(letter("L"), None), (letter("F"), 9), (letter("L", seconds=90), 9), (ANIMALS, 9)],
)
def test_unlike_or_unscored_tests_have_no_sum(second):
    assert add_up([(letter("F"), 11), second]) == []


def test_a_clinics_own_norms_come_first_and_ask_only_for_what_they_use():
    own = [Norms("ours", TestKind.CATEGORY, "animals", (NormsRow(12, 3, age=(65, 80)),))]
    result = look_up(own=own, education=None)
    assert (result.norms, result.value) == ("ours", 50)
    assert look_up(own=own, age=60) is NoPercentile.AGE_OUTSIDE
    assert look_up(replace(ANIMALS, norms="nhanes"), own=own).norms == "nhanes"


def test_the_shipped_tables_pass_the_checks_that_a_clinics_must():
    for path in make.OUTPUT.parent.glob("*.toml"):
        renamed = path.read_text("utf-8").replace('name = "', 'name = "our ')
        assert parse_battery(renamed + '\n[[tests]]\nkind = "other"').norms


@pytest.mark.parametrize("scale", make.SCALES, ids=lambda scale: scale.test.cue)
def test_a_tenth_of_people_left_out_of_the_fit_fall_under_the_tenth_percentile(data, scale):
    people = make.read_people(data / "fluency" / "nhanes2011.csv", scale)
    assert make.fit_norms(people, scale.test) in shipped_norms()
    is_low = make.held_out_percentiles(people, scale.test) < 10
    has_college = people.DMDEDUC2.ge(make.SOME_COLLEGE)
    assert 0.07 <= is_low[has_college].mean() <= 0.13
    assert 0.07 <= is_low[~has_college].mean() <= 0.13
