"""How a speaker's words were obtained and counted. Rates can be compared only within one method."""

from dataclasses import dataclass
from enum import StrEnum

from clinic.core.recipe import Provenance

MARKS = "marks"
"""Stands in for a tagger where the transcriber's own marks were counted."""
RELEASED_LANGUAGE = "en"
"""The language of a table, model or reference group that names none."""


class Source(StrEnum):
    """Where the words came from."""

    RECOGNISED = "recognised"
    TYPED = "typed"
    SIMULATED = "simulated"
    UNKNOWN = ""


_SOURCE_NAMES = {
    Source.RECOGNISED: "recognised speech",
    Source.TYPED: "human transcripts",
    Source.SIMULATED: "simulated data",
    Source.UNKNOWN: "",
}
_TAGGED_BY = " tagged by "
_OWN_MARKS = "their own marks"


@dataclass(frozen=True, order=True)
class Method:
    """The source of the words and what counted them. An empty field is unknown."""

    source: Source = Source.UNKNOWN
    counter: str = ""
    """The checksum of the tagger, or `MARKS`."""
    recogniser: str = ""
    """The checksum of the recogniser that wrote the words. One that only timed them is left out."""

    @classmethod
    def of(cls, provenance: Provenance) -> "Method":
        """Return the method of an analysis."""
        recogniser = str(provenance.recipe.recogniser or "")
        return cls.parse(provenance.source, provenance.counted_from, provenance.tagger, recogniser)

    @classmethod
    def parse(cls, source: str, counted_from: str, tagger: str, recogniser: str) -> "Method":
        """Read a method from the four columns of features.csv that have these names."""
        try:
            kind = Source(source.lower())
        except ValueError:  # "transcript" or "aligned".
            kind = Source.TYPED
        return cls(
            kind,
            MARKS if counted_from.lower() == MARKS else _checksum_in(tagger),
            _checksum_in(recogniser) if kind is Source.RECOGNISED else "",
        )

    @classmethod
    def from_stored_phrase(cls, phrase: str) -> "Method":
        """Read a method as releases 0.1.0 and 0.2.0 stored it in a model, which is in words."""
        source, _, counter = phrase.partition(_TAGGED_BY)
        sources = {name: each for each, name in _SOURCE_NAMES.items()}
        return cls(sources[source], MARKS if counter == _OWN_MARKS else counter)

    def without_recogniser(self) -> "Method":
        return Method(self.source, self.counter)

    def __str__(self) -> str:
        source = _SOURCE_NAMES[self.source]
        if not (source and self.counter):
            return source
        return source + _TAGGED_BY + (_OWN_MARKS if self.counter == MARKS else self.counter)


def _checksum_in(component: str) -> str:
    """Take the checksum from a model's name and checksum, as in "small.en 1a2b3c4d"."""
    return component.rpartition(" ")[2].lower()
