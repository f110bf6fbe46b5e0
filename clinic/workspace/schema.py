"""The workspace's tables, and the migrations from their earlier versions."""

import json
import sqlite3
from pathlib import Path

from clinic.formats.dispatch import is_recording
from clinic.system.files import file_digest

FORMAT_VERSION = 5
# Step 0 is the machine's analysis. Each later one is an edit, or else a whole new analysis.
_STEP_COLUMNS = """
        recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
        number INTEGER NOT NULL,
        is_edit INTEGER NOT NULL,
        content BLOB NOT NULL,             -- JSON, compressed with zlib.
        losses TEXT NOT NULL DEFAULT '{}', -- JSON: what a new analysis could not carry over.
        restores TEXT,                     -- JSON: what Undo or Redo of a new analysis restores.
        PRIMARY KEY (recording, number)
"""
_UNDONE_STEPS = f"CREATE TABLE undone_steps ({_STEP_COLUMNS})"  # What Redo can bring back.
# What is left to do. A visit that was analysed before version 5 has no row, and counts as done.
_PROGRESS = """CREATE TABLE IF NOT EXISTS progress (
        recording TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        questions INTEGER NOT NULL,        -- How many are open.
        tests INTEGER NOT NULL,
        confirmed INTEGER NOT NULL,        -- How many of the tests.
        results TEXT NOT NULL,             -- A checksum of its scores and verdicts.
        printed TEXT NOT NULL DEFAULT '',  -- Its `results` when the note was last printed.
        closed TEXT NOT NULL DEFAULT ''    -- Its `results` when it was marked as done.
    )"""
# A note is filed under the patient's code and the date, so another one calls for a new note.
_OUTDATE_NOTE = """CREATE TRIGGER IF NOT EXISTS outdate_note
    AFTER UPDATE OF patient, visit ON recordings
    WHEN old.patient != new.patient COLLATE NOCASE OR old.visit != new.visit
    BEGIN
        UPDATE progress SET printed = 'under other details', closed = ''
        WHERE recording = new.id AND printed != '';
    END"""
