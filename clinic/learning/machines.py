"""Fitted models as plain numbers, so that storing one needs no pickle."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct

from clinic.learning.cohort import Array, Cohort, Random

if TYPE_CHECKING:
    from clinic.learning.gates import Output

WIDEST_Z = 4.0
"""In a wide block, a rare mark can lie many standard deviations out. It counts as this many."""
_CONSTANT = 1e-9  # A standard deviation under this is rounding.
_KERNEL_ROWS = 1000  # At a time, to bound the memory.


class Scaling(Struct, frozen=True):
    """Of a model's inputs, as they were in training."""

    mean: Array
    scale: Array

    @classmethod
    def of(cls, values: Array) -> "Scaling":
        scale = values.std(axis=0)
        return cls(values.mean(axis=0), np.where(scale < _CONSTANT, 1, scale))

    def z_scores(self, values: Array) -> Array:
        return (values - self.mean) / self.scale

    def bounded(self, values: Array) -> Array:
        return self.z_scores(values).clip(-WIDEST_Z, WIDEST_Z)


class _Machine(Struct, frozen=True, kw_only=True, tag_field="kind"):
    scaling: Scaling
    slope: float = 1.0
    shift: float = 0.0
    limits: tuple[float, float] | None = None
    """A regression never answers beyond its training targets, such as with an MMSE over 30."""

    def scores(self, values: Array) -> Array:
        """For (row, column) values: log-odds at even prior odds, or a regression's estimates."""
        scores = self._raw(values) * self.slope + self.shift
        return scores.clip(*self.limits) if self.limits else scores

    def _raw(self, values: Array) -> Array:
        raise NotImplementedError


class KernelMachine(_Machine, frozen=True, tag="rbf"):
    """A support vector machine with a radial kernel."""

    vectors: Array
    weights: Array
    bias: float
    gamma: float

    def _raw(self, values: Array) -> Array:
        parts, lengths = [], np.square(self.vectors).sum(axis=1)
        for start in range(0, len(values), _KERNEL_ROWS):
            points = self.scaling.z_scores(values[start : start + _KERNEL_ROWS])
            squares = np.square(points).sum(axis=1)[:, None] + lengths
            distances = squares - 2 * points @ self.vectors.T
            parts.append(np.exp(-self.gamma * distances) @ self.weights)
        return np.asarray(np.concatenate(parts) + self.bias)


class LinearMachine(_Machine, frozen=True, tag="linear"):
    """One weight for each column. Unlike support vectors, these are nobody's own values."""

    weights: Array
    bias: float

    def _raw(self, values: Array) -> Array:
        return np.asarray(self.scaling.bounded(values) @ self.weights + self.bias)


class FusionMachine(_Machine, frozen=True, tag="fusion"):
    """A linear read-out of each block, joined by gates; see `clinic.learning.gates`."""

    read_outs: Array
    """(column, block), and 0 outside each block's own columns."""
    offsets: Array
    gates: dict[str, Array]

    def run(self, values: Array) -> "Output":
        from clinic.learning.gates import run

        return run(self.gates, self.scaling.bounded(values) @ self.read_outs + self.offsets)

    def _raw(self, values: Array) -> Array:
        return self.run(values).scores


Machine = KernelMachine | LinearMachine | FusionMachine


class Learner(NamedTuple):
    fit: Callable[[Cohort, Random], Machine]
    """Scales, tunes and calibrates on the cohort alone."""
    fit_untuned: Callable[[Cohort], Machine]
    """With fixed settings: cheap enough to repeat for each permutation."""


def probability(log_odds: Array, prevalence: float) -> Array:
    """From log-odds that assume even prior odds."""
    return np.asarray(1 / (1 + np.exp(-log_odds) * (1 - prevalence) / prevalence))


def standard_target(cohort: Cohort) -> tuple[Array, float, float]:
    """The target with a weighted mean of 0 and variance of 1; then that mean and its SD."""
    target, weights = cohort.target.astype(float), cohort.weights()
    mean = float(np.average(target, weights=weights))
    spread = float(np.sqrt(np.average((target - mean) ** 2, weights=weights))) or 1.0
    return (target - mean) / spread, mean, spread


def limits_of(cohort: Cohort) -> tuple[float, float] | None:
    if not cohort.is_regression:
        return None
    return float(cohort.target.min()), float(cohort.target.max())


def block_factors(cohort: Cohort) -> Array:
    """For each column, what gives its block a total variance of 1, however wide that is."""
    factors = np.ones(cohort.values.shape[1])
    for columns in cohort.columns.values():
        factors[columns] = (columns.stop - columns.start) ** -0.5
    return factors
