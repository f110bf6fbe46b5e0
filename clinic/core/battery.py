"""A battery, which is the tests that a clinic gives, and the norms that scores are set against."""

from dataclasses import dataclass

from clinic.core.administrations import Test, TestKind

ANY_YEARS = (0, 120)
SUM_SIGN = "+"
"""Joins the cues of tests whose scores are added up, as in "F+A+S"."""


@dataclass(frozen=True)
class NormsRow:
    """The scores of one group of people. Its ranges are in whole years, and include both ends."""

    mean: float
    sd: float
    age: tuple[int, int] = ANY_YEARS
    education: tuple[int, int] = ANY_YEARS
    sex: str = ""
    """Either "female" or "male". Without one, the row is for everyone."""
    per_year_of_age: float = 0
    per_year_of_education: float = 0
    """For norms from a regression. `mean` is then its intercept, at 0 years of both."""


@dataclass(frozen=True)
class Norms:
    """One source's norms for one test, or for a sum of tests."""

    name: str
    """What a test's `norms` calls them. One source's tables for several tests share a name."""
    kind: TestKind
    cue: str
    rows: tuple[NormsRow, ...]
    source: str = ""
    """Who was tested and where it is published, as it is printed beside a percentile."""
    language: str = "en"
    seconds: float | None = None
    """The time limit under which they were collected. Without one, they fit any."""
    rules: tuple[str, ...] = ()
    """The rule sets that mark as their examiners did. Without any, they fit all."""
    list_length: int | None = None
    """The number of words in their word list. Without one, they fit any."""
    z_at_percentiles: tuple[float, ...] = ()
    """The z-score at each percentile from 1 to 99. Without them, scores are taken to be normal."""


@dataclass(frozen=True)
class Battery:
    """The tests that a clinic gives, in their order."""

    name: str
    tests: tuple[Test, ...]
    norms: tuple[Norms, ...] = ()
    """The clinic's own."""
