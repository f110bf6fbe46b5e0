"""A recording's rows in the database: its details, its job's state and its input files."""

import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError
from clinic.core.identity import InputFile
from clinic.core.statements import Statements
from clinic.core.visit import Visit
from clinic.pipeline.assessment import with_visit
from clinic.sheets.headings import Field, field_of

_ENOUGH_TO_ESTIMATE = 0.02  # The share of a job that must be done.


class ConflictError(ClinicError):
    """A recording changed after the copy that was edited had been read."""

    def __str__(self) -> str:
        return (
            "this recording was changed in another tab, so your last change was not saved. "
            "The latest version is shown now; please make the change again"
        )


class DeletedError(ClinicError):
    """An action named a recording that is in the bin, or gone."""

    def __str__(self) -> str:
        return "this recording was deleted, so nothing was changed. See the Bin page"


class State(StrEnum):
    """Where a recording is on its way from the microphone or an upload to an analysis."""

    RECORDING = "recording"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Recording:
    """A row of the `recordings` table. `schema.py` explains the fields."""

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
    statements: str

    @property
    def stated_for_analysis(self) -> Statements:
        """Return what was stated for its first analysis. Later ones follow the one before."""
        return msgspec.json.decode(self.statements, type=Statements)

    @property
    def given(self) -> Visit:
        """Return the visit's details as a user gave them, with its label and a sheet's columns."""
        columns = self.sheet_columns
        if self.label and self.label not in self._groups_in_sheet.values():
            columns[Field.LABEL.value] = self.label
        details = self.patient, self.visit, self.age, self.sex, self.education, self.examiner
        return Visit(*details, tuple(columns.items()))

    @property
    def _groups_in_sheet(self) -> dict[str, str]:
        """Return the columns from a sheet that are headed as a label is, such as the group."""
        columns = self.sheet_columns.items()
        return {name: text for name, text in columns if field_of(name) is Field.LABEL}

    @cached_property
    def details(self) -> Visit:
        """Return the details that a user gave, completed by those in the transcript."""
        return self.given.completed_by(msgspec.json.decode(self.stated, type=Visit))

    @property
    def sheet_columns(self) -> dict[str, str]:
        """Return the patient's further columns from attached sheets, such as the MMSE."""
        return msgspec.json.decode(self.covariates, type=dict[str, str])

    @property
    def facts(self) -> dict[str, str]:
        """Return every value that can serve as a covariate, or as a regression's target."""
        details = self.details.cells()
        known = (name for name in ("age", "sex", "education") if details[name] not in (None, ""))
        facts = {name: str(details[name]) for name in known} | self.sheet_columns
        for name, text in self._groups_in_sheet.items():
            if text == self.label:  # That is the label itself.
                del facts[name]
        return facts

    @property
    def title(self) -> str:
        """Return its name, with the patient's code and the date where they are known."""
        return " · ".join(filter(None, (self.name, self.details.patient, self.details.date)))

    def details_to_take(self, others: Sequence["Recording"]) -> dict[str, Any]:
        """Return the columns that change if it takes the details and label it lacks from these."""
        visit, label, sheet = self.given, self.label, self.sheet_columns
        for other in others:
            visit, label = visit.completed_by(other.given), label or other.label
            sheet = other.sheet_columns | sheet
        columns = visit.cells() | {"label": label}
        if sheet != self.sheet_columns:
            columns["covariates"] = msgspec.json.encode(sheet).decode()
        return {name: value for name, value in columns.items() if value != getattr(self, name)}

    def with_details(self, analysis: Analysis) -> Analysis:
        """Return the analysis with this recording's present name, visit, path and comment."""
        analysis = with_visit(analysis, self.name, self.given, self.path)
        return analysis if self.comment is None else analysis.with_comment(self.comment)

    @property
    def seconds_left(self) -> float | None:
        """Estimate the time that its job still needs, or return None if it is too early."""
        if self.done <= _ENOUGH_TO_ESTIMATE:
            return None
        return (time.time() - self.stage_began) * (1 / self.done - 1)


COLUMNS = ", ".join(field.name for field in fields(Recording))


def encode_statements(statements: Statements) -> str:
    """Return the value of the `statements` column."""
    return msgspec.json.encode(statements).decode()


def select(db: sqlite3.Connection, condition: str, *values: object) -> list[Recording]:
    """Return the recordings that meet an SQL condition, the oldest first."""
    query = f"SELECT {COLUMNS} FROM recordings WHERE {condition} ORDER BY added"
    return [Recording(*row) for row in db.execute(query, values)]


def require_recording(db: sqlite3.Connection, key: str) -> Recording:
    """Return a recording, or raise `DeletedError` if it is in the bin or gone."""
    for recording in select(db, "id = ? AND deleted IS NULL", key):
        return recording
    raise DeletedError


def set_columns(db: sqlite3.Connection, key: str, **columns: object) -> None:
    changes = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE recordings SET {changes} WHERE id = ?", (*columns.values(), key))


def free_name(db: sqlite3.Connection, wanted: str, key: str) -> str:
    """Return `wanted`, with a number added if another recording outside the bin has that name."""
    name, number = wanted, 1
    while select(db, "name = ? COLLATE NOCASE AND deleted IS NULL AND id != ?", name, key):
        number += 1
        name = f"{wanted}_{number}"
    return name


class StoredFile(NamedTuple):
    """One of a recording's input files, and where the workspace keeps it."""

    stored_as: str
    """Its name in the recording's folder; empty if it isn't there."""
    file: InputFile


def files_of(db: sqlite3.Connection, key: str) -> list[StoredFile]:
    """Return a recording's input files, in the order in which they were given."""
    query = """SELECT stored_as, name, checksum, is_recording, place FROM files
               WHERE recording = ? ORDER BY rowid"""
    return [
        StoredFile(stored_as, InputFile(name, checksum, bool(is_recording), place))
        for stored_as, name, checksum, is_recording, place in db.execute(query, (key,))
    ]


def set_files(db: sqlite3.Connection, key: str, files: Sequence[StoredFile]) -> None:
    """Replace the list of a recording's input files."""
    db.execute("DELETE FROM files WHERE recording = ?", (key,))
    db.executemany(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)",
        [(key, at, file.name, file.checksum, file.is_recording, file.place) for at, file in files],
    )
