"""Fitted models as plain numbers, so that storing one needs no pickle."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from scipy.special import expit, logit

from clinic.cohort import release_0_2_0
from clinic.cohort.fitting.samples import Array, Cohort, Random, Sequences

WIDEST_Z = 4.0
"""The limit on a z-score. In a wide block, a rare feature can lie very far from its mean."""
_CONSTANT = 1e-9  # A standard deviation under this is rounding.
_KERNEL_ROWS = 1000  # Rows that are scored at a time, to bound the memory.


class Scaling(Struct, frozen=True):
    """The mean and standard deviation of each input column in the training data."""

    mean: Array
    scale: Array

    @classmethod
    def of(cls, values: Array) -> "Scaling":
        scale = values.std(axis=0)
        return cls(values.mean(axis=0), np.where(scale < _CONSTANT, 1, scale))

    def z_scores(self, values: Array) -> Array:
        return (values - self.mean) / self.scale

    def bounded(self, values: Array) -> Array:
        """Standardise the values, and clip them to `WIDEST_Z` standard deviations."""
        return self.z_scores(values).clip(-WIDEST_Z, WIDEST_Z)


class _FittedBase(Struct, frozen=True, kw_only=True, tag_field="kind"):
    scaling: Scaling
    slope: float = 1.0
    shift: float = 0.0
    limits: tuple[float, float] | None = None
    """A regression never answers beyond its training targets, such as with an MMSE over 30."""

    def scores(self, values: Array, sequences: Sequences | None = None) -> Array:
        """Predict from (row, column) values: log-odds at even prior odds, or estimates."""
        scores = self._raw(values, sequences or {}) * self.slope + self.shift
        return scores.clip(*self.limits) if self.limits else scores

    def score_cohort(self, cohort: Cohort) -> Array:
        return self.scores(cohort.values, cohort.sequences)

    def mean_sequences(self) -> Sequences:
        """Return one row that is the training mean, for each block that is read as a sequence."""
        return {}

    def _raw(self, values: Array, sequences: Sequences) -> Array:
        raise NotImplementedError


class KernelModel(_FittedBase, frozen=True, tag="rbf"):
    """A support vector machine with a radial kernel."""

    vectors: Array
    weights: Array
    bias: float
    gamma: float

    def _raw(self, values: Array, sequences: Sequences) -> Array:
        parts, lengths = [], np.square(self.vectors).sum(axis=1)
        for start in range(0, len(values), _KERNEL_ROWS):
            points = self.scaling.z_scores(values[start : start + _KERNEL_ROWS])
            squares = np.square(points).sum(axis=1)[:, None] + lengths
            distances = squares - 2 * points @ self.vectors.T
            parts.append(np.exp(-self.gamma * distances) @ self.weights)
        return np.asarray(np.concatenate(parts) + self.bias)


class LinearModel(_FittedBase, frozen=True, tag="linear"):
    """A linear model. Unlike support vectors, its weights hold no person's own values."""

    weights: Array
    bias: float

    def _raw(self, values: Array, sequences: Sequences) -> Array:
        return np.asarray(self.scaling.bounded(values) @ self.weights + self.bias)


class NetworkModel(LinearModel, frozen=True, tag="network"):
    """Fusion networks, whose mean score is added to a linear model of any other inputs."""

    networks: list[bytes]
    """Each network's weights, as a safetensors file."""
    network_weight: float
    mean_steps: dict[str, Array]

    def mean_sequences(self) -> Sequences:
        return {name: [mean[None].astype(np.float16)] for name, mean in self.mean_steps.items()}

    def _raw(self, values: Array, sequences: Sequences) -> Array:
        from clinic.cohort.fitting.network import Network

        scores = np.mean([Network.loads(each).score(sequences) for each in self.networks], axis=0)
        return np.asarray(super()._raw(values, sequences) + self.network_weight * scores)


class ReleasedFusionModel(_FittedBase, frozen=True, tag="fusion"):
    """What release 0.2.0 called fusion: a linear read-out of each block, joined by gates."""

    read_outs: Array
    """The read-outs' weights as (column, block), which are 0 outside each block's columns."""
    offsets: Array
    gates: dict[str, Array]

    def _raw(self, values: Array, sequences: Sequences) -> Array:
        scores = self.scaling.bounded(values) @ self.read_outs + self.offsets
        return release_0_2_0.run_gates(self.gates, scores)


FittedModel = KernelModel | LinearModel | NetworkModel | ReleasedFusionModel
Learner = Callable[[Cohort, Random], FittedModel]
"""Fits one kind of model, with all its scaling, tuning and calibration, on the cohort alone."""


def probability(log_odds: Array, prevalence: float) -> Array:
    """Convert log-odds that assume even prior odds into probabilities at this prevalence."""
    return np.asarray(expit(log_odds + logit(prevalence)))


def standardise_target(cohort: Cohort) -> tuple[Array, float, float]:
    """Return the target scaled to a weighted mean of 0 and SD of 1, and its former mean and SD."""
    target, weights = cohort.target.astype(float), cohort.weights()
    mean = float(np.average(target, weights=weights))
    spread = float(np.sqrt(np.average((target - mean) ** 2, weights=weights))) or 1.0
    return (target - mean) / spread, mean, spread


def target_range(cohort: Cohort) -> tuple[float, float] | None:
    """Return a regression's lowest and highest target, or None for two classes."""
    if not cohort.is_regression:
        return None
    return float(cohort.target.min()), float(cohort.target.max())


def block_factors(cohort: Cohort) -> Array:
    """Return the factor for each column that gives every block a total variance of 1."""
    factors = np.ones(cohort.values.shape[1])
    for columns in cohort.columns.values():
        factors[columns] = (columns.stop - columns.start) ** -0.5
    return factors
