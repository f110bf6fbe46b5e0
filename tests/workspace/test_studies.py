"""Label sheets and models in a workspace."""

import shutil

import pytest

import clinic
from clinic.cohort.labels import read_labels
from clinic.cohort.plan import Plan
from clinic.core.errors import InputError
from clinic.core.progress import silent
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from clinic.workspace.models import Models
from clinic.workspace.sheets import attach
from clinic.workspace.views import shown_analysis, shown_rows, with_answers
from tests.builders import typed, write_csv
from tests.cohort.studies import turns_of, write_study
from tests.workspace.test_worklist import add, edit


def attached(workspace, path):
    rows = workspace.history.rows()
    return attach(workspace, read_labels([str(path)], rows), rows)


def filled(workspace, folder, people):
    visits, sheet = write_study(folder, people)
    for n in range(people):
        analysis = clinic.analyze(visits / f"v{n}.csv", visit={"visit": f"2025-03-{n + 1:02}"})
        import_analysis(workspace, analysis)
    attached(workspace, sheet)
    return workspace.recordings()


def test_a_sheets_details_are_kept_and_what_it_replaced_is_said(workspace, tmp_path):
    filled(workspace, tmp_path, 3)
    header = ("recording", "speaker", "label", "Patient code", "Gender", "Date", "Educ", "MoCA")
    rows = [
        ("v0", "Patient", "well", "P0", "f", "01/03/2025", "12", "27"),
        ("v1", "Patient", "case", "P1", "M", "14/03/2025", "some", "19"),
        ("v1", "Doctor", "senior", "D1", "F", "14/03/2025", "20", ""),
    ]
    done = attached(workspace, write_csv(tmp_path / "more.csv", [header, *rows]))
    second = workspace.recordings()[1]
    assert (second.label, second.patient, second.visit) == ("case", "P1", "2025-03-14")
    assert second.facts == {"age": "67", "sex": "male", "mmse": "19", "moca": "19"}
    assert done.replaced == ["v1: the sex was female", "v1: the visit was 2025-03-02"]
    assert workspace.recordings()[0].details.education == 12  # Despite an odd cell below it.
    assert not done.unmatched  # v2 is not in this sheet, but has a label.


def test_a_model_of_one_task_with_a_test_set_says_when_its_rows_change(
    workspace, tmp_path, monkeypatch
):
    recordings, models = filled(workspace, tmp_path, 16), Models(workspace)
    plan = Plan(target="mmse", task="animals", features=["fluency_correct"], covariates=[])
    with pytest.raises(InputError, match="nobody was first seen on or after"):
        models.train_on_workspace(plan, "2026-01-01", silent)
    key = models.train_on_workspace(plan, "2025-03-13", silent)
    assert (models.results(key)["people"], models.results(key)["test"]["people"]) == (12, 4)
    models.activate(key)

    def answer(recording):
        stored = workspace.history.latest(recording.id)
        return shown_analysis(workspace, recording, stored).patient.prediction

    assert [answer(recordings[n]).out_of_fold for n in (0, 14)] == [True, False]
    assert answer(recordings[14]).estimate > 24 > answer(recordings[15]).estimate
    assert not answer(recordings[0]).outdated

    # A new visit's correction can't outdate the model, so it must not wait for the comparison.
    new = add(workspace, tmp_path, "new", typed(turns_of(21)))
    assert not answer(workspace.recording(new)).outdated
    edit(workspace, new, lambda editor: editor.rewrite([0], "So how"))
    with monkeypatch.context() as patch:
        patch.delattr(Models, "staleness")
        assert not answer(workspace.recording(new)).outdated
    assert not answer(recordings[0]).outdated

    analysis = workspace.history.latest(recordings[0].id)
    dog = next(i for i, word in enumerate(analysis.transcript.words) if word.text == "Dog.")
    edited = Editor(analysis).rewrite([dog], "Potato.")
    workspace.history.save_edit(recordings[0].id, recordings[0].revision, edited)
    assert "1 corrected" in answer(workspace.recording(recordings[0].id)).outdated
    attached(
        workspace, write_csv(tmp_path / "b.csv", [("file", "label", "mmse"), ("v2", "well", 3)])
    )
    Bin(workspace).put(recordings[1].id)
    assert "1 corrected, 1 deleted, 1 relabelled, of 12" in answer(recordings[14]).outdated
    assert "Train it again" in with_answers(workspace, shown_rows(workspace))[1]["model_note"]
    workspace.change_details(recordings[13].id, {"age": recordings[13].details.age}, {"age": 99})
    assert "test rows have changed since it was trained: 1 with other" in str(models.staleness(key))

    # As if another tab had deleted it.
    shutil.rmtree(models.folder_of(key))
    assert answer(recordings[14]) is None
    assert not any(row["model_note"] for row in with_answers(workspace, shown_rows(workspace)))
    with pytest.raises(InputError, match="was deleted"):
        models.activate(key)
