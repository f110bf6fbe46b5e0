"""Which files belong to one visit, as their names show."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic.core.errors import InputError
from clinic.core.identity import InputFile, Inputs
from clinic.files import file_digest
from clinic.readers.dispatch import is_recording
from clinic.roles import role_named


@dataclass(frozen=True)
class VisitFiles:
    """The files of one visit."""

    name: str
    paths: tuple[Path, ...]
    path: str
    """The first file as results show it: its name, after its folders below the one given."""
    found: bool = False
    """Found in a folder, where a read-me or a list of labels is no mistake of the user's."""
    file_names: tuple[str, ...] = ()
    """What the user calls each file, where they are stored under other names."""

    @classmethod
    def single(cls, path: Path) -> "VisitFiles":
        return cls(as_text(path.stem), (path,), as_text(path.name))

    def named_paths(self) -> list[tuple[Path, str]]:
        names = self.file_names or [path.name for path in self.paths]
        return list(zip(self.paths, names, strict=True))


def as_text(name: str) -> str:
    """A file's name may hold bytes that are no UTF-8, and can't be stored as text."""
    return name.encode(errors="replace").decode()


def input_file(path: Path, name: str, place: str = "") -> InputFile:
    try:
        return InputFile(as_text(name), file_digest(path), is_recording(path), as_text(place))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def grouped(singles: Iterable[VisitFiles]) -> list[VisitFiles]:
    """Puts single files together where their names show that they are one visit."""
    paired = _with_recordings(_by_speaker(singles), lambda folder: folder)
    # Corpora keep the two apart, as in audio/control/ and transcription/control/.
    paired = _with_recordings(paired, lambda folder: (folder.parent.parent, folder.name))
    return sorted(paired, key=lambda files: files.paths[0].resolve())


def joined(parts: Sequence[VisitFiles], name: str = "") -> VisitFiles:
    """All of these as one visit, named after the first unless `name` is given."""
    paths = tuple(path for part in parts for path in part.paths)
    found = all(part.found for part in parts)
    return VisitFiles(name or parts[0].name, paths, parts[0].path, found)


def _is_text(files: VisitFiles) -> bool:
    return not is_recording(files.paths[0])


def _by_speaker(singles: Iterable[VisitFiles]) -> Iterator[VisitFiles]:
    """Joins visit_doctor.TextGrid and visit_patient.TextGrid."""
    groups: dict[tuple[Path, str, str], list[VisitFiles]] = defaultdict(list)
    for single in singles:
        match = re.fullmatch(r"(.+?)[-_ .]+([A-Za-z]+)", single.name)
        if match and role_named(match[2]) and _is_text(single):
            path = single.paths[0]
            groups[path.resolve().parent, match[1], path.suffix.lower()].append(single)
        else:
            yield single
    for (_, name, _), group in groups.items():
        group.sort(key=lambda single: single.name)
        yield group[0] if len(group) == 1 else joined(group, name)


def _with_recordings(
    visits: Iterable[VisitFiles], place: Callable[[Path], object]
) -> Iterator[VisitFiles]:
    """Pairs visit.wav with visit.cha or visit.rttm, where its place has just one such companion."""
    groups: dict[tuple[object, str], list[VisitFiles]] = defaultdict(list)
    for files in visits:
        groups[place(files.paths[0].resolve().parent), files.name.casefold()].append(files)
    for group in groups.values():
        group.sort(key=_is_text)
        if list(map(_is_text, group)) == [False, True] and len(group[0].paths) == 1:
            yield joined(group)
        else:
            yield from group


def recording_among(inputs: Inputs) -> Path | None:
    """The sound file of a visit, if it is still in its place and unchanged."""
    for file in inputs:
        place = Path(file.place)
        if file.is_recording and place.is_file() and file_digest(place) == file.checksum:
            return place
    return None
