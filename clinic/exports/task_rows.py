"""The rows of tasks.csv and changes.csv."""

from collections.abc import Iterable, Iterator

from clinic.core.analysis import Analysis
from clinic.core.transcript import Role
from clinic.exports.rows import FEATURE_COLUMNS, Row, visit_cells
from clinic.measures.catalogue import MEASURES
from clinic.scoring.sections import SCORES, Sections
from clinic.screening.change import Change

_FROM_FEATURES = (
    *(
        "patient",
        "visit",
        "age",
        "sex",
        "education",
        "examiner",
        "source",
        "counted_from",
        "tagger",
    ),
    *("role_is_doubtful", "looks_tidied", "path", "recogniser"),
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


def task_rows(analysis: Analysis, sections: Sections | None = None) -> list[Row]:
    """One for each task and speaker. A patient who said nothing in a task has one too."""
    sections, rows = sections or Sections.of(analysis.version), list[Row]()
    shared = visit_cells(analysis) | {"task_is_proposed": int(analysis.version.tasks_proposed)}
    for section in sections.parts:
        span = analysis.transcript.span_of(section.positions)
        for speaker in analysis.speakers if section.speakers else ():
            is_patient = speaker.role is Role.PATIENT
            if not (speaker.name in section.speakers or is_patient):
                continue
            is_whole = len(sections.parts) == 1 and speaker.measures["word_searches"] is not None
            rows.append(
                {
                    **shared,
                    "task": section.name,
                    "task_kind": section.kind.value,
                    "speaker": speaker.name,
                    "role": speaker.role.value,
                    "start": span.start if span else None,
                    "end": span.end if span else None,
                    **(speaker.measures if is_whole else section.measures(speaker.name)),
                    **(section.scores(speaker.name) if is_patient else {}),
                }
            )
    return rows


def change_rows(changes: Iterable[Change]) -> Iterator[Row]:
    for change in changes:
        yield {
            **{name: change.later[name] for name in ("patient", "task", "recording", "visit")},
            "measure": change.measure,
            "last_recording": change.earlier["recording"],
            "last_visit": change.earlier["visit"],
            "before": change.before,
            "after": change.after,
            "threshold": change.threshold,
            "reliable": None if change.is_reliable is None else int(change.is_reliable),
            "note": change.note,
        }
