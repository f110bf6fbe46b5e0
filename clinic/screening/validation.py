"""How well a cohort's classifier does on people it hasn't seen, and what else would do as well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control, mannwhitneyu

from clinic.measures.catalogue import wilson
from clinic.screening.classifier import Array, Machine, probability
from clinic.screening.svm import Cohort, Flags, auc, fit, outer_folds, untuned_auc

_RESAMPLES = 1000
_SHUFFLES = 5
_CALIBRATION_BINS = 5
_LARGE = 1000  # Rows, from which a permutation takes about half a second.


@dataclass(frozen=True)
class Validation:
    """Nested cross-validation: each row scored by a machine that never saw its person."""

    cohort: Cohort
    machines: list[tuple[Machine, Flags]]

    @classmethod
    def run(cls, cohort: Cohort, random: np.random.Generator) -> "Validation":
        folds = list(outer_folds(cohort, random))
        return cls(cohort, [(fit(cohort[training], random), test) for training, test in folds])

    def log_odds(self, values: Array | None = None) -> Array:
        values = self.cohort.values if values is None else values
        scores = np.zeros(len(values))
        for machine, test in self.machines:
            scores[test] = machine.log_odds(values[test])
        return scores

    def auc(self, random: np.random.Generator) -> dict[str, Any]:
        """With a 95% interval from resampling people within each class."""
        cohort, scores = self.cohort, self.log_odds()
        classes = [np.flatnonzero(cohort.positive_people == side) for side in (False, True)]
        resampled = []
        for _ in range(_RESAMPLES):
            drawn = np.concatenate([random.choice(people, len(people)) for people in classes])
            rows = np.repeat(
                np.arange(len(scores)), np.bincount(drawn, minlength=cohort.people)[cohort.person]
            )
            resampled.append(auc(cohort.positive[rows], scores[rows]))
        interval = np.percentile(resampled, (2.5, 97.5)).tolist()
        return {"auc": auc(cohort.positive, scores), "auc_interval": interval}

    def decisions(self, prevalence: float) -> dict[str, Any]:
        """At the threshold where both kinds of error weigh alike, which no test fold chose."""
        cohort = self.cohort
        true, called = cohort.positive, self.log_odds() > 0
        figures: dict[str, Any] = {}
        for name, rows in (
            ("accuracy", true | ~true),
            ("sensitivity", true),
            ("specificity", ~true),
        ):
            figures[name] = float((called == true)[rows].mean())
            # Visits of one person are no new evidence, so the interval counts people.
            figures[f"{name}_interval"] = list(wilson(figures[name], len(set(cohort.person[rows]))))

        def predictive(sensitivity: float, specificity: float) -> tuple[float | None, float | None]:
            hits, misses = sensitivity * prevalence, (1 - sensitivity) * prevalence
            clear, alarms = specificity * (1 - prevalence), (1 - specificity) * (1 - prevalence)
            return (
                hits / (hits + alarms) if hits + alarms else None,
                clear / (clear + misses) if clear + misses else None,
            )

        ends = list(
            map(predictive, figures["sensitivity_interval"], figures["specificity_interval"])
        )
        for index, name in enumerate(("ppv", "npv")):
            figures[name] = predictive(figures["sensitivity"], figures["specificity"])[index]
            figures[f"{name}_interval"] = [end[index] for end in ends]
        confusion = [
            [int(((true == t) & (called == c)).sum()) for c in (False, True)] for t in (False, True)
        ]
        return figures | {"prevalence": prevalence, "confusion": confusion}

    def curves(self) -> dict[str, Any]:
        from sklearn.calibration import calibration_curve
        from sklearn.metrics import roc_curve

        true = self.cohort.positive
        chances = probability(self.log_odds(), float(self.cohort.positive_people.mean()))
        alarms, hits, _ = roc_curve(true, chances)
        seen, said = calibration_curve(true, chances, n_bins=_CALIBRATION_BINS, strategy="quantile")
        return {
            "roc": {"false_positive_rate": alarms.tolist(), "true_positive_rate": hits.tolist()},
            "calibration": {"predicted": said.tolist(), "observed": seen.tolist()},
            "brier": float(np.mean((chances - true) ** 2)),
        }

    def importance(self, names: Sequence[str], random: np.random.Generator) -> dict[str, float]:
        """The AUC lost when a feature's values are shuffled among the rows."""
        cohort = self.cohort
        whole, lost = auc(cohort.positive, self.log_odds()), dict.fromkeys(names, 0.0)
        for column, name in [*enumerate(names)] * _SHUFFLES:
            values = cohort.values.copy()
            random.shuffle(values[:, column])
            lost[name] += (whole - auc(cohort.positive, self.log_odds(values))) / _SHUFFLES
        return lost


def permutation_test(cohort: Cohort, random: np.random.Generator) -> dict[str, Any]:
    """How often labels dealt to people at random do as well. Both sides go without tuning."""
    count = 99 if len(cohort.person) >= _LARGE else 499
    classes = cohort.positive_people

    def score(people: Flags) -> float:
        return untuned_auc(replace(cohort, positive=people[cohort.person]), random)

    observed = score(classes)
    as_good = sum(score(random.permutation(classes)) >= observed for _ in range(count))
    return {"permutation_p": (as_good + 1) / (count + 1), "permutations": count}


def compare_groups(cohort: Cohort, names: Sequence[str]) -> list[dict[str, Any]]:
    """Of each person's mean: Hedges' g, and Mann-Whitney's p corrected by Benjamini-Hochberg."""
    rows = []
    for name, column in zip(names, cohort.values.T, strict=True):
        means = np.bincount(cohort.person, column) / np.bincount(cohort.person)
        a, b = means[cohort.positive_people], means[~cohort.positive_people]
        freedom = len(means) - 2
        pooled = np.sqrt((len(a) * a.var() + len(b) * b.var()) / freedom)
        effect = (
            (a.mean() - b.mean()) / pooled * (1 - 3 / (4 * freedom - 1)) if pooled > 1e-9 else None
        )
        p = mannwhitneyu(a, b).pvalue if np.ptp(means) else 1.0
        rows.append(
            {
                "feature": name,
                "positive_mean": a.mean(),
                "negative_mean": b.mean(),
                "hedges_g": effect,
                "p": p,
            }
        )
    corrected = false_discovery_control([row["p"] for row in rows])
    return [row | {"p_corrected": p} for row, p in zip(rows, corrected, strict=True)]
