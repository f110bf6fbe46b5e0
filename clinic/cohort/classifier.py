"""A trained cohort model: plain numbers in a JSON file, so loading one runs no code."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from clinic.cohort.blocks.speech import SOUND, TAGS, Speech
from clinic.cohort.fitting.models import FittedModel, probability
from clinic.cohort.fitting.samples import Array, block_columns
from clinic.cohort.membership import TrainingIndex, TrainingRow
from clinic.core.errors import ModelError
from clinic.core.recipe import CHECKSUM_DIGITS
from clinic.core.screens import Prediction
from clinic.core.stored import StoredFormat
from clinic.screening.features import Row, has_times, is_doubtful, kind_of, value_of
from clinic.screening.subject import Subject

FILE_NAME = "model.json"
NO_BETTER_THAN_CHANCE = "in validation it did no better than chance"
PATIENT_DATA = (
    "This is patient data, and it is not anonymous. A model and its files can show who took part, "
    "with their measures and labels. Store and share them as you would the visits themselves."
)
_ADDED_IN_VERSION_3 = ("notice", "outdated", "recognisers")
_FAR = 3.0  # Standard deviations beyond the most extreme training value.
_FAR_BLOCK = 1.5  # Times the distance of the training row that lay furthest from the mean.
_DRIVERS = 3


class AbstentionError(Exception):
    """Why a model has nothing to say of a row."""


@dataclass(frozen=True)
class Classifier:
    """It tells two groups apart or, with a `target`, estimates a number."""

    notice: str = field(default=PATIENT_DATA, kw_only=True)
    """For whoever opens the file."""
    outdated: str = field(default="", kw_only=True)
    """How its rows had changed when this copy was made. Each of its answers repeats that."""
    name: str
    positive: str
    features: list[str]
    """Its first inputs, from a table. The `blocks` follow them."""
    machine: FittedModel
    prevalence: float
    """The share of positive people that the probabilities assume."""
    lowest: list[float]
    highest: list[float]
    min_words: int
    kinds: list[str]
    """What made the training rows; see `kind_of`."""
    demonstration: bool
    target: str = ""
    task: str = ""
    blocks: dict[str, int] = field(default_factory=dict)
    """The width of each block that is worked out from speech."""
    encoder: str = ""
    furthest: dict[str, float] = field(default_factory=dict)
    """By block, the greatest of the training rows' `distances`."""
    timed: list[bool] = field(default_factory=list)
    """Whether training rows had word times, lacked them, or both."""
    beats_chance: bool = True
    fold_machines: list[FittedModel] = field(default_factory=list)
    training_rows: list[TrainingRow] = field(default_factory=list)
    recognisers: list[str] = field(default_factory=list)
    """The checksums of those that wrote the training rows' words, as far as that is known."""

    def __post_init__(self) -> None:
        # This raises ValueError if the shapes in a stored model disagree.
        for machine in (self.machine, *self.fold_machines):
            machine.scores(np.zeros((1, len(self.features) + sum(self.blocks.values()))))
        if any(row.fold not in range(len(self.fold_machines)) for row in self.training_rows):
            raise ValueError("a training row has no fold")

    @cached_property
    def inputs(self) -> dict[str, slice]:
        """Where each feature and block lies among the columns."""
        return block_columns([*((name, 1) for name in self.features), *self.blocks.items()])

    @cached_property
    def _training_index(self) -> TrainingIndex:
        return TrainingIndex(self.training_rows)

    def trained_on(self, row: Row, code: str = "") -> TrainingRow | None:
        """A training row of the same person, if there is any."""
        return self._training_index.same_person(TrainingRow.of(row, self.features, code))

    def abstention(self, reason: str) -> Prediction:
        return Prediction(
            self.name,
            self.positive,
            abstained=reason,
            demonstration=self.demonstration,
            target=self.target,
            outdated=self.outdated,
        )

    def without_its_task(self) -> Prediction:
        return self.abstention(f"it needs one task {self.task} in the visit")

    def predict(self, row: Row, speech: Callable[[], Speech] | None = None) -> Prediction:
        """`row` is that of its task, if it has one. Only a model with blocks asks for `speech`."""
        if not self.beats_chance:
            return self.abstention(NO_BETTER_THAN_CHANCE)
        try:
            values = self.values_of(row, speech)
        except AbstentionError as reason:
            return self.abstention(str(reason))
        known = self.trained_on(row)
        machine = self.fold_machines[known.fold] if known else self.machine
        # Each further row has one input at the training mean, to show what that one does.
        rows = np.tile(values, (len(self.inputs) + 1, 1))
        for number, columns in enumerate(self.inputs.values(), 1):
            rows[number, columns] = machine.scaling.mean[columns]
        own, *others = self.answers(machine.scores(rows)).tolist()
        moves = sorted(zip(self.inputs, others, strict=True), key=lambda each: -abs(own - each[1]))
        drivers = {name: round(own - other, 3) for name, other in moves[:_DRIVERS]}
        answer = replace(self.abstention(""), drivers=drivers, out_of_fold=bool(known))
        if self.target:
            return replace(answer, estimate=round(own, 3))
        return replace(answer, probability=round(own, 3), prevalence=self.prevalence)

    def answers(self, scores: Array) -> Array:
        """A machine's scores as probabilities; a regression's stay as they are."""
        return scores if self.target else probability(scores, self.prevalence)

    def values_of(self, row: Row, speech: Callable[[], Speech] | None) -> Array:
        """Its inputs. Raises `AbstentionError` if they can't be had, or are unlike any it knows."""
        if reason := self._objection(row):
            raise AbstentionError(reason)
        values = np.array([value_of(row, name) for name in self.features], dtype=float)
        margin = _FAR * self.machine.scaling.scale[: len(values)]
        outside = (values < self.lowest - margin) | (values > self.highest + margin)
        far = [name for name, is_outside in zip(self.features, outside, strict=True) if is_outside]
        if self.blocks and not far:
            if speech is None:
                raise AbstentionError("it needs the words themselves, and not only a table")
            blocks = speech().blocks(self.blocks, self.encoder)
            if absent := self.blocks.keys() - blocks.keys():
                raise AbstentionError(f"it needs the {'recording' if SOUND in absent else 'words'}")
            values = np.concatenate([values, *(blocks[name] for name in self.blocks)])
            distances = self.distances(values[None]).items()
            far = [name for name, own in distances if own > _FAR_BLOCK * self.furthest[name]]
        if far:
            raise AbstentionError(f"far outside the training data in {', '.join(far)}")
        return values

    def distances(self, values: Array) -> dict[str, float]:
        """By block, the greatest root mean square of a row's z-scores."""
        squares = self.machine.scaling.bounded(values) ** 2
        return {n: float(squares[:, self.inputs[n]].mean(axis=1).max() ** 0.5) for n in self.blocks}

    def _objection(self, row: Row) -> str:
        if is_doubtful(row):
            return "it is not sure who the patient is"
        if (value_of(row, "words") or 0) < self.min_words:
            return f"too little speech: it needs {self.min_words} words"
        if missing := [name for name in self.features if value_of(row, name) is None]:
            return f"missing features: {', '.join(missing)}"
        kind = kind_of(row)
        # Some tables know a tagger only by the checksum of its weights, which ends at the "+".
        if kind and self.kinds and {kind, kind.partition("+")[0]}.isdisjoint(self.kinds):
            return f"it was trained on {' and '.join(self.kinds)}, not on {kind}"
        recogniser = Subject(row).recogniser
        if recogniser and self.recognisers and recogniser not in self.recognisers:
            return "it was trained on words from another recogniser"
        if TAGS in self.blocks and has_times(row) not in self.timed:
            return f"it was trained on speech {'without' if has_times(row) else 'with'} word times"
        return ""

    def dumps(self) -> bytes:
        return FORMAT.encode(self)

    @cached_property
    def checksum(self) -> str:
        """Identify the model by its fields of version 2, as stored analyses name it."""
        fields = msgspec.json.decode(self.dumps(), type=dict[str, msgspec.Raw])
        kept = {name: raw for name, raw in fields.items() if name not in _ADDED_IN_VERSION_3}
        identity = msgspec.json.encode(kept | {"format_version": 2})
        return hashlib.sha256(identity).hexdigest()[:CHECKSUM_DIGITS]

    @classmethod
    def load(cls, folder: Path) -> "Classifier":
        path = folder / FILE_NAME
        if not path.is_file():
            raise ModelError(f"{folder}: holds no model that `clinic screen train` wrote")
        return _read(path.resolve(), (path.stat().st_ctime_ns, path.stat().st_size))


@lru_cache(maxsize=16)
def _read(path: Path, state: object) -> Classifier:
    """A large cohort's model is many megabytes, so it is read again only if its `state` changes."""
    return FORMAT.read(path)


def _array(_: type, numbers: Any) -> Array:
    return np.array(numbers, dtype=float)


def _from_version_1(data: bytes) -> Classifier:
    """It is always a radial SVM for two classes, and knows nothing of its training rows."""
    fields = msgspec.json.decode(data, type=dict[str, Any])
    machine = msgspec.convert(fields["machine"], dict[str, Any])
    scaling = {name: machine.pop(name) for name in ("mean", "scale")}
    fields["machine"] = {**machine, "kind": "rbf", "scaling": scaling}
    return msgspec.convert(fields, Classifier, dec_hook=_array)


FORMAT = StoredFormat(
    "model",
    Classifier,
    version=3,
    migrations={1: _from_version_1},
    error=ModelError,
    dec_hook=_array,
)
