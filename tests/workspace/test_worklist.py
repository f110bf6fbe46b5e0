"""What is still to do for each visit."""

import sqlite3
from contextlib import closing

import pytest

import clinic
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from clinic.workspace.store import Workspace
from clinic.workspace.worklist import Worklist
from tests.builders import TURNS, typed, upload, write
from tests.workspace.test_database import old_workspace

ANIMALS = (
    "Examiner: Now tell me as many animals as you can think of in one minute. Ready? Go.\n"
    "Patient: Um, cat. Dog. Horse. Sheep. Goat. Lion. Tiger. Zebra. Cow. Pig. Hen. Fox.\n"
    "Examiner: Thank you, stop there.\n"
)
DETAILS = {"age": 70, "education": 12, "sex": "female"}


def add(workspace, tmp_path, name, text=ANIMALS, **visit):
    analysis = clinic.analyze(write(tmp_path / f"{name}.txt", text), visit=visit)
    return import_analysis(workspace, analysis).id


def edit(workspace, key, change):
    edited = change(Editor(workspace.history.latest(key)))
    workspace.history.save_edit(key, workspace.recording(key).revision, edited)


def confirm(workspace, key):
    (score,) = workspace.history.latest(key).scores
    edit(workspace, key, lambda editor: editor.confirm_score(score.key))


def print_note(workspace, key):
    Worklist(workspace).mark_printed(key, Worklist(workspace).progress(key).results)


def close(workspace, key):
    return Worklist(workspace).close({key: Worklist(workspace).progress(key).results})


def to_do(workspace):
    return [each.recording.name for each in Worklist(workspace).visits() if each.is_open]


@pytest.fixture
def finished(workspace, tmp_path):
    key = add(workspace, tmp_path, "visit", **DETAILS)
    confirm(workspace, key)
    print_note(workspace, key)
    assert not to_do(workspace)
    return key


def test_a_visit_stays_until_its_questions_tests_and_note_are_dealt_with(workspace, tmp_path):
    key, worklist = add(workspace, tmp_path, "visit"), Worklist(workspace)
    assert (worklist.progress(key).questions, worklist.progress(key).unconfirmed) == (2, 1)
    workspace.change_details(key, workspace.recording(key).details.cells(), DETAILS)
    assert worklist.progress(key).questions == 0
    print_note(workspace, key)
    assert to_do(workspace) == ["visit"]
    confirm(workspace, key)
    assert not worklist.progress(key).is_printed, "the printed note says that it is unconfirmed"
    print_note(workspace, key)
    assert not to_do(Workspace(workspace.folder))


def test_a_changed_score_reopens_a_visit_and_undo_closes_it_again(workspace, finished):
    (score,) = workspace.history.latest(finished).scores
    edit(workspace, finished, lambda editor: editor.type_score(score.key, 3))
    assert to_do(workspace) == ["visit"]
    workspace.history.undo(finished, workspace.recording(finished).revision)
    assert not to_do(workspace)


def test_another_percentile_reopens_a_visit(workspace, finished):
    workspace.change_details(finished, DETAILS, {"education": 4})
    assert to_do(workspace) == ["visit"]


@pytest.mark.parametrize("change", [{"patient": "P-2"}, {"visit": "2025-02-28"}])
def test_a_note_that_was_filed_under_another_code_or_date_is_printed_again(
    workspace, finished, change
):
    close(workspace, finished)
    workspace.change_details(finished, workspace.recording(finished).details.cells(), change)
    assert to_do(workspace) == ["visit"]
    print_note(workspace, finished)
    assert not to_do(workspace)


def test_a_correction_that_changes_no_score_leaves_it_done(workspace, finished):
    edit(workspace, finished, lambda editor: editor.rename("Examiner", "Nurse"))
    assert not to_do(workspace)


def test_done_closes_a_visit_with_work_left_but_not_from_a_stale_tab(workspace, tmp_path):
    key, worklist = add(workspace, tmp_path, "visit"), Worklist(workspace)
    seen = worklist.progress(key).results
    confirm(workspace, key)
    assert worklist.close({key: seen}) == []
    assert to_do(workspace) == ["visit"]
    assert close(workspace, key) == [key]
    assert not to_do(workspace)
    worklist.reopen(key)
    assert to_do(workspace) == ["visit"]


def test_reopening_a_finished_visit_asks_for_its_note_again(workspace, finished):
    Worklist(workspace).reopen(finished)
    assert to_do(workspace) == ["visit"]


def test_the_newest_comes_first_and_the_next_skips_what_is_done_or_deleted(workspace, tmp_path):
    a, b, c, d = (add(workspace, tmp_path, n, typed(TURNS * k)) for k, n in enumerate("abcd", 1))
    upload(workspace, write(tmp_path / "waiting.txt", ANIMALS))
    worklist = Worklist(workspace)
    assert to_do(workspace) == ["d", "c", "b", "a"]
    assert [worklist.next_after(key).id for key in (c, a)] == [b, d]
    close(workspace, b)
    Bin(workspace).put(d)
    assert [worklist.next_after(key).id for key in (c, a)] == [a, c]
    close(workspace, a)
    assert worklist.next_after(c) is None


@pytest.mark.parametrize("version", [1, 3])
def test_an_earlier_releases_visits_are_done_until_their_results_change(tmp_path, version):
    old = old_workspace(tmp_path, version)
    (timed,) = (each for each in old.recordings() if each.name == "timed")
    old.change_details(timed.id, timed.details.cells(), {"age": 77})
    assert not to_do(old)
    assert not Worklist(old).progress(timed.id).is_open
    analysis = old.history.latest(timed.id)
    other = next(name for name in analysis.roles if name != analysis.patient.name)
    edit(old, timed.id, lambda editor: editor.set_role(other, analysis.patient.role))
    assert to_do(old) == ["timed"]


def test_a_workspace_of_version_4_opens(workspace, tmp_path):
    key = add(workspace, tmp_path, "visit")
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as db:
        db.executescript("DROP TRIGGER outdate_note; DROP TABLE progress; PRAGMA user_version = 4")
    opened = Workspace(workspace.folder)
    assert Worklist(opened).progress(key).tests == 1
    assert not to_do(opened)
