"""A workspace's results as its user sees them: with the applied reference group and model."""

from functools import lru_cache

from msgspec.structs import replace

from clinic.core.analysis import Analysis
from clinic.core.explanations import Staleness
from clinic.core.screens import Prediction
from clinic.exports.rows import prediction_cells
from clinic.measures.row import Cells, FeatureRow
from clinic.pipeline.assessment import apply_reference, prediction_for, with_prediction
from clinic.screening.change import Change, changes
from clinic.workspace.models import Models
from clinic.workspace.recording import Recording, select
from clinic.workspace.references import References
from clinic.workspace.store import Workspace
from clinic.workspace.studies import task_rows_of


def shown_analysis(workspace: Workspace, recording: Recording, stored: Analysis) -> Analysis:
    """Apply the recording's details and the chosen group and model to a stored analysis."""
    analysis = recording.with_details(stored)
    if reference := References(workspace).active():
        analysis = apply_reference(analysis, reference)
    models, answer = Models(workspace), None
    if (key := models.active_key) and analysis.patient:
        answer = _answer(workspace, recording, key, FeatureRow.of(analysis, analysis.patient))
    if answer:
        answer = replace(answer, staleness=_staleness(workspace, key, recording, analysis))
    return with_prediction(analysis, answer)


def _staleness(
    workspace: Workspace, key: str, recording: Recording, analysis: Analysis
) -> Staleness | None:
    """Find whether a model is out of date, for the page of a visit that may be being corrected.

    That compares every row, so it is not repeated for changes to a visit that is new to the model.
    """
    models = Models(workspace)
    if models.load(key).task:
        rows = task_rows_of(workspace, recording)
    else:
        rows = [FeatureRow.of(analysis, speaker) for speaker in analysis.speakers]
    ignored = "" if models.was_made_from(key, rows) else recording.id
    state = hash(tuple(each for each in workspace.recordings() if each.id != ignored))
    return _staleness_in_state(workspace, key, state)


@lru_cache(maxsize=1)
def _staleness_in_state(workspace: Workspace, key: str, state: int) -> Staleness | None:
    """Compare a model with the workspace, once for each `state` of the recordings that matter."""
    return Models(workspace).staleness(key)


def shown_rows(workspace: Workspace) -> list[Cells]:
    """Return every speaker's row of features.csv, without a model's answers."""
    return References(workspace).screened_rows()


def with_answers(workspace: Workspace, rows: list[Cells]) -> list[Cells]:
    """Fill in the applied model's answer for each patient, and clear any other model's."""
    models, answered = Models(workspace), list[Cells]()
    key = models.active_key
    staleness = models.staleness(key) if key else None
    for cells in rows:
        row, answer = FeatureRow.parse(cells), None
        if key and row.is_patient and (recording := workspace.recording(row.recording_id)):
            answer = _answer(workspace, recording, key, row)
        if answer:
            answer = replace(answer, staleness=staleness)
        answered.append({**cells, **prediction_cells(answer)})
    return answered


def _answer(
    workspace: Workspace, recording: Recording, key: str, row: FeatureRow
) -> Prediction | None:
    """Ask the model with this key about the patient whose row this is."""
    model = Models(workspace).load(key)
    if model.blocks or model.task:
        return _answer_from_analysis(workspace, recording, key)
    return model.predict(row)


@lru_cache(maxsize=2048)
def _answer_from_analysis(
    workspace: Workspace, recording: Recording, key: str
) -> Prediction | None:
    """Ask a model that needs more than the row. It takes seconds, so the answer is cached.

    Any change to the visit makes another `recording`, and so another entry.
    """
    model = Models(workspace).load(key)
    analysis = workspace.history.latest(recording.id)
    return prediction_for(analysis, model, workspace.playback(recording.id)) if analysis else None


def visits_of(workspace: Workspace, patient: str) -> list[Recording]:
    """List the analysed recordings with this patient code, in any letter case."""
    # The code is the user's, or else the transcript's, as in `Recording.details`.
    code = "coalesce(nullif(patient, ''), json_extract(stated, '$.patient'), '')"
    with workspace.database.reading() as db:
        db.create_function("casefold", 1, str.casefold)  # SQLite's own knows only A to Z.
        condition = f"deleted IS NULL AND revision AND casefold({code}) = ?"
        return select(db, condition, patient.casefold())


def changes_at(workspace: Workspace, recording: Recording, shown: Analysis) -> list[Change]:
    """List the changes since the patient's last visit with each of this one's tasks."""
    if not (recording.details.patient and recording.details.date):
        return []
    visits = visits_of(workspace, recording.details.patient)
    if len(visits) < 2:
        return []
    rows = [
        row
        for each in visits
        for row in task_rows_of(workspace, each, shown if each.id == recording.id else None)
    ]
    return [change for change in changes(rows) if change.later.recording_id == recording.id]
