"""What a workspace knows of one recording, apart from its analysis."""

import sqlite3
import time
from dataclasses import dataclass, fields
from enum import StrEnum

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError
from clinic.core.visit import Visit
from clinic.pipeline.assessment import filed

_ENOUGH_TO_ESTIMATE = 0.02  # Of a job.


class ConflictError(ClinicError):
    """A recording changed after the copy that was edited had been read."""

    def __str__(self) -> str:
        return (
            "this recording was changed in another tab, so your last change was not saved. "
            "The latest version is shown now; please make the change again"
        )


class DeletedError(ClinicError):
    def __str__(self) -> str:
        return "this recording was deleted, so nothing was changed. See the Bin page"


class State(StrEnum):
    RECORDING = "recording"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Recording:
    """A row of the `recordings` table, which explains the fields."""

    id: str
    name: str
    path: str
    part: str
    speakers: int | None
    patient: str
    visit: str
    age: float | None
    sex: str
    education: float | None
    examiner: str
    stated: str
    label: str
    other_labels: str
    covariates: str
    added: float
    deleted: float | None
    state: str
    rerun: str
    stage: str
    stage_began: float
    done: float
    preview: str
    error: str
    imported: str
    revision: int
    stopped: str
    comment: str | None

    @property
    def given(self) -> Visit:
        """The details that a user gave."""
        return Visit(self.patient, self.visit, self.age, self.sex, self.education, self.examiner)

    @property
    def details(self) -> Visit:
        """Those `given`, and else those that its transcript states."""
        return self.given.completed_by(msgspec.json.decode(self.stated, type=Visit))

    @property
    def sheet_columns(self) -> dict[str, str]:
        """What attached sheets said of its patient besides the `details`, such as the MMSE."""
        return msgspec.json.decode(self.covariates, type=dict[str, str])

    @property
    def facts(self) -> dict[str, str]:
        """All that may be a covariate, or a regression's target."""
        details = self.details.cells()
        known = (name for name in ("age", "sex", "education") if details[name] not in (None, ""))
        return {name: str(details[name]) for name in known} | self.sheet_columns

    @property
    def title(self) -> str:
        """Its name, with the patient's code and the date where they are known."""
        return " · ".join(filter(None, (self.name, self.details.patient, self.details.date)))

    def filed(self, analysis: Analysis) -> Analysis:
        """The analysis with this recording's present name, visit, path and comment."""
        analysis = filed(analysis, self.name, self.given, self.path)
        return analysis if self.comment is None else analysis.with_comment(self.comment)

    @property
    def seconds_left(self) -> float | None:
        """Of its job, at the pace since the models were there."""
        if self.done <= _ENOUGH_TO_ESTIMATE:
            return None
        return (time.time() - self.stage_began) * (1 / self.done - 1)


COLUMNS = ", ".join(field.name for field in fields(Recording))


def select(db: sqlite3.Connection, condition: str, *values: object) -> list[Recording]:
    """Those that meet an SQL condition, the oldest first."""
    query = f"SELECT {COLUMNS} FROM recordings WHERE {condition} ORDER BY added"
    return [Recording(*row) for row in db.execute(query, values)]


def present(db: sqlite3.Connection, key: str) -> Recording:
    """Raises `DeletedError` if it is in the bin or gone."""
    for recording in select(db, "id = ? AND deleted IS NULL", key):
        return recording
    raise DeletedError


def set_columns(db: sqlite3.Connection, key: str, **columns: object) -> None:
    changes = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE recordings SET {changes} WHERE id = ?", (*columns.values(), key))


def free_name(db: sqlite3.Connection, wanted: str, key: str) -> str:
    """A name for the recording `key` that no other outside the bin has."""
    name, number = wanted, 1
    while select(db, "name = ? COLLATE NOCASE AND deleted IS NULL AND id != ?", name, key):
        number += 1
        name = f"{wanted}_{number}"
    return name
