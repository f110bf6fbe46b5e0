"""The tasks of a visit: named stretches of its words, each of some kind."""

import re
from enum import StrEnum
from typing import NamedTuple

from clinic.core.errors import InputError

MAX_NAME = 60
"""Characters in the name of a task or a speaker."""


class TaskKind(StrEnum):
    """What kind of task a stretch is. Proposed tasks have these values as their names."""

    CONVERSATION = "conversation"
    PICTURE = "picture"
    ANIMALS = "animals"
    LETTER = "letter"
    RECALL = "recall"
    OTHER_TEST = "other_test"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def is_fluency(self) -> bool:
        return self in (TaskKind.ANIMALS, TaskKind.LETTER)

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


class Mark(StrEnum):
    """What one answer in a fluency task counts as."""

    CORRECT = "correct"
    REPEAT = "repeat"
    INTRUSION = "intrusion"
    NO_ANSWER = "no_answer"
    """A word of a remark, or an answer after the minute."""


_LABELS = {
    TaskKind.CONVERSATION: "Conversation",
    TaskKind.PICTURE: "Picture description",
    TaskKind.ANIMALS: "Animal fluency",
    TaskKind.LETTER: "Letter fluency",
    TaskKind.RECALL: "Story recall",
    TaskKind.OTHER_TEST: "Other tests",
}
# What researchers and clinics call them, as in TalkBank's gems. The first that fits counts.
_NAMES = {
    TaskKind.ANIMALS: r"animal",
    TaskKind.LETTER: r"letter|phonemic|\bfas\b|cowat",
    TaskKind.PICTURE: r"picture|cookie|picnic|^cat\b|rockwell|umbrella|window|flood",
    TaskKind.OTHER_TEST: r"other test|mmse|moca|\bace\b|serial|digit|orientation|naming|\bbnt\b|"
    r"repetition|word list|counting|spelling|reading",
    TaskKind.RECALL: r"recall|story|retell|cinderella|logical memory",
    TaskKind.CONVERSATION: r"conversation|history|interview|chat|small talk",
}


def kind_named(name: str) -> TaskKind | None:
    """Return the kind of task that a name such as "Cookie" or "Animal fluency" states, if any."""
    plain = name.casefold().replace("_", " ")
    return next((kind for kind, pattern in _NAMES.items() if re.search(pattern, plain)), None)


def task_label(name: str) -> str:
    """Name a task for a reader: a user's own name as it is, and a proposed one in words."""
    return TaskKind(name).label if name in set(TaskKind) else name
