"""How many people speak: one calibrated choice among the groupings of a recording's phrases.

Each further speaker multiplies a number's prior probability by the odds that the two least distinct
clusters at that number are two people. models/speakers/README.md says how those odds were fitted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_opening
from scipy.special import softmax

from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.speech.activity import Floats
from clinic.speech.speakers.clustering import Grouping, PairEvidence, Phrases, cluster_phrases
from clinic.system.files import MODELS

SHIPPED = MODELS / "speakers" / "speakers.json"

Prior = tuple[float, float, float, float]
"""The probabilities of one, two, three and four speakers, before anything has been heard."""
ROOM_PRIOR: Prior = (0.25, 0.5, 0.2, 0.05)
CHANNEL_PRIOR: Prior = (0.989, 0.01, 0.0009, 0.0001)
"""The prior for one channel of a recording in which each side has its own channel."""
SURE = 0.95
"""A number of speakers that is less probable than this is in doubt."""
_FEWEST_WORDS = 3  # Distinct ones, for a third or fourth speaker.
# A list is so many phrases in a row, each of so few words.
_MIN_LIST_PHRASES, _MAX_ANSWER_WORDS = 5, 2
_ENOUGH_CONNECTED_WORDS = 30  # To show a voice in its own right.
_LIST_ALLOWANCE = 3.5
"""The log-odds of being two people that one person's list and few sentences may get by style alone.

The weights were fitted on lists cut from talk, which differ less from it than words said alone.
This was chosen on the development half of tests/benchmarks/spoken_lists.
"""


class Voices(NamedTuple):
    """The speakers that were found, and whether their number is in doubt."""

    centroids: Floats
    """A unit vector for each speaker."""
    doubtful: bool
    probability: float | None = None
    """The probability of their number, unless that was given."""


@dataclass(frozen=True)
class SpeakerModel:
    centre: Floats
    projection: Floats
    """Maps an embedding, less `centre`, to the directions in which people in one room differ."""
    evidence_weights: Floats
    """The weight of each field of `PairEvidence`, in log-odds."""

    @staticmethod
    @cache
    def shipped() -> "SpeakerModel":
        return FORMAT.read(SHIPPED)

    def project(self, embeddings: Floats) -> Floats:
        """Project embeddings to unit vectors that show the voice, not the room or the words."""
        return _to_unit_length((embeddings - self.centre) @ self.projection)

    def find_voices(self, phrases: Phrases, count: int | None, prior: Prior = ROOM_PRIOR) -> Voices:
        """Find the speakers of the phrases. Their `count` is estimated unless given."""
        choices = cluster_phrases(phrases, self.evidence_weights)
        probability = None
        if count is None:
            scores = total_evidence(choices) @ self.evidence_weights
            is_by_style = [_parts_list_from_remarks(phrases, choice) for choice in choices]
            scores = scores - _LIST_ALLOWANCE * np.cumsum(is_by_style)
            probabilities = softmax(scores + np.log(prior[: len(choices)]))
            count = int(probabilities.argmax()) + 1
            # It may still be someone who says little else, so the lower number stays in doubt.
            if count > 2 and _is_one_word_repeated(choices[count - 1]):
                count -= 1
            probability = float(probabilities[count - 1])
        centroids = _to_unit_length(phrases.means(choices[:count][-1].labels))
        return Voices(centroids, probability is not None and probability < SURE, probability)


def _is_one_word_repeated(choice: Grouping) -> bool:
    """Tell whether a cluster is as poor as "no, no, no", which is alike for its word alone."""
    return choice.weakest is not None and choice.weakest.log_vocabulary < np.log(_FEWEST_WORDS)


def _parts_list_from_remarks(phrases: Phrases, choice: Grouping) -> bool:
    """Tell whether a third or fourth voice rests on a list's being unlike a sentence or two.

    A list beside a longer stretch of talk may well be a patient's beside a relative's.
    """
    labels, counts, pair = choice.labels, phrases.word_counts, list(choice.pair)
    if labels.max() < 2:
        return False
    is_short = counts <= _MAX_ANSWER_WORDS
    is_listed = binary_opening(is_short, np.ones(_MIN_LIST_PHRASES))
    listed_shares = np.bincount(labels, counts * is_listed) / np.bincount(labels, counts)
    connected_words = np.bincount(labels, counts * ~is_short)[pair].sum()
    return bool(listed_shares[pair].max() > 0.5 and connected_words < _ENOUGH_CONNECTED_WORDS)


def total_evidence(choices: Sequence[Grouping]) -> Floats:
    """Sum the evidence for the splits that lead to each number of speakers: (count, feature)."""
    none = [0.0] * len(PairEvidence._fields)
    return np.cumsum([choice.weakest or none for choice in choices], axis=0, dtype=np.float32)


def _to_unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


FORMAT = StoredFormat(
    "speaker model",
    SpeakerModel,
    version=1,
    error=ModelError,
    dec_hook=lambda _, numbers: np.array(numbers, dtype=np.float32),
)
