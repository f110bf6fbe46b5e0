"""Fluency lists with a row for each answer."""

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.formats.dispatch import read_drafts
from tests.builders import write


def test_each_list_of_each_person_is_a_recording(tmp_path):
    rows = [
        "Our study",
        "ID;Listnum;Category;Item",
        "7;0;Animals;dog",
        "",
        "7;1;P;pot",
        "8;0;P;pan",
    ]
    drafts = read_drafts(write(tmp_path / "lists.csv", "\n".join(rows)))
    assert {name: (d.visit.patient, d.tasks[0].test.cue) for name, d in drafts.items()} == {
        "7_0_animals": ("7", "animals"),
        "7_1_p": ("7", "P"),
        "8": ("8", "P"),
    }


def test_rows_are_separate_answers_and_intervals_add_up(tmp_path):
    rows = ["bear,1000", "cat,100", "polar bear,2000", "guinea_pig,900", "cow,59000"]
    text = "id,category,item,rt\n" + "\n".join(f"1,Animal,{row}" for row in rows)
    (score,) = clinic.analyze(write(tmp_path / "lists.csv", text)).scores
    assert [(each.text, each.seconds) for each in score.answers if each.mark == "correct"] == [
        ("bear", 1),
        ("cat", 1.1),
        ("polar bear", 3.1),
        ("guinea pig", 4),
    ]
    assert (score.test.cue, score.answers[-1].reason) == ("animals", "late")


def test_a_battery_names_the_category_that_a_table_lacks(tmp_path):
    path = write(tmp_path / "lists.csv", "SID,entry\n1,dog\n1,cat\n1,dog\n")
    (score,) = clinic.analyze(path, battery="animals").scores
    assert (score.standing, score.correct, score.repeats) == ("stated", 2, 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,dog,5\n1,cat,2", "times of this list go backwards"),
        ("1,dog,5\n1,cat,", 'row 3: its "seconds" is no time'),
        ("1,dog,soon", 'row 2: its "seconds" is not a number'),
        ("1,dog,1\n,cat,2", "row 3: it doesn't say whose"),
    ],
)
def test_a_list_that_cannot_be_right_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_drafts(write(tmp_path / "lists.csv", f"id,item,seconds\n{rows}\n"))


def test_a_table_of_speech_with_an_item_column_is_still_speech(tmp_path):
    text = "id,item,speaker,text\n1,a,Doctor,How are you?\n1,b,Patient,I am well.\n"
    (draft,) = read_drafts(write(tmp_path / "talk.csv", text)).values()
    assert (len(draft.words), draft.tasks) == (6, ())
