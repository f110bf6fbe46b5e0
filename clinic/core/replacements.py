"""Where an analysis's results no longer come from the recipe that it was first made with."""

from dataclasses import dataclass
from enum import StrEnum

from clinic.core.recipe import Component


class ReplacementCause(StrEnum):
    """Why a part of the recipe was replaced. Analyses store these values."""

    TAGGER_MISSING = "tagger_missing"
    REFERENCE_NOT_STORED = "reference_not_stored"
    CLASSIFIER_MISSING = "classifier_missing"
    ANALYSED_AGAIN = "analysed_again"
    UPGRADED = "upgraded"
    """What is worked out whenever an analysis is shown comes from this release's own part."""
    DESCRIBED = "described"
    """Release 0.2.0 stored only a sentence."""


@dataclass(frozen=True)
class Replacement:
    """One part of a recipe that something else has stood in for. `str` gives it as a sentence."""

    cause: ReplacementCause
    part: str = ""
    """The name of a field of `Recipe`."""
    old: Component | None = None
    new: Component | None = None
    description: str = ""
    """The stored sentence, if the cause is `DESCRIBED`."""

    def __str__(self) -> str:
        part = self.part.replace("_", " ")
        return _SENTENCES[self.cause].format_map(vars(self) | {"part": part})


_SENTENCES = {
    ReplacementCause.TAGGER_MISSING: (
        "Changed utterances were tagged by {new}, since {old} is not here."
    ),
    ReplacementCause.REFERENCE_NOT_STORED: (
        "The screen compares with {new.name}, since the figures of {old.name} were not stored. "
        "Analyse the files again to use those."
    ),
    ReplacementCause.CLASSIFIER_MISSING: "The model {old.name} is not here, so its answer is gone.",
    ReplacementCause.ANALYSED_AGAIN: (
        "It was analysed again with the {part} {new}, in place of {old}."
    ),
    ReplacementCause.UPGRADED: (
        "This version of clinic has the {part} {new} in place of {old}, so figures may differ "
        "from those that were filed."
    ),
    ReplacementCause.DESCRIBED: "{description}",
}
