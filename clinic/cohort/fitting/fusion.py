"""Fitting gated fusion: a ridge read-out for each block, and then the gates that join them.

The gates learn from scores that each read-out gave without having seen the person. On its own
training rows, even a block of noise would look perfect.
"""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from clinic.cohort.fitting import gates
from clinic.cohort.fitting.models import (
    FittedModel,
    FusionModel,
    Learner,
    LinearModel,
    Scaling,
    block_factors,
    standardise_target,
    target_range,
)
from clinic.cohort.fitting.samples import Array, Cohort, Numbers, Random

# Ridge penalties for a block whose total variance is 1. The strongest is first, to win a tie.
_PENALTIES = np.logspace(3, -2, 11)
_UNTUNED_PENALTY = 1.0
# Calibrated log-odds have an SD of the classes' distance d', whose standard error is 2 / sqrt(n).
_CHANCE_SPREAD = 4.0  # Two such standard errors, times sqrt(n).


class ReadOut(NamedTuple):
    """A linear model of one feature block."""

    weights: Array
    offset: float
    held_out: Array
    """Each row's score from the same fit without its person."""


def fit_read_out(values: Array, target: Array, row_weights: Array, person: Numbers) -> ReadOut:
    """Fit a ridge regression to a centred target, choosing its penalty on left-out people."""
    centre, root = np.average(values, axis=0, weights=row_weights), np.sqrt(row_weights)
    left, singular, right = np.linalg.svd((values - centre) * root[:, None], full_matrices=False)
    projected = left.T @ (target * root)
    # The mean is one more direction, which is never shrunk.
    directions = np.column_stack([left, root / np.linalg.norm(root)])
    visits = _group_rows_by_person(person)
    residuals = []
    for penalty in _PENALTIES:
        kept = singular**2 / (singular**2 + penalty)
        fitted = target * root - left @ (kept * projected)
        residuals.append(_leave_one_out_residuals(fitted, directions, np.append(kept, 1), visits))
    best = int(np.argmin([each @ each for each in residuals]))
    weights = right.T @ (singular / (singular**2 + _PENALTIES[best]) * projected)
    # Without a person the mean moves away from them, which would tell the gates their target.
    totals = np.bincount(person, row_weights)[person]
    moved = np.bincount(person, row_weights * target)[person] / (row_weights.sum() - totals)
    return ReadOut(weights, float(-centre @ weights), target - residuals[best] / root + moved)


def _group_rows_by_person(person: Numbers) -> list[Numbers]:
    """Group the row numbers into (person, visit) arrays, one for each number of visits."""
    order, counts = np.argsort(person, kind="stable"), np.bincount(person)
    sizes = counts[person[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(counts)]


def _leave_one_out_residuals(
    residuals: Array, directions: Array, kept: Array, visits: list[Numbers]
) -> Array:
    """Compute each person's residuals had they been left out of the fit.

    They are (I - H)^-1 r, where H is that person's block of the hat matrix.
    """
    result = np.zeros(len(residuals))
    for rows in visits:
        own = directions[rows]
        hat = (own * kept) @ own.transpose(0, 2, 1)
        result[rows] = np.linalg.solve(np.eye(rows.shape[1]) - hat, residuals[rows, None])[..., 0]
    return result


def _fit(cohort: Cohort, random: Random) -> FittedModel:
    """Fit the read-outs and then the gates. `random` is unused, as the fit is deterministic."""
    scaling, factors = Scaling.of(cohort.values), block_factors(cohort)
    values, row_weights = scaling.bounded(cohort.values) * factors, cohort.weights()
    target, mean, spread = standardise_target(cohort)
    read_outs, offsets, held_out = np.zeros((len(factors), len(cohort.columns))), [], []
    for block, columns in enumerate(cohort.columns.values()):
        fitted = fit_read_out(values[:, columns], target, row_weights, cohort.person)
        read_outs[columns, block] = fitted.weights * factors[columns]
        offsets.append(fitted.offset)
        held_out.append(fitted.held_out)
    scores = np.column_stack(held_out)
    weights = gates.fit(scores, target, row_weights, regression=cohort.is_regression)
    if cohort.is_regression:
        slope, shift = spread, mean
    else:
        slope, shift = _widen_log_odds(gates.run(weights, scores).scores, cohort)
    return FusionModel(
        read_outs,
        np.array(offsets),
        weights,
        scaling=scaling,
        slope=slope,
        shift=shift,
        limits=target_range(cohort),
    )


def _widen_log_odds(log_odds: Array, cohort: Cohort) -> tuple[float, float]:
    """Return the slope and shift that give the log-odds at least the spread of chance.

    On noise, a fold's scores shrink most just when its test people would have agreed with it, so
    the pooled AUC would fall below a half. A model that beats chance is wider, and stays as it is.
    """
    least = _CHANCE_SPREAD / np.sqrt(cohort.people)
    slope = max(float(least / (log_odds.std() or least)), 1.0)
    return slope, (1 - slope) * float(np.average(log_odds, weights=cohort.weights()))


def _fit_untuned(cohort: Cohort) -> FittedModel:
    """Fit one ridge regression on all the blocks, without gates."""
    scaling, factors = Scaling.of(cohort.values), block_factors(cohort)
    target = cohort.target if cohort.is_regression else standardise_target(cohort)[0]
    ridge = Ridge(_UNTUNED_PENALTY)
    ridge.fit(scaling.bounded(cohort.values) * factors, target, cohort.weights())
    return LinearModel(ridge.coef_ * factors, float(ridge.intercept_), scaling=scaling)


FUSION = Learner(_fit, _fit_untuned)
