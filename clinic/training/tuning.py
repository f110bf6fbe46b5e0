"""Tune a trained network's decoding biases and calibration on development data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from clinic.tagging.model import Calibration, TaggerModel
from clinic.tagging.tagger import Tagger
from clinic.tagging.windowed import make_window_scorer
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.tags import judge_repairs, score_by_class, score_tags

_ONSET_BIASES = (0.0, 0.25, 0.5, 0.75, 1.0)  # Nats.
_DELETE_BIASES = (0.5, 1.0, 1.5, 2.0, 2.5)
_DELETE_WEIGHT = 0.1  # The weight of the deletes' F-score, where that of all onsets is 1.
_ROUNDING = 0.005  # Probabilities have two decimals, so 0 and 1 stand for values this far in.


def tune_decoding(model: TaggerModel, sides: Sequence[LabelledSide]) -> TaggerModel:
    """Return the model with the decoding biases and the calibration that suit these sides best.

    An onset's probability is spread over several states, so without the biases the best path
    finds too few repairs, and almost none of the rare deletes.
    """
    window = make_window_scorer(model, remembered=sum(len(side.tokens) for side in sides))

    def merit(candidate: TaggerModel) -> float:
        tagger = Tagger(candidate, window=window)
        found = [tagger.tag(side.tokens) for side in sides]
        figures = score_tags(sides, found) | score_by_class(sides, found)
        return (figures["F_rpS"] or 0) + _DELETE_WEIGHT * (figures["F_delete"] or 0)

    # Scoring is slow, and the two biases hardly interact, so they are chosen in turn.
    model = replace(model, calibration=Calibration(), delete_bias=1.0)
    model = max((replace(model, onset_bias=bias) for bias in _ONSET_BIASES), key=merit)
    model = max((replace(model, delete_bias=bias) for bias in _DELETE_BIASES), key=merit)
    return replace(model, calibration=_fit_calibration(Tagger(model, window=window), sides))


def _fit_calibration(uncalibrated: Tagger, sides: Sequence[LabelledSide]) -> Calibration | None:
    """Fit Platt scaling to the found repairs. Returns None unless some are right and some wrong."""
    judged = judge_repairs(sides, [uncalibrated.tag(side.tokens) for side in sides])
    if len({right for _, right in judged}) < 2:
        return None
    probabilities, right = zip(*judged, strict=True)
    log_odds = logit(np.clip(probabilities, _ROUNDING, 1 - _ROUNDING))
    line = LogisticRegression().fit(log_odds[:, None], right)
    return Calibration(float(line.coef_[0, 0]), float(line.intercept_[0]))
