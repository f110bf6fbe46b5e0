"""A trained network with its vocabulary, and how its scores become probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from clinic.languages import ENGLISH, Language
from clinic.tagging.decoder import RULED_OUT, FixedLagDecoder, Floats, WordScores, joint_emissions
from clinic.tagging.features import Featuriser
from clinic.tagging.network import RecurrentNetwork, TaggingTask, TagLogits
from clinic.tagging.scheme import ONSETS, STATES, Part
from clinic.tagging.transformer import Transformer

_IS_ONSET = np.array([part in ONSETS for part in Part])


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a straight line from the network's log-odds of a repair to the true ones."""

    slope: float = 1.0
    intercept: float = 0.0


@dataclass(frozen=True)
class TaggerModel:
    """A tagger's network, with its vocabulary and the settings that were tuned for decoding."""

    network: RecurrentNetwork | Transformer
    vocabulary: Sequence[str]
    """The unknown word, then words in order of frequency."""
    pos_tags: Sequence[str]
    onset_bias: float = 0.0
    """Added to the log-probability of repair onsets; chosen on development data."""
    delete_bias: float = 0.0
    """Added to the log-probability of a delete's onset, on top of `onset_bias`."""
    calibration: Calibration | None = None
    """Maps the network's odds of a repair to true ones. Without it, repairs get no probability."""
    training: dict[str, Any] = field(default_factory=dict)
    """How the model was made."""
    language: Language = ENGLISH

    @cached_property
    def featurise(self) -> Featuriser:
        return Featuriser(self.vocabulary, self.language)

    @cached_property
    def viterbi(self) -> FixedLagDecoder:
        transitions = self.network.part_transitions, self.network.boundary_transitions
        return FixedLagDecoder(*(matrix.detach().numpy() for matrix in transitions))

    @cached_property
    def biases(self) -> Floats:
        """What the two biases add to each state's emission."""
        onset = np.array([state.part in ONSETS for state in STATES])
        delete = np.array([state.part is Part.ONSET_DELETE for state in STATES])
        return np.asarray(self.onset_bias * onset + self.delete_bias * delete, dtype=np.float32)

    @cached_property
    def pos_names(self) -> Sequence[str]:
        return (
            self.pos_tags
            if TaggingTask.POS in self.network.shape.tasks
            else [""] * len(self.pos_tags)
        )

    def word_scores(self, scores: TagLogits) -> WordScores:
        """Convert the logits of a batch of one into (step, lag, ...) scores for the decoder."""
        part = scores.part[0].log_softmax(2).numpy()
        boundary = scores.boundary[0].log_softmax(2).numpy()
        # An untrained head must not steer the other: it prefers a fluent, unbroken stream.
        if TaggingTask.DISFLUENCY not in self.network.shape.tasks:
            part[:] = -RULED_OUT * (np.arange(part.shape[2]) > 0)
        if TaggingTask.UTTERANCE not in self.network.shape.tasks:
            boundary[:] = -1.0 * (np.arange(boundary.shape[2]) > 0)
        pos = scores.pos[0].numpy().argmax(2)
        reach = scores.reach[0].numpy()
        return WordScores(
            joint_emissions(part, boundary), reach, pos, self._onset_probability(part)
        )

    def _onset_probability(self, part: Floats) -> Floats:
        """Compute an onset's calibrated chance from log-probabilities in the last dimension."""
        if self.calibration is None:
            return np.full(part.shape[:-1], np.nan, dtype=np.float32)
        onset = np.logaddexp.reduce(part[..., _IS_ONSET], axis=-1)
        other = np.logaddexp.reduce(part[..., ~_IS_ONSET], axis=-1)
        log_odds = self.calibration.slope * (onset - other) + self.calibration.intercept
        return np.asarray(expit(log_odds))
