"""Which files belong to one visit."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import combinations, filterfalse
from pathlib import Path

from clinic.core.errors import InputError
from clinic.core.identity import InputFile, Inputs
from clinic.core.transcript import Role, Word
from clinic.formats.dispatch import is_recording, read_drafts
from clinic.formats.role_names import role_named
from clinic.system.files import combined_digest, file_digest

# Of the time in which either has speech. PriMock57's two sides overlap for 13% at most.
_MOST_OVERLAP = 0.3
_NAME_AND_SPEAKER = re.compile(r"(.+?)[-_ .]+([A-Za-z]+)")
_LONGEST_SECONDS = 3600  # The first hour is enough to tell.
_BLANK_BYTES = b" \t\r\n\x00\xef\xbb\xbf\xfe\xff"  # White space and byte order marks.
_BLANK_SAMPLE = 1024  # Bytes.


@dataclass(frozen=True)
class SoundFiles:
    """The recording of one visit: a single file, its parts, or a file for each speaker."""

    paths: tuple[Path, ...]
    names: tuple[str, ...]
    """What the user calls each file."""

    @classmethod
    def at(cls, *paths: Path) -> "SoundFiles":
        return cls(paths, tuple(as_text(path.name) for path in paths))

    def __str__(self) -> str:
        return " and ".join(map(str, self.paths))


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

    @property
    def recording(self) -> SoundFiles | None:
        """Its sound files, if it has any."""
        named = {path: as_text(name) for path, name in self.named_paths() if is_recording(path)}
        return SoundFiles(tuple(named), tuple(named.values())) if named else None


def as_text(name: str) -> str:
    """Replace the bytes of a file's name that are no UTF-8, and so can't be stored as text."""
    return name.encode(errors="replace").decode()


def input_file(path: Path, name: str, place: str = "") -> InputFile:
    """Describe a file by its name, its checksum and its kind."""
    try:
        with path.open("rb") as content:
            return InputFile(
                as_text(name), checksum_of(content), is_recording(path), as_text(place)
            )
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def checksum_of(content: BufferedIOBase) -> str:
    """Return a file's `file_digest`, or "" for an empty file, which says nothing of its visit."""
    content.seek(0)
    start = content.read(_BLANK_SAMPLE)
    if len(start) < _BLANK_SAMPLE and not start.strip(_BLANK_BYTES):
        return ""
    content.seek(0)
    return combined_digest([hashlib.file_digest(content, "sha256").digest()])


def grouped(
    singles: Iterable[VisitFiles], stored_at: Callable[[Path], Path] = Path
) -> list[VisitFiles]:
    """Put single files together where their names and contents show that they are one visit.

    `stored_at` gives the place of a file that isn't at its path, such as an upload.
    """
    paired = _pair_with_recordings(_join_speakers(singles, stored_at), lambda folder: folder)
    # Corpora keep the two apart, as in audio/control/ and transcription/control/.
    paired = _pair_with_recordings(paired, lambda folder: (folder.parent.parent, folder.name))
    return sorted(paired, key=lambda files: files.paths[0].resolve())


def joined(parts: Sequence[VisitFiles], name: str = "") -> VisitFiles:
    """Make one visit of all these files, named after the first unless `name` is given.

    Recordings are put in the order of their names, so the order of giving them changes nothing.
    """
    recordings = iter(sorted(filterfalse(_is_text, parts), key=lambda part: name_order(part.name)))
    parts = [part if _is_text(part) else next(recordings) for part in parts]
    paths = tuple(path for part in parts for path in part.paths)
    found = all(part.found for part in parts)
    return VisitFiles(name or parts[0].name, paths, parts[0].path, found)


def name_order(stem: str) -> tuple[str, tuple[int, ...]]:
    """Split a file's name into its letters and its numbers, by which "part2" precedes "part10"."""
    letters = "".join(filter(str.isalpha, stem.casefold()))
    return letters, tuple(map(int, re.findall(r"\d+", stem)))


def _is_text(files: VisitFiles) -> bool:
    return not is_recording(files.paths[0])


def _join_speakers(
    singles: Iterable[VisitFiles], stored_at: Callable[[Path], Path]
) -> Iterator[VisitFiles]:
    """Join visit_doctor.TextGrid and visit_patient.TextGrid."""
    groups: dict[tuple[Path, str, str], list[VisitFiles]] = defaultdict(list)
    for single in singles:
        match = _NAME_AND_SPEAKER.fullmatch(single.name)
        if match and role_named(match[2]) and _is_text(single):
            path = single.paths[0]
            groups[path.resolve().parent, match[1], path.suffix.lower()].append(single)
        else:
            yield single
    for (_, name, _), group in groups.items():
        sides = _sides_of_one_conversation(group, stored_at) if len(group) > 1 else []
        yield from (single for single in group if single not in sides)
        if sides:
            yield joined(sorted(sides, key=lambda single: single.name), name)


def _sides_of_one_conversation(
    group: Sequence[VisitFiles], stored_at: Callable[[Path], Path]
) -> list[VisitFiles]:
    """Return those of these files that each hold one side of a conversation, or else none.

    A file that can't be read counts as a side, so that the others aren't analysed without it.
    """
    sides, speech = [], []
    for single in group:
        try:
            drafts = read_drafts(stored_at(single.paths[0]))
        except InputError:
            sides.append(single)
            continue
        words = [word for draft in drafts.values() for word in draft.words]
        if len({word.speaker for word in words}) <= 1:
            sides.append(single)
            speech.append(_moments_of_speech(word.word() for word in words))
    # Without a clinician's file, they may be whole interviews that were typed without names.
    has_clinician = any(_role_in_name(side) is Role.CLINICIAN for side in sides)
    talk_at_once = not has_clinician and any(
        len(ours & theirs) > _MOST_OVERLAP * len(ours | theirs)
        for ours, theirs in combinations(speech, 2)
    )
    return [] if talk_at_once or len(sides) < 2 else sides


def _role_in_name(files: VisitFiles) -> Role | None:
    match = _NAME_AND_SPEAKER.fullmatch(files.name)
    return role_named(match[2]) if match else None


def _moments_of_speech(words: Iterable[Word]) -> set[int]:
    """Return the steps of the clock, in tenths of a second, during which these words are said."""
    spans = {word.around for word in words if word.around}
    steps = (
        range(round(10 * max(span.start, 0)), round(10 * min(span.end, _LONGEST_SECONDS)))
        for span in spans
    )
    return {step for own in steps for step in own}


def _pair_with_recordings(
    visits: Iterable[VisitFiles], place: Callable[[Path], object]
) -> Iterator[VisitFiles]:
    """Pair visit.wav with visit.cha or visit.rttm, where its place has just one such companion."""
    groups: dict[tuple[object, str], list[VisitFiles]] = defaultdict(list)
    for files in visits:
        groups[place(files.paths[0].resolve().parent), files.name.casefold()].append(files)
    for group in groups.values():
        group.sort(key=_is_text)
        if list(map(_is_text, group)) == [False, True] and len(group[0].paths) == 1:
            yield joined(group)
        else:
            yield from group


def recording_among(inputs: Inputs) -> SoundFiles | None:
    """Find the sound files of a visit, if all are still in their places and unchanged."""
    checksums = {Path(file.place): file.checksum for file in inputs if file.is_recording}
    is_whole = all(path.is_file() and file_digest(path) == own for path, own in checksums.items())
    return SoundFiles.at(*checksums) if checksums and is_whole else None
