"""Finds the files that ship with the project, and writes results whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from clinic.core.errors import InputError, ModelError

_PACKAGE = Path(__file__).parents[1]
# A wheel holds these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent
MODELS = _ROOT / "models"
SAMPLE_RECORDING = _ROOT / "sample_data" / "synthetic_consultation.mp3"
SAMPLE_STUDY = _ROOT / "sample_data" / "synthetic_study"
SAMPLE_COHORT = _ROOT / "sample_data" / "simulated_cohort"
STREAMLIT_SETTINGS = _ROOT / ".streamlit" / "config.toml"
TAGGER_SETTINGS = "tagger.json"
_STAGING = ".writing-"

Contents = Mapping[str, bytes | Iterable[bytes]]
"""Files by name, each whole or in pieces."""


@cache
def shipped_taggers() -> tuple[str, ...]:
    """List the names of the taggers that come with clinic, in all languages."""
    return tuple(sorted(path.parent.name for path in MODELS.glob(f"*/{TAGGER_SETTINGS}")))


def tagger_folder(name: str | Path) -> Path:
    """Return the folder of a shipped tagger, given its name, or of a trained one."""
    folder = MODELS / name if name in shipped_taggers() else Path(name).resolve()
    if not folder.is_dir():
        names = ", ".join(shipped_taggers())
        raise ModelError(f"tagger {name} is neither a folder nor one of {names}")
    return folder


def take_standard_input() -> BinaryIO:
    """Move standard input to another descriptor, for a thread to read while others go on.

    On Windows, loading a library waits for any read of the usual descriptor. The file is
    unbuffered, so a read gives what has arrived and doesn't wait for more.
    """
    moved = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return open(moved, "rb", buffering=0)


def write_files(folder: Path, contents: Contents) -> None:
    """Write every file aside and then move it into place, so that a failure cuts none short."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned(folder)
        with staged(folder, contents) as aside:
            for name in contents:
                os.replace(aside / name, folder / name)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn a full disk, a name that is too long and the like into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder}: can't write there: {error.strerror}") from error


@contextmanager
def staged(folder: Path, contents: Contents) -> Iterator[Path]:
    """Write these files to a temporary folder within `folder`, and yield that for the block."""
    from filelock import FileLock

    aside = folder / f"{_STAGING}{secrets.token_hex(8)}"
    try:
        # The system frees the lock if this process is killed, which shows the folder abandoned.
        with FileLock(_lock_of(aside), mode=0o600):
            aside.mkdir(mode=0o700)
            for name, content in contents.items():
                with open(aside / name, "wb") as file:
                    file.writelines([content] if isinstance(content, bytes) else content)
                    file.flush()
                    os.fsync(file.fileno())
            yield aside
    finally:
        _remove(aside)


def remove_abandoned(folder: Path) -> None:
    """Remove what a killed process had staged in this folder."""
    from filelock import FileLock, Timeout

    for aside in {path.with_suffix("") for path in folder.glob(f"{_STAGING}*")}:
        # Timeout means that its writer is alive; any other error, that it is another user's.
        with suppress(Timeout, OSError):
            with FileLock(_lock_of(aside), timeout=0, mode=0o600):
                shutil.rmtree(aside, ignore_errors=True)
            _lock_of(aside).unlink(missing_ok=True)


def _lock_of(aside: Path) -> Path:
    return aside.with_suffix(".lock")


def _remove(aside: Path) -> None:
    shutil.rmtree(aside, ignore_errors=True)
    with suppress(OSError):
        _lock_of(aside).unlink()


def file_digest(*paths: Path) -> str:
    """Return one checksum of the contents of all these files."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return combined_digest(digests)


def combined_digest(digests: Iterable[bytes]) -> str:
    """Return the checksum that `file_digest` would, given each file's own SHA-256."""
    return hashlib.sha256(b"".join(digests)).hexdigest()
