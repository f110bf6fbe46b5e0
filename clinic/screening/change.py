"""Whether a rate has changed between two visits by more than it does within one.

Two halves of one consultation differ by more than counting alone would make them, and that part
doesn't shrink in a longer sample. models/change/README.md says how it was measured.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby, pairwise

import numpy as np
from scipy.special import bdtr, betaincinv, ndtr

from clinic.core.administrations import Test, TestKind
from clinic.core.errors import ModelError
from clinic.core.explanations import Cause, Explanation
from clinic.core.facts import Standing
from clinic.core.scores import FLUENCY_KINDS, RELEASED_RULES
from clinic.core.stored import StoredFormat
from clinic.measures.row import FeatureRow
from clinic.scoring.columns import main_column
from clinic.screening.norms import Array
from clinic.system.files import MODELS

JUDGED = ("edit_terms", "repairs", "word_searches", "empty_words", "dont_knows")
"""The counts whose change is tested."""
JUDGED_RATES = {f"{name}_per_100_words": name for name in JUDGED}
_COOKIE_THEFT = "cookie theft"
_TIMING = ("long_pauses_per_100_words", "syllables_per_minute")
TAIL_PROBABILITY = 0.005
"""Two-sided 1% for each count, so that chance marks any of the five in at most 5% of visits."""
MIN_WORDS = 50
SHIPPED = MODELS / "change" / "change.json"
_MEASURED_LANGUAGE = "en"  # The shipped variation is that of English speakers.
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

    def is_reliable(self, name: str, before: FeatureRow, after: FeatureRow) -> bool:
        """Test whether the count called `name` differs between two samples by more than chance."""
        return self._differ(name, _Count.of(before, name), _Count.of(after, name))

    def _differ(self, name: str, first: "_Count", second: "_Count") -> bool:
        lower, higher = sorted((first, second), key=_Count.rate)
        return _chance_of_so_few(lower, higher, self.spread[name]) < TAIL_PROBABILITY

    def threshold(self, name: str, before: FeatureRow, after: FeatureRow) -> float:
        """Find the change per 100 words that must be passed, in the direction that the rate went.

        It lies half an event short of the nearest count that would be reliable. Where even a fall
        to none would not be, it is therefore more than the earlier rate.
        """
        earlier, later = _Count.of(before, name), _Count.of(after, name)
        unchanged = earlier.rate() * later.words

        def is_reliable(events: int) -> bool:
            return self._differ(name, earlier, _Count(events, later.words))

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
    def of(cls, row: FeatureRow, name: str) -> "_Count":
        return cls(round(row.value(name) or 0), row.words)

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

    earlier: FeatureRow
    later: FeatureRow
    """The patient's rows for this task at the two visits."""
    measure: str
    before: float
    after: float
    threshold: float | None = None
    explanation: Explanation | None = None

    @property
    def note(self) -> str:
        """Why there is no threshold, or "" if there is one."""
        return str(self.explanation or "")

    @property
    def is_reliable(self) -> bool | None:
        if self.threshold is None:
            return None
        change = abs(self.after - self.before)
        # A clinic's threshold for a score is the smallest change that it calls reliable.
        return change > self.threshold if self.measure in JUDGED_RATES else change >= self.threshold


def _name_of_test(row: FeatureRow, test: Test) -> str | None:
    """Return the name that tells a test from others of its kind and cue, or "" if none is needed.

    Return None if it needs a name and has none, as a story without its units does.
    """
    has_telling_cue = test.kind in (*FLUENCY_KINDS, TestKind.OTHER) or test.cue == _COOKIE_THEFT
    if test.items or (test.cue and has_telling_cue):
        return test.name if test.kind is TestKind.OTHER else ""
    return test.name or (None if row.task == row.task_kind else row.task)


def series_of(row: FeatureRow) -> str:
    """Return a text that is the same for the tasks of different visits which can be compared.

    Tests must have the same kind, cue, rules, time limit and items, whatever a sheet calls them.
    """
    if row.score is None:
        return row.task.casefold()
    test = row.score.test
    name = _name_of_test(row, test)
    if name is None and not (row.task_kind and row.task_kind.is_connected_speech):
        return repr((row.recording, row.number))  # Nothing shows which test it was.
    rules = RELEASED_RULES if row.score.rules == RELEASED_RULES else test.rules
    items = sorted(test.items)  # Some lists are read in a new order each time.
    return repr((test.kind.value, test.cue, rules, test.seconds, items, name)).casefold()


