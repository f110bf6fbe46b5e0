"""The stacked model: a ridge read-out for each block, and a weighted sum of their scores.

The weights are learnt from scores that each read-out gave without having seen the person. On its
own training rows, even a block of noise would look perfect.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from clinic.cohort.fitting.models import (
    LinearModel,
    Scaling,
    block_factors,
    standardise_target,
    target_range,
)
from clinic.cohort.fitting.samples import Array, Cohort, Numbers, Random

# Ridge penalties for a block whose total variance is 1. The strongest is first, to win a tie.
_PENALTIES = np.logspace(3, -2, 11)
_LOG_ODDS_PER_SCORE = 2.0  # Near zero, log-odds are twice an estimate of a target of ±1.
_LOG_WEIGHT_SD = 0.7  # With few people, the blocks' weights stay within a factor of two or so.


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
    # Without a person the mean moves away from them, which would give away their target.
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


def fit_stacked(cohort: Cohort, random: Random) -> LinearModel:
    """Fit the stacked model. `random` is unused, as the fit is deterministic."""
    return stack(cohort, {})[0]


def stack(cohort: Cohort, others: Mapping[str, Array]) -> tuple[LinearModel, dict[str, float]]:
    """Weigh the blocks' read-outs together with other models' held-out scores.

    Each of the `others` estimates the standardised target. The blocks with `Cohort.sequences` get
    no read-out if there are any. Returns the read-outs as one model, and the weight of each score.
    """
    scaling, factors = Scaling.of(cohort.values), block_factors(cohort)
    values, row_weights = scaling.bounded(cohort.values) * factors, cohort.weights()
    target, mean, spread = standardise_target(cohort)
    read_outs = {
        name: fit_read_out(values[:, columns], target, row_weights, cohort.person)
        for name, columns in cohort.columns.items()
        if not (others and name in cohort.sequences)
    }
    held_out = {name: each.held_out for name, each in read_outs.items()} | dict(others)
    found = _weigh_scores(np.column_stack(list(held_out.values())), target, cohort)
    weights = dict(zip(held_out, found.tolist(), strict=True))
    coefficients, bias = np.zeros(len(factors)), 0.0
    for name, read_out in read_outs.items():
        coefficients[cohort.columns[name]] = weights[name] * read_out.weights
        bias += weights[name] * read_out.offset
    slope, shift = (spread, mean) if cohort.is_regression else (1.0, 0.0)
    model = LinearModel(
        coefficients * factors,
        bias,
        scaling=scaling,
        slope=slope,
        shift=shift,
        limits=target_range(cohort),
    )
    return model, weights


def _weigh_scores(scores: Array, target: Array, cohort: Cohort) -> Array:
    """Find positive weights that turn (row, model) scores into log-odds, or into the target.

    They are the most probable under a log-normal prior that takes each score at its face value.
    """
    usual, row_weights = 1.0 if cohort.is_regression else _LOG_ODDS_PER_SCORE, cohort.weights()

    def loss_and_gradient(deviations: Array) -> tuple[float, Array]:
        weights = usual * np.exp(_LOG_WEIGHT_SD * deviations)
        joined = scores @ weights
        if cohort.is_regression:
            losses, slopes = (joined - target) ** 2 / 2, joined - target
        else:
            losses, slopes = np.logaddexp(0, -target * joined), -target * expit(-target * joined)
        gradient = (row_weights * slopes) @ scores * weights * _LOG_WEIGHT_SD + deviations
        return float(row_weights @ losses + deviations @ deviations / 2), gradient

    best = minimize(loss_and_gradient, np.zeros(scores.shape[1]), jac=True, method="L-BFGS-B")
    return np.asarray(usual * np.exp(_LOG_WEIGHT_SD * best.x))
