"""The tables of a recording's steps: the machine's analysis, then each edit or new analysis.

Undo moves the last row of `steps` to `undone_steps`, and Redo moves it back.
"""

import json
import sqlite3
import zlib
from typing import NamedTuple

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.edits import Edit
from clinic.pipeline.corrections.losses import Losses
from clinic.results import analysis_json
from clinic.workspace.files import StoredFile, files_of, set_files
from clinic.workspace.recording import State, select, set_columns

_FAST = 1  # zlib's level for a whole analysis.


class Step(NamedTuple):
    """A row of either table. The schema explains the fields."""

    recording: str
    number: int
    is_edit: bool
    content: bytes
    losses: str = "{}"
    restores: str | None = None

    @property
    def summary(self) -> Edit | str:
        """The edit, or else a name for the step."""
        if self.is_edit:
            edit: Edit = msgspec.json.decode(zlib.decompress(self.content), type=Edit)
            return edit
        # A whole analysis that an earlier release stored may be a correction or a new analysis.
        return "earlier change" if self.restores is None else "new analysis"


class Filing(msgspec.Struct):
    """What a new analysis may change of a recording besides the analysis itself."""

    files: list[StoredFile]
    path: str
    speakers: int | None
    other_labels: str

    @property
    def has_sound(self) -> bool:
        return any(each.stored_as and each.file.is_recording for each in self.files)


def filing_of(db: sqlite3.Connection, key: str) -> Filing:
    (recording,) = select(db, "id = ?", key)
    return Filing(files_of(db, key), recording.path, recording.speakers, recording.other_labels)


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
    restores: Filing | None = None,
) -> None:
    """Append a whole analysis. Undoing it gives the recording the filing that it `restores`."""
    content = zlib.compress(analysis_json.dumps(analysis), _FAST)
    filing = msgspec.json.encode(restores).decode() if restores else None
    _append(db, Step(key, count(db, key), False, content, json.dumps(losses or {}), filing))


def to_undo(db: sqlite3.Connection, key: str) -> Step | None:
    query = "SELECT * FROM steps WHERE recording = ? AND number > 0 ORDER BY number DESC LIMIT 1"
    return next((Step(*row) for row in db.execute(query, (key,))), None)


def to_redo(db: sqlite3.Connection, key: str) -> Step | None:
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
        replaced = _swap_filing(db, key, msgspec.json.decode(step.restores, type=Filing))
        step = step._replace(restores=msgspec.json.encode(replaced).decode())
    db.execute(f"DELETE FROM {source} WHERE recording = ? AND number = ?", (key, step.number))
    db.execute(f"INSERT INTO {target} VALUES (?, ?, ?, ?, ?, ?)", step)


def _swap_filing(db: sqlite3.Connection, key: str, filing: Filing) -> Filing:
    """Give a recording this filing, and return the one that it had."""
    replaced = filing_of(db, key)
    set_files(db, key, filing.files)
    set_columns(
        db, key, path=filing.path, speakers=filing.speakers, other_labels=filing.other_labels
    )
    is_idle = select(db, "id = ? AND state = ?", key, State.DONE)
    if is_idle and filing.has_sound and not replaced.has_sound:
        # A job without a plan only makes the sound playable again.
        set_columns(db, key, state=State.QUEUED, rerun="", stopped="", error="")
    return replaced
