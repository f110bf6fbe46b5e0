"""The one rule for when two sets of input files are the same visit.

The command, the app and the import all ask here, so that none counts a visit twice.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class InputFile:
    name: str
    """As its user knows it, with its ending."""
    checksum: str
    is_recording: bool = False
    place: str = ""
    """Its full path. Empty for an upload, and in an analysis, which may be passed on."""


Inputs = Sequence[InputFile]


class Match(IntEnum):
    """How two sets of files are the same visit. A higher one is better evidence."""

    NONE = 0
    PLACE = 1
    """A file was changed where it lay."""
    OVERLAP = 2
    """They have the same recording, or one is the other with a companion added."""
    CONTENT = 3
    """They hold the same, under whatever names."""


def same_visit(ours: Inputs, theirs: Inputs) -> Match:
    contents = [{file.checksum for file in files if file.checksum} for files in (ours, theirs)]
    if not all(contents):
        return Match.NONE
    if contents[0] == contents[1]:
        return Match.CONTENT
    recordings = [[file for file in files if file.is_recording] for files in (ours, theirs)]
    if all(recordings):
        # The recordings alone decide, since many people may read out one transcript.
        ours, theirs = recordings
        contents = [{file.checksum for file in files} for files in recordings]
    if contents[0] <= contents[1] or contents[1] <= contents[0]:
        return Match.OVERLAP
    if {file.place for file in ours if file.place} & {file.place for file in theirs}:
        return Match.PLACE
    return Match.NONE


class VisitIndex(Generic[Key]):
    """Finds the same visit among thousands without comparing with each."""

    def __init__(self) -> None:
        self._inputs: dict[Key, Inputs] = {}
        self._by_mark: dict[str, dict[Key, None]] = defaultdict(dict)

    def add(self, key: Key, files: Inputs) -> None:
        self._inputs[key] = files
        for mark in _marks(files):
            self._by_mark[mark][key] = None

    def matches(self, files: Inputs) -> list[tuple[Key, Match]]:
        """The best first; of equally good ones, first those that lie in the same place."""
        keys = dict.fromkeys(key for mark in _marks(files) for key in self._by_mark.get(mark, ()))
        found = [(key, same_visit(files, self._inputs[key])) for key in keys]
        return sorted(((key, match) for key, match in found if match), key=lambda each: -each[1])


def _marks(files: Inputs) -> list[str]:
    """Two sets of files that share none of these can't be the same visit."""
    return [file.place for file in files if file.place] + [file.checksum for file in files]
