"""The confidence interval of a rate or any other proportion."""

import math

_Z_95 = 1.959964


def wilson(share: float, trials: float) -> tuple[float, float]:
    """Compute Wilson's 95% interval for a proportion."""
    pull = _Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - half, 0.0), min(centre + half, 1.0)
