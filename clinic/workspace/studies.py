"""A workspace's recordings as a study that a model can be trained on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from clinic.cohort.blocks.speech import Speech
from clinic.cohort.labels import Labels, read_labels
from clinic.cohort.people import people_of
from clinic.cohort.plan import Study
from clinic.core.errors import InputError
from clinic.exports.task_rows import task_rows
from clinic.screening.features import Row, has_role, read_features, text_of
from clinic.sheets.labels import Label
from clinic.system.files import SAMPLE_COHORT
from clinic.workspace.recording import Recording
from clinic.workspace.store import Workspace

LABEL = "label"
"""As a regression's target, the labels themselves."""


def task_rows_of(workspace: Workspace, recording: Recording) -> list[Row]:
    """Its rows of tasks.csv, with its `id`."""
    details = {"id": recording.id, "recording": recording.name, "path": recording.path}
    rows = _task_rows(workspace, recording.id, recording.revision)
    return [{**row, **details, **recording.details.cells()} for row in rows]


@lru_cache(maxsize=2048)
def _task_rows(workspace: Workspace, key: str, revision: int) -> list[Row]:
    """These hold figures, and none of anyone's words."""
    analysis = workspace.history.latest(key)
    return list(task_rows(analysis)) if analysis else []


def labels_in(workspace: Workspace, target: str = "") -> Labels:
    """The speakers' labels or, for a `target`, what the patients have in that column."""
    recordings, labels = {each.id: each for each in workspace.recordings()}, []
    for row in workspace.history.features():
        recording, facts = recordings.get(text_of(row, "id")), dict[str, str]()
        if recording and has_role(row, "patient"):
            facts = recording.facts
        value = facts.get(target, "") if target not in ("", LABEL) else text_of(row, "label")
        if value:
            who = text_of(row, "person"), text_of(row, "speaker")
            labels.append(Label(text_of(row, "recording"), value, *who, facts))
    return Labels(labels, label_columns=[target])


def study_of(workspace: Workspace, task: str = "", target: str = "") -> Study:
    rows: Sequence[Row] = workspace.history.features()
    if task:
        rows = [row for each in workspace.recordings() for row in task_rows_of(workspace, each)]
    return Study(rows, labels_in(workspace, target), partial(_speech_of, workspace))


def _speech_of(workspace: Workspace, row: Row) -> Speech:
    key = text_of(row, "id")
    if (analysis := workspace.history.latest(key)) is None:
        raise InputError(f"{row['recording']} has not been analysed")
    return Speech.of(
        analysis, text_of(row, "speaker"), text_of(row, "task"), workspace.playback(key)
    )


def split_by_date(study: Study, date: str) -> tuple[Study, Study]:
    """Those who were first seen before this date or at no known one, and those first seen since."""
    patients = [row for row in study.rows if has_role(row, "patient")]
    people = people_of(patients, [""] * len(patients))
    earlier = {
        who for who, row in zip(people, patients, strict=True) if text_of(row, "visit") < date
    }
    later = {
        row["recording"] for who, row in zip(people, patients, strict=True) if who not in earlier
    }

    def part(is_later: bool) -> Study:
        rows = [row for row in study.rows if (row["recording"] in later) == is_later]
        labels = [each for each in study.labels.labels if (each.recording in later) == is_later]
        return replace(study, rows=rows, labels=replace(study.labels, labels=labels))

    return part(False), part(True)


def simulated_study() -> Study:
    rows = read_features(SAMPLE_COHORT / "features.csv")
    return Study(rows, read_labels([str(SAMPLE_COHORT / "labels.csv")], rows))
