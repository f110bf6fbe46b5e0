"""The tasks of a visit: named stretches of its words, each of some kind."""

from enum import StrEnum
from math import inf
from typing import NamedTuple

from clinic.core.administrations import Test
from clinic.core.errors import InputError

MAX_NAME = 60
"""Characters in the name of a task or a speaker."""


class TaskKind(StrEnum):
    """What kind of task a stretch is. Proposed tasks have these values as their names."""

    CONVERSATION = "conversation"
    PICTURE = "picture"
    ANIMALS = "animals"
    CATEGORY = "category"
    """Fluency for any category but animals."""
    LETTER = "letter"
    RECALL = "recall"
    OTHER_TEST = "other_test"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def is_fluency(self) -> bool:
        return self in (TaskKind.ANIMALS, TaskKind.CATEGORY, TaskKind.LETTER)

    @property
    def is_connected_speech(self) -> bool:
        """False for word lists, counting and repeated sentences, which are unlike conversation."""
        return not (self.is_fluency or self is TaskKind.OTHER_TEST)


class Task(NamedTuple):
    """A named stretch of the conversation, such as a picture description."""

    name: str
    positions: range


class TimedTask(NamedTuple):
    """A task as a user gives it. The times are in seconds."""

    name: str
    start: float
    end: float | None
    """None where it lasts to the recording's end."""
    test: Test | None = None
    """The test that it is, where that is known as more than a name, as it is on Live."""
    clock_start: float | None = None
    """When the test's clock was started, if not as its instruction ended."""
    by_turn: bool = False
    """Whether `start` and `end` are instead its first and last turn, counted from 1."""

    def moved_by(self, seconds: float) -> "TimedTask":
        """Return the same task in a recording where its part begins this much later."""
        return self._replace(
            start=self.start + seconds,
            end=None if self.end is None else self.end + seconds,
            clock_start=None if self.clock_start is None else self.clock_start + seconds,
        )

    def overlaps(self, other: "TimedTask") -> bool:
        """Say whether two tasks may share words, going by their starts and ends."""
        if self.by_turn or other.by_turn:
            return True
        return max(self.start, other.start) < min(self.end or inf, other.end or inf)

    @classmethod
    def of_turns(cls, name: str, first: float | None, last: float | None) -> "TimedTask":
        """Check a task that is given by its first and last turn. Both belong to it."""
        if any(turn is not None and (turn < 1 or turn % 1) for turn in (first, last)):
            raise InputError("turns are whole numbers, counted from 1")
        if last is not None and last < (first or 1):
            raise InputError("a task ends before it starts")
        return cls(cls.checked(name, None, None).name, first or 1, last, by_turn=True)

    @classmethod
    def checked(cls, name: str, start: float | None, end: float | None) -> "TimedTask":
        """Check and tidy what a user gave. A missing start or end is the recording's."""
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME:
            raise InputError(f"a task's name needs 1 to {MAX_NAME} characters")
        if end is not None and end <= (start or 0):
            raise InputError("a task ends before it starts")
        own = (k.value for k in TaskKind if name.casefold() in (k.value, k.label.casefold()))
        return cls(next(own, name), start or 0, end)


_LABELS = {
    TaskKind.CONVERSATION: "Conversation",
    TaskKind.PICTURE: "Picture description",
    TaskKind.ANIMALS: "Animal fluency",
    TaskKind.CATEGORY: "Category fluency",
    TaskKind.LETTER: "Letter fluency",
    TaskKind.RECALL: "Story recall",
    TaskKind.OTHER_TEST: "Other tests",
}


def task_label(name: str) -> str:
    """Name a task for a reader: a user's own name as it is, and a proposed one in words."""
    return TaskKind(name).label if name in set(TaskKind) else name
