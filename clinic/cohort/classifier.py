"""A trained cohort model: plain numbers in a JSON file, so loading one runs no code."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import structs

from clinic.cohort.blocks.speech import SOUND, TAGS, Speech
from clinic.cohort.blocks.summaries import as_sequence, summarise
from clinic.cohort.fitting.models import FittedModel, ReleasedFusionModel, probability
from clinic.cohort.fitting.samples import Array, Sequences, block_columns
from clinic.cohort.membership import TrainingIndex, TrainingRow
from clinic.cohort.release_0_2_0 import summarise_as_released
from clinic.core.errors import ModelError
from clinic.core.explanations import Cause, Explanation, Staleness
from clinic.core.method import RELEASED_LANGUAGE, Method
from clinic.core.recipe import CHECKSUM_DIGITS
from clinic.core.remedies import Remedy
from clinic.core.screens import Prediction
from clinic.core.stored import StoredFormat
from clinic.core.transcript import Role
from clinic.measures.row import FeatureRow

FILE_NAME = "model.json"
PATIENT_DATA = (
    "This is patient data, and it is not anonymous. A model and its files can show who took part, "
    "with their measures and labels. Store and share them as you would the visits themselves."
)
_ADDED_IN_VERSION_3 = ("notice", "staleness", "recognisers", "methods", "language", "speaker")
_FAR = 3.0  # Standard deviations beyond the most extreme training value.
_FAR_BLOCK = 1.5  # Times the distance of the training row that lay furthest from the mean.
_DRIVERS = 3


class AbstentionError(Exception):
    """Raised where a model has nothing to say of a row."""

    def __init__(self, code: Cause, *values: str | int | Method) -> None:
        self.explanation = Explanation(code, values)
        super().__init__(self.explanation)


class RowInputs(NamedTuple):
    """All that a model reads of one row, as the arguments of its `scores`."""

    values: Array
    sequences: Sequences


@dataclass(frozen=True)
class Classifier:
    """A cohort model, which tells two groups apart or, with a `target`, estimates a number."""

    notice: str = field(default=PATIENT_DATA, kw_only=True)
    """A warning for whoever opens the file."""
    staleness: Staleness | None = field(default=None, kw_only=True)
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
    kinds: list[str] = field(default_factory=list, kw_only=True)
    """The `methods` as versions 1 and 2 stored them, in words. Only the checksum reads them."""
    demonstration: bool
    target: str = ""
    task: str = ""
    blocks: dict[str, int] = field(default_factory=dict)
    """The width of each block that is worked out from speech."""
    encoder: str = ""
    furthest: dict[str, float] = field(default_factory=dict)
    """For each block, the greatest of the training rows' `distances`."""
    timed: list[bool] = field(default_factory=list)
    """Whether training rows had word times, lacked them, or both."""
    beats_chance: bool = True
    fold_machines: list[FittedModel] = field(default_factory=list)
    training_rows: list[TrainingRow] = field(default_factory=list)
    recognisers: list[str] = field(default_factory=list)
    """The checksums of the recognisers that wrote the training rows' words, where known."""
    methods: list[Method] = field(default_factory=list)
    """The sources and counters of the training rows, without their recognisers."""
    language: str = RELEASED_LANGUAGE
    """The code of the training rows' language. A mixed cohort has several, as in "de+fr"."""
    speaker: Role = Role.PATIENT
    """Whose speech it is for."""

    def __post_init__(self) -> None:
        # This raises ValueError if the shapes in a stored model disagree.
        values = np.zeros((1, len(self.features) + sum(self.blocks.values())))
        for machine in (self.machine, *self.fold_machines):
            machine.scores(values, machine.mean_sequences())
        if any(row.fold not in range(len(self.fold_machines)) for row in self.training_rows):
            raise ValueError("a training row has no fold")

    @cached_property
    def inputs(self) -> dict[str, slice]:
        """Where each feature and block lies among the columns."""
        return block_columns([*((name, 1) for name in self.features), *self.blocks.items()])

    @cached_property
    def _training_index(self) -> TrainingIndex:
        return TrainingIndex(self.training_rows)

    def trained_on(self, row: FeatureRow, code: str = "") -> TrainingRow | None:
        """Find a training row of the same person, if there is any."""
        return self._training_index.same_person(TrainingRow.of(row, self.features, code))

    def _without_answer(self, abstention: Explanation | None = None) -> Prediction:
        return Prediction(
            self.name,
            self.positive,
            abstention=abstention,
            demonstration=self.demonstration,
            target=self.target,
            staleness=self.staleness,
        )

    def abstain_for_task(self) -> Prediction:
        """Return the answer for a visit that lacks the model's task, or has it more than once."""
        return self._without_answer(Explanation(Cause.NEEDS_TASK, (self.task,)))

    def predict(self, row: FeatureRow, speech: Callable[[], Speech] | None = None) -> Prediction:
        """Answer for one speaker, or say why not.

        A model with a task takes the row for that task. Only a model with blocks asks for `speech`.
        """
        if not self.beats_chance:
            return self._without_answer(Explanation(Cause.AT_CHANCE))
        try:
            inputs = self.inputs_of(row, speech)
        except AbstentionError as error:
            return self._without_answer(error.explanation)
        known = self.trained_on(row)
        machine = self.fold_machines[known.fold] if known else self.machine
        own, *others = self.answers(machine.scores(*self._vary(inputs, machine))).tolist()
        moves = sorted(zip(self.inputs, others, strict=True), key=lambda each: -abs(own - each[1]))
        drivers = {name: round(own - other, 3) for name, other in moves[:_DRIVERS]}
        answer = structs.replace(self._without_answer(), drivers=drivers, out_of_fold=bool(known))
        if self.target:
            return structs.replace(answer, estimate=round(own, 3))
        return structs.replace(answer, probability=round(own, 3), prevalence=self.prevalence)

    def _vary(self, inputs: RowInputs, machine: FittedModel) -> tuple[Array, Sequences]:
        """Repeat a row once for each input, with that input at the training mean."""
        count = len(self.inputs) + 1
        values, means = np.tile(inputs.values, (count, 1)), machine.mean_sequences()
        sequences = {name: [*own] * count for name, own in inputs.sequences.items()}
        for number, (name, columns) in enumerate(self.inputs.items(), 1):
            values[number, columns] = machine.scaling.mean[columns]
            if name in sequences:
                sequences[name][number] = means[name][0]
        return values, sequences

    def answers(self, scores: Array) -> Array:
        """Convert a classifier's scores into probabilities. A regression's stay as they are."""
        return scores if self.target else probability(scores, self.prevalence)

    def inputs_of(self, row: FeatureRow, speech: Callable[[], Speech] | None) -> RowInputs:
        """Collect a row's inputs. Raises `AbstentionError` if any is missing or too unusual."""
        self._check_row(row)
        values = np.array([row.value(name) for name in self.features], dtype=float)
        margin = _FAR * self.machine.scaling.scale[: len(values)]
        outside = (values < self.lowest - margin) | (values > self.highest + margin)
        far = [name for name, is_outside in zip(self.features, outside, strict=True) if is_outside]
        sequences = {}
        if self.blocks and not far:
            if speech is None:
                raise AbstentionError(Cause.NEEDS_ANALYSIS)
            steps = speech().steps(self.blocks, self.encoder)
            if absent := self.blocks.keys() - steps.keys():
                raise AbstentionError(
                    Cause.NEEDS_RECORDING if SOUND in absent else Cause.NEEDS_WORDS
                )
            is_released = isinstance(self.machine, ReleasedFusionModel)
            summary_of = summarise_as_released if is_released else summarise
            values = np.concatenate([values, *(summary_of(n, steps[n]) for n in self.blocks)])
            sequences = {n: [as_sequence(n, steps[n])] for n in self.machine.mean_sequences()}
            distances = self.distances(values[None]).items()
            far = [name for name, own in distances if own > _FAR_BLOCK * self.furthest[name]]
        if far:
            raise AbstentionError(Cause.FAR_FROM_TRAINING, *far)
        return RowInputs(values[None], sequences)

    def distances(self, values: Array) -> dict[str, float]:
        """Compute, for each block, the greatest root mean square of a row's z-scores."""
        squares = self.machine.scaling.bounded(values) ** 2
        return {n: float(squares[:, self.inputs[n]].mean(axis=1).max() ** 0.5) for n in self.blocks}

    def _check_row(self, row: FeatureRow) -> None:
        """Raise `AbstentionError` unless the row is whole, and measured as the training rows."""
        if row.in_doubt:
            raise AbstentionError(Cause.PATIENT_IN_DOUBT)
        if self.speaker is Role.CLINICIAN and row.role != Role.CLINICIAN:
            raise AbstentionError(Cause.TRAINED_ON_CLINICIANS)
        if row.language not in self.language.split("+"):
            raise AbstentionError(Cause.TRAINED_ON_OTHER_LANGUAGE)
        if row.words < self.min_words:
            raise AbstentionError(Cause.NEEDS_MORE_WORDS, self.min_words)
        if missing := [name for name in self.features if row.value(name) is None]:
            raise AbstentionError(Cause.NEEDS_FEATURES, *missing)
        method, recogniser = row.method.without_recogniser(), row.method.recogniser
        # Some models know a tagger only by the checksum of its weights, which ends at the "+".
        by_weights = Method(method.source, method.counter.partition("+")[0])
        if method.source and self.methods and {method, by_weights}.isdisjoint(self.methods):
            raise AbstentionError(Cause.TRAINED_ON_OTHER_METHOD, *self.methods, method)
        if recogniser and self.recognisers and recogniser not in self.recognisers:
            raise AbstentionError(Cause.TRAINED_ON_OTHER_RECOGNISER)
        if TAGS in self.blocks and row.has_times not in self.timed:
            code = Cause.TRAINED_WITHOUT_TIMES if row.has_times else Cause.TRAINED_WITH_TIMES
            raise AbstentionError(code)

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
            raise ModelError(f"{folder}: holds no model", Remedy.TRAIN_MODEL)
        return _read(path.resolve(), (path.stat().st_ctime_ns, path.stat().st_size))


