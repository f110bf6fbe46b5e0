"""What made an analysis: its models, its inputs and its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from clinic.core.account import Account
from clinic.core.identity import InputFile
from clinic.core.statements import Statements
from clinic.core.visit import Visit

CHECKSUM_DIGITS = 8
"""Enough of a SHA-256 to tell a user's models apart."""


@dataclass(frozen=True)
class Component:
    """One model, or one set of word lists or rules."""

    name: str
    checksum: str = ""
    """For weights with a JSON of ours beside them, both, joined by "+". Empty if not stored."""
    folder: str = ""
    """Where a tagger or classifier of the user's own was."""

    def __str__(self) -> str:
        return f"{self.name} {self.checksum}".strip()


@dataclass(frozen=True)
class Recipe:
    """Everything that the results depend on. A part is None if it had no share in them."""

    tagger: Component
    reference: Component
    recogniser: Component | None = None
    voice_encoder: Component | None = None
    classifier: Component | None = None
    language: str = "en"
    """The code of the language that was analysed."""
    word_lists: Component | None = None
    """The language's own. This and the next two are None before version 3 of the analysis."""
    task_model: Component | None = None
    scoring_rules: Component | None = None


@dataclass(frozen=True)
class Provenance:
    """Where an analysis came from: its files, its recipe and what its user stated."""

    source: str
    """ "recognised", "transcript", or "aligned" for a transcript with times from its recording."""
    recipe: Recipe
    counted_from: str = "tagger"
    """Whose tags are counted: "tagger", or "marks" for the transcriber's own."""
    settings: Mapping[str, str | int | float] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[InputFile, ...] = ()
    part: str = ""
    """Which of a table's several recordings this is."""
    accounts: tuple[Account, ...] = ()
    """One for each transcript among the inputs."""
    stated_visit: Visit = field(default_factory=Visit)
    """What the transcript itself says of the visit. A user's own details come first."""
    statements: Statements = field(default_factory=Statements)
    """What a user said of how it was to be analysed."""

    @property
    def tagger(self) -> str:
        return str(self.recipe.tagger)

    def __str__(self) -> str:
        facts = {
            **self.versions,
            "source": self.source,
            "recogniser": self.recipe.recogniser,
            "voice encoder": self.recipe.voice_encoder,
            "tagger": self.tagger,
            "counted_from": self.counted_from,
            "reference": self.recipe.reference.checksum,
            **{name: value for name, value in self.settings.items() if name != "asr_model"},
        }
        listed = (f"{name} {value}" for name, value in facts.items() if value not in (None, ""))
        return " ".join(", ".join(listed).split())
