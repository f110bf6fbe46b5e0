"""What a transcript file was taken for, so that its user can see what was not counted."""

from dataclasses import dataclass

PLACES_KEPT = 10
"""Enough to find a kind of thing in a file, without growing with the file."""


@dataclass(frozen=True)
class Omission:
    """One kind of thing in a file that is not counted as speech.

    It quotes none of the file's text, which may name a patient and is printed on the command line.
    """

    reason: str
    """A phrase that fits after "Not counted:", such as "lines above the first turn"."""
    places: tuple[str, ...] = ()
    """The first few places, such as "line 3", "row 12" or "tier 2"."""
    count: int = 1
    """How many places there are in all."""

    def __str__(self) -> str:
        more = self.count - len(self.places)
        places = ", ".join(self.places) + (f" and {more:,} more" if more else "")
        return f"{self.reason} ({places})" if self.places else self.reason


@dataclass(frozen=True)
class Account:
    """How one file was read. Whatever is in no omission is speech, a speaker's label or a time."""

    file: str
    """The name that its user knows it by."""
    layout: str = ""
    """Where the speaker, the times and the speech stand, as in "a name, a colon and speech"."""
    omissions: tuple[Omission, ...] = ()


class Omissions:
    """Gathers a file's omissions as a reader meets them."""

    def __init__(self) -> None:
        self._by_reason: dict[str, Omission] = {}

    def add(self, reason: str, place: str = "") -> None:
        self._merge(Omission(reason, (place,) if place else ()))

    def extend(self, other: "Omissions") -> None:
        """Add all that `other` has gathered."""
        for omission in other.gathered():
            self._merge(omission)

    def _merge(self, new: Omission) -> None:
        earlier = self._by_reason.get(new.reason, Omission(new.reason, count=0))
        places = (*earlier.places, *new.places)[:PLACES_KEPT]
        self._by_reason[new.reason] = Omission(new.reason, places, earlier.count + new.count)

    def gathered(self) -> tuple[Omission, ...]:
        return tuple(self._by_reason.values())
