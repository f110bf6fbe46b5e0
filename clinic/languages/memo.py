"""Results that one version of a transcript hands on to the next, so that a correction is quick."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from clinic.languages.language import Language

_Item = TypeVar("_Item", bound=Hashable)
_Result = TypeVar("_Result")


class Memo:
    """Remembers what functions gave for the items of their latest call, and nothing older.

    The versions of one transcript share a memo, so it goes when their analysis is dropped.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, dict[Any, Any]] = {}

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
