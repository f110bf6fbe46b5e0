"""What screening says of a speaker, and the reference group that it compares with."""

from dataclasses import dataclass, field
from enum import StrEnum

NOT_A_DIAGNOSIS = (
    "This compares speech with that of a reference group. It is not a diagnosis, and not a "
    "probability of dementia or any other condition."
)

SENSITIVITY_UNKNOWN = (
    "A typical result rules nothing out: how often these screens miss an affected speaker (their "
    "sensitivity) is unknown."
)
STUDY_COUNTS = ("edit_terms", "repeats", "substitutions", "deletes")
"""What the disfluency screen combines in a reference group that doesn't name its counts."""


class Verdict(StrEnum):
    TYPICAL = "typical"
    ELEVATED = "elevated"
    NOT_ASSESSED = "not_assessed"


@dataclass(frozen=True)
class Screen:
    """One speaker's comparison with a reference group."""

    verdict: Verdict
    """On disfluency."""
    percentiles: dict[str, float] = field(default_factory=dict)
    """By measure: the share of the group, times 100, who would score lower."""
    drivers: tuple[str, ...] = ()
    """The counts behind an elevated verdict, strongest first."""
    note: str = ""
    """Why there is no verdict, or what the comparison allows for."""
    counts: dict[str, int] = field(default_factory=dict)
    """The words and counts that were compared: those outside word lists and other tests."""
    word_finding: Verdict = Verdict.NOT_ASSESSED
    word_finding_drivers: tuple[str, ...] = ()
    """The signs behind an elevated verdict on word-finding, strongest first."""


@dataclass(frozen=True)
class Adjustment:
    """Factors by which a person's expected rate differs from that of the group as a whole."""

    per_decade: float = 1.0
    """For each ten years above the group's mean age."""
    male_over_female: float = 1.0
    recognised: float = 1.0
    """For recognised speech, where the group's was typed."""
    recognised_spread: float = 0.0
    """How much that factor varies between recordings, as a coefficient of variation."""


@dataclass(frozen=True)
class Norm:
    """People's own rates per word follow a gamma distribution, and their counts a Poisson one."""

    mean: float
    variance: float
    """Between people, without sampling noise."""
    clumping: float
    """How many of the counted words make one independent event."""
    typical: list[float]
    """The 5th, 50th and 95th percentiles of the rate per 100 words."""
    adjustment: Adjustment = field(default_factory=Adjustment)


@dataclass(frozen=True)
class Makeup:
    """Who is in a group, and how they were measured. An empty field is unknown."""

    sources: tuple[str, ...] = ()
    """What can be compared with it: "typed" or "recognised" speech, its own kind first."""
    counter: str = ""
    """The checksum of the tagger that counted, or "marks"."""
    ages: tuple[float, ...] = ()
    """The lowest age that the adjustment holds for, the group's mean, and the highest."""
    male_share: float | None = None
    recogniser: str = ""
    """For a group of recognised speech, the checksum of the recogniser."""


@dataclass(frozen=True)
class ReferenceGroup:
    """An analysis keeps the whole of it, so that a correction is screened against the same."""

    name: str
    description: str
    typical: dict[str, list[float]]
    """By count name, as in `Norm`."""
    norms: dict[str, Norm] = field(default_factory=dict)
    """Empty in an analysis that stored only the group's description."""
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


@dataclass(frozen=True)
class Prediction:
    """What a cohort's model says of one speaker."""

    model: str
    positive: str
    """The label whose probability this is."""
    probability: float | None = None
    abstained: str = ""
    """Why there is no probability."""
    drivers: dict[str, float] = field(default_factory=dict)
    """How far each of the main features moved the probability or the estimate."""
    demonstration: bool = False
    target: str = ""
    """For a regression, what it estimates."""
    estimate: float | None = None
    prevalence: float | None = None
    """The share of positive people that the probability assumes."""
    out_of_fold: bool = False
    """The model was trained on this person, so the answer is from the fold that left them out."""
    outdated: str = ""
    """A sentence on what has since become of the model's training rows."""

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