def changes(task_rows: Sequence[FeatureRow]) -> Iterator[Change]:
    """Compare each dated visit with the one before it that has the same patient code and task."""

    def series(row: FeatureRow) -> tuple[str, str]:
        return row.visit.patient.casefold(), series_of(row)

    dated = (row for row in task_rows if row.visit.patient and row.visit.date)
    sure = (row for row in dated if not (row.score and row.score.standing is Standing.OPEN))
    rows = [row for row in sure if row.is_patient and not row.in_doubt]
    for _, own in groupby(sorted(rows, key=lambda row: (series(row), row.visit.date)), series):
        days = [list(day) for _, day in groupby(own, lambda row: row.visit.date)]
        for earlier_day, later_day in pairwise(days):
            # Of two such tasks on the last day, it would be a guess which is meant.
            if len(earlier_day) > 1:
                continue
            for later in later_day:
                yield from _compare(earlier_day[0], later)


def difference_in_method(first: FeatureRow, second: FeatureRow) -> Explanation | None:
    """Say how two rows were measured differently, which alone can change a rate."""
    if first.language != second.language:
        return Explanation(Cause.VISITS_DIFFER_IN_LANGUAGE)
    if first.method.source != second.method.source:
        return Explanation(Cause.VISITS_DIFFER_IN_SOURCE)
    if first.method.recogniser != second.method.recogniser:
        return Explanation(Cause.VISITS_DIFFER_IN_RECOGNISER)
    if first.method.counter != second.method.counter:
        return Explanation(Cause.VISITS_DIFFER_IN_TAGGER)
    return None


def _objection(earlier: FeatureRow, later: FeatureRow, measure: str) -> Explanation | None:
    """Say why a measure's change between two visits can't be tested, if so."""
    if measure not in JUDGED_RATES and earlier.language == later.language:
        return Explanation(Cause.NO_THRESHOLD)
    if difference := difference_in_method(earlier, later):
        return difference
    if earlier.looks_tidied or later.looks_tidied:
        return Explanation(Cause.VISIT_TIDIED)
    if min(earlier.words, later.words) < MIN_WORDS:
        return Explanation(Cause.VISIT_TOO_SHORT, (MIN_WORDS,))
    if earlier.language != _MEASURED_LANGUAGE:
        return Explanation(Cause.NO_THRESHOLD)
    return None


def _compare_scores(earlier: FeatureRow, later: FeatureRow) -> Change | None:
    """Compare two scores of one test. Only the clinic's own threshold makes a change reliable."""
    if not (earlier.score and later.score):
        return None
    test, before, after = later.score.test, earlier.score.correct, later.score.correct
    if before is None or after is None or _name_of_test(later, test) is None:
        return None
    change = Change(earlier, later, main_column(test.kind), float(before), float(after))
    if earlier.language != later.language:
        return replace(change, explanation=Explanation(Cause.VISITS_DIFFER_IN_LANGUAGE))
    if test.reliable_change is None:
        return replace(change, explanation=Explanation(Cause.NO_THRESHOLD))
    return replace(change, threshold=test.reliable_change)


def _compare(earlier: FeatureRow, later: FeatureRow) -> Iterator[Change]:
    if change := _compare_scores(earlier, later):
        yield change
    if not (later.task_kind and later.task_kind.is_connected_speech):
        return
    for measure in (*JUDGED_RATES, *_TIMING):
        before, after = earlier.value(measure), later.value(measure)
        if before is None or after is None:
            continue
        if objection := _objection(earlier, later, measure):
            yield Change(earlier, later, measure, before, after, explanation=objection)
        else:
            variation = WithinPersonVariation.shipped()
            threshold = variation.threshold(JUDGED_RATES[measure], earlier, later)
            yield Change(earlier, later, measure, before, after, round(threshold, 4))


FORMAT = StoredFormat("table of change", WithinPersonVariation, version=1, error=ModelError)
