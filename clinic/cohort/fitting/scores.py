"""How good a model's scores are, with 95% intervals that count people and not rows.

Each fold's model has a scale and an offset of its own, and both depend on who was left out. Ranked
together, the scores of a useless model therefore get an AUC below a half. So the AUC compares only
rows that the same model scored (Airola et al. 2011).

Cross-validated scores are not independent: each person's depends on the others' labels, and
theirs on this one's. Each pair so counts twice, which up to doubles the variance of a figure. The
intervals therefore count a cross-validated person as half a person, and a test set's as a whole.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.optimize import brentq
from sklearn.metrics import confusion_matrix

from clinic.cohort.fitting.samples import Array, Flags, Numbers, Random
from clinic.measures.intervals import wilson

Figures = dict[str, Any]
"""Each figure by its name, and its interval as `<name>_interval`."""

CROSS_VALIDATED, INDEPENDENT = 2.0, 1.0
"""The factors on a figure's variance."""
_Z = float(stats.norm.ppf(0.975))
_EDGE = 1e-9
_RESAMPLES = 200


class HeldOut(NamedTuple):
    """Scores from models that had not seen these rows. A row may recur, scored by another model."""

    target: NDArray[Any]
    scores: Array
    person: Numbers
    fold: Numbers
    """The number of the model that gave each score."""

    def select(self, rows: Numbers) -> "HeldOut":
        return HeldOut(self.target[rows], self.scores[rows], self.person[rows], self.fold[rows])

    def score(self) -> float:
        return score_predictions(self.target, self.scores, self.fold)


def has_pairs(positive: Flags, fold: Numbers) -> bool:
    """Tell whether any fold has rows of both classes."""
    return bool(np.intersect1d(fold[positive], fold[~positive]).size)


def auc(positive: Flags, scores: Array, fold: Numbers | None = None) -> float:
    """Compute the share of (positive, negative) pairs in the same fold that are ordered rightly.

    A tie counts half. Without folds, this is the area under the ROC curve. The pairs are counted
    exactly, because the permutation test compares AUCs for equality.
    """
    # Each fold gets a range of ranks to itself, so that one sorted array serves them all.
    first_rank = np.zeros(len(scores), dtype=int) if fold is None else fold * len(scores)
    ranks = first_rank + np.unique(scores, return_inverse=True)[1]
    negatives, own, first = np.sort(ranks[~positive]), ranks[positive], first_rank[positive]
    start, below, not_above, end = (
        np.searchsorted(negatives, limit).sum()
        for limit in (first, own, own + 1, first + len(scores))
    )
    return float((below + not_above - 2 * start) / (2 * (end - start)))


def score_predictions(target: NDArray[Any], scores: Array, fold: Numbers | None = None) -> float:
    """Score predictions so that higher is better: the AUC, or for a regression minus the RMSE."""
    if target.dtype == bool:
        return auc(target, scores, fold)
    return -float(np.sqrt(np.mean((scores - target) ** 2)))


def _effective_people(person: Numbers) -> float:
    """Compute Kish's effective sample size, in which a person's visits count as one person."""
    return len(person) ** 2 / float(np.square(np.bincount(person)).sum())


def _pair_dependence(positive: Flags, person: Numbers, fold: Numbers) -> tuple[float, float]:
    """Return the chances that two of the AUC's pairs have both people, or just one, in common."""
    shape = fold.max() + 1, person.max() + 1
    negatives, positives = np.zeros(shape), np.zeros(shape)
    np.add.at(negatives, (fold[~positive], person[~positive]), 1)
    np.add.at(positives, (fold[positive], person[positive]), 1)
    pairs_by_person = negatives.sum(axis=1) @ positives, positives.sum(axis=1) @ negatives
    total = pairs_by_person[0].sum()
    both = np.square(negatives).sum(axis=1) @ np.square(positives).sum(axis=1) / total**2
    return float(both), float(np.square(pairs_by_person).sum() / total**2 - 2 * both)


