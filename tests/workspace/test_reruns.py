"""Analysing a visit again in a workspace: what is kept, Undo and Redo, and the comment."""

import io

import pytest

from clinic.core.errors import InputError
from clinic.core.identity import InputFile
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.losses import Loss
from clinic.report.paragraph import paragraph
from clinic.workspace import reruns
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from clinic.workspace.intake import store_files
from clinic.workspace.recording import ConflictError, State, files_of
from clinic.workspace.store import PLAYBACK_FILE, Workspace
from clinic.workspace.worker import Job, work
from tests.builders import CONSULTATION, TURNS, recorded, typed, upload, write


@pytest.fixture
def key(workspace, tmp_path):
    added = upload(workspace, write(tmp_path / "visit.txt", typed())).id
    work(workspace)
    return added


def correct(workspace, key, change):
    edited = change(Editor(workspace.history.latest(key)))
    workspace.history.save_edit(key, workspace.recording(key).revision, edited)
    return edited


def queue_file(workspace, key, name, text):
    content = InputFile(name, "another", False), io.BytesIO(text.encode())
    plan = reruns.RerunPlan(files=store_files(workspace, key, [content]), path=name)
    with workspace.database.writing() as db:
        reruns.queue(db, key, plan)


def state_of(workspace, key):
    recording = workspace.recording(key)
    with workspace.database.reading() as db:
        files = files_of(db, key)
    sound, analysis = workspace.playback(key), workspace.history.latest(key)
    return recording.state, recording.path, recording.speakers, files, sound, analysis


def test_a_new_analysis_keeps_the_work_and_is_one_step_to_undo_and_redo(workspace, key):
    history = workspace.history
    correct(workspace, key, lambda editor: editor.rename("Patient", "Mr Lindqvist"))
    queue_file(workspace, key, "longer.txt", typed([*TURNS, ("Doctor", "Thank you.")]))
    before = correct(workspace, key, lambda editor: editor.reject(range(8, 11)))  # While it waits.
    work(workspace)
    after = history.latest(key)
    assert (after.patient.name, after.transcript.words[-1].text) == ("Mr Lindqvist", "you.")
    assert sorted(after.corrections) == sorted(before.corrections)
    assert (history.next_undo(key), history.losses(key)) == ("new analysis", {})
    assert history.undo(key, 4, after).version == before.version
    assert [each.file.name for each in state_of(workspace, key)[3]] == ["visit.txt"]
    assert history.redo(key, 5) == after
    assert [each.file.name for each in state_of(workspace, key)[3]] == ["longer.txt"]


def test_undo_brings_back_the_sound_that_new_files_lacked(workspace, sample):
    key = import_analysis(workspace, sample, [recorded(CONSULTATION)]).id
    work(workspace)
    queue_file(workspace, key, "typed.txt", typed())
    work(workspace)
    assert workspace.playback(key) is None
    workspace.history.undo(key, 2)
    work(workspace)
    assert workspace.playback(key)
    assert workspace.history.latest(key).version == sample.version


def test_a_number_of_speakers_is_no_correction_by_hand(workspace, key):
    reruns.regroup(workspace, key, 2)
    reruns.regroup(workspace, key, 2)  # A double click.
    with pytest.raises(InputError, match="being analysed"):
        reruns.regroup(workspace, key, 3)
    work(workspace)
    latest = workspace.history.latest(key)
    assert latest.provenance.statements.speakers == 2
    assert "not corrected by hand" in paragraph(latest)


def test_a_label_follows_its_speaker_or_is_reported(workspace, key):
    def labels():
        return {row["speaker"]: row["label"] for row in workspace.history.features()}

    workspace.label_speakers([(workspace.history.features()[0], "control", "")])
    queue_file(workspace, key, "named.txt", typed().replace("Doctor", "Nurse"))
    work(workspace)
    assert labels() == {"Nurse": "control", "Patient": ""}
    queue_file(workspace, key, "other.txt", typed([("Nurse", "Any pain today?"), *TURNS[1::2]]))
    work(workspace)
    assert labels() == {"Nurse": "", "Patient": ""}
    assert workspace.history.losses(key) == {Loss.LABEL: 1}
    workspace.history.undo(key, 3)
    assert (labels()["Nurse"], workspace.history.losses(key)) == ("control", {})


@pytest.mark.parametrize("outcome", ["failed", "cancelled", "cancelled while it ran"])
def test_a_stopped_second_analysis_leaves_the_visit_as_it_was(workspace, key, outcome):
    write(workspace.folder_of(key) / PLAYBACK_FILE, "sound")
    before = state_of(workspace, key)
    queue_file(workspace, key, "more.eaf" if outcome == "failed" else "more.txt", typed(TURNS * 2))
    if outcome == "cancelled while it ran":
        workspace.update(key, state=State.RUNNING)
        job = Job(workspace, workspace.recording(key))
        reruns.cancel(workspace, key)
        job.run()
    elif outcome == "cancelled":
        reruns.cancel(workspace, key)
    work(workspace)
    assert state_of(workspace, key) == before
    assert workspace.recording(key).stopped == outcome.split()[0]

    reruns.retry(workspace, key)
    work(workspace)
    if outcome == "failed":
        assert workspace.recording(key).error == "it is damaged, or not a .eaf file"
        reruns.dismiss(workspace, key)
        reruns.retry(workspace, key)  # From a tab that still shows the failure.
        assert state_of(workspace, key) == before
    else:
        assert workspace.recording(key).path == "more.txt"
    assert workspace.recording(key).stopped == workspace.recording(key).error == ""


def test_a_visit_that_is_binned_during_a_second_analysis_is_restored_finished(workspace, key):
    reruns.regroup(workspace, key, 3)
    Bin(workspace).put(key)
    Bin(workspace).restore(key)
    assert workspace.recording(key).state == "done"


def test_redo_outlasts_a_restart_and_ends_with_the_next_edit(workspace, key):
    first = correct(workspace, key, lambda editor: editor.reject([9]))
    second = correct(workspace, key, lambda editor: editor.rewrite([1], "has"))
    workspace.history.undo(key, 3)
    workspace.history.undo(key, 4)
    history = Workspace(workspace.folder).history
    assert history.next_redo(key) == first.edits[-1]
    assert history.redo(key, 5) == first
    with pytest.raises(ConflictError):
        history.redo(key, 5)
    assert history.redo(key, 6) == second
    history.undo(key, 7)
    correct(workspace, key, lambda editor: editor.accept([0]))
    with pytest.raises(InputError, match="nothing to redo"):
        history.redo(key, 9)


def test_a_comment_outlasts_undo_a_new_analysis_and_another_tab(workspace, key):
    history = workspace.history
    correct(workspace, key, lambda editor: editor.reject([9]))
    correct(workspace, key, lambda editor: editor.reject([0]))
    workspace.save_comment(key, "Tired. ", seen="")
    left = history.undo(key, 3, history.latest(key))
    assert (left.version.comment, left.corrections) == ("Tired.", ("tags rejected",))
    assert workspace.save_comment(key, "Deaf.", seen="") == "Tired.\n\nDeaf."
    assert history.redo(key, 4).version.comment == "Tired.\n\nDeaf."
    reruns.regroup(workspace, key, 2)
    work(workspace)
    assert history.latest(key).version.comment == "Tired.\n\nDeaf."
    workspace.save_comment(key, "", seen="Tired.\n\nDeaf.")
    assert history.latest(key).version.comment == history.first(key).version.comment == ""
    with pytest.raises(InputError, match="2,000 characters"):
        workspace.save_comment(key, "x" * 2001, seen="")
