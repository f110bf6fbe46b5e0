"""A workspace's results as its user sees them: with the applied reference group and model."""

from functools import lru_cache

from clinic.assessment import predicted, screened
from clinic.core.analysis import Analysis
from clinic.screening.change import Change, changes
from clinic.screening.features import Row, has_role
from clinic.workspace.models import Models
from clinic.workspace.recording import Recording
from clinic.workspace.references import References
from clinic.workspace.store import Workspace
from clinic.writers.rows import prediction_cells
from clinic.writers.task_rows import task_rows


def shown_analysis(workspace: Workspace, recording: Recording, stored: Analysis) -> Analysis:
    analysis = recording.filed(stored)
    if reference := References(workspace).active():
        analysis = screened(analysis, reference)
    return predicted(analysis, Models(workspace).active())


def shown_rows(workspace: Workspace) -> list[Row]:
    """Every speaker's row of features, without a model's answers."""
    return References(workspace).screened(workspace.history.features())


def with_answers(workspace: Workspace, rows: list[Row]) -> list[Row]:
    """With the applied model's answer for each patient, and no other model's."""
    model = Models(workspace).active()
    answers = (model.predict(row) if model and has_role(row, "patient") else None for row in rows)
    return [{**row, **prediction_cells(answer)} for row, answer in zip(rows, answers, strict=True)]


def visits_of(workspace: Workspace, patient: str) -> list[Recording]:
    """The analysed recordings with this patient code, in any letter case."""
    analysed = (each for each in workspace.recordings() if each.revision)
    return [each for each in analysed if each.details.patient.casefold() == patient.casefold()]


def task_rows_of(workspace: Workspace, recording: Recording) -> list[Row]:
    """Its rows of tasks.csv, with its `id`."""
    details = {"id": recording.id, "recording": recording.name, **recording.details.cells()}
    return [{**row, **details} for row in _task_rows(workspace, recording.id, recording.revision)]


@lru_cache(maxsize=256)
def _task_rows(workspace: Workspace, key: str, revision: int) -> list[Row]:
    """These hold figures, and none of anyone's words."""
    analysis = workspace.history.latest(key)
    return list(task_rows(analysis)) if analysis else []


def changes_at(workspace: Workspace, recording: Recording) -> list[Change]:
    """Since the patient's last visit with each of this one's tasks."""
    if not (recording.details.patient and recording.details.date):
        return []
    visits = visits_of(workspace, recording.details.patient)
    rows = [row for each in visits if len(visits) > 1 for row in task_rows_of(workspace, each)]
    return [change for change in changes(rows) if change.later["id"] == recording.id]
