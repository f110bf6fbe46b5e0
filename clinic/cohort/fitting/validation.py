"""Validating the whole of a model's fitting on people it hasn't seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_curve

from clinic.cohort.fitting.models import FittedModel, FusionModel, Learner, probability
from clinic.cohort.fitting.samples import INNER_FOLDS, Array, Cohort, Flags, Random
from clinic.cohort.fitting.scores import (
    CROSS_VALIDATED,
    Figures,
    auc_figures,
    error_figures,
    score_predictions,
)
from clinic.core.progress import Tick, no_tick

_CALIBRATION_BINS = 5
# A large cohort needs fewer shuffles, and each takes longer.
_LARGE_ROWS = 1000
_SHUFFLES, _SHUFFLES_IF_LARGE = 5, 1
_PERMUTATIONS, _PERMUTATIONS_IF_LARGE = 499, 99


@dataclass(frozen=True)
class Validation:
    """Nested cross-validation, in which each row is scored by a model that never saw its person."""

    cohort: Cohort
    machines: list[tuple[FittedModel, Flags]]
    """Each fold's model, with the mask of the rows that it scores."""

    @classmethod
    def run(cls, cohort: Cohort, learner: Learner, seed: int, tick: Tick = no_tick) -> "Validation":
        """Fit a model for each outer fold. The folds don't depend on the features."""
        random, machines = np.random.default_rng(seed), list[tuple[FittedModel, Flags]]()
        folds = list(cohort.outer_folds(random))
        for training, test in folds:
            machines.append((learner.fit(cohort[training], random), test))
            tick(len(machines) / len(folds))
        return cls(cohort, machines)

    @cached_property
    def scores(self) -> Array:
        return self._scores_of(self.cohort.values)

    def _scores_of(self, values: Array) -> Array:
        scores = np.zeros(len(values))
        for machine, test in self.machines:
            scores[test] = machine.scores(values[test])
        return scores

    def figures(self) -> Figures:
        """Compute the AUC, or a regression's errors, with the number of people."""
        cohort = self.cohort
        judge = error_figures if cohort.is_regression else auc_figures
        figures = judge(cohort.target, self.scores, cohort.person, CROSS_VALIDATED)
        return figures | {"people": cohort.people}

    def mean_baseline(self) -> Figures:
        """Compute the errors of a regression that always predicts its training fold's mean."""
        cohort, means = self.cohort, np.zeros(len(self.scores))
        for _, test in self.machines:
            means[test] = cohort.target[~test].mean()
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
        cohort, lost = self.cohort, dict[str, float]()
        whole = score_predictions(cohort.target, self.scores)
        for name, columns in inputs.items():
            values, left = cohort.values.copy(), []
            for _ in range(_SHUFFLES_IF_LARGE if len(values) >= _LARGE_ROWS else _SHUFFLES):
                values[:, columns] = random.permutation(values[:, columns])
                left.append(score_predictions(cohort.target, self._scores_of(values)))
            lost[name] = whole - float(np.mean(left))
            tick(len(lost) / len(inputs))
        return lost

    def gate_usage(self) -> dict[str, Figures]:
        """Measure each block's mean `gate` and its `share` of the output, on held-out people."""
        outputs = [
            machine.run(self.cohort.values[test])
            for machine, test in self.machines
            if isinstance(machine, FusionModel)
        ]
        if not outputs:
            return {}
        gates = np.vstack([each.gates for each in outputs]).mean(axis=0)
        passed = np.abs(np.vstack([each.passed for each in outputs])).mean(axis=0)
        return {
            name: {"gate": float(gate), "share": float(own / (passed.sum() or 1))}
            for name, gate, own in zip(self.cohort.columns, gates, passed, strict=True)
        }


def permutation_test(
    cohort: Cohort, learner: Learner, random: Random, tick: Tick = no_tick
) -> Figures:
    """Estimate the p-value by shuffling the targets among people. No model in it is tuned."""
    count = _PERMUTATIONS_IF_LARGE if len(cohort.person) >= _LARGE_ROWS else _PERMUTATIONS
    cohort = cohort.sample(_LARGE_ROWS, random)

    def score(dealt: Cohort) -> float:
        scores = np.zeros(len(dealt.person))
        folds = dealt.folds(INNER_FOLDS, random) if dealt.site is None else dealt.site_folds()
        for training, test in folds:
            scores[test] = learner.fit_untuned(dealt[training]).scores(dealt.values[test])
        return score_predictions(dealt.target, scores)

    cohorts = cohort.permutations(count, random)
    observed, as_good = score(next(cohorts)), 0
    for done, shuffled in enumerate(cohorts, 1):
        as_good += score(shuffled) >= observed
        tick(done / count)
    return {"permutation_p": (as_good + 1) / (count + 1), "permutations": count}
