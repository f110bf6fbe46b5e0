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
    head = _count_shared_start(ours, theirs)
    return head, _count_shared_start(ours[head:][::-1], theirs[head:][::-1])


def _count_shared_start(ours: Sequence[object], theirs: Sequence[object]) -> int:
    shared, most = 0, min(len(ours), len(theirs))
    for step in (_BLOCK_ITEMS, 1):
        while (stop := shared + step) <= most and ours[shared:stop] == theirs[shared:stop]:
            shared = stop
    return shared