def auc_figures(
    positive: Flags, scores: Array, person: Numbers, inflation: float, fold: Numbers | None = None
) -> Figures:
    """Compute the AUC with Newcombe's (2006) interval, which suits few people and an AUC of 1.

    With folds, the variance is that of the pairs which are compared, and not of all possible ones.
    """
    fold = np.zeros_like(person) if fold is None else fold
    found = auc(positive, scores, fold)
    both_shared, one_shared = _pair_dependence(positive, person, fold)

    def excess(true: float) -> float:
        correlation = ((1 - true) / (2 - true) + true / (1 + true)) / 2
        variance = true * (1 - true) * (both_shared + correlation * one_shared)
        return (found - true) ** 2 - _Z**2 * inflation * variance

    inside = min(max(found, _EDGE), 1 - _EDGE)
    low = 0.0 if found == 0 else brentq(excess, 0.0, inside)
    high = 1.0 if found == 1 else brentq(excess, 1.0, inside)
    return {"auc": found, "auc_interval": [low, high]}


def decision_figures(
    positive: Flags, scores: Array, person: Numbers, inflation: float, prevalence: float
) -> Figures:
    """Compute accuracy, sensitivity, specificity, predictive values and the confusion matrix.

    The threshold is a log-odds of 0, where both kinds of error weigh alike. No test row helped to
    choose it.
    """
    called, everyone = scores > 0, np.ones(len(scores), dtype=bool)
    figures: Figures = {}
    for name, rows in {
        "accuracy": everyone,
        "sensitivity": positive,
        "specificity": ~positive,
    }.items():
        figures[name] = float((called == positive)[rows].mean())
        people = _effective_people(person[rows]) / inflation
        figures[f"{name}_interval"] = list(wilson(figures[name], people))

    def predictive(sensitivity: float, specificity: float) -> tuple[float | None, float | None]:
        hits, misses = sensitivity * prevalence, (1 - sensitivity) * prevalence
        clear, alarms = specificity * (1 - prevalence), (1 - specificity) * (1 - prevalence)
        return (
            hits / (hits + alarms) if hits + alarms else None,
            clear / (clear + misses) if clear + misses else None,
        )

    ends = list(map(predictive, figures["sensitivity_interval"], figures["specificity_interval"]))
    for index, name in enumerate(("ppv", "npv")):
        figures[name] = predictive(figures["sensitivity"], figures["specificity"])[index]
        figures[f"{name}_interval"] = [end[index] for end in ends]
    confusion = confusion_matrix(positive, called, labels=[False, True]).tolist()
    return figures | {"prevalence": prevalence, "confusion": confusion}


def error_figures(target: Array, scores: Array, person: Numbers, inflation: float) -> Figures:
    """Compute the RMSE and MAE with t intervals on the log scale, and Pearson's r with Fisher's."""
    people, figures = _effective_people(person), Figures()
    reach = float(stats.t.ppf(0.975, max(people - 1, 1))) * np.sqrt(inflation)
    for name, power in (("rmse", 2), ("mae", 1)):
        losses = np.abs(scores - target) ** power
        mean = max(float(losses.mean()), _EDGE)
        error = np.linalg.norm(np.bincount(person, losses - mean)) / len(losses)
        figures[name] = mean ** (1 / power)
        ends = mean * np.exp(np.array([-reach, reach]) * error / mean)
        figures[f"{name}_interval"] = (ends ** (1 / power)).tolist()
    r = float(np.corrcoef(target, scores)[0, 1]) if np.ptp(scores) and np.ptp(target) else 0.0
    half = _Z * np.sqrt(inflation / max(people - 3, 1))
    centre = np.arctanh(np.clip(r, _EDGE - 1, 1 - _EDGE))
    return figures | {"r": r, "r_interval": np.tanh([centre - half, centre + half]).tolist()}


def gain_figures(before: HeldOut, after: HeldOut, random: Random) -> Figures:
    """Measure how much better `after` predicts than `before`, with a bootstrap over people.

    Scores that are worse than chance count as chance. In groups matched for age and sex, those
    covariates cross-validate far below it, and any noise that is added would look like a gain.
    """
    target, person, resampled = before.target, before.person, list[float]()
    everyone, people = np.arange(len(person)), int(person.max()) + 1
    while len(resampled) < _RESAMPLES:
        times = np.bincount(random.integers(people, size=people), minlength=people)
        rows = np.repeat(everyone, times[person])
        if target.dtype != bool or has_pairs(target[rows], before.fold[rows]):
            resampled.append(after.select(rows).score() - before.select(rows).score())
    chance = score_predictions(target, np.full(len(target), target.mean()))
    found = max(after.score(), chance) - max(before.score(), chance)
    half = _Z * float(np.sqrt(CROSS_VALIDATED) * np.std(resampled))
    return {"gain": found, "gain_interval": [found - half, found + half]}
