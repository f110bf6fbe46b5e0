"""The columns of tasks.csv and changes.csv, and the cells of their rows."""

from collections.abc import Iterable, Iterator

from clinic.core.analysis import Analysis
from clinic.exports.rows import FEATURE_COLUMNS, provenance_cells
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import Cells, rows_by_task
from clinic.scoring.sections import SCORES
from clinic.screening.change import Change

_FROM_FEATURES = (
    "patient",
    "visit",
    "age",
    "sex",
    "education",
    "examiner",
    "source",
    "counted_from",
    "tagger",
    "role_is_doubtful",
    "looks_tidied",
    "path",
    "recogniser",
    "language",
)
TASK_COLUMNS = {
    "recording": FEATURE_COLUMNS["recording"],
    "task": "conversation, picture, animals, letter, recall, other_test, or a user's own name.",
    "speaker": FEATURE_COLUMNS["speaker"],
    "role": FEATURE_COLUMNS["role"],
    "start": "Seconds, of the task's first stretch. Empty without times.",
    "end": "Seconds, of its last stretch. Other tasks may lie between the two.",
    **{name: measure.definition for name, measure in MEASURES.items()},
    **SCORES,
    "task_kind": "Which of the six the task counts as, whatever its name.",
    "task_is_proposed": "1 if clinic found the tasks and nobody has changed or confirmed them.",
    **{name: FEATURE_COLUMNS[name] for name in _FROM_FEATURES},
}
CHANGE_COLUMNS = {
    "patient": FEATURE_COLUMNS["patient"],
    "task": TASK_COLUMNS["task"],
    "measure": "A column of tasks.csv.",
    "recording": "The later visit's.",
    "visit": "Its date.",
    "last_recording": "That of the last visit before it that had this task.",
    "last_visit": "Its date.",
    "before": "The measure at the last visit.",
    "after": "The measure at this one.",
    "threshold": "The change, in the direction that the rate went, beyond which it is reliable.",
    "reliable": "1 if the change is greater than that, else 0. Empty without a threshold.",
    "note": "Why there is no threshold.",
}


def task_rows(analysis: Analysis) -> list[Cells]:
    """Return an analysis's rows of tasks.csv."""
    shared = provenance_cells(analysis) | {"task_is_proposed": int(analysis.version.tasks_proposed)}
    return [row.cells() | shared for row in rows_by_task(analysis)]


def change_rows(changes: Iterable[Change]) -> Iterator[Cells]:
    """Yield the rows of changes.csv."""
    for change in changes:
        yield {
            "patient": change.later.visit.patient,
            "task": change.later.task,
            "measure": change.measure,
            "recording": change.later.recording,
            "visit": change.later.visit.date,
            "last_recording": change.earlier.recording,
            "last_visit": change.earlier.visit.date,
            "before": change.before,
            "after": change.after,
            "threshold": change.threshold,
            "reliable": None if change.is_reliable is None else int(change.is_reliable),
            "note": change.note,
        }
