"""How many people speak: one calibrated choice among the groupings of a recording's phrases.

Each further speaker multiplies a number's prior probability by the odds that the two least distinct
clusters at that number are two people. models/speakers/README.md says how those odds were fitted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.files import MODELS
from clinic.speech.activity import Floats
from clinic.speech.clustering import Evidence, Grouping, Phrases, groupings

SHIPPED = MODELS / "speakers" / "speakers.json"

Prior = tuple[float, float, float, float]
"""The probabilities of one, two, three and four speakers, before anything has been heard."""
ROOM_PRIOR: Prior = (0.25, 0.5, 0.2, 0.05)
CHANNEL_PRIOR: Prior = (0.989, 0.01, 0.0009, 0.0001)
"""For one channel of a recording in which each side has its own."""
SURE = 0.95
"""A number of speakers that is less probable than this is in doubt."""


class Voices(NamedTuple):
    centroids: Floats
    """A unit vector for each speaker."""
    doubtful: bool


@dataclass(frozen=True)
class SpeakerModel:
    centre: Floats
    projection: Floats
    """From the encoder's embedding, less `centre`, to what differs between people in one room."""
    evidence_weights: Floats
    """In log-odds, for each field of `Evidence`."""

    @staticmethod
    @cache
    def shipped() -> "SpeakerModel":
        return FORMAT.read(SHIPPED)

    def adapted(self, embeddings: Floats) -> Floats:
        """Unit vectors, in which a room and what is said count for less than who says it."""
        return _unit((embeddings - self.centre) @ self.projection)

    def voices(self, phrases: Phrases, count: int | None, prior: Prior = ROOM_PRIOR) -> Voices:
        """The speakers of these `adapted` phrases. Their `count` is estimated unless given."""
        choices, doubtful = groupings(phrases, self.evidence_weights), False
        if count is None:
            scores = total_evidence(choices) @ self.evidence_weights
            probabilities = softmax(scores + np.log(prior[: len(choices)]))
            count, doubtful = int(probabilities.argmax()) + 1, bool(probabilities.max() < SURE)
        return Voices(_unit(phrases.means(choices[:count][-1].labels)), doubtful)


def total_evidence(choices: Sequence[Grouping]) -> Floats:
    """For each number of speakers, the summed evidence for every split that leads to it."""
    none = [0.0] * len(Evidence._fields)
    return np.cumsum([choice.weakest or none for choice in choices], axis=0, dtype=np.float32)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


FORMAT = StoredFormat(
    "speaker model",
    SpeakerModel,
    version=1,
    error=ModelError,
    dec_hook=lambda _, numbers: np.array(numbers, dtype=np.float32),
)
