"""A reference group: the fitted figures with which a speaker is compared, and their file."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from clinic.core.errors import ModelError
from clinic.core.explanations import Cause, Explanation
from clinic.core.method import MARKS, RELEASED_LANGUAGE, Method, Source
from clinic.core.options import DEFAULT_TAGGER
from clinic.core.recipe import CHECKSUM_DIGITS, Component
from clinic.core.stored import StoredFormat
from clinic.system.files import MODELS, write_files

FILE_NAME = "reference.json"
COUNTS = ("edit_terms", "filled_pauses", "repairs", "repeats", "substitutions", "deletes")
"""The counts of disfluency. A reference group has a norm for each that its language has."""
PLAIN_COUNTS = ("filled_pauses", "repeats")
"""The counts that rules give, in a language without a tagger."""
STUDY_COUNTS = ("edit_terms", "repeats", "substitutions", "deletes")
"""What the disfluency screen combines in a reference group that doesn't name its counts."""


@dataclass(frozen=True)
class Adjustment:
    """Factors by which a person's expected rate differs from that of the group as a whole."""

    per_decade: float = 1.0
    """The factor for each ten years above the group's mean age."""
    male_over_female: float = 1.0
    recognised: float = 1.0
    """The factor for recognised speech, where the group's was typed."""
    recognised_spread: float = 0.0
    """How much that factor varies between recordings, as a coefficient of variation."""


@dataclass(frozen=True)
class Norm:
    """The distribution of one count: rates per word are gamma, and counts given a rate Poisson."""

    mean: float
    variance: float
    """The variance of the rate between people, without sampling noise."""
    clumping: float
    """How many of the counted words make one independent event."""
    typical: list[float]
    """The 5th, 50th and 95th percentiles of the rate per 100 words."""
    adjustment: Adjustment = field(default_factory=Adjustment)


@dataclass(frozen=True)
class Makeup:
    """Who is in a group, and how they were measured. An empty field is unknown."""

    sources: tuple[Source, ...] = ()
    """The kinds of speech that can be compared with the group, its own first."""
    counter: str = ""
    """The checksum of the tagger that counted, or "marks"."""
    ages: tuple[float, ...] = ()
    """The lowest age that the adjustment holds for, the group's mean, and the highest."""
    male_share: float | None = None
    recogniser: str = ""
    """The checksum of the recogniser, in a group of recognised speech."""


@dataclass(frozen=True)
class Reference:
    """A reference group. `Reference()` is the empty one, for a language that has none.

    An analysis keeps the whole of its group, so that a correction is screened against the same.
    """

    name: str = ""
    description: str = ""
    norms: dict[str, Norm] = field(default_factory=dict)
    """Each count's norm. It is empty in an analysis that stored only `typical`."""
    weights: list[float] = field(default_factory=list)
    threshold: float = 0.0
    makeup: Makeup = field(default_factory=Makeup)
    quantiles: dict[str, list[float]] = field(default_factory=dict)
    """For each measure without a norm, its values at equal steps from the lowest to the highest."""
    screened: tuple[str, ...] = STUDY_COUNTS
    """The count that each of the `weights` is for."""
    word_finding_threshold: float | None = None
    """None in a group that gives no verdict on word-finding."""
    size: int = 0
    """How many speakers it has; 0 if that was not recorded."""
    made: str = ""
    """The day on which it was made, as in 2026-02-28; empty if that was not recorded."""
    members: tuple[str, ...] = ()
    """A checksum of each speaker of a clinic's own group. No analysis keeps them."""
    language: str = RELEASED_LANGUAGE
    typical: dict[str, list[float]] = field(default_factory=dict)
    """Each count's `Norm.typical`. It is filled in from the `norms` if there are any."""

    def __post_init__(self) -> None:
        if not self.norms:
            return
        needed = PLAIN_COUNTS if self.screened == PLAIN_COUNTS else COUNTS
        has_norms = self.norms.keys() >= {*needed, *self.screened}
        if not has_norms or len(self.weights) != len(self.screened):
            raise ValueError("a count is missing")
        typical = {name: norm.typical for name, norm in self.norms.items()}
        object.__setattr__(self, "typical", typical)

    @property
    def component(self) -> Component:
        """Its name and checksum, as a recipe records them."""
        checksum = hashlib.sha256(self.dumps()).hexdigest()
        return Component(self.name, checksum[:CHECKSUM_DIGITS])

    def mismatch(self, method: Method, language: str) -> Explanation | None:
        """Say why speech that was measured this way can't be compared with the group, if so.

        What either side doesn't record is taken to be alike.
        """
        makeup = self.makeup
        if language != self.language:
            return Explanation(Cause.OTHER_LANGUAGE)
        if makeup.sources and method.source and method.source not in makeup.sources:
            return Explanation(Cause.OTHER_SOURCE, (method.source.value, makeup.sources[0].value))
        if makeup.counter and method.counter and method.counter != makeup.counter:
            is_marked = method.counter == MARKS
            return Explanation(Cause.COUNTED_FROM_MARKS if is_marked else Cause.OTHER_TAGGER)
        if makeup.recogniser and method.recogniser and method.recogniser != makeup.recogniser:
            return Explanation(Cause.OTHER_RECOGNISER)
        return None

    def dumps(self) -> bytes:
        return FORMAT.encode(self)

    def save(self, folder: Path) -> None:
        write_files(folder, {FILE_NAME: self.dumps()})

    @classmethod
    def load(cls, folder: Path | None = None) -> "Reference":
        """Read the group in a folder, or by default the shipped group of the default tagger."""
        path = (folder or shipped_folder(DEFAULT_TAGGER)) / FILE_NAME
        reference = FORMAT.read(path)
        if not reference.norms:
            raise ModelError(f"{path}: this reference group is damaged, or clinic didn't write it")
        return reference


def shipped_folder(tagger: str) -> Path:
    """Return the folder of the shipped group, as this shipped tagger counts it."""
    return MODELS / "reference" / tagger


# What versions 1 and 2 lack takes its default, so they keep their own counts and weights.
FORMAT = StoredFormat("reference group", Reference, version=3, error=ModelError)
