"""How far a clinician has got with a visit: its questions, its tests and its note.

This is stored with each change of the analysis, so that a worklist opens no analysis.
"""

import hashlib
import sqlite3
from dataclasses import dataclass

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.questions import QuestionCode
from clinic.core.transcript import Role

# Confirming the test answers these, so they count as tests and not as questions too.
_SETTLED_IN_A_TEST = (QuestionCode.TEST, QuestionCode.SCORE)


@dataclass(frozen=True)
class Progress:
    """A row of the `progress` table, without its recording. `schema.py` explains the fields."""

    questions: int
    tests: int
    confirmed: int
    results: str
    printed: str = ""
    closed: str = ""

    @property
    def unconfirmed(self) -> int:
        return self.tests - self.confirmed

    @property
    def is_printed(self) -> bool:
        """Whether a note with the present results has been printed."""
        return self.printed == self.results

    @property
    def has_work_left(self) -> bool:
        return bool(self.questions or self.unconfirmed or not self.is_printed)

    @property
    def is_closed(self) -> bool:
        """Whether the visit was marked as done, with its present results."""
        return self.closed == self.results

    @property
    def is_open(self) -> bool:
        """Whether the visit is on the worklist."""
        return self.has_work_left and not self.is_closed


def progress_of(analysis: Analysis) -> Progress:
    """Return the progress of a visit with this analysis, before any note is printed."""
    questions = [each for each in analysis.open_questions if each.code not in _SETTLED_IN_A_TEST]
    confirmed = sum(score.is_confirmed for score in analysis.scores)
    return Progress(len(questions), len(analysis.scores), confirmed, _checksum(analysis))


def _checksum(analysis: Analysis) -> str:
    """Hash the results whose change puts a printed note out of date.

    Those are the open questions, the scores, who the patient is and their verdicts. A corrected
    word or tag that changes none of them doesn't bring a visit back to the worklist.
    """
    questions = [each.code for each in analysis.open_questions]
    scores = [
        (each.label, each.correct, each.repeats, each.errors, each.is_confirmed)
        for each in analysis.scores
    ]
    percentiles = [round(each.percentile.value) for each in analysis.scores if each.percentile]
    verdicts = [
        (place, speaker.screen.verdict, speaker.screen.word_finding)
        for place, speaker in enumerate(analysis.speakers)
        if speaker.role is Role.PATIENT
    ]
    results = msgspec.json.encode([questions, scores, percentiles, verdicts])
    return hashlib.sha256(results).hexdigest()


def read_progress(db: sqlite3.Connection, key: str | None = None) -> dict[str, Progress]:
    """Return the stored progress by recording: that of all, or of the one with this `key`."""
    query = "SELECT recording, questions, tests, confirmed, results, printed, closed FROM progress"
    rows = db.execute(f"{query} WHERE recording = ?", (key,)) if key else db.execute(query)
    return {recording: Progress(*values) for recording, *values in rows}


def store_progress(db: sqlite3.Connection, key: str, analysis: Analysis) -> None:
    """Bring a recording's progress up to date, keeping what was printed and closed."""
    now = progress_of(analysis)
    db.execute(
        "INSERT INTO progress (recording, questions, tests, confirmed, results) "
        "VALUES (?, ?, ?, ?, ?) ON CONFLICT (recording) DO UPDATE SET "
        "(questions, tests, confirmed, results) = "
        "(excluded.questions, excluded.tests, excluded.confirmed, excluded.results)",
        (key, now.questions, now.tests, now.confirmed, now.results),
    )
