"""How a long job tells its caller where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[str, float], None]
"""Gets the stage's name and the share of it that is done, from 0 to 1."""
Tick: TypeAlias = Callable[[float], None]
"""Gets the share of one piece of work that is done."""

Item = TypeVar("Item")


def silent(stage: str, done: float) -> None:
    """The `Progress` of a caller who doesn't ask."""


def no_tick(done: float) -> None:
    """The `Tick` of a caller who doesn't ask."""


def part_of(tick: Tick, start: float, end: float) -> Tick:
    """For a piece of the work that takes it from the share `start` to the share `end`."""
    return lambda done: tick(start + (end - start) * done)


def in_parts(items: Sequence[Item], tick: Tick) -> Iterator[tuple[Item, Tick]]:
    """Each item, with an equal part of the work."""
    for number, item in enumerate(items):
        own = part_of(tick, number / len(items), (number + 1) / len(items))
        yield item, own
        own(1)
