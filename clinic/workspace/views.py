"""A workspace's results as its user sees them: with the applied reference group and model."""

from dataclasses import replace
from functools import lru_cache

from clinic.core.analysis import Analysis
from clinic.core.screens import Prediction
from clinic.exports.rows import feature_row, prediction_cells
from clinic.pipeline.assessment import answered, prediction_for, screened
from clinic.screening.change import Change, changes
from clinic.screening.features import Row, has_role, text_of
from clinic.workspace.models import Models
from clinic.workspace.recording import Recording
from clinic.workspace.references import References
from clinic.workspace.store import Workspace
from clinic.workspace.studies import task_rows_of


def shown_analysis(workspace: Workspace, recording: Recording, stored: Analysis) -> Analysis:
    analysis = recording.filed(stored)
    if reference := References(workspace).active():
        analysis = screened(analysis, reference)
    models, answer = Models(workspace), None
    if (key := models.active_key) and analysis.patient:
        answer = _answer(workspace, recording, key, feature_row(analysis, analysis.patient))
    return answered(analysis, answer and replace(answer, outdated=models.outdated(key)))


def shown_rows(workspace: Workspace) -> list[Row]:
    """Every speaker's row of features, without a model's answers."""
    return References(workspace).screened(workspace.history.features())


def with_answers(workspace: Workspace, rows: list[Row]) -> list[Row]:
    """With the applied model's answer for each patient, and no other model's."""
    models = Models(workspace)
    key, answers = models.active_key, list[Prediction | None]()
    outdated = models.outdated(key) if key else ""
    for row in rows:
        is_asked = key and has_role(row, "patient")
        recording = workspace.recording(text_of(row, "id")) if is_asked else None
        answer = _answer(workspace, recording, key, row) if recording else None
        answers.append(answer and replace(answer, outdated=outdated))
    return [{**row, **prediction_cells(answer)} for row, answer in zip(rows, answers, strict=True)]


def _answer(workspace: Workspace, recording: Recording, key: str, row: Row) -> Prediction | None:
    """That of the model with this key, for the patient whose row it is."""
    model = Models(workspace).load(key)
    if model.blocks or model.task:
        return _answer_from_analysis(workspace, recording, key)
    return model.predict(row)


@lru_cache(maxsize=2048)
def _answer_from_analysis(
    workspace: Workspace, recording: Recording, key: str
) -> Prediction | None:
    """Reading a visit's sound and words takes seconds. A change to it makes another `recording`."""
    model = Models(workspace).load(key)
    analysis = workspace.history.latest(recording.id)
    return prediction_for(analysis, model, workspace.playback(recording.id)) if analysis else None


def visits_of(workspace: Workspace, patient: str) -> list[Recording]:
    """The analysed recordings with this patient code, in any letter case."""
    analysed = (each for each in workspace.recordings() if each.revision)
    return [each for each in analysed if each.details.patient.casefold() == patient.casefold()]


def changes_at(workspace: Workspace, recording: Recording) -> list[Change]:
    """Since the patient's last visit with each of this one's tasks."""
    if not (recording.details.patient and recording.details.date):
        return []
    visits = visits_of(workspace, recording.details.patient)
    rows = [row for each in visits if len(visits) > 1 for row in task_rows_of(workspace, each)]
    return [change for change in changes(rows) if change.later["id"] == recording.id]
