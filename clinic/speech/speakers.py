"""Who said each word of a track that several speakers share.

Voice embeddings of whole phrases say how many speakers there are and what each sounds like.
They are too coarse for a lone "yes" or "um", so each speaker then gets a model of their sound in
this very recording, and one best path through the words weighs both.
"""

import warnings
from collections.abc import Sequence
from itertools import combinations, pairwise, product

import librosa
import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from clinic.options import MAX_SPEAKERS
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats, Track
from clinic.speech.audio import SAMPLE_RATE
from clinic.speech.timing import Heard
from clinic.speech.voices import CLIP_STEPS, embed, spectra

Labels = NDArray[np.int64]

# In frames of 20 ms.
_PHRASE_GAP = 12
_LONG_PHRASE = 45
# Halves of one person's speech have a cosine of .93 or more; two people, .85 or less.
_SAME_VOICE = 0.9
_FEW_PHRASES, _LEAN_TO_TWO = 20, 0.03
_COMPONENTS = 32
_MAX_FIT_STEPS = 30_000
_FOLDS = 5
_PRIOR_STEPS = 8
_TAPER = np.hamming(FRAME)
_BANDS = librosa.filters.mel(sr=SAMPLE_RATE, n_fft=512, n_mels=40).T
# These put three kinds of evidence on one scale, roughly that of log-odds.
_VOICE_WEIGHT = 25.0  # Per unit of cosine and second of speech.
_SOUND_WEIGHT = 0.15  # Neighbouring frames are far from independent.
_SWITCH = (1.0, 3.0, 7.0)


def assign_speakers(
    track: Track, words: Sequence[Heard], count: int | None = None, *, margin: float = 0
) -> Labels:
    """A speaker number for each word.

    `count` is estimated unless given; with a `margin`, voices must differ by that much more.
    """
    parts = phrases(words)
    if count == 1 or len(parts) < 2:
        return np.zeros(len(words), dtype=np.int64)
    vectors = phrase_vectors(track, [(words[p.start].start, words[p.stop - 1].end) for p in parts])
    lengths = np.array([sum(w.end - w.start for w in words[part]) for part in parts])
    centres = voice_centres(vectors, lengths, count, margin)
    if len(centres) == 1:
        return np.zeros(len(words), dtype=np.int64)

    phrase_of = np.repeat(np.arange(len(parts)), [p.stop - p.start for p in parts])
    voice = voice_scores(vectors[phrase_of], centres, words)
    costs = np.array([switch_cost(a, b) for a, b in pairwise(words)])
    labels = best_path(voice, costs)
    sounds = _Sounds(track, words, phrase_of)
    for _ in range(2):
        labels = best_path(voice + _SOUND_WEIGHT * sounds.scores(labels, len(centres)), costs)
    return labels


def _ends_sentence(word: Heard) -> bool:
    return word.text.endswith((".", "?", "!"))


def phrases(words: Sequence[Heard]) -> list[slice]:
    """Runs of words that one person probably said, each no longer than the encoder's clip."""
    starts = [0] if words else []
    for index, (before, word) in enumerate(pairwise(words), 1):
        full = 2 * (word.end - words[starts[-1]].start) > CLIP_STEPS * 1.15
        if full or _ends_sentence(before) or word.start - before.end >= _PHRASE_GAP:
            starts.append(index)
    return [slice(start, stop) for start, stop in pairwise([*starts, len(words)])]


def phrase_vectors(track: Track, stretches: Sequence[tuple[int, int]]) -> Floats:
    """A voice embedding for each stretch of frames."""
    sounds = (track.samples[start * FRAME : end * FRAME] for start, end in stretches)
    return embed([spectra(sound.astype(np.float32)) for sound in sounds])


def voice_scores(vectors: Floats, centres: Floats, words: Sequence[Heard]) -> NDArray[np.floating]:
    """(word, speaker) evidence, given the embedding of each word's phrase."""
    seconds = np.array([word.end - word.start for word in words]) / FRAMES_PER_SECOND
    return np.asarray(vectors @ centres.T * _VOICE_WEIGHT * seconds[:, None])


