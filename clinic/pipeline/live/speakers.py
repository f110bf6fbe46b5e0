"""Who said each word, from the voices heard so far. More speech may correct recent words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from clinic.core.viterbi import viterbi
from clinic.speech.activity import FRAMES_PER_SECOND, Floats, Track
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.speakers.clustering import Phrases
from clinic.speech.speakers.counting import SpeakerModel
from clinic.speech.speakers.diarisation import (
    embed_phrases,
    embedding_scores,
    split_phrases,
    switch_cost,
)

REVISABLE = 200
"""A word's speaker is final once this many more words have followed it."""
_FIRST_GROUPING = 4  # The voices are first clustered after this many phrases.
_MOST_GROUPED = 300  # Beyond this many phrases, only a sample is clustered.
_SAMPLED_RUN = 20  # Phrases in a row, since how they follow each other is evidence too.


class _EmbeddedPhrase(NamedTuple):
    vector: Floats
    words: Sequence[WordTiming]


class RunningSpeakers:
    """Diarises live speech. Speakers are numbered from 0, and keep their numbers throughout."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self._closed: list[_EmbeddedPhrase] = []
        self._unclosed: list[WordTiming] = []
        self._centres: dict[int, Floats] = {}
        self._regroup_at = _FIRST_GROUPING

    def labels(
        self,
        track: Track,
        origin: int,
        settled: Sequence[WordTiming],
        unsettled: Sequence[WordTiming],
    ) -> list[int]:
        """Return the speaker numbers of the latest words, up to the last unsettled one.

        `settled` are the newly settled words. Frames count from `origin` before `track`.
        """
        if self._count == 1:
            return [0] * (len(settled) + len(unsettled))
        self._unclosed += settled
        words = [*self._unclosed, *unsettled]
        parts = split_phrases(words)
        sounds = [(words[p][0].start - origin, words[p][-1].end - origin) for p in parts]
        vectors = SpeakerModel.shipped().project(embed_phrases(track, sounds))
        fresh = list(map(_EmbeddedPhrase, vectors, (words[p] for p in parts)))
        # The last phrase may go on, unless a second has passed since.
        over = bool(sounds) and sounds[-1][1] < len(track.speech) - FRAMES_PER_SECOND
        closed = sum(p.stop <= len(self._unclosed) for p in (parts if over else parts[:-1]))
        self._closed += fresh[:closed]
        del self._unclosed[: parts[closed - 1].stop if closed else 0]
        if len(self._closed) >= self._regroup_at:
            self._regroup()
        return self._assign_speakers([*self._closed[-REVISABLE:], *fresh[closed:]])[-REVISABLE:]

    def _regroup(self) -> None:
        """Cluster the voices again: often at first, and later seldom and on a bounded sample."""
        total = len(self._closed)
        self._regroup_at = total + int(np.clip(total // 8, 2, 20))
        stride = 1 + total // _MOST_GROUPED
        sample = [each for n, each in enumerate(self._closed) if n // _SAMPLED_RUN % stride == 0]
        vectors = np.stack([phrase.vector for phrase in sample])
        grouped = Phrases.of(vectors, [phrase.words for phrase in sample])
        found = SpeakerModel.shipped().find_voices(grouped, self._count).centroids
        known = self._centres or {0: sample[0].vector}
        numbers = list(known)
        old, new = linear_sum_assignment(np.stack([*known.values()]) @ found.T, maximize=True)
        kept = {int(n): numbers[o] for o, n in zip(old, new, strict=True)}
        free = (number for number in range(2 * len(found)) if number not in kept.values())
        self._centres = {kept[n] if n in kept else next(free): c for n, c in enumerate(found)}

    def _assign_speakers(self, recent: Sequence[_EmbeddedPhrase]) -> list[int]:
        words = [word for phrase in recent for word in phrase.words]
        numbers = list(self._centres) or [0]
        if len(numbers) == 1:
            return numbers * len(words)
        vectors = np.stack([phrase.vector for phrase in recent for _ in phrase.words])
        scores = embedding_scores(vectors, np.stack([*self._centres.values()]), words)
        costs = np.array([switch_cost(a, b) for a, b in pairwise(words)])
        return [numbers[label] for label in viterbi(scores, costs)]
