"""A workspace: a database, and a folder for each recording's files."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_data_path

from clinic.core.errors import InputError
from clinic.measures.row import Cells
from clinic.pipeline.corrections.editor import MAX_COMMENT
from clinic.system.files import remove_abandoned, writing_to
from clinic.workspace.database import Database
from clinic.workspace.history import History, screen_again
from clinic.workspace.labels import set_label
from clinic.workspace.recording import (
    ConflictError,
    Recording,
    State,
    require_recording,
    select,
    set_columns,
)

FOLDER_VARIABLE = "CLINIC_WORKSPACE"
PLAYBACK_FILE = "playback.wav"
_DISPOSABLE = ".disposable"


class Workspace:
    """The app's private folder, which is created if it is missing."""

    def __init__(self, folder: Path | None = None) -> None:
        chosen = (
            folder or os.environ.get(FOLDER_VARIABLE) or user_data_path("clinic", appauthor=False)
        )
        self.folder = Path(chosen).resolve()
        path = self.folder / "workspace.sqlite"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # Making a folder private, and tidying it, must never touch one that is used for more.
            if not path.exists() and any(not p.name.startswith(".") for p in self.folder.iterdir()):
                raise InputError(
                    f"{self.folder}: holds other files; choose an empty or a new folder"
                )
            self.folder.chmod(0o700)
            self.database = Database(path)
        except OSError as error:
            raise InputError(f"{self.folder}: can't be the workspace: {error.strerror}") from error
        self.history = History(self.database)
        self._files_lock = FileLock(self.folder / "adding.lock", mode=0o600)

    def folder_of(self, key: str) -> Path:
        return self.folder / "recordings" / key

    def playback(self, key: str) -> Path | None:
        """Return the path of the audio that a browser can play, if there is any."""
        path = self.folder_of(key) / PLAYBACK_FILE
        return path if self.recording(key) and path.exists() else None

    def recordings(self, *states: State) -> list[Recording]:
        """List the recordings outside the bin, the oldest first, optionally in these states."""
        wanted = states or tuple(State)
        marks = ", ".join("?" * len(wanted))
        with self.database.reading() as db:
            return select(db, f"deleted IS NULL AND state IN ({marks})", *wanted)

    def recording(self, key: str) -> Recording | None:
        """Return a recording, or None if it is in the bin or gone."""
        with self.database.reading() as db:
            return next(iter(select(db, "id = ? AND deleted IS NULL", key)), None)

    def update(self, key: str, *only_from: State, **columns: Any) -> bool:
        """Set a recording's columns, and tell whether that was done.

        It is not done if the recording is deleted, or is in none of the states `only_from`.
        """
        with self.database.writing() as db:
            found = select(db, "id = ? AND deleted IS NULL", key)
            if not found or (only_from and found[0].state not in only_from):
                return False
            set_columns(db, key, **columns)
        return True

    def change_details(self, key: str, seen: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
        """Set each of the `wanted` columns that differs from what the user had `seen`.

        Raise `ConflictError` if another tab has changed one of them meanwhile.
        """
        with self.database.writing() as db:
            recording = require_recording(db, key)
            now = asdict(recording) | recording.details.cells()
            changed = [name for name in wanted if wanted[name] != seen[name]]
            for name in changed:
                if now[name] not in (seen[name], wanted[name]):
                    raise ConflictError
                set_columns(db, key, **{name: wanted[name]})
            if {"age", "sex", "education"}.intersection(changed):
                screen_again(db, key)

    def save_comment(self, key: str, text: str, seen: str) -> str:
        """Store the clinician's comment in place of the one they had `seen`, and return it.

        If another tab has written a different comment meanwhile, both are kept, the other first.
        A comment is not a step of the history, so typing neither ends Redo nor makes a page stale.
        """
        text, seen = text.strip(), seen.strip()
        # Two comments that were both kept may be over the limit, and can still be shortened.
        if len(text) > max(MAX_COMMENT, len(seen)):
            raise InputError(f"a comment can have {MAX_COMMENT:,} characters")
        with self.database.writing() as db:
            stored = require_recording(db, key).comment
            if stored and stored != seen and stored not in text:
                text = f"{stored}\n\n{text}".strip()
            set_columns(db, key, comment=text)
        return text

    def label_speakers(self, labels: Iterable[tuple[Cells, str, str]]) -> None:
        """Label speakers in one transaction, given each one's row, label and person's code."""
        with self.database.writing() as db:
            for seen, label, person in labels:
                set_label(db, seen, label, person)

    @contextmanager
    def changing_files(self) -> Iterator[None]:
        """Lock the workspace for a block that adds or removes recordings or their files."""
        with writing_to(self.folder), self._files_lock:
            yield

    def mark_disposable(self, key: str) -> None:
        """Let `tidy` remove this recording's folder if it finds no row for it.

        Without the mark it never does, since a missing row may be a database's damage.
        """
        self.folder_of(key).parent.mkdir(exist_ok=True)
        self.folder_of(key).with_suffix(_DISPOSABLE).touch()

    def unmark(self, key: str) -> None:
        self.folder_of(key).with_suffix(_DISPOSABLE).unlink()

    def tidy(self) -> None:
        """Remove the files of erased recordings, and whatever a kill left half written."""
        with self.changing_files():
            for mark in list(self.folder.glob(f"recordings/*{_DISPOSABLE}")):
                with self.database.reading() as db:
                    is_listed = bool(select(db, "id = ?", mark.stem))
                if not is_listed and self.folder_of(mark.stem).exists():
                    shutil.rmtree(self.folder_of(mark.stem))
                mark.unlink()
            inner = (*self.folder.glob("recordings/*/"), *self.folder.glob("models/*/"))
            for folder in (self.folder, self.folder / "models", *inner):
                remove_abandoned(folder)

    def setting(self, name: str) -> str:
        with self.database.reading() as db:
            row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return str(row["value"]) if row else ""

    def set_setting(self, name: str, value: str) -> None:
        with self.database.writing() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))
