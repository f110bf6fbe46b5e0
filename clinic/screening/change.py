"""Whether a rate has changed between two visits by more than it does within one.

Two halves of one consultation differ by more than counting alone would make them, and that part
doesn't shrink in a longer sample. models/change/README.md says how it was measured.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise

import numpy as np
from scipy.special import bdtr, betaincinv, ndtr

from clinic.cohort.fitting.samples import Array
from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.core.tasks import TaskKind
from clinic.screening.features import (
    Row,
    counter_of,
    has_role,
    is_doubtful,
    source_of,
    text_of,
    value_of,
)
from clinic.screening.subject import Subject
from clinic.system.files import MODELS

JUDGED = ("edit_terms", "repairs", "word_searches", "empty_words", "dont_knows")
"""The counts whose change is tested."""
JUDGED_RATES = {f"{name}_per_100_words": name for name in JUDGED}
_SCORES = ("fluency_correct", "picture_units")
_TIMING = ("long_pauses_per_100_words", "syllables_per_minute")
TAIL_PROBABILITY = 0.005
"""Two-sided 1% for each count, so that chance marks any of the five in at most 5% of visits."""
MIN_WORDS = 50
SHIPPED = MODELS / "change" / "change.json"
_MOST_EVENTS = 1_000_000  # The end of the search for a threshold; far more than any visit has.
_Z_GRID = np.linspace(-5, 5, 201)  # The normal scores over which the true rates are integrated.


@dataclass(frozen=True)
class WithinPersonVariation:
    """How much one person's rates vary from one sample to the next."""

    spread: dict[str, float]
    """By count name, the coefficient of variation of the true rate."""

    @staticmethod
    @cache
    def shipped() -> "WithinPersonVariation":
        return FORMAT.read(SHIPPED)

    def is_reliable(self, name: str, before: Row, after: Row) -> bool:
        """Test whether the count called `name` differs between two samples by more than chance."""
        lower, higher = sorted((_Count.of(row, name) for row in (before, after)), key=_Count.rate)
        return _chance_of_so_few(lower, higher, self.spread[name]) < TAIL_PROBABILITY

    def threshold(self, name: str, before: Row, after: Row) -> float:
        """Find the change per 100 words that must be passed, in the direction that the rate went.

        It lies half an event short of the nearest count that would be reliable. Where even a fall
        to none would not be, it is therefore more than the earlier rate.
        """
        earlier, later = _Count.of(before, name), _Count.of(after, name)
        unchanged = earlier.rate() * later.words

        def is_reliable(events: int) -> bool:
            return self.is_reliable(name, before, {"words": later.words, name: events})

        if later.rate() >= earlier.rate():
            counts = range(int(np.ceil(unchanged)), _MOST_EVENTS)
        else:
            counts = range(int(unchanged), -1, -1)
        nearest = counts.start + counts.step * bisect_left(counts, True, key=is_reliable)
        return 100 * abs(nearest - counts.step / 2 - unchanged) / later.words


@dataclass(frozen=True)
class _Count:
    events: int
    words: float

    @classmethod
    def of(cls, row: Row, name: str) -> "_Count":
        return cls(round(value_of(row, name) or 0), value_of(row, "words") or 0)

    def rate(self) -> float:
        return self.events / self.words


def _chance_of_so_few(own: _Count, other: _Count, spread: float) -> float:
    """Compute the chance that at most this many of both samples' events fall in `own`.

    This is the exact conditional test of two Poisson rates: given their total, the events divide
    binomially, by the samples' lengths. To allow for over-dispersion, each sample's true rate is
    drawn from one gamma distribution, and the binomial tail is averaged over those draws.
    """
    shares, weights = _shares_of_rate(spread)
    chances = shares * own.words / (shares * own.words + (1 - shares) * other.words)
    return float(bdtr(own.events, own.events + other.events, chances) @ weights)


@lru_cache(maxsize=64)
def _shares_of_rate(spread: float) -> tuple[Array, Array]:
    """Return a grid of one true rate's share of the two, and each point's probability.

    For two gamma variables of one shape, that share has a symmetric beta distribution.
    """
    shape, density = spread**-2, np.exp(-(_Z_GRID**2) / 2)
    return betaincinv(shape, shape, ndtr(_Z_GRID)), density / density.sum()


@dataclass(frozen=True)
class Change:
    """One measure in one task, from a patient's last visit with that task to this one."""

    earlier: Row
    later: Row
    """Their rows of tasks.csv."""
    measure: str
    before: float
    after: float
    threshold: float | None = None
    note: str = ""
    """Why there is no threshold."""

    @property
    def is_reliable(self) -> bool | None:
        return None if self.threshold is None else abs(self.after - self.before) > self.threshold


def changes(task_rows: Sequence[Row]) -> Iterator[Change]:
    """Compare each dated visit with the one before it that has the same patient code and task."""

    def series(row: Row) -> tuple[str, str]:
        return text_of(row, "patient").casefold(), text_of(row, "task").casefold()

    rows = [
        row
        for row in task_rows
        if has_role(row, "patient") and row.get("patient") and row.get("visit")
        if not is_doubtful(row)
    ]
    for _, own in groupby(sorted(rows, key=lambda row: (series(row), row["visit"])), series):
        days = [list(day) for _, day in groupby(own, lambda row: row["visit"])]
        for earlier_day, later_day in pairwise(days):
            # Of two recordings on the last day, it would be a guess which is meant.
            for later in later_day if len(earlier_day) == 1 else ():
                yield from _compare(earlier_day[0], later)


def difference_in_method(first: Row, second: Row) -> str:
    """Say how two rows were measured differently, which alone can change a rate; or return ""."""
    if source_of(first) != source_of(second):
        return "one visit was typed and the other transcribed automatically"
    if Subject(first).recogniser != Subject(second).recogniser:
        return "the visits were transcribed by different recognisers"
    if counter_of(first) != counter_of(second):
        return "the visits were not counted by the same tagger"
    return ""


def _objection(earlier: Row, later: Row) -> str:
    """Say why two visits' rates can't be tested against each other, or return ""."""
    if difference := difference_in_method(earlier, later):
        return difference
    if any(text_of(row, "looks_tidied") == "1" for row in (earlier, later)):
        return "a transcript seems tidied"
    if min(value_of(row, "words") or 0 for row in (earlier, later)) < MIN_WORDS:
        return f"under {MIN_WORDS} words"
    return ""


def _compare(earlier: Row, later: Row) -> Iterator[Change]:
    measures = list(_SCORES)
    if TaskKind(text_of(later, "task_kind")).is_connected_speech:
        measures += [*JUDGED_RATES, *_TIMING]
    for measure in measures:
        before, after = value_of(earlier, measure), value_of(later, measure)
        if before is None or after is None:
            continue
        if measure not in JUDGED_RATES:
            yield Change(earlier, later, measure, before, after, note="no threshold is known")
        elif objection := _objection(earlier, later):
            yield Change(earlier, later, measure, before, after, note=objection)
        else:
            variation = WithinPersonVariation.shipped()
            threshold = variation.threshold(JUDGED_RATES[measure], earlier, later)
            yield Change(earlier, later, measure, before, after, round(threshold, 4))


FORMAT = StoredFormat("table of change", WithinPersonVariation, version=1, error=ModelError)
