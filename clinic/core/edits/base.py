"""What all edits have in common."""

from typing import ClassVar, NamedTuple

from msgspec import Struct

from clinic.core.corrections import Correction
from clinic.core.version import Version


class Stretch(NamedTuple):
    """The words from one id to another, both included."""

    first: int
    last: int

    def positions(self, version: Version) -> range:
        positions = version.speech.positions
        return range(positions[self.first], positions[self.last] + 1)

    def ids(self, version: Version) -> tuple[int, ...]:
        return version.ids_at(self.positions(version))


class BaseEdit(Struct, frozen=True, omit_defaults=True, tag_field="edit", tag=str.lower):
    """Any edit. Its class's name, in lower case, is its stored tag."""

    _correction: ClassVar[Correction]

    @property
    def correction(self) -> Correction:
        """The kind of change that this is."""
        return self._correction

    def __str__(self) -> str:
        """Say what was done, without any of the speech."""
        return self.correction.label
