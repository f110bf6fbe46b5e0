"""Fitting gated fusion: a ridge read-out for each block, and then the gates that join them.

The gates learn from scores that each read-out gave without having seen the person. On its own
training rows, even a block of noise would look perfect.
"""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from clinic.learning import gates
from clinic.learning.cohort import Array, Cohort, Numbers, Random
from clinic.learning.machines import (
    FusionMachine,
    Learner,
    LinearMachine,
    Machine,
    Scaling,
    block_factors,
    limits_of,
    standard_target,
)

# For a block whose total variance is 1. The strongest is first, so it wins a tie.
_PENALTIES = np.logspace(3, -2, 11)
_UNTUNED_PENALTY = 1.0
# Calibrated log-odds have an SD of the classes' distance d', whose standard error is 2 / sqrt(n).
_CHANCE_SPREAD = 4.0  # Two of those, times sqrt(n).


class ReadOut(NamedTuple):
    weights: Array
    offset: float
    held_out: Array
    """Each row's score from the same fit without its person."""


def read_out(values: Array, target: Array, row_weights: Array, person: Numbers) -> ReadOut:
    """Ridge regression of a centred target, with the penalty that does best on left-out people."""
    centre, root = np.average(values, axis=0, weights=row_weights), np.sqrt(row_weights)
    left, singular, right = np.linalg.svd((values - centre) * root[:, None], full_matrices=False)
    projected = left.T @ (target * root)
    # The mean is one more direction, which is never shrunk.
    directions = np.column_stack([left, root / np.linalg.norm(root)])
    visits = _visits(person)
    residuals = []
    for penalty in _PENALTIES:
        kept = singular**2 / (singular**2 + penalty)
        fitted = target * root - left @ (kept * projected)
        residuals.append(_left_out(fitted, directions, np.append(kept, 1), visits))
    best = int(np.argmin([each @ each for each in residuals]))
    weights = right.T @ (singular / (singular**2 + _PENALTIES[best]) * projected)
    # Without a person the mean moves away from them, which would tell the gates their target.
    totals = np.bincount(person, row_weights)[person]
    moved = np.bincount(person, row_weights * target)[person] / (row_weights.sum() - totals)
    return ReadOut(weights, float(-centre @ weights), target - residuals[best] / root + moved)


def _visits(person: Numbers) -> list[Numbers]:
    """The rows as (person, visit) arrays, one for each number of visits."""
    order, counts = np.argsort(person, kind="stable"), np.bincount(person)
    sizes = counts[person[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(counts)]


def _left_out(residuals: Array, directions: Array, kept: Array, visits: list[Numbers]) -> Array:
    """Each person's residuals had they been left out: (I - H)^-1 r, with their part of the hat."""
    result = np.zeros(len(residuals))
    for rows in visits:
        own = directions[rows]
        hat = (own * kept) @ own.transpose(0, 2, 1)
        result[rows] = np.linalg.solve(np.eye(rows.shape[1]) - hat, residuals[rows, None])[..., 0]
    return result


def _fit(cohort: Cohort, random: Random) -> Machine:
    """Nothing in it is random."""
    scaling, factors = Scaling.of(cohort.values), block_factors(cohort)
    values, row_weights = scaling.bounded(cohort.values) * factors, cohort.weights()
    target, mean, spread = standard_target(cohort)
    read_outs, offsets, held_out = np.zeros((len(factors), len(cohort.columns))), [], []
    for block, columns in enumerate(cohort.columns.values()):
        fitted = read_out(values[:, columns], target, row_weights, cohort.person)
        read_outs[columns, block] = fitted.weights * factors[columns]
        offsets.append(fitted.offset)
        held_out.append(fitted.held_out)
    scores = np.column_stack(held_out)
    weights = gates.fit(scores, target, row_weights, regression=cohort.is_regression)
    if cohort.is_regression:
        slope, shift = spread, mean
    else:
        slope, shift = _widened(gates.run(weights, scores).scores, cohort)
    return FusionMachine(
        read_outs,
        np.array(offsets),
        weights,
        scaling=scaling,
        slope=slope,
        shift=shift,
        limits=limits_of(cohort),
    )


def _widened(log_odds: Array, cohort: Cohort) -> tuple[float, float]:
    """The slope and shift that give log-odds at least the spread that chance would.

    On noise, a fold's scores shrink most just when its test people would have agreed with it, so
    the pooled AUC would fall below a half. A model that beats chance is wider, and stays as it is.
    """
    least = _CHANCE_SPREAD / np.sqrt(cohort.people)
    slope = max(float(least / (log_odds.std() or least)), 1.0)
    return slope, (1 - slope) * float(np.average(log_odds, weights=cohort.weights()))


def _fit_untuned(cohort: Cohort) -> Machine:
    """One ridge regression on all the blocks, without gates."""
    scaling, factors = Scaling.of(cohort.values), block_factors(cohort)
    target = cohort.target if cohort.is_regression else standard_target(cohort)[0]
    ridge = Ridge(_UNTUNED_PENALTY)
    ridge.fit(scaling.bounded(cohort.values) * factors, target, cohort.weights())
    return LinearMachine(ridge.coef_ * factors, float(ridge.intercept_), scaling=scaling)


FUSION = Learner(_fit, _fit_untuned)
