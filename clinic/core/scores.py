"""A visit's test results: each administration's score, and where it stands in the norms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from clinic.core.administrations import Answer, Doubt, Mark, Test, TestKind
from clinic.core.facts import Standing

TYPED_RULES = "typed"
"""Stands in place of a rule set's name for a score that a user typed."""
RELEASED_RULES = "clinic_0_2"
"""The name of the rules by which release 0.2.0 scored."""
KINDS_WITH_UNITS = (TestKind.STORY, TestKind.PICTURE)
FLUENCY_KINDS = (TestKind.CATEGORY, TestKind.LETTER)
KIND_LABELS = {
    TestKind.CATEGORY: "Category fluency",
    TestKind.LETTER: "Letter fluency",
    TestKind.WORD_LIST: "Word list",
    TestKind.STORY: "Story recall",
    TestKind.PICTURE: "Picture description",
    TestKind.OTHER: "Other test",
}


def test_label(test: Test) -> str:
    """Name a test for a reader, as in "Letter fluency: F"."""
    name = test.name or KIND_LABELS[test.kind]
    says_cue = f" {test.cue.casefold()} " in f" {name.casefold()} "
    return name if says_cue or test.cue in ("", "other") else f"{name}: {test.cue}"


class NoScore(StrEnum):
    """Why an administration has no score."""

    ROLES_IN_DOUBT = "roles_in_doubt"
    TEST_IN_DOUBT = "test_in_doubt"
    DOUBTED = "doubted"
    NOT_MARKED = "not_marked"

    @property
    def label(self) -> str:
        return _NO_SCORE_LABELS[self]


_NO_SCORE_LABELS = {
    NoScore.ROLES_IN_DOUBT: "It is not sure which words are the patient's.",
    NoScore.TEST_IN_DOUBT: "It is not sure which test this was.",
    NoScore.DOUBTED: "Some of its answers have to be checked.",
    NoScore.NOT_MARKED: "Clinic can't mark this test, but its score can be typed in.",
}


class NoPercentile(StrEnum):
    """Why a score has no percentile."""

    NO_NORMS = "no_norms"
    OTHER_LANGUAGE = "other_language"
    OTHER_TIME_LIMIT = "other_time_limit"
    OTHER_RULES = "other_rules"
    OTHER_LIST = "other_list"
    AGE_MISSING = "age_missing"
    EDUCATION_MISSING = "education_missing"
    SEX_MISSING = "sex_missing"
    AGE_OUTSIDE = "age_outside"
    EDUCATION_OUTSIDE = "education_outside"
    SEX_OUTSIDE = "sex_outside"

    @property
    def is_question(self) -> bool:
        """Say whether the user can get a percentile by giving a detail of the patient."""
        return self in (self.AGE_MISSING, self.EDUCATION_MISSING, self.SEX_MISSING)

    @property
    def label(self) -> str:
        return _NO_PERCENTILE_LABELS[self]


_NO_PERCENTILE_LABELS = {
    NoPercentile.NO_NORMS: "There are no norms for this test.",
    NoPercentile.OTHER_LANGUAGE: "The norms are for another language.",
    NoPercentile.OTHER_TIME_LIMIT: "The norms are for another time limit.",
    NoPercentile.OTHER_RULES: "The norms are for other marking rules.",
    NoPercentile.OTHER_LIST: "The norms are for a list of another length.",
    NoPercentile.AGE_MISSING: "The norms need the patient's age.",
    NoPercentile.EDUCATION_MISSING: "The norms need the patient's years of education.",
    NoPercentile.SEX_MISSING: "The norms need the patient's sex.",
    NoPercentile.AGE_OUTSIDE: "The norms don't cover this age.",
    NoPercentile.EDUCATION_OUTSIDE: "The norms don't cover these years of education.",
    NoPercentile.SEX_OUTSIDE: "The norms have no group of this sex.",
}


@dataclass(frozen=True)
class Percentile:
    """Where a score stands in some norms. Low is poor."""

    value: float
    """From 1 to 99."""
    z: float
    expected: float
    """The mean score of people like the patient."""
    norms: str
    source: str


@dataclass(frozen=True, kw_only=True)
class ScoredTest:
    """One administration's result. Whole numbers that stand for words are their positions."""

    key: int
    """That of its `GivenTest`, by which edits name it."""
    number: int
    """Its order in the visit, from 1."""
    test: Test
    first: int
    last: int
    start: float | None = None
    end: float | None = None
    clock_start: float | None = None
    """Like `start` and `end`, in seconds of the recording."""
    clock_from: int | None = None
    """The first word on the clock."""
    standing: Standing
    probability: float | None = None
    answers: tuple[Answer, ...] = ()
    """They are there for checking even while there is no score."""
    correct: int | None = None
    no_score: NoScore | None = None
    doubts: tuple[Doubt, ...] = ()
    rules: str = ""
    rules_label: str = ""
    details: Mapping[str, int | float | None] = field(default_factory=dict)
    is_confirmed: bool = False
    percentile: Percentile | None = None
    no_percentile: NoPercentile | None = None

    def __repr__(self) -> str:
        score = "no score" if self.correct is None else f"{self.correct} correct"
        return f"<Test {self.number}, {self.label}: {score}>"

    @property
    def label(self) -> str:
        return test_label(self.test)

    @property
    def positions(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def has_units(self) -> bool:
        return self.test.kind in KINDS_WITH_UNITS

    @property
    def is_typed(self) -> bool:
        return self.rules == TYPED_RULES

    @property
    def repeats(self) -> int | None:
        return self._count_given(Mark.REPEAT)

    @property
    def errors(self) -> int | None:
        return self._count_given(Mark.INTRUSION)

    @property
    def provisional(self) -> int | None:
        """The number correct that confirming would give, or None if it can't be confirmed."""
        if self.correct is not None or not self.rules:
            return self.correct
        return sum(answer.mark is Mark.CORRECT for answer in self.answers)

    def _count_given(self, mark: Mark) -> int | None:
        if self.correct is None or self.is_typed or self.has_units:
            return None
        return sum(answer.mark is mark for answer in self.answers)


@dataclass(frozen=True)
class ScoreTotal:
    """The sum of several administrations' scores, such as F, A and S."""

    test: Test
    """Its cue is as "F+A+S"."""
    correct: int
    numbers: tuple[int, ...]
    """Those of the administrations that were added up."""
    is_confirmed: bool
    percentile: Percentile | None = None
    no_percentile: NoPercentile | None = None

    @property
    def label(self) -> str:
        return test_label(self.test)
