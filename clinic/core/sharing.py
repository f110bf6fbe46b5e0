"""The values that sharing adds to an analysis: a user's word on names, and what a copy keeps."""

from enum import StrEnum

from msgspec import Struct

from clinic.core.signs import Sign


class Identifier(StrEnum):
    """What some words could give away. Analyses store these values."""

    PERSON = "person"
    PLACE = "place"
    ORGANISATION = "organisation"
    NAME = "name"
    """A name of unknown kind, or one that is spelled out."""
    ADDRESS = "address"
    NUMBER = "number"
    """A phone number, a record number or a postcode."""
    DATE = "date"
    AGE = "age"
    """An age over 89."""

    @property
    def is_name(self) -> bool:
        return self in (self.PERSON, self.PLACE, self.ORGANISATION, self.NAME)


class SharedCopy(Struct, frozen=True):
    """Marks a version that `clinic share` made, and keeps the figures that need the real words."""

    has_words: bool
    """False if every word was withheld."""
    task_measures: tuple[dict[str, dict[str, int | float | None]], ...]
    """For each section in order, each speaker's measures."""
    agreement: dict[str, dict[str, float | None]]
    """By speaker, the tagger's agreement with the transcript's own marks."""
    finding_verdicts: tuple[tuple[Sign, int, bool], ...] = ()
    """What a user said of the quoted findings, by position."""
