"""The one rule for when files are a visit that is already there, and for what follows from that.

The command, the app and the import all ask `decide`, so that none counts a visit twice, and none
files a new patient under an earlier one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Generic, TypeVar

from clinic.core.likeness import (
    Wording,
    has_same_answers,
    is_few_words,
    is_same_talk,
    may_be_set_passage,
)
from clinic.core.visit import Visit

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class InputFile:
    name: str
    """The name that its user knows it by, with its ending."""
    checksum: str
    """Empty for an empty file."""
    is_recording: bool = False
    place: str = ""
    """Its full path. Empty for an upload, and in an analysis, which may be passed on."""


Inputs = Sequence[InputFile]


class Match(IntEnum):
    """What two sets of files have in common. A higher one is better evidence of one visit."""

    NONE = 0
    NAME = 1
    """A transcript has the same path or name, and other contents. Its words must decide."""
    OVERLAP = 2
    """They have the same recording, or one is the other with a companion or a part added."""
    CONTENT = 3
    """They hold the same, under whatever names."""


@dataclass(frozen=True)
class Evidence:
    """All that can show which visit a set of files is."""

    inputs: Inputs
    visit: Visit = field(default_factory=Visit)
    """The details that a user gave it."""
    read_wording: Callable[[], Mapping[str, Wording]] = dict
    """Returns the words under "", or under each of a table's recordings; none if unreadable."""
    former_inputs: Inputs = ()
    """What the files are known to have been before they were renamed or corrected."""
    is_mostly_tests: Callable[[], bool] = lambda: False
    """Says whether its analysis, if it has one, consists mostly of tests."""

    @cached_property
    def wording(self) -> Mapping[str, Wording]:
        return self.read_wording()


@dataclass(frozen=True)
class Decision(Generic[Key]):
    """What to do with new files. Any visit that it doesn't name stays as it is."""

    same: Key | None = None
    """The visit that they update, and whose details and statements they keep.

    None if they are a new visit, which inherits nothing.
    """
    absorbed: Sequence[Key] = ()
    """Further visits whose files are all among the new ones, and which end as visits."""


def decide(new: Evidence, known: Mapping[Key, Evidence]) -> Decision[Key]:
    """Find the visit that the new files belong to. Of equally good ones, the first is taken."""
    matches = {key: _match(new, each) for key, each in known.items()}
    fitting = [
        key
        for key in sorted(known, key=lambda key: -matches[key])
        if matches[key] > Match.NAME or (matches[key] and _is_correction(new, known[key]))
    ]
    if not fitting:
        return Decision()
    same, *others = fitting
    held = checksums(new.inputs)
    return Decision(same, [key for key in others if checksums(known[key].inputs) <= held])


def _match(new: Evidence, old: Evidence) -> Match:
    if match := compare_files(new.inputs, old.inputs):
        return match
    return min(compare_files([*new.inputs, *new.former_inputs], old.inputs), Match.OVERLAP)


def compare_files(ours: Inputs, theirs: Inputs) -> Match:
    """Say what two sets of files have in common, without reading their words."""
    own, other = checksums(ours), checksums(theirs)
    if not (own and other):
        return Match.NONE
    if own == other:
        return Match.CONTENT
    own_sound, other_sound = (
        checksums([file for file in files if file.is_recording]) for files in (ours, theirs)
    )
    if own_sound and other_sound:
        # The sound alone decides: many people read out one transcript, and recorders reuse names.
        # One shared part isn't enough, since it may be the instructions that everyone is played.
        is_within = own_sound <= other_sound or other_sound <= own_sound
        return Match.OVERLAP if is_within else Match.NONE
    if own <= other or other <= own:
        return Match.OVERLAP
    if any(_is_namesake(one, another) for one in ours for another in theirs):
        return Match.NAME
    return Match.NONE


def checksums(files: Inputs) -> set[str]:
    return {file.checksum for file in files if file.checksum}


def _is_namesake(one: InputFile, another: InputFile) -> bool:
    if one.place and another.place:
        return one.place == another.place
    return one.name.casefold() == another.name.casefold()


def _is_correction(new: Evidence, old: Evidence) -> bool:
    """Say whether a transcript under a known name is still the same conversation."""
    is_tested = old.is_mostly_tests()
    for part in new.wording.keys() & old.wording.keys():
        wording = new.wording[part]
        # Two readings of one passage have the same words, so only their details tell them apart.
        if may_be_set_passage(wording) and new.visit.contradicts(old.visit):
            continue
        is_alike = has_same_answers if is_tested or is_few_words(wording) else is_same_talk
        if is_alike(wording, old.wording[part]):
            return True
    return False


class VisitIndex(Generic[Key]):
    """Finds the few visits among thousands that have anything in common with some files."""

    def __init__(self) -> None:
        self._inputs: dict[Key, Inputs] = {}
        self._by_key: dict[str, dict[Key, None]] = defaultdict(dict)

    def add(self, key: Key, files: Inputs) -> None:
        self._inputs[key] = files
        for index_key in _index_keys(files):
            self._by_key[index_key][key] = None

    def candidates(self, files: Inputs) -> dict[Key, Match]:
        """Return each visit that shares a place or a file with these, those by place first."""
        keys = dict.fromkeys(
            key for index_key in _index_keys(files) for key in self._by_key.get(index_key, ())
        )
        return {key: compare_files(files, self._inputs[key]) for key in keys}


def _index_keys(files: Inputs) -> list[str]:
    keys = [file.place for file in files] + [file.checksum for file in files]
    return list(filter(None, keys))
