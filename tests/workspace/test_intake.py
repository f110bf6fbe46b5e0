import io

import pytest

from clinic.core.visit import Visit
from clinic.workspace.intake import add_upload
from clinic.workspace.recording import State
from clinic.workspace.worker import work
from tests.builders import (
    CASES,
    assert_same_rows,
    read_csv,
    speakers_tables,
    spoken,
    typed,
    upload,
    write,
)
from tests.formats.test_same_conversation import WITH_WORD_TIMES, WITHOUT

FORMATS = WITH_WORD_TIMES | WITHOUT | {"pair": lambda path: speakers_tables(path.parent)}


@pytest.mark.parametrize("name", FORMATS)
def test_the_app_and_the_command_give_equal_rows(workspace, tmp_path, run, name):
    (folder := tmp_path / "in").mkdir()
    FORMATS[name](folder / name)
    run("analyze", folder, "--out", tmp_path / "out")
    upload(workspace, *sorted(folder.iterdir(), reverse=True))
    work(workspace)
    by_command = read_csv(tmp_path / "out" / "features.csv")
    assert [row["role"] for row in by_command] == ["clinician", "patient"]
    assert_same_rows(workspace, by_command)


def test_the_same_file_is_not_counted_twice(workspace, tmp_path):
    path = write(tmp_path / "visit.txt", typed())
    first = upload(workspace, path, visit=Visit("P1"))
    again = upload(workspace, path.rename(tmp_path / "copy.txt"), visit=Visit("P2", age=70))
    assert again.id == first.id
    assert "copy is already here as visit" in again.remark
    assert "It stays filed as patient P1" in again.remark
    upload(workspace, write(path, "Doctor: Good morning.\nPatient: I have lost my keys."))
    found = [(each.name, each.details) for each in workspace.recordings()]
    assert found == [("visit", Visit("P1", age=70)), ("visit_2", Visit())]


def test_a_bad_file_fails_with_its_reason_and_is_kept(workspace):
    key = add_upload(workspace, "visit", [("../../visit.eaf", io.BytesIO(b"broken"))]).id
    work(workspace)
    assert workspace.recording(key).error == "it is damaged, or not a .eaf file"
    assert (workspace.folder_of(key) / "1.eaf").read_text() == "broken"


def test_a_message_names_the_users_own_file(workspace, tmp_path):
    doctor, patient = speakers_tables(tmp_path)
    key = upload(workspace, doctor, write(patient, "start,end,text\nsoon,2,hi")).id
    work(workspace)
    assert workspace.recording(key).error.startswith("visit_patient.csv: row 2")


def test_a_file_that_is_renamed_to_the_right_ending_is_read(workspace, tmp_path):
    path = write(tmp_path / "visit.eaf", typed())
    for each in (path, write(tmp_path / "P1.txt", typed())):
        upload(workspace, each)
        work(workspace)
    assert [(each.name, each.state) for each in workspace.recordings()] == [("P1", "done")]


def test_a_cancelled_upload_is_filed_as_its_next_one_says(workspace, tmp_path):
    path = write(tmp_path / "visit.txt", typed())
    key = upload(workspace, path, visit=Visit("wrong", "2020-01-01", 50)).id
    workspace.update(key, state=State.CANCELLED)
    upload(workspace, path, visit=(right := Visit("right", "2025-02-28")))
    assert [(each.details, each.state) for each in workspace.recordings()] == [(right, "queued")]


def test_a_second_speakers_file_joins_the_first_and_can_be_undone(workspace, tmp_path):
    paths = speakers_tables(tmp_path)
    for files in (paths[1:], paths, paths[1:]):
        key = upload(workspace, *files).id
        work(workspace)
    assert [row["speaker"] for row in workspace.history.features()] == ["Doctor", "Patient"]
    assert list(workspace.history.undo(key, 2).roles) == ["Unnamed"]


def test_a_reused_name_is_another_visit_and_a_correction_is_not(workspace, tmp_path):
    first, second = (
        (CASES / "batch" / "same_path" / f"{each}_patient.txt").read_text()
        for each in ("first", "second")
    )
    path = tmp_path / "visit.txt"
    hers = upload(workspace, write(path, first), visit=Visit("P07")).id
    work(workspace)
    upload(workspace, write(path, second))
    assert upload(workspace, write(path, first.replace("stove", "cooker"))).id == hers
    work(workspace)
    assert [each.patient for each in workspace.recordings()] == ["P07", ""]
    assert ("Patient", "cooker") in spoken(workspace.history.latest(hers))


@pytest.mark.parametrize("ending", ["txt", "wav"])
def test_empty_files_are_never_one_visit(workspace, tmp_path, ending):
    for name in ("a", "b", "b"):
        upload(workspace, write(tmp_path / f"{name}.{ending}", ""), visit=Visit(name))
    assert [each.patient for each in workspace.recordings()] == ["a", "b", "b"]
