"""A recording's steps: the machine's analysis, then each edit. Undo drops the last."""

import json
import sqlite3
import zlib

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.edits import Edit
from clinic.core.errors import InputError
from clinic.corrections.replay import undone, with_edits
from clinic.screening.label_sheet import label_key
from clinic.storage import analysis_json
from clinic.workspace.database import Database
from clinic.workspace.labels import follow_speakers, label_of, stored_rows
from clinic.workspace.recording import ConflictError, Recording, present, select, set_columns
from clinic.writers.rows import Row, feature_rows

_FAST = 1  # zlib's level for a whole analysis.


class History:
    """A `revision` is that of the analysis which the user saw. A change to any other is refused."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, key: str) -> Analysis | None:
        """None until the recording has been analysed."""
        with self._database.reading() as db:
            db.execute("BEGIN")  # So that no other process writes between the queries.
            recording, steps = present(db, key), _last_steps(db, key)
        return _analysis(recording, steps) if steps else None

    def first(self, key: str) -> Analysis:
        """The machine's own."""
        query = "SELECT content FROM steps WHERE recording = ? AND number = 0"
        with self._database.reading() as db:
            recording, (content,) = present(db, key), db.execute(query, (key,)).fetchone()
        return _analysis(recording, [content])

    def can_undo(self, key: str) -> bool:
        with self._database.reading() as db:
            return _step_count(db, key) > 1

    def check(self, key: str, revision: int) -> None:
        with self._database.reading() as db:
            _check(db, key, revision)

    def save_edit(self, key: str, revision: int, edited: Analysis) -> None:
        """Stores the last edit of `edited`."""
        with self._database.writing() as db:
            _check(db, key, revision)
            _add_edit(db, key, edited.edits[-1])
            _changed(db, key, edited)

    def undo(self, key: str, revision: int, shown: Analysis | None = None) -> Analysis:
        """Returns what is left. `shown`, the analysis at `revision`, saves reading it again."""
        with self._database.writing() as db:
            recording, last = _check(db, key, revision), _step_count(db, key) - 1
            if not last:
                raise InputError("there is nothing to undo")
            db.execute("DELETE FROM steps WHERE recording = ? AND number = ?", (key, last))
            left = undone(shown) if shown and shown.edits else None
            left = left or _analysis(recording, _last_steps(db, key))
            _changed(db, key, left)
        return left

    def features(self, patient: str | None = None) -> list[Row]:
        """Every speaker's latest row, with the recording's `id` and their `label` and `person`.

        Labels that differ only in letter case are all spelt as the first of them is.
        """
        rows: list[Row] = []
        spellings: dict[str, str] = {}
        with self._database.reading() as db:
            for recording in select(db, "deleted IS NULL"):
                # SQLite would ignore the case of English letters only.
                if patient and recording.details.patient.casefold() != patient.casefold():
                    continue
                shared: Row = {"id": recording.id, "recording": recording.name}
                shared |= {"path": recording.path, **recording.details.cells()}
                for row in stored_rows(db, recording.id):
                    label, person = label_of(recording, row)
                    label = spellings.setdefault(label_key(label), label)
                    rows.append({**row, **shared, "label": label, "person": person})
        return rows


def add_analysis(db: sqlite3.Connection, key: str, analysis: Analysis) -> None:
    """As a new step, and a further one for each of its edits, so that they can be undone."""
    whole = analysis_json.dumps(analysis.unedited or analysis)
    _add_step(db, key, zlib.compress(whole, _FAST), is_edit=False)
    for edit in analysis.edits:
        _add_edit(db, key, edit)
    _changed(db, key, analysis)


def _add_edit(db: sqlite3.Connection, key: str, edit: Edit) -> None:
    _add_step(db, key, zlib.compress(msgspec.json.encode(edit)), is_edit=True)


def _add_step(db: sqlite3.Connection, key: str, content: bytes, *, is_edit: bool) -> None:
    row = key, _step_count(db, key), is_edit, content
    db.execute("INSERT INTO steps VALUES (?, ?, ?, ?)", row)


def _step_count(db: sqlite3.Connection, key: str) -> int:
    return int(db.execute("SELECT count(*) FROM steps WHERE recording = ?", (key,)).fetchone()[0])


def _changed(db: sqlite3.Connection, key: str, latest: Analysis) -> None:
    (recording,) = select(db, "id = ?", key)
    rows = feature_rows(recording.filed(latest))
    follow_speakers(db, key, stored_rows(db, key), rows)
    db.execute("REPLACE INTO features VALUES (?, ?)", (key, json.dumps(rows)))
    set_columns(db, key, stated=msgspec.json.encode(latest.provenance.stated_visit).decode())
    db.execute("UPDATE recordings SET revision = revision + 1 WHERE id = ?", (key,))


def screen_again(db: sqlite3.Connection, key: str) -> None:
    """Brings a recording's rows up to date with its patient's age and sex."""
    if steps := _last_steps(db, key):
        (recording,) = select(db, "id = ?", key)
        rows = feature_rows(_analysis(recording, steps))
        db.execute("REPLACE INTO features VALUES (?, ?)", (key, json.dumps(rows)))


def _check(db: sqlite3.Connection, key: str, revision: int) -> Recording:
    recording = present(db, key)
    if recording.revision != revision:
        raise ConflictError
    return recording


def _last_steps(db: sqlite3.Connection, key: str) -> list[bytes]:
    """The last whole analysis, and the edits after it."""
    query = """SELECT content FROM steps WHERE recording = :key AND number >=
               (SELECT max(number) FROM steps WHERE recording = :key AND NOT is_edit)
               ORDER BY number"""
    return [content for (content,) in db.execute(query, {"key": key})]


def _analysis(recording: Recording, steps: list[bytes]) -> Analysis:
    try:
        whole, *later = map(zlib.decompress, steps)
        edits = [msgspec.json.decode(each, type=Edit) for each in later]
        return with_edits(recording.filed(analysis_json.loads(whole)), edits)
    except (zlib.error, ValueError, LookupError) as error:
        raise InputError(f"the stored analysis of {recording.name} is damaged") from error
