"""A GMM-UBM speaker model, fitted to one recording.

A Gaussian mixture of everyone's MFCCs is the universal background model. Each speaker's model is
that mixture with its means and weights moved towards their own frames (MAP adaptation).
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import vq
from scipy.fft import dct, rfft
from scipy.special import logsumexp, softmax

from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats, Mask, Track
from clinic.speech.audio import Samples
from clinic.speech.filters import mel_filters
from clinic.speech.recognisers.timing import WordTiming

_FFT_SAMPLES = 512  # The first power of two that holds a frame.
_MEL_BANDS, _COEFFICIENTS = 40, 24
_MEL_FILTERS = mel_filters(_FFT_SAMPLES, _MEL_BANDS).T
_BLOCK_FRAMES = 30 * FRAMES_PER_SECOND  # An hour's spectra at once would take 0.7 GB.

_MAX_COMPONENTS, _MIN_FRAMES_PER_COMPONENT = 32, 100
_MAX_FIT_FRAMES = 30_000  # Ten minutes of speech.
_K_MEANS_ITERATIONS, _EM_ITERATIONS = 10, 20
_ADDED_VARIANCE = 1e-2  # Keeps a component from collapsing onto a few frames.
_NO_FRAMES = 1e-6  # Keeps an empty component from dividing by zero.
_NEGLIGIBLE_NATS = 40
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


class Mixture(NamedTuple):
    """Gaussians with diagonal covariances. Their arrays are by component, then by coefficient."""

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, features: Floats, components: int) -> "Mixture":
        """Fit a mixture by expectation-maximisation, starting from k-means.

        Importing scikit-learn for this would take a tenth of a short recording's whole analysis.
        """
        means = features[:: len(features) // components][:components]
        for _ in range(_K_MEANS_ITERATIONS):
            nearest, _ = vq(features, means)
            mixture = cls._estimate(features, np.eye(components, dtype=np.float32)[nearest])
            means = mixture.means
        for _ in range(_EM_ITERATIONS):
            mixture = cls._estimate(features, mixture.responsibilities(features))
        return mixture

    @classmethod
    def _estimate(cls, features: Floats, responsibilities: Floats) -> "Mixture":
        counts = responsibilities.sum(axis=0) + _NO_FRAMES
        shares = (responsibilities / counts).T
        means = shares @ features
        variances = np.maximum(shares @ features**2 - means**2, 0) + _ADDED_VARIANCE
        return cls(counts / counts.sum(), means, variances)

    def responsibilities(self, features: Floats) -> Floats:
        """Compute each component's share of each frame, as (frame, component)."""
        densities = self.log_densities(features)
        # Numbers that are nearly too small for float32 make every product with them slow.
        lowest = densities.max(axis=1, keepdims=True) - _NEGLIGIBLE_NATS
        return np.asarray(softmax(np.maximum(densities, lowest), axis=1))

    def log_densities(self, features: Floats) -> Floats:
        """Compute each weighted component's log-density at each frame, up to a constant."""
        means, precisions = self.means, 1 / self.variances
        # The square (x - mean)² is multiplied out, so that its terms become matrix products.
        constant = (np.log(precisions) - means**2 * precisions).sum(axis=1) / 2
        linear = features @ (means * precisions).T
        quadratic = features**2 @ precisions.T / 2
        return np.asarray(np.log(self.weights) + constant + linear - quadratic)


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
        components = np.clip(len(features) // _MIN_FRAMES_PER_COMPONENT, 1, _MAX_COMPONENTS)
        stride = 1 + len(features) // _MAX_FIT_FRAMES
        self._ubm = Mixture.fit(features[::stride], int(components))
        self._responsibilities = self._ubm.responsibilities(features)

    def scores(self, labels: NDArray[np.int64], count: int) -> NDArray[np.floating]:
        """Compute (word, speaker) log-likelihoods under models adapted to the words' `labels`.

        No word helps to adapt the model that scores it, or a wrong label would confirm itself.
        """
        speaker_of = labels[self._word_of]
        scores = np.zeros((len(labels), count))
        for fold, speaker in product(range(_FOLDS), range(count)):
            held_out = self._fold_of == fold
            adapted = self._map_adapt(~held_out & (speaker_of == speaker))
            by_frame = logsumexp(adapted.log_densities(self._features[held_out]), axis=1)
            scores[:, speaker] += np.bincount(self._word_of[held_out], by_frame, len(labels))
        return scores

    def _map_adapt(self, frames: Mask) -> Mixture:
        """Adapt the components' weights and means to these frames."""
        responsibilities = self._responsibilities[frames]
        counts = responsibilities.sum(axis=0) + _RELEVANCE_FACTOR
        sums = responsibilities.T @ self._features[frames] + _RELEVANCE_FACTOR * self._ubm.means
        return Mixture(counts / counts.sum(), sums / counts[:, None], self._ubm.variances)
