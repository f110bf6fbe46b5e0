"""A workspace's recordings as a study that a model can be trained on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from clinic.cohort.blocks.speech import Speech
from clinic.cohort.labels import Labels, read_labels
from clinic.cohort.people import people_of
from clinic.cohort.plan import Study
from clinic.core.administrations import Answer
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.scores import ScoredTest
from clinic.core.visit import Visit
from clinic.measures.row import FeatureRow, rows_by_task
from clinic.screening.features import read_features
from clinic.sheets.labels import Label
from clinic.system.files import SAMPLE_COHORT
from clinic.workspace.recording import Recording
from clinic.workspace.store import Workspace

LABEL = "label"
"""The name by which a regression takes the labels themselves as its target."""


def task_rows_of(
    workspace: Workspace, recording: Recording, analysis: Analysis | None = None
) -> list[FeatureRow]:
    """Return a recording's row for each task and speaker, under its present name and details.

    Give its present `analysis` if that is at hand, since reading a long one takes a while.
    """
    if analysis:
        rows = rows_by_task(analysis)
    else:
        rows = _task_rows(workspace, recording.id, recording.revision, recording.details)
    return [
        replace(
            row,
            recording=recording.name,
            recording_id=recording.id,
            path=recording.path,
            visit=recording.details,
        )
        for row in rows
    ]


@lru_cache(maxsize=2048)
def _task_rows(workspace: Workspace, key: str, revision: int, details: Visit) -> list[FeatureRow]:
    """Measure a recording's tasks once for each revision, and for the details that norms go by.

    The cache holds nobody's words, so the answers keep only their marks.
    """
    analysis = workspace.history.latest(key)
    if analysis is None:
        return []
    scores = tuple(map(_without_words, analysis.scores))
    return rows_by_task(replace(analysis, scores=scores))


def _without_words(score: ScoredTest) -> ScoredTest:
    answers = (Answer((), "", answer.mark, answer.reason) for answer in score.answers)
    return replace(score, answers=tuple(answers))


def labels_in(workspace: Workspace, target: str = "") -> Labels:
    """Collect the speakers' labels or, for a `target`, what the patients have in that column."""
    recordings, labels = {each.id: each for each in workspace.recordings()}, []
    for row in workspace.history.rows():
        recording, facts = recordings.get(row.recording_id), dict[str, str]()
        if recording and row.is_patient:
            facts = recording.facts
        value = facts.get(target, "") if target not in ("", LABEL) else str(row.cell("label"))
        if value:
            who = str(row.cell("person")), row.speaker
            labels.append(Label(row.recording, value, *who, facts))
    return Labels(labels, label_columns=[target])


def study_of(workspace: Workspace, task: str = "", target: str = "") -> Study:
    rows: Sequence[FeatureRow] = workspace.history.rows()
    if task:
        rows = [row for each in workspace.recordings() for row in task_rows_of(workspace, each)]
    return Study(rows, labels_in(workspace, target), partial(_speech_of, workspace))


def _speech_of(workspace: Workspace, row: FeatureRow) -> Speech:
    key = row.recording_id
    if (analysis := workspace.history.latest(key)) is None:
        raise InputError(f"{row.recording} has not been analysed")
    return Speech.of(analysis, row, workspace.playback(key))


def split_by_date(study: Study, date: str) -> tuple[Study, Study]:
    """Split a study into the people first seen before a date, or at no known one, and the rest."""
    patients = [row for row in study.rows if row.is_patient]
    people = people_of(patients, [""] * len(patients))
    earlier = {who for who, row in zip(people, patients, strict=True) if row.visit.date < date}
    later = {row.recording for who, row in zip(people, patients, strict=True) if who not in earlier}

    def part(is_later: bool) -> Study:
        rows = [row for row in study.rows if (row.recording in later) == is_later]
        labels = [each for each in study.labels.labels if (each.recording in later) == is_later]
        return replace(study, rows=rows, labels=replace(study.labels, labels=labels))

    return part(False), part(True)


def simulated_study() -> Study:
    rows = read_features(SAMPLE_COHORT / "features.csv")
    return Study(rows, read_labels([str(SAMPLE_COHORT / "labels.csv")], rows))
