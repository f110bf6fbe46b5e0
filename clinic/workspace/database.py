"""The workspace's SQLite file: opening it, its transactions, and its failures."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from clinic.core.errors import ClinicError, InputError
from clinic.workspace import schema

_RESTORE = "Restore it from a backup, or choose another workspace. No recording was deleted"


class DatabaseError(ClinicError):
    """The database can't be read or written just now, or is damaged."""


class Database:
    """A workspace's SQLite file, which is created or migrated when it is opened."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch(mode=0o600)
        with self.writing() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > schema.FORMAT_VERSION:
                raise InputError(f"{path}: this workspace needs a newer version of clinic")
            if version == 0:
                if any(path.parent.glob("recordings/*")) or any(path.parent.glob("models/*")):
                    raise DatabaseError(
                        f"{path}: it is empty, but the workspace is not. {_RESTORE}"
                    )
                schema.create(db)
            elif version < schema.FORMAT_VERSION:
                schema.migrate(db, version, path.parent)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open a connection for the block, and turn SQLite's errors into `DatabaseError`."""
        address = f"{file_uri(self._path)}?mode=rw"  # A file that has gone must not be made anew.
        try:
            connection = sqlite3.connect(address, timeout=30, isolation_level=None, uri=True)
            with closing(connection) as db:
                db.row_factory = sqlite3.Row
                yield db
        except sqlite3.Error as error:
            raise DatabaseError(f"{self._path}: {_explain_error(error)}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Run the block as one transaction: all of its changes reach the disk, or none does."""
        with self.reading() as db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # Deleted words are overwritten.
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")


def file_uri(path: PurePath) -> str:
    r"""Return an absolute path as a URI that SQLite accepts.

    `Path.as_uri` makes the server of `\\server\share` the URI's authority, but SQLite allows only
    an empty one or "localhost" (sqlite.org/uri.html). So the server stays in the URI's path.
    """
    text = path.as_posix()
    if path.drive:  # Windows may give a long path a prefix, which works only with backslashes.
        text = text.replace("//?/UNC/", "//", 1).removeprefix("//?/")
    if not text.startswith("/"):  # SQLite drops this slash again before a drive letter.
        text = f"/{text}"
    return f"file://{quote(os.fsencode(text), safe='/:')}"


def _explain_error(error: sqlite3.Error) -> str:
    kind = getattr(error, "sqlite_errorname", "")
    if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return f"it can't be written ({error}); free some space on the disk and try again"
    if kind.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "another program is using it; close that and try again"
    if kind.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return f"it is missing or can't be opened ({error})"
    return f"it is damaged ({error}). {_RESTORE}"
