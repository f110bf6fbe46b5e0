"""The tables of a recording's steps: the machine's analysis, then each edit or new analysis.

Undo moves the last row of `steps` to `undone_steps`, and Redo moves it back.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.edits import Edit
from clinic.core.errors import InputError
from clinic.pipeline.corrections.losses import Losses
from clinic.results import analysis_json
from clinic.workspace.recording import (
    State,
    StoredFile,
    files_of,
    free_name,
    select,
    set_columns,
    set_files,
)

_FAST = 1  # zlib's level for a whole analysis.


class Step(NamedTuple):
    """A row of `steps` or `undone_steps`. `schema.py` explains the fields."""

    recording: str
    number: int
    is_edit: bool
    content: bytes
    losses: str = "{}"
    restores: str | None = None

    @property
    def summary(self) -> Edit | str:
        """Return the step's edit or, for a whole analysis, a name for the step."""
        if self.is_edit:
            edit: Edit = msgspec.json.decode(zlib.decompress(self.content), type=Edit)
            return edit
        # A whole analysis that an earlier release stored may be a correction or a new analysis.
        return "earlier change" if self.restores is None else "new analysis"


class RestorePoint(msgspec.Struct):
    """The files and settings of a recording that Undo or Redo of a new analysis puts back."""

    files: list[StoredFile]
    path: str
    speakers: int | None
    other_labels: str
    others: dict[str, float | None] = {}
    """When each recording that the step absorbs was put in the bin, or None if it wasn't yet."""
    details: dict[str, tuple[Any, Any]] = {}
    """The columns that the step fills in from those others.

    Each has the value to put back, and the value that it must still have for that. What a user
    has typed since then therefore stays.
    """

    @property
    def sound(self) -> set[str]:
        """Return the names under which its sound files are stored."""
        return {each.stored_as for each in self.files if each.file.is_recording} - {""}


def read_restore_point(
    db: sqlite3.Connection, key: str, others: Iterable[str] = ()
) -> RestorePoint:
    (recording,) = select(db, "id = ?", key)
    deleted = {each.id: each.deleted for other in others for each in select(db, "id = ?", other)}
    return RestorePoint(
        files_of(db, key), recording.path, recording.speakers, recording.other_labels, deleted
    )


def count(db: sqlite3.Connection, key: str) -> int:
    return int(db.execute("SELECT count(*) FROM steps WHERE recording = ?", (key,)).fetchone()[0])


def since_last_analysis(db: sqlite3.Connection, key: str) -> list[bytes]:
    """Return the contents of the last whole analysis, and of the edits after it."""
    query = """SELECT content FROM steps WHERE recording = :key AND number >=
               (SELECT max(number) FROM steps WHERE recording = :key AND NOT is_edit)
               ORDER BY number"""
    return [content for (content,) in db.execute(query, {"key": key})]


def add_edit(db: sqlite3.Connection, key: str, edit: Edit) -> None:
    _append(db, Step(key, count(db, key), True, zlib.compress(msgspec.json.encode(edit))))


def add_whole(
    db: sqlite3.Connection,
    key: str,
    analysis: Analysis,
    losses: Losses | None = None,
    restores: RestorePoint | None = None,
) -> None:
    """Append a whole analysis. Undoing it puts the recording back to the point `restores`."""
    content = zlib.compress(analysis_json.dumps(analysis), _FAST)
    point = msgspec.json.encode(restores).decode() if restores else None
    _append(db, Step(key, count(db, key), False, content, json.dumps(losses or {}), point))


def to_undo(db: sqlite3.Connection, key: str) -> Step | None:
    """Return the step that Undo would take back, if there is one."""
    query = "SELECT * FROM steps WHERE recording = ? AND number > 0 ORDER BY number DESC LIMIT 1"
    return next((Step(*row) for row in db.execute(query, (key,))), None)


def to_redo(db: sqlite3.Connection, key: str) -> Step | None:
    """Return the step that Redo would bring back, if there is one."""
    query = "SELECT * FROM undone_steps WHERE recording = ? ORDER BY number LIMIT 1"
    return next((Step(*row) for row in db.execute(query, (key,))), None)


def undo(db: sqlite3.Connection, step: Step) -> None:
    _move(db, step, "steps", "undone_steps")


def redo(db: sqlite3.Connection, step: Step) -> None:
    _move(db, step, "undone_steps", "steps")


def _append(db: sqlite3.Connection, step: Step) -> None:
    """Add a step, after which those that were undone can't be redone."""
    db.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", step)
    db.execute("DELETE FROM undone_steps WHERE recording = ?", (step.recording,))


def _move(db: sqlite3.Connection, step: Step, source: str, target: str) -> None:
    key = step.recording
    if step.restores:
        replaced = _swap_restore_point(
            db, key, msgspec.json.decode(step.restores, type=RestorePoint)
        )
        step = step._replace(restores=msgspec.json.encode(replaced).decode())
    db.execute(f"DELETE FROM {source} WHERE recording = ? AND number = ?", (key, step.number))
    db.execute(f"INSERT INTO {target} VALUES (?, ?, ?, ?, ?, ?)", step)


def _swap_restore_point(db: sqlite3.Connection, key: str, point: RestorePoint) -> RestorePoint:
    """Put a recording back to this point, and return the point at which it was."""
    (recording,), replaced = select(db, "id = ?", key), read_restore_point(db, key, point.others)
    # If one is gone, its words would be in no visit at all after the next correction.
    if any(when is None and other not in replaced.others for other, when in point.others.items()):
        raise InputError(
            "what was joined to this visit has been emptied from the bin, so it can't be separated"
        )
    for other_key, deleted in point.others.items():
        for other in select(db, "id = ?", other_key):
            set_columns(db, other.id, deleted=deleted, name=free_name(db, other.name, other.id))
    set_files(db, key, point.files)
    set_columns(db, key, path=point.path, speakers=point.speakers, other_labels=point.other_labels)
    for name, (wanted, expected) in point.details.items():
        replaced.details[name] = expected, wanted
        if getattr(recording, name) == expected:
            set_columns(db, key, **{name: wanted})
    is_idle = select(db, "id = ? AND state = ?", key, State.DONE)
    if is_idle and point.sound and point.sound != replaced.sound:
        # A job without a plan only makes the sound playable again.
        set_columns(db, key, state=State.QUEUED, rerun="", stopped="", error="")
    return replaced
