"""Fitting the cohort's SVM, and validating the whole of that fitting on people it hasn't seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from clinic.screening.classifier import Array, Machine

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

LEAVE_ONE_OUT_UP_TO = 40
"""People."""
_OUTER_FOLDS, _INNER_FOLDS = 10, 4
_DEFAULT = (1.0, 0.3)
# C, and gamma times the number of features. The default is first, so it wins a tie.
_GRID = list(dict.fromkeys([_DEFAULT, *product((1.0, 0.1, 10.0), (0.3, 0.03, 2.0))]))


@dataclass(frozen=True)
class Cohort:
    values: Array
    """(row, feature)."""
    positive: Flags
    person: Numbers
    """Numbered from 0."""

    def __getitem__(self, rows: Flags | Numbers) -> "Cohort":
        return Cohort(
            self.values[rows],
            self.positive[rows],
            np.unique(self.person[rows], return_inverse=True)[1],
        )

    @property
    def people(self) -> int:
        return int(self.person.max()) + 1

    @property
    def positive_people(self) -> Flags:
        """A person counts as positive if any of their visits is."""
        return np.bincount(self.person, self.positive) > 0

    def weights(self) -> Array:
        """Each person counts once however often they came, and both classes count alike."""
        once = 1 / np.bincount(self.person)[self.person]
        totals = np.bincount(self.positive, once, minlength=2)
        return np.asarray(once / totals[self.positive.astype(int)] * self.people / 2)


def auc(positive: Flags, scores: Array) -> float:
    count = int(positive.sum())
    return float(
        (rankdata(scores)[positive].sum() - count * (count + 1) / 2)
        / (count * (len(scores) - count))
    )


def _folds(
    cohort: Cohort, count: int, random: np.random.Generator
) -> Iterator[tuple[Flags, Flags]]:
    """Training and test rows. People are dealt out class by class, so folds are stratified."""
    order = random.permutation(cohort.people)
    order = order[np.argsort(cohort.positive_people[order], kind="stable")]
    fold = (np.argsort(order) % count)[cohort.person]
    return ((fold != n, fold == n) for n in range(count))


def outer_folds(cohort: Cohort, random: np.random.Generator) -> Iterator[tuple[Flags, Flags]]:
    if cohort.people > LEAVE_ONE_OUT_UP_TO:
        yield from _folds(cohort, _OUTER_FOLDS, random)
        return
    # Leaving one person out tips the training set against their class, which drags the AUC below
    # chance. Leaving one of the other class out of training as well keeps every fold's mix equal.
    classes = cohort.positive_people
    for person in range(cohort.people):
        other = random.choice(np.flatnonzero(classes != classes[person]))
        yield ~np.isin(cohort.person, (person, other)), cohort.person == person


def _machine(cohort: Cohort, c: float, width: float) -> Machine:
    mean, scale = cohort.values.mean(axis=0), cohort.values.std(axis=0)
    scale[scale < 1e-9] = 1
    gamma = width / cohort.values.shape[1]
    svm = SVC(C=c, gamma=gamma).fit(
        (cohort.values - mean) / scale, cohort.positive, cohort.weights()
    )
    return Machine(
        mean, scale, svm.support_vectors_, svm.dual_coef_[0], float(svm.intercept_[0]), gamma
    )


def _held_out(
    cohort: Cohort, folds: list[tuple[Flags, Flags]], settings: tuple[float, float]
) -> Array:
    margins = np.zeros(len(cohort.person))
    for training, test in folds:
        margins[test] = _machine(cohort[training], *settings).log_odds(cohort.values[test])
    return margins


def untuned_auc(cohort: Cohort, random: np.random.Generator) -> float:
    """Cross-validated with fixed settings: cheap enough to repeat for each permutation."""
    return auc(
        cohort.positive, _held_out(cohort, list(_folds(cohort, _INNER_FOLDS, random)), _DEFAULT)
    )


def fit(cohort: Cohort, random: np.random.Generator) -> Machine:
    """Scales, tunes and calibrates on `cohort` alone. The log-odds are for even prior odds."""
    folds = list(_folds(cohort, _INNER_FOLDS, random))
    margins = {settings: _held_out(cohort, folds, settings) for settings in _GRID}
    best = max(_GRID, key=lambda settings: auc(cohort.positive, margins[settings]))
    spread = margins[best].std() or 1
    platt = LogisticRegression().fit(
        margins[best][:, None] / spread, cohort.positive, cohort.weights()
    )
    # A slope below zero is noise; following it would turn the SVM's answers round.
    slope, shift = float(platt.coef_[0, 0]), float(platt.intercept_[0])
    slope, shift = (slope, shift) if slope > 0.01 else (0.01, 0)
    return _machine(cohort, *best).calibrated(slope / spread, shift)