def voice_centres(vectors: Floats, lengths: Labels, count: int | None, margin: float) -> Floats:
    """A unit vector for each speaker, from the phrases that are long enough to tell by."""
    longest = np.sort(lengths)[-min(len(lengths), 12)]
    vectors = vectors[lengths >= min(_LONG_PHRASE, longest)]

    def clusters(k: int) -> list[Floats]:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            labels = KMeans(k, n_init=10, random_state=0).fit_predict(vectors)
        return [vectors[labels == label] for label in np.unique(labels)]

    def sameness(groups: list[Floats]) -> float:
        """Below 0 if every two groups are too unlike to be one person."""
        pairs = combinations(groups, 2)
        return max(
            (_likeness(a, b) - _limit(min(len(a), len(b)), len(vectors)) for a, b in pairs),
            default=-1,
        )

    # K-means splits a talkative speaker before it finds a quiet one; merging many clusters doesn't.
    merged = clusters(int(np.clip(len(vectors) // 4, 1, 10)))
    for k in [min(count, len(vectors))] if count else range(min(MAX_SPEAKERS, len(vectors)), 0, -1):
        while len(merged) > k:
            a, b = max(
                combinations(range(len(merged)), 2),
                key=lambda ab: _likeness(*(merged[i] for i in ab)),
            )
            merged[a] = np.vstack([merged[a], merged.pop(b)])
        groups = min([clusters(k), *[merged] * (len(merged) == k)], key=sameness)
        # So little speech leaves it open, and a whole recording seldom has just one speaker.
        unsure = k == 2 and len(vectors) < _FEW_PHRASES and not margin
        if sameness(groups) < _LEAN_TO_TWO * unsure - margin:
            break
    centres = np.stack([group.mean(axis=0) for group in groups])
    return np.asarray(centres / np.linalg.norm(centres, axis=1, keepdims=True))


def _limit(size: int, total: int) -> float:
    """The likeness below which a group of phrases is another person.

    A few phrases, or a small share of them, may be the same person laughing or mumbling.
    """
    return _SAME_VOICE - 0.2 / size - 0.08 * (size < 0.15 * total)


def _likeness(a: Floats, b: Floats) -> float:
    """The cosine that two groups' centres would have with unlimited speech from each."""
    if min(len(a), len(b)) < 2:
        return 1.0
    # The mean product of different members estimates a centre's squared length without bias.
    within = [(np.square(g.sum(axis=0)).sum() - len(g)) / (len(g) * (len(g) - 1)) for g in (a, b)]
    return float(a.mean(axis=0) @ b.mean(axis=0) / np.sqrt(within[0] * within[1]))


class _Sounds:
    """A mixture fitted to the recording's cepstra, whose means each speaker shifts a little."""

    def __init__(self, track: Track, words: Sequence[Heard], phrase_of: Labels) -> None:
        cepstra = [_cepstra(track, word) for word in words]
        self._word_of = np.repeat(np.arange(len(words)), [len(each) for each in cepstra])
        self._fold_of = phrase_of[self._word_of] % _FOLDS
        self._steps = steps = np.concatenate(cepstra)
        components = int(np.clip(len(steps) // 100, 1, _COMPONENTS))
        mixture = GaussianMixture(
            components, covariance_type="diag", max_iter=20, reg_covar=1e-2, random_state=0
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._mixture = mixture.fit(steps[:: 1 + len(steps) // _MAX_FIT_STEPS])
        self._shares = mixture.predict_proba(steps).astype(np.float32)

    def scores(self, labels: Labels, count: int) -> NDArray[np.floating]:
        """(word, speaker) log-likelihoods. No word helps to fit the model that scores it, or a
        wrong label would confirm itself.
        """
        mixture, speaker_of = self._mixture, labels[self._word_of]
        scores = np.zeros((len(labels), count))
        for fold, speaker in product(range(_FOLDS), range(count)):
            scored = self._fold_of == fold
            own = ~scored & (speaker_of == speaker)
            shares = self._shares[own]
            weight = shares.sum(axis=0) + _PRIOR_STEPS
            means = (shares.T @ self._steps[own] + _PRIOR_STEPS * mixture.means_) / weight[:, None]
            # The mixture's own log-density, but for these means and weights.
            steps, precisions = self._steps[scored], mixture.precisions_
            constant = (
                np.log(weight / weight.sum())
                + (np.log(precisions) - means**2 * precisions).sum(1) / 2
            )
            density = logsumexp(
                constant + steps @ (means * precisions).T - steps**2 @ precisions.T / 2, axis=1
            )
            scores[:, speaker] += np.bincount(self._word_of[scored], density, len(labels))
        return scores


def _cepstra(track: Track, word: Heard) -> Floats:
    """(frame, 24). The first is loudness, which tells a near speaker from a far one."""
    samples = track.samples[word.start * FRAME : word.end * FRAME].reshape(-1, FRAME) * _TAPER
    power = np.square(np.abs(np.fft.rfft(samples, 512))) @ _BANDS
    return np.asarray(dct(np.log(power + 1), norm="ortho")[:, :24], dtype=np.float32)


def switch_cost(before: Heard, word: Heard) -> float:
    """The speaker seldom changes in mid-sentence, or without a gap."""
    return _SWITCH[(not _ends_sentence(before)) + (word.start - before.end < _PHRASE_GAP)]


def best_path(scores: NDArray[np.floating], costs: NDArray[np.floating]) -> Labels:
    """The speakers with the highest sum of (word, speaker) scores less the cost of each change."""
    speakers = np.arange(scores.shape[1])
    total, came_from = scores[0], []
    for row, cost in zip(scores[1:], costs, strict=True):
        came_from.append(np.where(total >= total.max() - cost, speakers, total.argmax()))
        total = np.maximum(total, total.max() - cost) + row
    path = [total.argmax()]
    for origins in reversed(came_from):
        path.append(origins[path[-1]])
    return np.array(path[::-1])
