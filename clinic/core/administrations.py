"""A visit's spoken tests: what was given, what was answered, and how each answer is marked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from clinic.core.tasks import Mark


class TestKind(StrEnum):
    """The values are those of the `test` column in scores.csv."""

    CATEGORY = "category"
    LETTER = "letter"
    WORD_LIST = "word_list"
    STORY = "story"
    PICTURE = "picture"
    OTHER = "other"


@dataclass(frozen=True)
class Test:
    """One test as a clinic gives it. A battery is a sequence of these."""

    kind: TestKind
    cue: str = ""
    """What is asked for, such as "animals", "F", "trial 2", "delayed" or "cookie theft"."""
    name: str = ""
    """What the clinic calls it, if the kind and the cue don't say enough."""
    seconds: float | None = None
    """Its time limit. Without one, the rule set's applies."""
    rules: str = ""
    """The name of the rule set that marks it. Without one, the default for its kind applies."""
    norms: str = ""
    """The name of the norms that it is compared with. Without one, the default applies."""
    items: tuple[str, ...] = ()
    """The clinic's own word list, or the units of its story or picture."""


@dataclass(frozen=True)
class Administration:
    """One giving of a test: one instruction, one clock, and the answers that follow."""

    test: Test
    positions: range
    """The words of every speaker, from the start of the instruction to the test's end."""
    instruction_end: int | None = None
    """The position of the instruction's last word, at whose end the clock starts."""
    clock_start: float | None = None
    """In seconds of the recording, where a person stated it. It overrules `instruction_end`."""


class Reason(StrEnum):
    """Why an answer has its mark."""

    VALID = "valid"
    BY_PERSON = "by_person"


@dataclass(frozen=True)
class Answer:
    """One or more of the patient's words in a test, with their mark."""

    positions: Sequence[int]
    text: str
    mark: Mark
    reason: Reason
    seconds: float | None = None
    """From the start of the test's clock. None without word times."""
    counts_as: str = ""
    """The member, list word or unit that it was taken for: "hare" for a recognised "hair"."""


@dataclass(frozen=True)
class Score:
    """The marked answers of one administration."""

    answers: Sequence[Answer]
    rules: str
    """The name of the rule set that marked them."""
    details: Mapping[str, float | None] = field(default_factory=dict)
    """What else this kind of test has, such as its switches, by the columns of scores.csv."""

    def count(self, mark: Mark) -> int:
        """Return how many answers have this mark."""
        return sum(answer.mark is mark for answer in self.answers)
