"""Validating the whole of a model's fitting on people it hasn't seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_curve

from clinic.cohort.fitting.models import FittedModel, Learner, probability
from clinic.cohort.fitting.samples import Array, Cohort, Flags, Random
from clinic.cohort.fitting.scores import (
    CROSS_VALIDATED,
    Figures,
    HeldOut,
    auc,
    auc_figures,
    error_figures,
    has_pairs,
)
from clinic.core.progress import Tick, no_tick

_CALIBRATION_BINS = 5
# A large cohort needs fewer shuffles, and each takes longer.
_LARGE_ROWS = 1000
_SHUFFLES, _SHUFFLES_IF_LARGE = 5, 1


class Fold(NamedTuple):
    """One split of a cohort's rows, as masks."""

    training: Flags
    test: Flags
    """The rows that this fold's model answers for. Each row is in one fold's test."""
    unseen: Flags
    """The test rows and, for two classes, those of anyone else whom the model has not seen."""


def split(cohort: Cohort, random: Random) -> list[Fold]:
    """Split a cohort into its outer folds, which don't depend on the features."""
    return [
        Fold(training, test, test if cohort.is_regression else cohort.strangers_to(training))
        for training, test in cohort.outer_folds(random)
    ]


def hold_out(cohort: Cohort, folds: Sequence[Fold], scores: Sequence[Array]) -> HeldOut:
    """Gather the scores of each fold's unseen rows."""
    rows = np.concatenate([np.flatnonzero(fold.unseen) for fold in folds])
    target = cohort.target[rows]
    numbers = np.repeat(np.arange(len(folds)), [len(own) for own in scores])
    if not cohort.is_regression and not has_pairs(target, numbers):
        # Where each site has only one class, there is nothing to compare but different folds.
        numbers = np.zeros_like(numbers)
    return HeldOut(target, np.concatenate(scores), cohort.person[rows], numbers)


def fit_folds(
    cohort: Cohort, folds: Sequence[Fold], learner: Learner, random: Random
) -> Iterator[tuple[FittedModel, Array]]:
    """Yield each fold's model, with its scores for the unseen rows."""
    for fold in folds:
        machine = learner(cohort[fold.training], random)
        yield machine, machine.score_cohort(cohort[fold.unseen])


@dataclass(frozen=True)
class Validation:
    """Nested cross-validation, in which each row is scored by a model that never saw its person."""

    cohort: Cohort
    folds: list[Fold]
    machines: list[FittedModel]
    """Each fold's model."""
    fold_scores: list[Array]
    """Each fold's scores for its unseen rows."""

    @classmethod
    def run(cls, cohort: Cohort, learner: Learner, seed: int, tick: Tick = no_tick) -> "Validation":
        """Fit a model for each outer fold."""
        random, machines, fold_scores = np.random.default_rng(seed), [], []
        folds = split(cohort, random)
        for machine, scores in fit_folds(cohort, folds, learner, random):
            machines.append(machine)
            fold_scores.append(scores)
            tick(len(machines) / len(folds))
        return cls(cohort, folds, machines, fold_scores)

    @cached_property
    def scores(self) -> Array:
        """Each row's score from the fold that tests it."""
        scores = np.zeros(len(self.cohort.person))
        for fold, own in zip(self.folds, self.fold_scores, strict=True):
            scores[fold.test] = own[fold.test[fold.unseen]]
        return scores

    @property
    def held_out(self) -> HeldOut:
        return hold_out(self.cohort, self.folds, self.fold_scores)

    def figures(self) -> Figures:
        """Compute the AUC, or a regression's errors, with the number of people."""
        cohort, (target, scores, person, fold) = self.cohort, self.held_out
        if cohort.is_regression:
            figures = error_figures(target, scores, person, CROSS_VALIDATED)
        else:
            figures = auc_figures(target, scores, person, CROSS_VALIDATED, fold)
            figures["pooled_auc"] = auc(cohort.target, self.scores)
            figures["auc_within_folds"] = bool(fold.any())
        return figures | {"people": cohort.people}

    def mean_baseline(self) -> Figures:
        """Compute the errors of a regression that always predicts its training fold's mean."""
        cohort, means = self.cohort, np.zeros(len(self.scores))
        for fold in self.folds:
            means[fold.test] = cohort.target[fold.training].mean()
        figures = error_figures(cohort.target, means, cohort.person, CROSS_VALIDATED)
        # Its correlation would show only how the folds' means differ.
        return figures | {"r": None, "r_interval": [None, None], "people": cohort.people}

    def curves(self) -> Figures:
        """Compute the ROC and calibration curves, or a regression's true and estimated values."""
        true = self.cohort.target
        if self.cohort.is_regression:
            return {"estimates": {"true": true.tolist(), "estimated": self.scores.tolist()}}
        chances = probability(self.scores, self.cohort.positive_share)
        alarms, hits, _ = roc_curve(true, chances)
        seen, said = calibration_curve(true, chances, n_bins=_CALIBRATION_BINS, strategy="quantile")
        return {
            "roc": {"false_positive_rate": alarms.tolist(), "true_positive_rate": hits.tolist()},
            "calibration": {"predicted": said.tolist(), "observed": seen.tolist()},
            "brier": float(brier_score_loss(true, chances)),
        }

    def importance(
        self, inputs: Mapping[str, slice], random: Random, tick: Tick = no_tick
    ) -> dict[str, float]:
        """Measure the AUC lost, or the RMSE added, when each input is shuffled among the rows."""
        cohort, whole, lost = self.cohort, self.held_out.score(), dict[str, float]()
        shuffles = _SHUFFLES_IF_LARGE if len(cohort.person) >= _LARGE_ROWS else _SHUFFLES
        for name, columns in inputs.items():
            left = [
                self._rescore(cohort.with_shuffled(name, columns, random)).held_out.score()
                for _ in range(shuffles)
            ]
            lost[name] = whole - float(np.mean(left))
            tick(len(lost) / len(inputs))
        return lost

    def _rescore(self, cohort: Cohort) -> "Validation":
        """Apply the same models to the same rows with other features."""
        fold_scores = [
            machine.score_cohort(cohort[fold.unseen])
            for machine, fold in zip(self.machines, self.folds, strict=True)
        ]
        return replace(self, cohort=cohort, fold_scores=fold_scores)
