"""Speaker diarisation: who said each word of a track that several speakers share.

Voice embeddings of whole phrases say how many speakers there are and what each sounds like.
They are too coarse for a lone "yes" or "um", so a GMM-UBM then models each speaker's sound in
this very recording, and a Viterbi path through the words weighs both.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinic.core.viterbi import viterbi
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats, Track
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.speakers.clustering import Labels, Phrases, ends_sentence
from clinic.speech.speakers.counting import ROOM_PRIOR, Prior, SpeakerModel
from clinic.speech.speakers.gmm_ubm import GmmUbm
from clinic.speech.speakers.voices import CLIP_STEPS, HOP_SAMPLES, embed, mel_spectrogram
from clinic.speech.vocal_sounds import NOTES

_PHRASE_GAP_FRAMES = 12
_MAX_PHRASE_STEPS = 1.15 * CLIP_STEPS  # The encoder leaves off what exceeds its clip.
_STEPS_PER_FRAME = FRAME // HOP_SAMPLES
_RESEGMENTATIONS = 2

# These put three kinds of evidence on one scale, roughly that of log-odds.
_EMBEDDING_WEIGHT = 10.0  # Per unit of cosine and second of speech.
_GMM_WEIGHT = 0.15  # Neighbouring frames are far from independent.
# The cost of a change of speaker, by what marks the place: a sentence's end, and a gap.
_SWITCH_AT_BOTH, _SWITCH_AT_EITHER, _SWITCH_AT_NEITHER = 1.0, 3.0, 7.0


class Diarisation(NamedTuple):
    labels: Labels
    """A speaker number for each word."""
    doubtful: bool
    """Whether there may well be more or fewer speakers."""
    probability: float | None = None
    """The probability of the number of speakers, where the model chose that number."""


def assign_speakers(
    track: Track, words: Sequence[WordTiming], count: int | None = None, prior: Prior = ROOM_PRIOR
) -> Diarisation:
    """Decide who said each word. The `count` of speakers is estimated unless given.

    A laugh or a cough shows little of a voice, so its note goes to whoever spoke nearest to it.
    """
    spoken = [word for word in words if word.text not in NOTES]
    if len(spoken) in (0, len(words)):
        return _assign_by_voice(track, words, count, prior)
    found = _assign_by_voice(track, spoken, count, prior)
    gaps = [(before.end + word.start) / 2 for before, word in pairwise(spoken)]
    nearest = np.searchsorted(gaps, [(word.start + word.end) / 2 for word in words])
    return found._replace(labels=found.labels[nearest])


def _assign_by_voice(
    track: Track, words: Sequence[WordTiming], count: int | None, prior: Prior
) -> Diarisation:
    parts, as_one = split_phrases(words), np.zeros(len(words), dtype=np.int64)
    if count == 1 or len(parts) < 2:
        return Diarisation(as_one, doubtful=False)
    model = SpeakerModel.shipped()
    stretches = [(words[part.start].start, words[part.stop - 1].end) for part in parts]
    embeddings = model.project(embed_phrases(track, stretches))
    centroids, doubtful, probability = model.find_voices(
        Phrases.of(embeddings, [words[part] for part in parts]), count, prior
    )
    if len(centroids) == 1:
        return Diarisation(as_one, doubtful, probability)

    phrase_of = np.repeat(np.arange(len(parts)), [part.stop - part.start for part in parts])
    scores = embedding_scores(embeddings[phrase_of], centroids, words)
    costs = np.array([switch_cost(before, word) for before, word in pairwise(words)])
    labels = viterbi(scores, costs)
    gmm_ubm = GmmUbm(track, words, phrase_of)
    for _ in range(_RESEGMENTATIONS):
        labels = viterbi(scores + _GMM_WEIGHT * gmm_ubm.scores(labels, len(centroids)), costs)
    if not count and len(np.unique(labels)) < len(centroids):  # One voice was given no words.
        return Diarisation(labels, doubtful=True)
    return Diarisation(labels, doubtful, probability)


def _has_gap(before: WordTiming, word: WordTiming) -> bool:
    return word.start - before.end >= _PHRASE_GAP_FRAMES


def split_phrases(words: Sequence[WordTiming]) -> list[slice]:
    """Split the words into runs that one person probably said, each short enough to embed."""
    starts = [0] if words else []
    for index, (before, word) in enumerate(pairwise(words), 1):
        steps = _STEPS_PER_FRAME * (word.end - words[starts[-1]].start)
        if steps > _MAX_PHRASE_STEPS or ends_sentence(before) or _has_gap(before, word):
            starts.append(index)
    return [slice(start, stop) for start, stop in pairwise([*starts, len(words)])]


def embed_phrases(track: Track, stretches: Sequence[tuple[int, int]]) -> Floats:
    """Compute a voice embedding for each stretch of frames, as (phrase, dimension)."""
    sounds = (track.samples[start * FRAME : end * FRAME] for start, end in stretches)
    return embed([mel_spectrogram(sound.astype(np.float32)) for sound in sounds])


def embedding_scores(
    embeddings: Floats, centroids: Floats, words: Sequence[WordTiming]
) -> NDArray[np.floating]:
    """Score each (word, speaker) in rough log-odds, given the embedding of each word's phrase."""
    seconds = np.array([word.end - word.start for word in words]) / FRAMES_PER_SECOND
    return np.asarray(embeddings @ centroids.T * _EMBEDDING_WEIGHT * seconds[:, None])


def switch_cost(before: WordTiming, word: WordTiming) -> float:
    """Return the cost, in rough log-odds, of a change of speaker between two words."""
    is_end, has_gap = ends_sentence(before), _has_gap(before, word)
    if is_end and has_gap:
        return _SWITCH_AT_BOTH
    if is_end or has_gap:
        return _SWITCH_AT_EITHER
    return _SWITCH_AT_NEITHER
