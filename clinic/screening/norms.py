"""How a count is spread in a group: gamma-Poisson, allowing for age, sex and the recogniser."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from clinic.core.method import Source
from clinic.core.reference import Adjustment, Makeup, Norm
from clinic.measures.row import FeatureRow
from clinic.screening.counts import age_of, is_male, screened_count, screened_words

Array = NDArray[np.float64]

_CLUMPING = {"edit_terms": 1.7}  # "You know" is two words at once.
_MEAN_OVER_LEAST_SD = 5  # However alike a small group is, people's rates differ by a fifth.
# Kinds of talk differ however long they go on, so a longer sample is scaled down to this one.
_MOST_TELLING_WORDS = 600
_LEAST_SHARE = 1e-12  # Smaller ones are lost to rounding.
# Before a group is seen, the likely size of the logarithm of each factor.
_PRIOR_SD_PER_DECADE, _PRIOR_SD_OF_SEX = 0.07, 0.25


def _covariates(row: FeatureRow, makeup: Makeup) -> tuple[float, float]:
    """Return the decades above the group's mean age and the maleness above its share, or 0."""
    decades = maleness = 0.0
    if makeup.ages and (age := age_of(row)) is not None:
        youngest, mean, oldest = makeup.ages
        decades = (min(max(age, youngest), oldest) - mean) / 10
    if makeup.male_share is not None and (male := is_male(row)) is not None:
        maleness = male - makeup.male_share
    return decades, maleness


def _is_recognised_against_typed(row: FeatureRow, makeup: Makeup) -> bool:
    return row.method.source is Source.RECOGNISED and Source.RECOGNISED in makeup.sources[1:]


def expected_factor(adjustment: Adjustment, row: FeatureRow, makeup: Makeup) -> float:
    """Compute how many times the group's rate is to be expected of this speaker."""
    decades, maleness = _covariates(row, makeup)
    factor: float = adjustment.per_decade**decades * adjustment.male_over_female**maleness
    return factor * (adjustment.recognised if _is_recognised_against_typed(row, makeup) else 1)


def rank(norm: Norm, name: str, row: FeatureRow, makeup: Makeup) -> float:
    """Return the share of similar people with a lower count in as many words, plus half of ties."""
    count = screened_count(row, name) or 0
    words = screened_words(row, name)
    fewer = _share_below(count, words, norm, row, makeup)
    no_more = _share_below(count + norm.clumping, words, norm, row, makeup)
    return (fewer + no_more) / 2


def surprise(count: float, norm: Norm, name: str, row: FeatureRow, makeup: Makeup) -> float:
    """Return how rare so high a count is in people like this who say as much, in nats.

    It is 0 for a count of 0, and 3 for one that 5% of them would reach.
    """
    words = screened_words(row, name)
    scale = min(_MOST_TELLING_WORDS / words, 1)
    below = _share_below(count * scale, words * scale, norm, row, makeup)
    return -math.log(max(1 - below, _LEAST_SHARE))


def _share_below(count: float, words: float, norm: Norm, row: FeatureRow, makeup: Makeup) -> float:
    """Return the share of people like this who would have a lower count in as many words."""
    variance = norm.variance
    if _is_recognised_against_typed(row, makeup):
        variance += (norm.mean**2 + variance) * norm.adjustment.recognised_spread**2
    words *= expected_factor(norm.adjustment, row, makeup)
    shape, events = norm.mean**2 / variance, count / norm.clumping
    chance = 1 / (1 + words / norm.clumping * variance / norm.mean)
    # This is the negative binomial distribution function, which also takes fractions.
    return float(betainc(shape, events, chance)) if events else 0.0


def fit_adjustment(name: str, rows: Sequence[FeatureRow], makeup: Makeup) -> Adjustment:
    """Fit the effects of age and sex by Poisson regression, shrunk most in a small group."""
    from sklearn.linear_model import PoissonRegressor

    rates = np.array([(screened_count(row, name) or 0) / screened_words(row, name) for row in rows])
    scales = np.array([_PRIOR_SD_PER_DECADE, _PRIOR_SD_OF_SEX])
    covariates = np.array([_covariates(row, makeup) for row in rows]) * scales
    if not (rates.std() and covariates.any()):
        return Adjustment()
    relative = rates / rates.mean()
    fitted = PoissonRegressor(alpha=relative.var() / len(rates), tol=1e-7).fit(covariates, relative)
    return Adjustment(*np.exp(fitted.coef_ * scales).round(4).tolist())


def fit_norm(
    name: str, rows: Sequence[FeatureRow], weights: Array, makeup: Makeup, adjustment: Adjustment
) -> Norm:
    """Fit a count's gamma-Poisson distribution by the method of moments."""
    counts = np.array([screened_count(row, name) for row in rows], dtype=float)
    spoken = np.array([screened_words(row, name) for row in rows])
    words = spoken * [expected_factor(adjustment, row, makeup) for row in rows]
    rates, clumping = counts / words, _CLUMPING.get(name, 1)
    # A count that nobody has is taken to occur half a time, so that its rate is above 0.
    mean = float(max(np.average(rates, weights=weights), 0.5 / words.sum()))
    variance = np.average((rates - mean) ** 2 - clumping * mean / words, weights=weights)
    least = (mean / _MEAN_OVER_LEAST_SD) ** 2
    typical = np.percentile(
        100 * counts / spoken, (5, 50, 95), weights=weights, method="inverted_cdf"
    )
    return Norm(mean, float(max(variance, least)), clumping, typical.round(2).tolist(), adjustment)
