import shutil

import pytest

from clinic.core.visit import Visit
from clinic.pipeline.corrections.editor import Editor
from clinic.system.files import SAMPLE_COHORT
from clinic.workspace import reruns
from clinic.workspace.worker import work
from tests.builders import CONSULTATION, TURNS, speakers_tables, typed, upload, write


@pytest.fixture
def bring(workspace, tmp_path, run):
    """Analyses the folder `in`, and imports the results."""

    def command(*options):
        run("analyze", tmp_path / "in", "--out", tmp_path / "out", *options)
        printed = run("import", tmp_path / "out", "--workspace", workspace.folder)
        return printed.err + printed.out.strip()

    return command


def patients(workspace, *columns):
    rows = workspace.history.features()
    return [tuple(row[name] for name in columns) for row in rows if row["role"] == "patient"]


def correct(workspace):
    (recording,) = workspace.recordings()
    corrected = Editor(workspace.history.latest(recording.id)).reject([9])
    workspace.history.save_edit(recording.id, recording.revision, corrected)
    return corrected


def test_results_are_brought_in_once_and_corrections_stay(workspace, tmp_path, bring):
    path = write(tmp_path / "in" / "visit.txt", typed())
    assert bring() == "1 added, 0 already there"
    correct(workspace)
    assert bring() == "0 added, 1 already there"
    assert "already here" in upload(workspace, path).remark
    assert patients(workspace, "words", "corrections") == [(29, "tags rejected")]


def test_a_fixed_transcript_or_changed_roles_bring_new_numbers(workspace, tmp_path, bring):
    path = write(tmp_path / "in" / "visit.txt", typed())
    bring()
    corrected = correct(workspace)
    write(path, typed(TURNS[:2]))
    assert bring() == "0 added, 1 updated, 0 already there"
    assert patients(workspace, "words", "corrections") == [(16, "tags rejected")]
    assert bring("--patient", "Doctor") == "0 added, 1 updated, 0 already there"
    assert patients(workspace, "speaker", "words") == [("Doctor", 8)]
    for _ in range(2):
        (recording,) = workspace.recordings()
        left = workspace.history.undo(recording.id, recording.revision)
    assert left == corrected


def test_a_pair_that_was_added_in_the_app_is_not_added_again(workspace, tmp_path, bring):
    upload(workspace, *speakers_tables(tmp_path / "in"))
    work(workspace)
    correct(workspace)
    assert bring() == "0 added, 1 already there"
    assert patients(workspace, "recording", "corrections") == [("visit", "tags rejected")]


def test_a_move_and_a_new_name_are_followed_and_corrections_stay(workspace, tmp_path, bring):
    path = write(tmp_path / "in" / "control" / "a.txt", typed())
    bring()
    correct(workspace)
    (path.parent.rename(tmp_path / "in" / "dementia") / "a.txt").rename(
        tmp_path / "in/dementia/b.txt"
    )
    assert "1 updated" in bring()
    assert patients(workspace, "recording", "path", "corrections") == [
        ("b", "in/dementia/b.txt", "tags rejected")
    ]


def test_a_visits_details_follow_the_batch_unless_the_app_changed_them(workspace, tmp_path, bring):
    write(tmp_path / "in" / "a.txt", typed())
    bring("--visits", write(tmp_path / "visits.csv", "recording,patient,age\na,P1,70"))
    (recording,) = workspace.recordings()
    workspace.update(recording.id, age=71)
    printed = bring("--visits", write(tmp_path / "visits.csv", "recording,patient,age\na,P2,70"))
    assert "a keeps the age that it was given in the app" in printed
    assert workspace.recording(recording.id).details == Visit("P2", age=71)


def test_each_recording_of_a_table_is_a_visit_of_its_own(workspace, tmp_path, bring):
    table = write(tmp_path / "in" / "all.csv", "recording,speaker,text\nx,P,hello\ny,P,good day\n")
    assert bring() == "2 added, 0 already there"
    write(table, table.read_text().replace("hello", "hello there you"))
    assert bring() == "0 added, 1 updated, 1 already there"
    assert patients(workspace, "recording", "words") == [("all_x", 3), ("all_y", 2)]


def test_an_imported_analysis_keeps_its_reference_whatever_is_done_to_it(
    workspace, tmp_path, run, bring
):
    fit = ("screen", "reference", SAMPLE_COHORT / "features.csv", "--name", "Ours")
    run(*fit, "--out", tmp_path / "ours")
    doctor, patient = speakers_tables(tmp_path / "in")
    doctor = doctor.rename(tmp_path / doctor.name)
    bring("--reference", tmp_path / "ours")
    correct(workspace)
    assert patients(workspace, "reference_group")[0][0].startswith("Ours")
    upload(workspace, doctor, patient.rename(tmp_path / patient.name))
    work(workspace)
    ((speaker, group),) = patients(workspace, "speaker", "reference_group")
    assert (speaker, group[:4]) == ("Patient", "Ours")


@pytest.mark.usefixtures("speech_models")
def test_a_number_of_speakers_from_the_app_outlasts_new_results(workspace, tmp_path, bring):
    (tmp_path / "in").mkdir()
    shutil.copy(CONSULTATION, tmp_path / "in")
    bring("--asr-model", "tiny.en")
    work(workspace)
    (recording,) = workspace.recordings()
    reruns.regroup(workspace, recording.id, 1)
    work(workspace)
    assert "keeps the number of speakers" in bring("--asr-model", "tiny.en", "--start", 2)
    work(workspace)
    latest = workspace.history.latest(recording.id)
    assert (len(latest.speakers), latest.provenance.statements.start) == (1, 2)