@lru_cache(maxsize=16)
def _read(path: Path, state: object) -> Classifier:
    """Read a model, and again only if its file's `state` changes: it may be many megabytes."""
    return FORMAT.read(path)


def _array(_: type, numbers: Any) -> Array:
    return np.array(numbers, dtype=float)


def _from_version_1(data: bytes) -> Classifier:
    """Read a model of version 1, which is always a radial SVM for two classes."""
    fields = msgspec.json.decode(data, type=dict[str, Any])
    machine = msgspec.convert(fields["machine"], dict[str, Any])
    scaling = {name: machine.pop(name) for name in ("mean", "scale")}
    fields["machine"] = {**machine, "kind": "rbf", "scaling": scaling}
    return _with_methods(msgspec.convert(fields, Classifier, dec_hook=_array))


def _from_version_2(data: bytes) -> Classifier:
    return _with_methods(msgspec.json.decode(data, type=Classifier, dec_hook=_array))


def _with_methods(model: Classifier) -> Classifier:
    return replace(model, methods=[Method.from_stored_phrase(kind) for kind in model.kinds])


FORMAT = StoredFormat(
    "model",
    Classifier,
    version=3,
    migrations={1: _from_version_1, 2: _from_version_2},
    error=ModelError,
    dec_hook=_array,
)
