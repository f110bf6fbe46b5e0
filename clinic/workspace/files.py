"""A recording's input files in the database."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from clinic.core.identity import InputFile


class StoredFile(NamedTuple):
    stored_as: str
    """Its name in the recording's folder; empty if it isn't there."""
    file: InputFile


def files_of(db: sqlite3.Connection, key: str) -> list[StoredFile]:
    query = """SELECT stored_as, name, checksum, is_recording, place FROM files
               WHERE recording = ? ORDER BY rowid"""
    return [
        StoredFile(stored_as, InputFile(name, checksum, bool(is_recording), place))
        for stored_as, name, checksum, is_recording, place in db.execute(query, (key,))
    ]


def set_files(db: sqlite3.Connection, key: str, files: Sequence[StoredFile]) -> None:
    db.execute("DELETE FROM files WHERE recording = ?", (key,))
    db.executemany(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)",
        [(key, at, file.name, file.checksum, file.is_recording, file.place) for at, file in files],
    )
