"""A folder that a command writes to: private, and never at the cost of a user's file or edits."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from msgspec import Struct

from clinic.core.errors import InputError
from clinic.core.stored import NewerFormatError, StoredFormat
from clinic.system.files import Contents, file_digest, remove_abandoned, staged, writing_to

STATE = ".clinic"
"""The folder within it that holds clinic's own notes."""
_LOCK = "in-use.lock"
_RECEIPTS = "written"
_BARE_RECEIPTS = "exports"  # Version 1 of a receipt: one checksum as plain text.


class _Receipt(Struct):
    """Shows that clinic wrote a file. It is kept under that file's name."""

    checksums: tuple[str, ...]
    """Its own, and that of the file that it was to replace, in case a kill came between."""


_FORMAT = StoredFormat("receipt", _Receipt, version=2)


def written_files(folder: Path) -> set[str]:
    """Return the names of the files that clinic wrote in this folder."""
    kinds = (_RECEIPTS, _BARE_RECEIPTS)
    return {path.name for kind in kinds for path in (folder / STATE / kind).glob("*")}


class OutputFolder:
    """Writes a command's files, and keeps a receipt for each so that it knows its own.

    `claimed` are files that are known in some other way to be clinic's, edited or not.
    `tell` gets a message whenever a file is set aside.
    """

    def __init__(self, path: Path, claimed: Collection[str], tell: Callable[[str], None]) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: not a folder")
        self.path, self._claimed, self._tell = path, claimed, tell
        self._prepared = False

    def has_receipt(self, name: str) -> bool:
        kinds = (_RECEIPTS, _BARE_RECEIPTS)
        return any((self.path / STATE / kind / name).exists() for kind in kinds)

    def is_own(self, name: str) -> bool:
        return name in self._claimed or self.has_receipt(name)

    def is_unchanged(self, name: str) -> bool:
        """Say whether the file is there, just as clinic wrote it."""
        path = self.path / name
        return path.is_file() and file_digest(path) in self._checksums(name)

    def refuse_foreign(self, names: Iterable[str], *, also_edited: bool = False) -> None:
        with writing_to(self.path):
            for name in (name for name in names if (self.path / name).exists()):
                if not self.is_own(name) or (also_edited and not self.is_unchanged(name)):
                    raise InputError(
                        f"{self.path / name}: would be overwritten; choose another --out folder"
                    )

    def write(self, contents: Contents, disposable: Collection[str] = ()) -> None:
        """Write the files. An edited one is kept under another name, unless `disposable`."""
        self.refuse_foreign(contents)
        self.prepare()
        with writing_to(self.path), staged(self.path, contents) as aside:
            for name in contents:
                if name not in disposable:
                    self._keep_edits(name)
                present = [path for path in (aside / name, self.path / name) if path.exists()]
                self._write_receipt(name, map(file_digest, present))
                (aside / name).chmod(0o600)
                os.replace(aside / name, self.path / name)

    def remove(self, name: str, *, disposable: bool) -> None:
        with writing_to(self.path):
            if not disposable:
                self._keep_edits(name)
            (self.path / name).unlink(missing_ok=True)
            (self.path / STATE / _RECEIPTS / name).unlink(missing_ok=True)

    def write_state(self, name: str, content: bytes) -> None:
        """Write one of clinic's own notes. `name` may have a folder in front."""
        self.prepare()
        with writing_to(self.path), staged(self.path / STATE, {"note": content}) as aside:
            os.replace(aside / "note", self.path / STATE / name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands out of the folder, and wait for one that is in it.

        The system frees the lock of a command that is killed.
        """
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / STATE / _LOCK, mode=0o600)
        with writing_to(self.path):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / STATE).mkdir(mode=0o700, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                self._tell(f"waiting for another command to finish with {self.path}")
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def prepare(self) -> None:
        """Make the folder private, and clear what a killed command left."""
        if self._prepared:
            return
        with writing_to(self.path):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            state = self.path / STATE
            for folder in (state, state / _RECEIPTS):
                folder.mkdir(mode=0o700, exist_ok=True)
            for folder in (self.path, state, state / _BARE_RECEIPTS):
                remove_abandoned(folder)
            entries = [path for path in self.path.iterdir() if path != state]
            own = [path for path in entries if self.is_own(path.name)]
            # A folder that is used for more, such as a home folder, keeps its permissions.
            folders = [state, self.path] if len(own) == len(entries) else [state]
            with suppress(PermissionError):  # Some file systems have none.
                for path in folders:
                    path.chmod(0o700)
                for path in own:
                    path.chmod(0o600)
        self._prepared = True

    def _keep_edits(self, name: str) -> None:
        path = self.path / name
        if not path.exists() or self.is_unchanged(name):
            return
        others = (path.with_stem(f"{path.stem[:200]}.edited-{n}") for n in count(1))
        kept = next(other for other in others if not other.exists())
        self._write_receipt(kept.name, ())  # So that it is never taken for an input.
        path.rename(kept)
        advice = "; only `clinic correct` applies them" if name == "words.csv" else ""
        self._tell(f"{path} may hold edits of yours, so it is kept as {kept.name}{advice}")

    def _write_receipt(self, name: str, checksums: Iterable[str]) -> None:
        self.write_state(f"{_RECEIPTS}/{name}", _FORMAT.encode(_Receipt(tuple(checksums))))

    def _checksums(self, name: str) -> tuple[str, ...]:
        receipt, bare = (self.path / STATE / kind / name for kind in (_RECEIPTS, _BARE_RECEIPTS))
        if bare.exists() and not receipt.exists():
            return (bare.read_text("ascii", "replace"),)
        try:
            return _FORMAT.read(receipt).checksums
        except NewerFormatError:
            raise
        except InputError:
            return ()
