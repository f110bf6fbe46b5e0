"""Read a corpus's files from a folder, whether they are unpacked or still in their archives."""

import tarfile
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from clinic.core.errors import InputError


def corpus_files(source: Path, *patterns: str) -> dict[str, bytes]:
    """Read the files whose names match a pattern, by name. Every pattern must match one or more."""
    try:
        found = dict(sorted(_read_matching(source, patterns)))
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise InputError(f"{source}: can't read the corpus: {error}") from error
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in found):
            raise InputError(f"{source}: holds no file named {pattern}")
    return found


def _read_matching(source: Path, patterns: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    def wanted(name: str) -> bool:
        return any(fnmatchcase(PurePosixPath(name).name, pattern) for pattern in patterns)

    for path in source.rglob("*") if source.is_dir() else [source]:
        if wanted(path.name):
            yield path.name, path.read_bytes()
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                for name in filter(wanted, archive.namelist()):
                    yield PurePosixPath(name).name, archive.read(name)
        elif ".tar" in path.suffixes:
            with tarfile.open(path) as tar:
                for member in tar:
                    if wanted(member.name) and (file := tar.extractfile(member)):
                        yield PurePosixPath(member.name).name, file.read()
