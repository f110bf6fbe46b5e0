"""The mean AUC, and how often the 95% intervals hold the truth, over simulated cohorts.

    python -m tests.benchmarks.coverage svm|stacked|fusion|fusion-short COHORTS [PEOPLE]

The truth is what the model that was fitted on the whole cohort scores on 2,000 new people.
`fusion-short` is the whole network with its whole training, but each person says only two words,
which takes half the time. The first line of the output is for two classes and pure noise.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import numpy as np

from clinic.cohort.blocks.speech import TAGS
from clinic.cohort.fitting import design
from clinic.cohort.fitting.fusion import fit_fusion
from clinic.cohort.fitting.models import Learner
from clinic.cohort.fitting.samples import Array, Cohort
from clinic.cohort.fitting.scores import (
    CROSS_VALIDATED,
    Figures,
    auc_figures,
    decision_figures,
    error_figures,
)
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.cohort.fitting.svm import RADIAL
from clinic.cohort.fitting.validation import Validation

PEOPLE, NEW_PEOPLE, FEATURES = 44, 2000, 7
SHORT, SHORT_STEPS = "-short", 2
LEARNERS: dict[str, Learner] = {"svm": RADIAL, "stacked": fit_stacked, "fusion": fit_fusion}
FIGURES = ("auc", "accuracy", "sensitivity", "specificity", "rmse", "mae", "r")


def simulated(
    people: int, effect: float, is_regression: bool, random: np.random.Generator
) -> Cohort:
    """Three of the features move with the target, by `effect` standard deviations."""
    target = random.normal(size=people) if is_regression else np.arange(people) % 2 == 1
    values = random.normal(size=(people, FEATURES))
    values[:, :3] += effect * target[:, None]
    shape = people, design.WINDOWS["words"], FEATURES  # Each person fills one window.
    steps = (values[:, None] + random.normal(size=shape)).astype(np.float16)
    return Cohort(
        values, target, np.arange(people), ((TAGS, FEATURES),), sequences={TAGS: list(steps)}
    )


def figures(cohort: Cohort, scores: Array) -> Figures:
    scored = cohort.target, scores, cohort.person, CROSS_VALIDATED
    if cohort.is_regression:
        return error_figures(*scored)
    return auc_figures(*scored) | decision_figures(*scored, 0.1)


def coverage(
    learner: Learner, effect: float, is_regression: bool, cohorts: int, people: int = PEOPLE
) -> dict[str, float]:
    """Return the share of each figure's intervals that held the truth, and the mean AUCs."""
    totals = defaultdict[str, float](float)
    for seed in range(cohorts):
        random = np.random.default_rng(seed)
        cohort, new = (simulated(n, effect, is_regression, random) for n in (people, NEW_PEOPLE))
        validation = Validation.run(cohort, learner, seed)
        said = figures(cohort, validation.scores) | validation.figures()
        true = figures(new, learner(cohort, random).score_cohort(new))
        for name in (name for name in FIGURES if name in said):
            low, high = said[f"{name}_interval"]
            totals[name] += bool(low <= true[name] <= high)
        if not is_regression:
            totals["mean AUC"] += said["auc"]
            totals["mean pooled AUC"] += said["pooled_auc"]
    return {name: round(total / cohorts, 3) for name, total in totals.items()}


@contextmanager
def short_windows() -> Iterator[None]:
    """Have the network read one short window of each person."""
    import torch

    with (
        patch.dict(design.WINDOWS, words=SHORT_STEPS),
        patch.object(design, "STEPS_PER_ROW", SHORT_STEPS),
        # oneDNN is slower for so small an LSTM. None leaves a setting as it is.
        torch.backends.mkldnn.flags(enabled=False, allow_tf32=None),
    ):
        yield


if __name__ == "__main__":
    model, *sizes = sys.argv[1:]
    learner = LEARNERS[model.removesuffix(SHORT)]
    with short_windows() if model.endswith(SHORT) else nullcontext():
        for is_regression in (False, True):
            for effect in (0.0, 0.8):
                found = coverage(learner, effect, is_regression, *map(int, sizes))
                print(f"Effect {effect}:", found, flush=True)
