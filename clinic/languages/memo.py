"""Results that one version of a transcript hands on to the next, so that a correction is quick."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from clinic.languages.language import Language

_Item = TypeVar("_Item", bound=Hashable)
_Result = TypeVar("_Result")
_BLOCK_ITEMS = 256  # Comparing two tuples is far quicker than comparing their items in a loop.


class Memo:
    """Remembers what functions gave for the items of their latest call, and nothing older.

    The versions of one transcript share a memo, so it goes when their analysis is dropped.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, dict[Any, Any]] = {}
        self._columns: dict[str, tuple[Sequence[Any], Any]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._results.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()  # A copy, as for another process, starts empty.

    def map(
        self,
        function: Callable[[_Item, Language], _Result],
        items: Sequence[_Item],
        language: Language,
    ) -> list[_Result]:
        """Apply a function to each item, calling it only for those that were not there last time.

        The function must read nothing but its arguments.
        """
        known = self._results.get((function, language), {})
        results = [known[item] if item in known else function(item, language) for item in items]
        self._results[function, language] = dict(zip(items, results, strict=True))
        return results

    def column(
        self,
        name: str,
        items: Sequence[_Item],
        make: Callable[[Sequence[_Item]], _Result],
        splice: Callable[[_Result, slice, _Result], _Result],
    ) -> _Result:
        """Make a column with a value for each item, reading only the stretch that has changed.

        `splice` copies the last column of this name, with a slice of it replaced by a new part.
        """
        if name in self._columns:
            earlier_items, earlier = self._columns[name]
            head, tail = count_shared_ends(earlier_items, items)
            part = make(items[head : len(items) - tail])
            column = splice(earlier, slice(head, len(earlier_items) - tail), part)
        else:
            column = make(items)
        self._columns[name] = items, column
        return column


def count_shared_ends(ours: Sequence[object], theirs: Sequence[object]) -> tuple[int, int]:
    """Count the equal items at the start of two sequences, and then those at their end."""
    if ours is theirs:
        return len(ours), 0
    most = min(len(ours), len(theirs))
    head = _count_equal(lambda a, b: ours[a:b] == theirs[a:b], most)
    tail = _count_equal(lambda a, b: ours[-b : -a or None] == theirs[-b : -a or None], most - head)
    return head, tail


def _count_equal(are_equal: Callable[[int, int], bool], most: int) -> int:
    """Count the items up to the first that differs, given a test of those from `a` up to `b`."""
    equal = 0
    for step in (_BLOCK_ITEMS, 1):
        while equal + step <= most and are_equal(equal, equal + step):
            equal += step
    return equal
