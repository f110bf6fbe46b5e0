"""Hits and misses, which are summed over everything before any division."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

Metrics = dict[str, float | None]
"""Results by name; None where there was nothing to measure."""
WINDOW_SECONDS = 10


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class DetectionCounts:
    """How many events were found, how many are true, and how many are both (the hits)."""

    hits: int = 0
    found: int = 0
    true: int = 0

    @classmethod
    def of(cls, found: Iterable[Hashable], true: Iterable[Hashable]) -> "DetectionCounts":
        """Count the matches between two multisets of events."""
        ours, theirs = Counter(found), Counter(true)
        return cls((ours & theirs).total(), ours.total(), theirs.total())

    @classmethod
    def in_windows(cls, found: Iterable[float], true: Iterable[float]) -> "DetectionCounts":
        """Count the matches between events, given in seconds, that fall in the same time window."""
        return cls.of((t // WINDOW_SECONDS for t in found), (t // WINDOW_SECONDS for t in true))

    def __add__(self, other: "DetectionCounts") -> "DetectionCounts":
        return DetectionCounts(
            self.hits + other.hits, self.found + other.found, self.true + other.true
        )

    @property
    def precision(self) -> float | None:
        return ratio(self.hits, self.found)

    @property
    def recall(self) -> float | None:
        return ratio(self.hits, self.true)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.hits, self.found + self.true)
