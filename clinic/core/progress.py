"""How a long job tells its caller where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[str, float], None]
"""Gets the stage's name and the share of it that is done, from 0 to 1."""
Tick: TypeAlias = Callable[[float], None]
"""Gets the share of one piece of work that is done."""

Item = TypeVar("Item")


def silent(stage: str, done: float) -> None:
    """Ignore progress, for a caller who doesn't ask for it."""


def no_tick(done: float) -> None:
    """Ignore a tick, for a caller who doesn't ask for it."""


def part_of(tick: Tick, start: float, end: float) -> Tick:
    """Make a tick for a piece of the work, which takes it from the share `start` to `end`."""
    return lambda done: tick(start + (end - start) * done)


def in_parts(items: Sequence[Item], tick: Tick) -> Iterator[tuple[Item, Tick]]:
    """Yield each item with a tick for an equal part of the work."""
    for number, item in enumerate(items):
        own = part_of(tick, number / len(items), (number + 1) / len(items))
        yield item, own
        own(1)
