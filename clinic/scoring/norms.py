"""Giving a test's score its percentile among people of the same age and education."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import msgspec
import numpy as np

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import ANY_YEARS, SUM_SIGN, Norms, NormsRow
from clinic.core.scores import NoPercentile, Percentile
from clinic.core.visit import Visit
from clinic.scoring.marking.rules import DEFAULT_RULES, rules_for
from clinic.system.files import MODELS

DEFAULT_NORMS = ("nhanes", "tombaugh", "nacc")
"""A test that names no norms gets the first of these that covers the patient."""
NO_NORMS = "none"
"""What a test names as its norms to get no percentile."""
PERCENTILES = range(1, 100)
"""No sample here is large enough to tell the 0.1th from the 1st, so the ends mean "or beyond"."""


@dataclass(frozen=True)
class Total:
    """The sum of several tests' scores, such as F, A and S."""

    test: Test
    """A test whose cue is as "F+A+S", which `find_percentile` takes like any other."""
    correct: int
    parts: tuple[int, ...]
    """The indices of the tests that were added up."""


class UsualScores(NamedTuple):
    """The scores at the 5th, 50th and 95th percentile of people like the patient."""

    low: float
    middle: float
    high: float


@cache
def shipped_norms() -> tuple[Norms, ...]:
    """Return the norms that come with clinic."""
    files = sorted((MODELS / "norms").glob("*.toml"))
    tables = [table for path in files for table in tomllib.loads(path.read_text("utf-8"))["norms"]]
    return msgspec.convert(tables, tuple[Norms, ...])


def cue_parts(cue: str) -> list[str]:
    """Split a cue such as "S + F + A" into parts that compare equal in any order or case."""
    return sorted(part.strip() for part in cue.casefold().split(SUM_SIGN))


def norms_offered(test: Test, own: Sequence[Norms] = ()) -> list[str]:
    """List the names of the norms for a test, or for a sum that it is part of."""
    names = (
        norms.name
        for norms in (*own, *shipped_norms())
        if norms.kind is test.kind and test.cue.casefold() in cue_parts(norms.cue)
    )
    return list(dict.fromkeys(names))


def find_percentile(
    test: Test, correct: float, visit: Visit, *, language: str, own: Sequence[Norms] = ()
) -> Percentile | NoPercentile:
    """Return a score's percentile, or the reason why it has none.

    `own` are the battery's norms. A test that names no norms gets the clinic's own where there
    are any for it, and otherwise the defaults.
    """
    found = _find_norms(test, visit, language, own)
    return found if isinstance(found, NoPercentile) else _percentile_in(*found, correct, visit)


def find_usual_scores(
    test: Test, visit: Visit, *, language: str, own: Sequence[Norms] = ()
) -> UsualScores | None:
    """Return the usual scores in the norms that `find_percentile` takes, if there are any."""
    found = _find_norms(test, visit, language, own)
    if isinstance(found, NoPercentile):
        return None
    norms, row = found

    def score_at(percentile: int) -> float:
        z = NormalDist().inv_cdf(percentile / 100)
        if norms.z_at_percentiles:
            z = norms.z_at_percentiles[PERCENTILES.index(percentile)]
        return max(_expected_score(row, visit) + z * row.sd, 0)

    return UsualScores(score_at(5), score_at(50), score_at(95))


def _find_norms(
    test: Test, visit: Visit, language: str, own: Sequence[Norms]
) -> tuple[Norms, NormsRow] | NoPercentile:
    test, reasons = with_defaults(test), []
    for norms in _candidates(test, own):
        row = _misfit(norms, test, language) or _find_row(norms.rows, visit)
        if isinstance(row, NormsRow):
            return norms, row
        if row.is_question:
            return row  # Other norms might need less, but the choice must not hang on a blank.
        reasons.append(row)
    # The norms that came nearest to fitting say most: 30 is no age outside those for animals.
    return max(reasons, key=list(NoPercentile).index, default=NoPercentile.NO_NORMS)


