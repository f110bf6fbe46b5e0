"""What a reference group and a cohort's model say of one speaker.

Both values are stored with codes. Releases 0.1.0 and 0.2.0 stored sentences, which the fields
named `stored_...` keep under their old keys. What a release stored is written back without any
further key, since a workspace knows the results that it has imported by their checksum.
"""

from enum import StrEnum

from msgspec import UNSET, Struct, UnsetType, field

from clinic.core.explanations import Explanation, Staleness

NOT_A_DIAGNOSIS = (
    "This compares speech with that of a reference group. It is not a diagnosis, and not a "
    "probability of dementia or any other condition."
)
SENSITIVITY_UNKNOWN = (
    "A typical result rules nothing out: how often these screens miss an affected speaker (their "
    "sensitivity) is unknown."
)


class Verdict(StrEnum):
    TYPICAL = "typical"
    ELEVATED = "elevated"
    NOT_ASSESSED = "not_assessed"


class Screen(Struct, frozen=True, omit_defaults=True):
    """One speaker's comparison with a reference group."""

    # A factory with type arguments makes msgspec write the field even when it is empty.
    verdict: Verdict
    """The verdict on disfluency."""
    percentiles: dict[str, float] = field(default_factory=dict[str, float])
    """For each measure, the percentage of the group who would score lower."""
    drivers: tuple[str, ...] = field(default_factory=tuple[str, ...])
    """The counts behind an elevated verdict, strongest first."""
    explanation: Explanation | None = None
    counts: dict[str, int] = field(default_factory=dict[str, int])
    """The words and counts that were compared, which exclude word lists and other tests."""
    word_finding: Verdict = Verdict.NOT_ASSESSED
    word_finding_drivers: tuple[str, ...] = ()
    """The signs behind an elevated verdict on word-finding, strongest first."""
    stored_note: str | UnsetType = field(default=UNSET, name="note")

    @property
    def note(self) -> str:
        """Why there is no verdict, or what the comparison allows for."""
        return str(self.explanation or self.stored_note or "")


class Prediction(Struct, frozen=True):
    """What a cohort's model says of one speaker."""

    model: str
    positive: str
    """The label whose probability this is."""
    probability: float | None = None
    abstention: Explanation | UnsetType | None = UNSET
    drivers: dict[str, float] = field(default_factory=dict)
    """How far each of the main features moved the probability or the estimate."""
    demonstration: bool = False
    target: str = ""
    """What a regression estimates."""
    estimate: float | None = None
    prevalence: float | None = None
    """The share of positive people that the probability assumes."""
    out_of_fold: bool = False
    """The model was trained on this person, so the answer is from the fold that left them out."""
    staleness: Staleness | UnsetType | None = UNSET
    stored_abstention: str | UnsetType = field(default=UNSET, name="abstained")
    stored_staleness: str | UnsetType = field(default=UNSET, name="outdated")

    @property
    def abstained(self) -> str:
        """Why there is no probability or estimate, or "" if there is one."""
        return str(self.abstention or self.stored_abstention or "")

    @property
    def outdated(self) -> str:
        """What has since become of the model's training rows, or "" if nothing has."""
        return str(self.staleness or self.stored_staleness or "")

    @property
    def caveats(self) -> str:
        """Sentences on what the answer assumes."""
        sentences = []
        if self.prevalence:
            sentences.append(f"It assumes a prevalence of {100 * self.prevalence:.3g}%.")
        if self.out_of_fold:
            sentences.append("This person was in training, so the answer is out of fold.")
        return " ".join([*sentences, self.outdated]).strip()

    def __str__(self) -> str:
        warning = "DEMONSTRATION, trained on simulated data. " if self.demonstration else ""
        moves = ", ".join(f"{name} {change:+.2f}" for name, change in self.drivers.items())
        answer = f"no answer: {self.abstained}" if self.abstained else f"moved by {moves}"
        goal = self.target or f"the label {self.positive}"
        caveats = f". {self.caveats}" if self.caveats else ""
        return f"{warning}Model {self.model}, for {goal}; {answer}{caveats}"
