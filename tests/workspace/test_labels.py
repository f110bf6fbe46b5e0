"""Whose a label is in the app, and the details that a transcript states itself."""

from dataclasses import replace

import pytest

import clinic
from clinic.core.edits import Rename, SetRole
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.pipeline.assessment import with_visit
from clinic.pipeline.corrections.replay import with_edits
from clinic.workspace.importing import ImportChange, import_analysis
from clinic.workspace.recording import ConflictError
from clinic.workspace.studies import labels_in
from tests.builders import TURNS, recorded, typed, write


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "visit.txt", typed([*TURNS, ("Wife", "He fell twice.")]))


def speakers(workspace):
    return {row["speaker"]: row for row in workspace.history.features()}


def labels(workspace):
    return {name: row["label"] for name, row in speakers(workspace).items() if row["label"]}


def edit(workspace, key, change):
    edited = with_edits(workspace.history.latest(key), [change])
    workspace.history.save_edit(key, workspace.recording(key).revision, edited)


def test_a_label_stays_with_its_speaker(workspace, path):
    key = import_analysis(workspace, clinic.analyze(path)).id
    rows = speakers(workspace)
    workspace.label_speakers([(rows["Wife"], "well", "W1")])
    assert (labels(workspace), workspace.recording(key).patient) == ({"Wife": "well"}, "")
    workspace.label_speakers([(rows["Patient"], "case", "P1")])
    found = labels_in(workspace).labels
    assert [(each.label, each.person) for each in found] == [("case", "P1"), ("well", "W1")]

    edit(workspace, key, Rename("Wife", "Ann"))
    edit(workspace, key, SetRole("Ann", Role.PATIENT))
    assert labels(workspace) == {"Patient": "case", "Ann": "well"}
    assert (workspace.recording(key).label, workspace.recording(key).patient) == ("well", "W1")
    for _ in range(2):
        workspace.history.undo(key, workspace.recording(key).revision)
    assert labels(workspace) == {"Patient": "case", "Wife": "well"}
    assert workspace.recording(key).patient == "P1"


def test_a_stale_tab_labels_nobody_and_letter_case_is_ignored(workspace, path):
    import_analysis(workspace, clinic.analyze(path))
    rows = speakers(workspace)
    for _ in range(2):  # A double click.
        workspace.label_speakers([(rows["Patient"], "Case", "")])
    with pytest.raises(ConflictError):
        workspace.label_speakers([(rows["Wife"], "well", ""), (rows["Patient"], "well", "")])
    assert labels(workspace) == {"Patient": "Case"}
    workspace.label_speakers([(rows["Wife"], "CASE", "")])
    assert labels(workspace) == {"Patient": "Case", "Wife": "Case"}


def test_details_that_a_transcript_states_yield_to_the_users_everywhere(workspace, path):
    analysis = clinic.analyze(path)
    provenance = replace(analysis.provenance, stated_visit=Visit(age=70, sex="male"))
    analysis = with_visit(replace(analysis, provenance=provenance), "visit", Visit("P1"))
    key = import_analysis(workspace, analysis, [recorded(path)]).id
    assert import_analysis(workspace, analysis, [recorded(path)]).change is ImportChange.NONE

    def ages():
        shown = workspace.recording(key).details, workspace.history.latest(key).visit
        return {speakers(workspace)["Patient"]["age"], *(visit.age for visit in shown)}

    assert ages() == {70}
    workspace.change_details(key, {"age": 70}, {"age": 71})
    assert ages() == {71}
    workspace.change_details(key, {"age": 71}, {"age": None})
    assert ages() == {70}
    import_analysis(workspace, with_visit(analysis, "visit", Visit("P1", age=72)), [recorded(path)])
    assert ages() == {72}
