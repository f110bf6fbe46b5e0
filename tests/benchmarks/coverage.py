"""How often the 95% intervals hold the truth, over simulated cohorts.

The truth is what the model that was fitted on the whole cohort scores on 4,000 new people.
"""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinic.cohort.fitting.fusion import FUSION
from clinic.cohort.fitting.models import Learner
from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.scores import (
    CROSS_VALIDATED,
    auc_figures,
    decision_figures,
    error_figures,
)
from clinic.cohort.fitting.svm import RADIAL
from clinic.cohort.fitting.validation import Validation

COHORTS, PEOPLE, NEW_PEOPLE, FEATURES = 200, 44, 4000, 7
FIGURES = ("auc", "accuracy", "sensitivity", "specificity", "rmse", "mae", "r")


def simulated(
    people: int, effect: float, is_regression: bool, random: np.random.Generator
) -> Cohort:
    """Three of the features move with the target, by `effect` standard deviations."""
    target = random.normal(size=people) if is_regression else np.arange(people) % 2 == 1
    values = random.normal(size=(people, FEATURES))
    values[:, :3] += effect * target[:, None]
    return Cohort(values, target, np.arange(people))


def figures(cohort: Cohort, scores: NDArray[np.float64]) -> dict[str, Any]:
    scored = cohort.target, scores, cohort.person, CROSS_VALIDATED
    if cohort.is_regression:
        return error_figures(*scored)
    return auc_figures(*scored) | decision_figures(*scored, 0.1)


def coverage(
    learner: Learner,
    effect: float,
    is_regression: bool,
    cohorts: int = COHORTS,
    people: int = PEOPLE,
) -> dict[str, float]:
    covered = Counter[str]()
    for seed in range(cohorts):
        random = np.random.default_rng(seed)
        cohort, new = (simulated(n, effect, is_regression, random) for n in (people, NEW_PEOPLE))
        said = figures(cohort, Validation.run(cohort, learner, seed).scores)
        true = figures(new, learner.fit(cohort, random).scores(new.values))
        for name in (name for name in FIGURES if name in said):
            low, high = said[f"{name}_interval"]
            covered[name] += bool(low <= true[name] <= high)
    return {name: count / cohorts for name, count in covered.items()}


if __name__ == "__main__":
    for model, learner in (("SVM", RADIAL), ("fusion", FUSION)):
        for is_regression in (False, True):
            for effect in (0.0, 0.8):
                print(
                    f"{model}, effect {effect}:",
                    coverage(learner, effect, is_regression),
                    flush=True,
                )
