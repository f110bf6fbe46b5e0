"""The invented scoring cases, through the command, against what their examiner would score."""

import pytest

import clinic
from clinic.cli import main
from clinic.core.administrations import Test, TestKind
from clinic.core.facts import Standing
from clinic.core.given_tests import GivenTest
from clinic.core.transcript import Transcript, Word
from tests.builders import CASES, read_csv

SCORING = CASES / "scoring"
ANIMALS = ("category", "animals")
# Each test's kind, cue, and correct answers, repeats and errors. Unmarked tests are left out.
EXPECTED = {
    "anecdote": [(*ANIMALS, 3, 0, 0)],
    "birds_pooled": [(*ANIMALS, 3, 0, 0), ("category", "birds", 4, 0, 0)],
    "distortions": [(*ANIMALS, 5, 0, 0)],
    "hobby_as_animals": [(*ANIMALS, 6, 0, 0)],
    "hvlt_as_animals": [("word_list", "trial 1", 8, 0, 0), (*ANIMALS, 12, 0, 0)],
    "letter_words_dropped": [("letter", "S", 10, 0, 0)],
    "moca_naming_pooled": [(*ANIMALS, 27, 0, 0)],
    "names_first": [("letter", "P", 3, 1, 4)],
    "relative_supplies": [(*ANIMALS, 3, 0, 0)],
    "supermarket": [("category", "supermarket", 9, 0, 0)],
    "two_word_animals": [(*ANIMALS, 16, 1, 0)],
    "vegetables_as_letter": [(*ANIMALS, 6, 0, 0), ("category", "vegetables", 8, 0, 0)],
    "zero_animals": [(*ANIMALS, 0, 0, 0)],
    "zero_animals_after_letter": [("letter", "F", 4, 0, 0), (*ANIMALS, 0, 0, 0)],
    "fluency_long_P01": [(*ANIMALS, 5, 1, 0)],
    "fluency_long_P02": [(*ANIMALS, 3, 0, 1)],
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder, sheet = tmp_path_factory.mktemp("scored"), SCORING / "change_visits.csv"
    typed = [*SCORING.rglob("*.txt"), *(set(SCORING.glob("*.csv")) - {sheet})]
    assert main(["analyze", *map(str, typed), "--visits", str(sheet), "--out", str(folder)]) == 0
    return folder


def rows_of(out, table, name):
    return [row for row in read_csv(out / f"{table}.csv") if row["recording"] == name]


def counts(row):
    return tuple(int(row[name]) if row[name] else None for name in ("correct", "repeats", "errors"))


def scored(out, name):
    rows = (row for row in rows_of(out, "scores", name) if row["no_score"] != "not_marked")
    return [(row["test"], row["cue"], *counts(row)) for row in rows]


def kinds(out, name):
    return [row["test"] for row in rows_of(out, "scores", name)]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_administration_has_its_own_right_score(out, name):
    assert scored(out, name) == EXPECTED[name]


def test_a_picture_story_is_no_letter_test_and_no_cookie_theft(out):
    first = rows_of(out, "scores", "cat_rescue_as_letter")[0]
    assert set(kinds(out, "cat_rescue_as_letter")) == {"picture"}
    assert (first["cue"], first["correct"]) == ("", "")


def test_the_tests_after_a_letter_are_not_its_errors(out):
    letter, *others = rows_of(out, "scores", "switching_as_letter")
    assert (letter["cue"], letter["errors"], len(others)) == ("F", "1", 2)
    errors = [a for a in rows_of(out, "answers", "switching_as_letter") if a["mark"] == "intrusion"]
    assert [a["reason"] for a in errors if a["number"] == "1"] == ["name"]


def test_a_fall_is_filed_as_a_fall_and_is_not_called_reliable(out):
    (change,) = (row for row in read_csv(out / "changes.csv") if row["task"] == "animals")
    assert (float(change["before"]), float(change["after"]), change["reliable"]) == (10, 5, "")


def test_the_rules_are_named_and_decide_whether_a_kind_counts(out):
    (by_default,) = rows_of(out, "scores", "superordinate")
    (by_ace,) = clinic.analyze(SCORING / "superordinate.txt", battery="ace3").scores
    assert (by_default["rules"], by_ace.rules) == ("cerad", "ace3")
    kinds_of_others = [each for each in by_ace.answers if each.reason == "kind_beside_member"]
    assert kinds_of_others
    assert by_ace.correct == int(by_default["correct"]) - len(kinds_of_others)


def test_a_distortion_is_shown_as_a_near_miss(out):
    reasons = {row["answer"]: row["reason"] for row in rows_of(out, "answers", "distortions")}
    assert reasons["ephelant"] == "near_miss"


def test_animals_in_another_language_are_right_or_get_no_score(out):
    (row,) = rows_of(out, "scores", "spanish_animals")
    assert row["correct"] in ("9", "")


def test_a_british_description_has_about_nine_units(out):
    (row,) = rows_of(out, "scores", "cookie_british")
    assert (row["cue"], abs(int(row["correct"]) - 9) <= 1) == ("cookie theft", True)


def test_a_name_states_a_kind_only_if_it_wholly_names_one(out):
    def task_kinds(name):
        return {row["task"]: row["task_kind"] for row in rows_of(out, "tasks", name)}

    assert task_kinds("history_is_recall") == {"History": "conversation", "Story recall": "recall"}
    assert task_kinds("named_tasks") == {
        "History": "conversation",
        "Animals": "animals",
        "Vegetables": "category",
        "Category fluency fruit": "category",
        "Semantic fluency supermarket": "category",
        "Action fluency": "category",
        "MoCA animal naming": "other_test",
        "HVLT trial 1": "other_test",
        "Letter A tapping": "other_test",
        "Picture naming": "other_test",
    }
    (patient,) = (r for r in rows_of(out, "features", "named_tasks") if r["role"] == "patient")
    assert int(patient["screened_words"]) <= len("Um, not too bad.".split())


def test_a_list_with_a_row_for_each_answer_starts_its_clock_at_zero(out):
    (row,) = rows_of(out, "scores", "fluency_long_P01")
    assert (row["first_answer_s"], row["patient"], row["standing"]) == ("1.5", "P01", "stated")
    starts = [row["start"] for row in rows_of(out, "answers", "fluency_long_P02")]
    assert starts == ["1.2", "2.3", "6.3", "12.3"]


@pytest.mark.slow
def test_three_lists_from_their_sound(run, tmp_path):
    run("analyze", SCORING / "three_lists.opus", "--out", tmp_path)
    letter, animals, fruits = clinic.load(tmp_path)["three_lists"].scores
    assert [each.test.cue for each in (letter, animals, fruits)] == ["P", "animals", "fruits"]
    assert [each.correct for each in (letter, animals, fruits)] == [None, 11, 6]
    # The synthetic voice babbles after "pencil" and "Portugal", and either sound may be an answer.
    assert (letter.provisional, list(letter.doubts)) == (7, ["unintelligible"])
    assert sum(answer.reason == "name" for answer in letter.answers) == 4
    assert {"hare", "whale"} <= {answer.counts_as for answer in animals.answers}
    # The examiner's prompt in the silence doesn't restart the minute.
    assert [a.text for a in animals.answers if a.reason == "late"] == ["tiger", "zebra"]


def test_what_was_heard_again_follows_its_word_until_that_is_retyped():
    speech = Transcript(
        tuple(Word(text, "Patient", id=n) for n, text in enumerate(["Camp", "Ket"]))
    )
    given = GivenTest(
        1, Test(TestKind.CATEGORY, "animals"), 0, 1, Standing.STATED, heard={0: "cow", 1: "cat"}
    )
    assert given.administration(speech).heard == {0: "cow", 1: "cat"}
    assert given.follow_rewrite(speech, range(1), {0: 0}, retyped={0}).heard == {1: "cat"}
