"""All that a training run depended on, so that it can be repeated and its inputs checked."""

import hashlib
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version

import msgspec

import clinic
from clinic.cohort.classifier import Classifier
from clinic.cohort.plan import FUSION, STACKED, Plan
from clinic.cohort.staleness import StudyRecord
from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.sheets.labels import ColumnChoices
from clinic.system.hub import REVISIONS

FILE_NAME = "manifest.json"
_LIBRARIES = ("numpy", "scipy", "scikit-learn")
_FOR_BLOCKS = ("torch", "transformers", "librosa")


@dataclass(frozen=True)
class StudyFiles:
    """Where a study's rows and labels are."""

    features: str
    """A table, or a folder of results."""
    labels: Sequence[str]
    columns: ColumnChoices = field(default_factory=ColumnChoices)


@dataclass(frozen=True)
class Manifest:
    """The settings, inputs and software of one training run."""

    plan: Plan
    versions: Mapping[str, str]
    training_rows: str
    """A SHA-256 of the training rows' names, measures and labels."""
    study: StudyFiles | None = None
    """None for a model that was trained in the app."""
    test: StudyFiles | None = None
    checksums: Mapping[str, str] = field(default_factory=dict)
    """Each input file's SHA-256, by its path."""
    test_from: str = ""
    """In the app, the date from which newly seen people are the test set."""
    record: StudyRecord | None = None
    """None in a manifest of version 1."""
    demonstration: bool = False
    """Whether the model was trained on simulated data."""

    @classmethod
    def of(cls, plan: Plan, classifier: Classifier, record: StudyRecord) -> "Manifest":
        rows = hashlib.sha256(msgspec.json.encode(record.training)).hexdigest()
        return cls(
            replace(plan, encoder=classifier.encoder or plan.encoder),
            installed_versions(classifier),
            rows,
            record=record,
            demonstration=classifier.demonstration,
        )


def installed_versions(classifier: Classifier) -> dict[str, str]:
    """List the versions of all that training such a model depends on."""
    versions = {"clinic": clinic.__version__, "Python": platform.python_version()}
    libraries = _LIBRARIES + _FOR_BLOCKS if classifier.blocks else _LIBRARIES
    versions |= {name: version(name) for name in libraries}
    if classifier.encoder in REVISIONS:
        versions[classifier.encoder] = REVISIONS[classifier.encoder]
    return versions


def _from_version_1(data: bytes) -> Manifest:
    """Read a manifest of version 1, in which "fusion" is the name of the stacked model."""
    manifest = msgspec.json.decode(data, type=Manifest)
    if manifest.plan.model == FUSION:
        return replace(manifest, plan=replace(manifest.plan, model=STACKED))
    return manifest


FORMAT = StoredFormat(
    "manifest", Manifest, version=2, migrations={1: _from_version_1}, error=ModelError
)
