"""Whether a rate has changed between two visits by more than it does within one.

Two halves of one consultation differ by more than counting alone would make them, and that part
doesn't shrink in a longer sample. models/reference/README.md says how it was measured.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.core.tasks import TaskKind
from clinic.files import MODELS
from clinic.screening.features import Row, has_role, is_doubtful, kind_of, text_of, value_of

JUDGED = ("edit_terms", "repairs", "word_searches", "empty_words", "dont_knows")
"""The counts whose change has a threshold."""
_UNJUDGED = (
    *("fluency_correct", "picture_units"),
    *("long_pauses_per_100_words", "syllables_per_minute"),
)
CRITICAL_Z = 2.576
"""Two-sided 1% for each, so that chance alone marks any of the five in about 5% of visits."""
MIN_WORDS = 50
SHIPPED = MODELS / "reference" / "change.json"


@dataclass(frozen=True)
class Steadiness:
    """How much one person's counts vary from one sample to the next, by count name."""

    spread: dict[str, float]
    """The coefficient of variation of their true rate."""

    @staticmethod
    @cache
    def shipped() -> "Steadiness":
        return FORMAT.read(SHIPPED)

    def threshold(self, name: str, before: Row, after: Row) -> float:
        """The least reliable change in that count, per 100 words."""
        words = [value_of(row, "words") or 0 for row in (before, after)]
        rate = sum(value_of(row, name) or 0 for row in (before, after)) / sum(words)
        counting = rate * sum(1 / each for each in words)
        return 100 * CRITICAL_Z * math.sqrt(counting + 2 * (self.spread[name] * rate) ** 2)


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
    """Between each two visits in a row that have the same patient code and task, and dates."""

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
                yield from _between(earlier_day[0], later)


def _between(earlier: Row, later: Row) -> Iterator[Change]:
    is_speech = TaskKind(text_of(later, "task_kind")).is_connected_speech
    objection = ""
    if kind_of(earlier) != kind_of(later):
        objection = "not measured in the same way"
    elif any(text_of(row, "looks_tidied") == "1" for row in (earlier, later)):
        objection = "a transcript seems tidied"
    elif min(value_of(row, "words") or 0 for row in (earlier, later)) < MIN_WORDS:
        objection = f"under {MIN_WORDS} words"
    rates = {f"{name}_per_100_words": name for name in JUDGED}
    for measure in (*_UNJUDGED[:2], *((*rates, *_UNJUDGED[2:]) if is_speech else ())):
        before, after = value_of(earlier, measure), value_of(later, measure)
        if before is None or after is None:
            continue
        if measure not in rates or objection:
            note = objection if measure in rates else "no threshold is known"
            yield Change(earlier, later, measure, before, after, note=note)
        else:
            threshold = Steadiness.shipped().threshold(rates[measure], earlier, later)
            yield Change(earlier, later, measure, before, after, round(threshold, 4))


FORMAT = StoredFormat("table of change", Steadiness, version=1, error=ModelError)
