"""What a user asks to have trained, and on what."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from clinic.cohort.blocks.speech import ENCODER, SOUND, TAGS, WORDS, Speech
from clinic.cohort.labels import Labels
from clinic.core.errors import InputError
from clinic.core.transcript import Role
from clinic.languages import ENGLISH
from clinic.measures.row import FeatureRow
from clinic.screening.features import DEFAULT_FEATURES, EMBEDDING

SVM, FUSION, STACKED = "svm", "fusion", "stacked"
BRANCHES = {"sound": (SOUND,), "words": (WORDS, TAGS)}
"""The feature blocks in each branch of fusion and of the stacked model."""
MAX_PERMUTATIONS = 10_000
USUAL_PREVALENCE = 0.1
ENCODERS = {
    "english": ENCODER,
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
"""The text encoders that a user can choose, by their short names."""

SpeechSource = Callable[[FeatureRow], Speech]
"""Gives the speech behind a row of features.csv or tasks.csv, or raises `InputError`."""


@dataclass(frozen=True)
class Study:
    """The rows and labels that a model is trained or tested on."""

    rows: Sequence[FeatureRow]
    """The rows of features.csv or, for a plan with a task, of tasks.csv."""
    labels: Labels
    speech_of: SpeechSource | None = None
    """None where there is only a table."""


@dataclass(frozen=True)
class Plan:
    """The settings of one training run."""

    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    """The labels of the other class, which are needed only if there are several."""
    target: str = ""
    """The name of the number that a regression estimates. It takes the place of `positive`."""
    model: str = SVM
    features: Sequence[str] = ()
    """The SVM's inputs, as names of sets or of columns."""
    branches: Sequence[str] = ()
    """Not for the SVM. By default both, or the words alone where most rows have no sound."""
    task: str = ""
    covariates: Sequence[str] | None = None
    """What is compared with speech and adjusted for. By default age, sex and education."""
    prevalence: float | None = None
    """The prevalence where the model will be used. By default it is the cohort's own."""
    seed: int = 0
    name: str = "model"
    encoder: str = ""
    """One of `ENCODERS`, by either name. By default the cohort's languages decide."""
    leave_out: str = ""
    """A column, such as the site. Validation then leaves out each of its values in turn."""
    speaker: Role = Role.PATIENT
    """Whose speech is studied. A clinician's takes the label of the patient in that visit."""
    permutations: int | None = None
    """The most shuffles in the permutation test. By default that depends on the cohort's size."""

    def __post_init__(self) -> None:
        if bool(self.positive) == bool(self.target):
            raise InputError("give either the positive label or, for a regression, the target")
        if self.target and (self.negative or self.prevalence is not None):
            raise InputError("a regression has neither negative labels nor a prevalence")
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError("the prevalence must be between 0 and 1, such as 0.1")
        if self.model != SVM and self.features:
            raise InputError("this model reads sound and words; features are for the SVM")
        if self.model == SVM and self.branches:
            raise InputError("branches are for fusion and stacking; the SVM takes features")
        if self.seed < 0:
            raise InputError("the seed must be 0 or more")
        if not 0 <= (self.permutations or 0) <= MAX_PERMUTATIONS:
            raise InputError(f"the number of permutations must be from 0 to {MAX_PERMUTATIONS:,}")

    def encoder_for(self, languages: Collection[str]) -> str:
        """Name the text encoder for speech in these languages."""
        is_english = set(languages) == {ENGLISH.code}
        chosen = self.encoder or ("english" if is_english else "multilingual")
        encoder = ENCODERS.get(chosen, chosen)
        if encoder == ENCODER and not is_english:
            raise InputError(
                "some rows are not in English, which is all that the English encoder reads; "
                "choose the multilingual one"
            )
        return encoder

    @property
    def feature_names(self) -> list[str]:
        """The SVM's sets and columns, apart from the embedding."""
        if self.model != SVM:
            return []
        return [name for name in self.features or [DEFAULT_FEATURES] if name != EMBEDDING]

    @property
    def blocks(self) -> list[str]:
        """The feature blocks that have to be worked out from speech."""
        if self.model == SVM:
            return [WORDS] if EMBEDDING in self.features else []
        chosen = (name for name in BRANCHES if name in (self.branches or BRANCHES))
        return [block for name in chosen for block in BRANCHES[name]]
