"""The columns of tasks.csv and changes.csv, and the cells of their rows."""

from collections.abc import Iterable, Iterator

from clinic.core.analysis import Analysis
from clinic.core.facts import Standing
from clinic.core.tasks import TaskKind
from clinic.exports.rows import FEATURE_COLUMNS, keep_released_places, provenance_cells
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import Cells, rows_by_task
from clinic.scoring.columns import FIRST_SCORES, LATER_SCORES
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
_TASK_COLUMNS = {
    "recording": FEATURE_COLUMNS["recording"],
    "task": "conversation, picture, animals, category, letter, recall, other_test, or a user's "
    "own name. Each test that was given has its own rows.",
    "speaker": FEATURE_COLUMNS["speaker"],
    "role": FEATURE_COLUMNS["role"],
    "start": "Seconds, of the task's first stretch. Empty without times.",
    "end": "Seconds, of its last stretch. Other tasks may lie between the two.",
    **{name: measure.definition for name, measure in MEASURES.items()},
    **FIRST_SCORES,
    "task_kind": "Which of the seven the task counts as, whatever its name.",
    "task_is_proposed": "1 if clinic found this task, and nobody has changed or confirmed it.",
    **{name: FEATURE_COLUMNS[name] for name in _FROM_FEATURES},
    "number": "The test's `number` in scores.csv. Empty for a task that is no test.",
    "cue": "The test's `cue` in scores.csv.",
    **LATER_SCORES,
}
TASK_COLUMNS = keep_released_places(_TASK_COLUMNS.items())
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
    "cue": "The test's `cue` in scores.csv. Only tests with the same cue are compared.",
}


def task_rows(analysis: Analysis) -> list[Cells]:
    """Return an analysis's rows of tasks.csv."""
    shared = provenance_cells(analysis)
    rows: list[Cells] = []
    for row in rows_by_task(analysis):
        is_proposed = analysis.version.tasks_proposed and row.task == TaskKind.CONVERSATION
        if row.score:
            is_proposed = row.score.standing is not Standing.STATED
        rows.append(row.cells() | shared | {"task_is_proposed": int(is_proposed)})
    return rows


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
            "cue": change.later.cell("cue"),
        }
