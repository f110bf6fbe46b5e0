"""Fitting a support vector machine, for two classes or for a regression."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
from msgspec import structs
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from clinic.cohort.fitting.models import (
    FittedModel,
    KernelModel,
    Learner,
    LinearModel,
    Scaling,
    block_factors,
    standardise_target,
    target_range,
)
from clinic.cohort.fitting.samples import INNER_FOLDS, Array, Cohort, Random
from clinic.cohort.fitting.scores import score_predictions

FitWithSettings = Callable[[Cohort], FittedModel]

_TUNING_ROWS = 1000  # A radial machine's time grows with the square of its rows.
_LEAST_SLOPE = 0.01


def fit_radial_svm(cohort: Cohort, c: float, width: float) -> FittedModel:
    """Fit an SVM with a radial kernel. `width` is gamma times the number of columns."""
    scaling, gamma = Scaling.of(cohort.values), width / cohort.values.shape[1]
    svm = (SVR if cohort.is_regression else SVC)(C=c, gamma=gamma)
    target = standardise_target(cohort)[0] if cohort.is_regression else cohort.target
    # For a small cohort, checking the arguments would take longer than fitting.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm.fit(scaling.z_scores(cohort.values), target, cohort.weights())
    vectors, weights, bias = svm.support_vectors_, svm.dual_coef_[0], float(svm.intercept_[0])
    return _rescale_output(KernelModel(vectors, weights, bias, gamma, scaling=scaling), cohort)


def fit_linear_svm(cohort: Cohort, c: float) -> FittedModel:
    scaling, factors = Scaling.of(cohort.values), block_factors(cohort)
    if cohort.is_regression:
        svm = LinearSVR(C=c, loss="squared_epsilon_insensitive", dual=False)
        target = standardise_target(cohort)[0]
    else:
        svm, target = LinearSVC(C=c, dual=False), cohort.target
    svm.fit(scaling.bounded(cohort.values) * factors, target, cohort.weights())
    weights, bias = svm.coef_.ravel() * factors, float(svm.intercept_[0])
    return _rescale_output(LinearModel(weights, bias, scaling=scaling), cohort)


def _rescale_output(machine: FittedModel, cohort: Cohort) -> FittedModel:
    """Put a regression into its target's units, or centre a classifier's margins between classes.

    With a small C, an SVM's own intercept is nearly arbitrary, and differs from fold to fold.
    """
    if not cohort.is_regression:
        some = [np.flatnonzero(cohort.target == side)[:_TUNING_ROWS] for side in (False, True)]
        middle = np.mean([machine.scores(cohort.values[rows]).mean() for rows in some])
        return structs.replace(machine, shift=-float(middle))
    _, mean, spread = standardise_target(cohort)
    return structs.replace(machine, slope=spread, shift=mean, limits=target_range(cohort))


def _tune_and_fit(
    settings: Sequence[FitWithSettings], cohort: Cohort, random: Random
) -> FittedModel:
    """Choose settings by inner cross-validation, then fit and calibrate. The first wins a tie."""
    judged = cohort.sample(_TUNING_ROWS, random)
    folds = judged.folds(INNER_FOLDS, random)
    held_out = np.zeros((len(settings), len(judged.person)))
    for training, test in folds:
        part = judged[training]
        for number, setting in enumerate(settings):
            held_out[number, test] = setting(part).scores(judged.values[test])
    best = int(np.argmax([score_predictions(judged.target, scores) for scores in held_out]))
    machine, margins = settings[best](cohort), held_out[best]
    if cohort.is_regression:
        return machine
    if judged is not cohort:
        # A sample's margins have another scale than those of a machine on everyone.
        training, test = cohort.folds(INNER_FOLDS, random)[0]
        judged = cohort[test]
        margins = settings[best](cohort[training]).scores(judged.values)
    return _calibrate(machine, judged, margins)


def _calibrate(machine: FittedModel, cohort: Cohort, margins: Array) -> FittedModel:
    """Turn the margins into log-odds by Platt scaling, fitted on the held-out margins."""
    spread = float(margins.std()) or 1
    platt = LogisticRegression().fit(margins[:, None] / spread, cohort.target, cohort.weights())
    slope, shift = float(platt.coef_[0, 0]), float(platt.intercept_[0])
    # A slope below zero is noise; following it would turn the SVM's answers round.
    if slope < _LEAST_SLOPE:
        slope, shift = _LEAST_SLOPE, 0.0
    slope /= spread
    return structs.replace(machine, slope=slope, shift=slope * machine.shift + shift)


RADIAL_C, RADIAL_WIDTHS, LINEAR_C = (1.0, 0.1, 10.0), (0.3, 0.03, 2.0), (1.0, 0.1, 0.01, 10.0)
RADIAL: Learner = partial(
    _tune_and_fit,
    [partial(fit_radial_svm, c=c, width=width) for c, width in product(RADIAL_C, RADIAL_WIDTHS)],
)
LINEAR: Learner = partial(_tune_and_fit, [partial(fit_linear_svm, c=c) for c in LINEAR_C])
