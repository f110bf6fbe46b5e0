"""A visit's spoken tests: what was given, what was answered, and how each answer is marked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Mark(StrEnum):
    """What one answer counts as."""

    CORRECT = "correct"
    REPEAT = "repeat"
    INTRUSION = "intrusion"
    NO_ANSWER = "no_answer"
    """A word of a remark, or an answer after the time limit."""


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
    reliable_change: float | None = None
    """The smallest change in this score that the clinic calls reliable."""


AS_WRITTEN, NO_WORD = "=", ""
"""A second hearing's verdicts that a word was heard right, and that it was only a noise."""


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
    heard: Mapping[int, str] = field(default_factory=dict, hash=False)
    """By a doubtful word's position, the answer or other verdict that a second hearing gave."""


class Reason(StrEnum):
    """Why an answer has its mark."""

    VALID = "valid"
    BY_PERSON = "by_person"
    SOUNDS_THE_SAME = "sounds_the_same"
    """The recogniser wrote another word with the same sound: "hair" for the hare."""
    NEAR_MISS = "near_miss"
    """It is close to a valid answer, as "ephelant" is."""
    UNCHECKED = "unchecked"
    """No list has it, and it is credited on trust."""
    UNKNOWN_WORD = "unknown_word"
    SAID_BEFORE = "said_before"
    OTHER_FORM = "other_form"
    """It is another form of an earlier answer: "paid" after "pay"."""
    NOT_IN_CATEGORY = "not_in_category"
    OTHER_INITIAL = "other_initial"
    BREAKS_A_RULE = "breaks_a_rule"
    """Release 0.2.0 did not say which."""
    NAME = "name"
    NUMBER = "number"
    MYTHICAL = "mythical"
    KIND_BESIDE_MEMBER = "kind_beside_member"
    """It names the kind of another answer: "fish" beside "salmon"."""
    SUPPLIED = "supplied"
    """Someone else said it first."""
    MENTIONED = "mentioned"
    """It would be an answer, but is part of an anecdote or a question."""
    REMARK = "remark"
    DISFLUENCY = "disfluency"
    """It is a filled pause, a cut-off word, or a word said twice in one breath."""
    LATE = "late"
    """It came after the time limit, or after the examiner ended the test."""
    LEFT_OUT = "left_out"
    BEFORE_START = "before_start"
    TAKEN_BACK = "taken_back"
    NOT_ON_LIST = "not_on_list"
    OTHER_LIST = "other_list"
    """It is a word of an earlier word list."""
    VERBATIM = "verbatim"
    PARAPHRASE = "paraphrase"
    NOT_RECALLED = "not_recalled"
    """Nobody said this unit, so its answer has no positions."""


class Doubt(StrEnum):
    """Why a score is not to be trusted until a person has checked it."""

    ANSWER_OR_REMARK = "answer_or_remark"
    """Some words may be an answer, two answers, or only talk."""
    UNKNOWN_WORD = "unknown_word"
    """An answer may be a regional word, a name, or no word at all."""
    UNCHECKED = "unchecked"
    """An answer is not among the category's listed members, but that list is not full."""
    MISHEARD = "misheard"
    """A recognised word may well have been another."""
    UNINTELLIGIBLE = "unintelligible"
    """Some of the patient's speech could not be made out."""
    PARAPHRASE = "paraphrase"
    """What was said may or may not mean a story's unit."""
    CUT_SHORT = "cut_short"
    """The examiner ended the test before its time was up."""
    TIME_LIMIT = "time_limit"
    """The times don't show whether an answer came within the limit."""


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
    doubt: Doubt | None = None
    """Why its mark may well be wrong, in a way that would change the number correct."""


@dataclass(frozen=True)
class Score:
    """The marked answers of one administration."""

    answers: Sequence[Answer]
    rules: str
    """The name of the rule set that marked them."""
    details: Mapping[str, float | None] = field(default_factory=dict)
    """What else this kind of test has, such as its switches, by the columns of scores.csv."""
    doubts: tuple[Doubt, ...] = ()
    """With any, the answers are shown for checking, and the totals are not given as a result."""

    @property
    def is_trusted(self) -> bool:
        return not self.doubts

    def count(self, mark: Mark) -> int:
        """Return how many answers have this mark."""
        return sum(answer.mark is mark for answer in self.answers)
