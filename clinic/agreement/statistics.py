"""Agreement between two coders."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn.metrics import cohen_kappa_score

_MIN_PAIRS = 3
_CONSTANT = 1e-12


class Kappa(NamedTuple):
    """Agreement on one code that each word gets."""

    words: int
    agreement: float | None
    """The share of the words that both coded alike."""
    kappa: float | None
    """None where both always gave one and the same code."""


class Concordance(NamedTuple):
    """Agreement on one measure. A figure is None if the values are too few or all the same."""

    speakers: int
    mean_a: float
    mean_b: float
    bias: float
    """B minus A."""
    lower_limit: float | None = None
    upper_limit: float | None = None
    """Bland and Altman's limits of agreement, between which 95% of the differences lie."""
    icc: float | None = None
    icc_low: float | None = None
    icc_high: float | None = None


def cohens_kappa(pairs: Mapping[tuple[Hashable, Hashable], int]) -> Kappa:
    """Compute Cohen's kappa from the number of words that got each pair of codes."""
    total = sum(pairs.values())
    if not total:
        return Kappa(0, None, None)
    codes_a, codes_b = zip(*pairs, strict=True)
    if len({*codes_a, *codes_b}) == 1:
        return Kappa(total, 1.0, None)
    agreement = sum(count for (a, b), count in pairs.items() if a == b) / total
    kappa = cohen_kappa_score(codes_a, codes_b, sample_weight=list(pairs.values()))
    return Kappa(total, agreement, float(kappa))


def concordance(pairs: NDArray[np.float64]) -> Concordance:
    """Compute the bias, the limits of agreement and the ICC of (speaker, coder) values.

    The ICC is ICC(A,1), for absolute agreement (McGraw and Wong 1996).
    """
    n, differences = len(pairs), pairs[:, 1] - pairs[:, 0]
    bias = float(differences.mean())
    found = Concordance(n, float(pairs[:, 0].mean()), float(pairs[:, 1].mean()), bias)
    if n < _MIN_PAIRS:
        return found
    reach = float(stats.norm.ppf(0.975) * differences.std(ddof=1))
    found = found._replace(lower_limit=bias - reach, upper_limit=bias + reach)
    # The mean squares of a two-way analysis of variance, for two coders.
    speakers = 2 * float(pairs.mean(axis=1).var(ddof=1))
    coders, error = n * bias**2 / 2, float(differences.var(ddof=1)) / 2
    total = speakers + error + 2 * (coders - error) / n
    if total < _CONSTANT:
        return found
    icc = (speakers - error) / total
    if 1 - icc < _CONSTANT:
        return found._replace(icc=1.0, icc_low=1.0, icc_high=1.0)
    if speakers < _CONSTANT:
        return found._replace(icc=icc)
    of_coders = 2 * icc / (n * (1 - icc)) * coders
    of_error = (1 + 2 * icc * (n - 1) / (n * (1 - icc))) * error
    freedom = (of_coders + of_error) ** 2 / (of_coders**2 + of_error**2 / (n - 1))
    lower, upper = stats.f.ppf(0.975, n - 1, freedom), stats.f.ppf(0.975, freedom, n - 1)
    rest = 2 * coders + (n - 2) * error
    low = n * (speakers - lower * error) / (lower * rest + n * speakers)
    high = n * (upper * speakers - error) / (rest + n * upper * speakers)
    if not np.isfinite([low, high]).all():
        return found._replace(icc=icc)
    return found._replace(icc=icc, icc_low=float(low), icc_high=float(high))