def add_up(scores: Sequence[tuple[Test, int | None]]) -> list[Total]:
    """Sum a visit's letters, and each word list's learning trials, given each test's score.

    Only tests with the same rules, time limit and list are added together. There is no sum if
    one of them has no score, or if a cue was given twice.
    """
    groups: dict[Test, list[int]] = {}
    for index, test in enumerate(with_defaults(test) for test, _ in scores):
        is_trial = test.kind is TestKind.WORD_LIST and test.cue.startswith("trial")
        if test.kind is TestKind.LETTER or is_trial:
            words = tuple(sorted(test.items))  # Some lists are read in a new order each time.
            shared = Test(test.kind, seconds=test.seconds, rules=test.rules, items=words)
            groups.setdefault(shared, []).append(index)
    totals = []
    for shared, parts in groups.items():
        tests = [scores[index][0] for index in parts]
        counts = [count for index in parts if (count := scores[index][1]) is not None]
        cues = [test.cue for test in tests]
        if len(parts) > 1 and len(counts) == len(set(cues)) == len(parts):
            named = {test.norms for test in tests} - {""}
            norms = NO_NORMS if len(named) > 1 else "".join(named)
            summed = replace(shared, cue=SUM_SIGN.join(cues), norms=norms)
            totals.append(Total(summed, sum(counts), tuple(parts)))
    return totals


def with_defaults(test: Test) -> Test:
    """Return a fluency test with its rule set and time limit stated."""
    if test.kind not in DEFAULT_RULES:
        return test
    rules = rules_for(test)
    return replace(test, rules=rules.name, seconds=test.seconds or rules.seconds)


def _candidates(test: Test, own: Sequence[Norms]) -> list[Norms]:
    """List the norms to try for a test, the preferred first."""

    def for_this_test(tables: Iterable[Norms]) -> list[Norms]:
        cue = cue_parts(test.cue)
        return [each for each in tables if each.kind is test.kind and cue_parts(each.cue) == cue]

    clinics, shipped = for_this_test(own), for_this_test(shipped_norms())
    if test.norms:
        return [norms for norms in clinics + shipped if norms.name == test.norms]
    return clinics or [norms for name in DEFAULT_NORMS for norms in shipped if norms.name == name]


def _misfit(norms: Norms, test: Test, language: str) -> NoPercentile | None:
    """Say how the test differs from the one that the norms' people took, if it does."""
    if language != norms.language:
        return NoPercentile.OTHER_LANGUAGE
    if norms.seconds is not None and norms.seconds != test.seconds:
        return NoPercentile.OTHER_TIME_LIMIT
    if norms.rules and test.rules not in norms.rules:
        return NoPercentile.OTHER_RULES
    if norms.list_length is not None and norms.list_length != len(test.items):
        return NoPercentile.OTHER_LIST
    return None


def _find_row(rows: Sequence[NormsRow], visit: Visit) -> NormsRow | NoPercentile:
    """Find the row for a patient, asking only for the details that the rows go by."""
    if any(row.age != ANY_YEARS or row.per_year_of_age for row in rows):
        if visit.age is None:
            return NoPercentile.AGE_MISSING
        rows = [row for row in rows if row.age[0] <= int(visit.age) <= row.age[1]]
        if not rows:
            return NoPercentile.AGE_OUTSIDE
    if any(row.education != ANY_YEARS or row.per_year_of_education for row in rows):
        if visit.education is None:
            return NoPercentile.EDUCATION_MISSING
        years = int(visit.education)
        rows = [row for row in rows if row.education[0] <= years <= row.education[1]]
        if not rows:
            return NoPercentile.EDUCATION_OUTSIDE
    rows = [row for row in rows if row.sex in ("", visit.sex)]
    if not rows:
        return NoPercentile.SEX_OUTSIDE if visit.sex else NoPercentile.SEX_MISSING
    return rows[0]


def _expected_score(row: NormsRow, visit: Visit) -> float:
    return (
        row.mean
        + row.per_year_of_age * (visit.age or 0)
        + row.per_year_of_education * (visit.education or 0)
    )


def _percentile_in(norms: Norms, row: NormsRow, correct: float, visit: Visit) -> Percentile:
    expected = _expected_score(row, visit)
    z = (correct - expected) / row.sd
    if norms.z_at_percentiles:
        value = float(np.interp(z, norms.z_at_percentiles, PERCENTILES))
    else:
        value = min(max(100 * NormalDist().cdf(z), PERCENTILES[0]), PERCENTILES[-1])
    return Percentile(value, z, expected, norms.name, norms.source)
