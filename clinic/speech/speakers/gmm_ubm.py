"""A GMM-UBM speaker model, fitted to one recording.

A Gaussian mixture of everyone's MFCCs is the universal background model. Each speaker's model is
that mixture with its means and weights moved towards their own frames (MAP adaptation).
"""

import warnings
from collections.abc import Sequence
from itertools import product

import librosa
import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct, rfft
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats, Mask, Track
from clinic.speech.audio import SAMPLE_RATE, Samples
from clinic.speech.recognisers.timing import WordTiming

_FFT_SAMPLES = 512  # The first power of two that holds a frame.
_MEL_BANDS, _COEFFICIENTS = 40, 24
_MEL_FILTERS = librosa.filters.mel(sr=SAMPLE_RATE, n_fft=_FFT_SAMPLES, n_mels=_MEL_BANDS).T
_BLOCK_FRAMES = 30 * FRAMES_PER_SECOND  # An hour's spectra at once would take 0.7 GB.

_MAX_COMPONENTS, _MIN_FRAMES_PER_COMPONENT = 32, 100
_MAX_FIT_FRAMES = 30_000  # Ten minutes of speech.
_EM_ITERATIONS = 20
_ADDED_VARIANCE = 1e-2  # Keeps a component from collapsing onto a few frames.
_RELEVANCE_FACTOR = 8  # In frames: the weight of the background model in a speaker's.
_FOLDS = 5


def mfcc(samples: Samples) -> Floats:
    """Compute the mel-frequency cepstral coefficients of whole frames, as (frame, coefficient).

    The first is loudness, which is kept because it tells a near speaker from a far one.
    """
    # `librosa.feature` would give the same, but takes seconds to load numba's kernels.
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    blocks = []
    for start in range(0, len(frames), _BLOCK_FRAMES):
        spectra = rfft(frames[start : start + _BLOCK_FRAMES] * np.hamming(FRAME), _FFT_SAMPLES)
        # The samples are 16-bit integers, so the 1 that `log1p` adds matters only in silence.
        bands = np.log1p(np.abs(spectra) ** 2 @ _MEL_FILTERS)
        blocks.append(dct(bands, norm="ortho")[:, :_COEFFICIENTS])
    return np.ascontiguousarray(np.concatenate(blocks), dtype=np.float32)


class GmmUbm:
    """The background model of a track's words. `phrase_of` has each word's phrase number."""

    def __init__(
        self, track: Track, words: Sequence[WordTiming], phrase_of: NDArray[np.int64]
    ) -> None:
        # Frames don't overlap, so joining the words mixes none of their sound.
        sounds = [track.samples[word.start * FRAME : word.end * FRAME] for word in words]
        self._features = features = mfcc(np.concatenate(sounds))
        self._word_of = np.repeat(np.arange(len(words)), [len(each) // FRAME for each in sounds])
        self._fold_of = phrase_of[self._word_of] % _FOLDS
        self._ubm = GaussianMixture(
            int(np.clip(len(features) // _MIN_FRAMES_PER_COMPONENT, 1, _MAX_COMPONENTS)),
            covariance_type="diag",
            max_iter=_EM_ITERATIONS,
            reg_covar=_ADDED_VARIANCE,
            random_state=0,
        )
        stride = 1 + len(features) // _MAX_FIT_FRAMES
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._ubm.fit(features[::stride])
        self._responsibilities = self._ubm.predict_proba(features).astype(np.float32)

    def scores(self, labels: NDArray[np.int64], count: int) -> NDArray[np.floating]:
        """Compute (word, speaker) log-likelihoods under models adapted to the words' `labels`.

        No word helps to adapt the model that scores it, or a wrong label would confirm itself.
        """
        speaker_of = labels[self._word_of]
        scores = np.zeros((len(labels), count))
        for fold, speaker in product(range(_FOLDS), range(count)):
            held_out = self._fold_of == fold
            weights, means = self._map_adapt(~held_out & (speaker_of == speaker))
            by_frame = self._log_likelihoods(self._features[held_out], weights, means)
            scores[:, speaker] += np.bincount(self._word_of[held_out], by_frame, len(labels))
        return scores

    def _map_adapt(self, frames: Mask) -> tuple[Floats, Floats]:
        """Adapt the components' weights and means to these frames."""
        responsibilities = self._responsibilities[frames]
        counts = responsibilities.sum(axis=0) + _RELEVANCE_FACTOR
        sums = responsibilities.T @ self._features[frames] + _RELEVANCE_FACTOR * self._ubm.means_
        return counts / counts.sum(), sums / counts[:, None]

    def _log_likelihoods(self, features: Floats, weights: Floats, means: Floats) -> Floats:
        """Compute each frame's log-density under the adapted mixture, up to a constant."""
        precisions = self._ubm.precisions_
        # The square (x - mean)² is multiplied out, so that its terms become matrix products.
        constant = np.log(weights) + (np.log(precisions) - means**2 * precisions).sum(axis=1) / 2
        linear = features @ (means * precisions).T
        quadratic = features**2 @ precisions.T / 2
        return np.asarray(logsumexp(constant + linear - quadratic, axis=1))
