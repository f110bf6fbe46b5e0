"""How sure each fact about a visit is: stated by a person, proposed by a model, or still open.

A fact's value lies where it is used: the roles in `Version.roles`, for example. A `Fact` says
where that value came from, and so whether results may rest on it.
"""

from dataclasses import dataclass
from enum import StrEnum

from clinic.core.statements import Topic


class Standing(StrEnum):
    STATED = "stated"
    """The user, a sheet or the file said so."""
    PROPOSED = "proposed"
    """Clinic worked it out. Results rest on it, and say that nobody has confirmed it."""
    OPEN = "open"
    """Clinic isn't sure, so it asks. What rests on the answer is not given."""


class Doubt(StrEnum):
    """A cause of doubt that has a question of its own."""

    FAINT_SPEECH = "faint_speech"
    """A soft speaker may be lost with a television, or mixed up with it."""


@dataclass(frozen=True)
class Fact:
    topic: Topic
    standing: Standing
    probability: float | None = None
    """The chance that clinic's proposal is right, where its model gives one."""
    subject: str = ""
    """Which of a topic's several facts this is, such as "age" among the details."""
    doubt: Doubt | None = None
    """Why it is open, unless that is only for a low probability."""


Facts = tuple[Fact, ...]
"""At most one for each topic and subject. Whatever is not listed was stated."""


def standing_of(facts: Facts, topic: Topic, subject: str = "") -> Standing:
    """Return whether this fact is stated, proposed or open."""
    for fact in facts:
        if (fact.topic, fact.subject) == (topic, subject):
            return fact.standing
    return Standing.STATED


def set_fact(facts: Facts, new: Fact) -> Facts:
    """Put a fact in place of any with the same topic and subject, and keep them in one order."""
    by_key = {(fact.topic, fact.subject): fact for fact in (*facts, new)}
    return tuple(by_key[key] for key in sorted(by_key))
