"""Edits of a visit's tests and named stretches."""

from collections.abc import Iterable
from dataclasses import replace

from msgspec import structs

from clinic.core.administrations import Mark
from clinic.core.corrections import Correction
from clinic.core.edits.base import BaseEdit, Stretch
from clinic.core.given_tests import GivenTest, ReleasedTasks
from clinic.core.statements import Topic
from clinic.core.version import Version


class ChangeTasks(BaseEdit, frozen=True):
    """Any change to tests or named stretches. It holds each changed test whole, with its marks."""

    change: Correction
    subject: str = ""
    """The test, task, answer or unit that it is about, for Undo's label."""
    tests: tuple[GivenTest, ...] = ()
    """Each is added, or replaces the one with its key."""
    removed: tuple[int, ...] = ()
    """The keys of the tests that are gone."""
    stretches: tuple[tuple[str, Stretch], ...] | None = None
    """All the named stretches from now on, if they change."""

    @property
    def correction(self) -> Correction:
        return self.change

    def apply(self, version: Version) -> Version:
        # The tests of an analysis from release 0.2.0 are derived, so its first such edit has all.
        before = () if version.released else version.tests
        by_key = {given.key: given for given in (*before, *self.tests)}
        if self.stretches is not None:
            version = replace(version, stretch_names=names_of(self.stretches, version))
        kept = (given for key, given in by_key.items() if key not in self.removed)
        return replace(version, released=None).with_tests(kept)


class NameTask(BaseEdit, frozen=True):
    """Release 0.2.0's edit: these words belong to the task `name`, or to none if it is empty."""

    _correction = Correction.TASK_NAMED
    words: Stretch
    name: str
    instead_of: Stretch | None = None
    """Where the task was until now, if it is being moved."""

    def apply(self, version: Version) -> Version:
        names = dict(version.stretch_names)
        names |= dict.fromkeys(self.instead_of.ids(version) if self.instead_of else (), "")
        names |= dict.fromkeys(self.words.ids(version), self.name)
        named = {word: name for word, name in names.items() if name}
        return ConfirmTasks().apply(replace(version, stretch_names=named))


class ConfirmTasks(BaseEdit, frozen=True):
    """Release 0.2.0's edit: the tasks are right."""

    _correction = Correction.TASKS_CONFIRMED

    def apply(self, version: Version) -> Version:
        released = structs.replace(version.released or ReleasedTasks(), are_confirmed=True)
        return replace(version, released=released).with_stated(Topic.TASKS)


class MarkAnswer(BaseEdit, frozen=True):
    """Release 0.2.0's edit: the fluency answer that begins at this word counts as `mark`."""

    _correction = Correction.ANSWER_MARKED
    word: int
    mark: Mark

    def apply(self, version: Version) -> Version:
        released = version.released or ReleasedTasks()
        marks = {**released.marks, self.word: self.mark}
        return replace(version, released=structs.replace(released, marks=marks))


def names_of(stretches: Iterable[tuple[str, Stretch]], version: Version) -> dict[int, str]:
    """Return the name of each word's stretch, by the word's id."""
    return {word: name for name, own in stretches for word in own.ids(version)}