_TABLES = (
    """CREATE TABLE recordings (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        path TEXT NOT NULL DEFAULT '',     -- As features.csv shows it.
        part TEXT NOT NULL DEFAULT '',     -- Which of an imported table's several recordings.
        speakers INTEGER,
        patient TEXT NOT NULL DEFAULT '',
        visit TEXT NOT NULL DEFAULT '',    -- An ISO date.
        age REAL,
        sex TEXT NOT NULL DEFAULT '',
        education REAL,
        examiner TEXT NOT NULL DEFAULT '',
        stated TEXT NOT NULL DEFAULT '{}', -- JSON: its transcript's word on those six details.
        label TEXT NOT NULL DEFAULT '',    -- The patient's.
        other_labels TEXT NOT NULL DEFAULT '{}', -- JSON: by speaker, a label and a person's code.
        covariates TEXT NOT NULL DEFAULT '{}', -- JSON: the patient's further columns in a sheet.
        added REAL NOT NULL,               -- Seconds since 1970, as are deleted and stage_began.
        deleted REAL,                      -- When it was put in the bin.
        state TEXT NOT NULL,
        rerun TEXT NOT NULL DEFAULT '',    -- JSON: the plan of any further analysis.
        stage TEXT NOT NULL DEFAULT '',
        stage_began REAL NOT NULL DEFAULT 0,
        done REAL NOT NULL DEFAULT 0,      -- The share of its whole job.
        preview TEXT NOT NULL DEFAULT '[]',
        error TEXT NOT NULL DEFAULT '',
        imported TEXT NOT NULL DEFAULT '', -- JSON: what `clinic import` last brought.
        revision INTEGER NOT NULL DEFAULT 0, -- Rises with each change of the analysis, an undo too.
        stopped TEXT NOT NULL DEFAULT '',  -- 'failed' or 'cancelled', of an analysed visit's job.
        comment TEXT,                      -- As typed in the app; if NULL, the analysis's.
        statements TEXT NOT NULL DEFAULT '{}' -- JSON: its battery, and the tests given on Live.
    )""",
    "CREATE INDEX recordings_by_name ON recordings (name COLLATE NOCASE)",
    # A recording's inputs, in the order of their rowids. The columns are those of `InputFile`.
    """CREATE TABLE files (
        recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
        stored_as TEXT NOT NULL,           -- In the recording's folder; empty if it isn't there.
        name TEXT NOT NULL,
        checksum TEXT NOT NULL,
        is_recording INTEGER NOT NULL,
        place TEXT NOT NULL
    )""",
    "CREATE INDEX files_by_recording ON files (recording)",
    "CREATE INDEX files_by_checksum ON files (checksum)",
    "CREATE INDEX files_by_place ON files (place)",
    f"CREATE TABLE steps ({_STEP_COLUMNS})",
    _UNDONE_STEPS,
    """CREATE TABLE features (
        recording TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        rows TEXT NOT NULL                 -- JSON: its rows of features.csv after the last step.
    )""",
    _PROGRESS,
    _OUTDATE_NOTE,
    "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


def create(db: sqlite3.Connection) -> None:
    for statement in _TABLES:
        db.execute(statement)


def migrate(db: sqlite3.Connection, version: int, folder: Path) -> None:
    """Bring the tables of an earlier version up to date. `folder` is the workspace's."""
    if version < 4:
        _to_version_4(db, version, folder)
    db.execute(_PROGRESS)
    db.execute(_OUTDATE_NOTE)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _to_version_4(db: sqlite3.Connection, version: int, folder: Path) -> None:
    if version == 1:
        _from_version_1(db, folder)
    else:
        if version == 2:
            db.execute("ALTER TABLE recordings ADD COLUMN covariates TEXT NOT NULL DEFAULT '{}'")
        db.execute("ALTER TABLE recordings ADD COLUMN stopped TEXT NOT NULL DEFAULT ''")
        db.execute("ALTER TABLE recordings ADD COLUMN comment TEXT")
        db.execute("ALTER TABLE recordings ADD COLUMN statements TEXT NOT NULL DEFAULT '{}'")
        db.execute("ALTER TABLE steps ADD COLUMN losses TEXT NOT NULL DEFAULT '{}'")
        db.execute("ALTER TABLE steps ADD COLUMN restores TEXT")
        db.execute(_UNDONE_STEPS)
    # Before version 4, `rerun` was a word, and a stopped second analysis was the visit's own state.
    db.execute(
        "UPDATE recordings SET rerun = json_object('speakers', "
        "CASE rerun WHEN 'speakers' THEN speakers END) WHERE rerun != ''"
    )
    db.execute(
        "UPDATE recordings SET stopped = state, state = 'done' "
        "WHERE revision > 0 AND state IN ('failed', 'cancelled')"
    )


def _from_version_1(db: sqlite3.Connection, folder: Path) -> None:
    """Migrate version 1, which stored each correction as a whole analysis, and no file's name."""
    db.execute("ALTER TABLE recordings RENAME TO old_recordings")
    create(db)
    kept = "id, name, speakers, patient, visit, label, added, state, error, revision"
    db.execute(f"INSERT INTO recordings ({kept}) SELECT {kept} FROM old_recordings")
    db.execute(
        "INSERT INTO steps (recording, number, is_edit, content) "
        "SELECT recording, number, 0, analysis FROM versions"
    )
    # Beside max(), SQLite gives the other columns of the row that has the maximum.
    db.execute(
        "INSERT INTO features SELECT recording, features FROM "
        "(SELECT recording, features, max(number) FROM versions GROUP BY recording)"
    )
    db.execute(
        "UPDATE recordings SET path = coalesce("
        "(SELECT json_extract(rows, '$[0].path') FROM features WHERE recording = id), name)"
    )
    db.execute(
        "UPDATE recordings SET rerun = 'speakers' "
        "WHERE revision > 0 AND speakers IS NOT NULL AND state != 'done'"
    )
    for key, digest, files in db.execute("SELECT id, digest, files FROM old_recordings").fetchall():
        paths = [folder / "recordings" / key / name for name in json.loads(files)]
        for path in paths:
            checksum = file_digest(path) if len(paths) > 1 and path.exists() else digest
            row = key, path.name, path.name, checksum, is_recording(path)
            db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, '')", row)
    db.execute("DROP TABLE versions")
    db.execute("DROP TABLE old_recordings")
