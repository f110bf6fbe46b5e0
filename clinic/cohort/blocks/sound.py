"""Summarise a speaker's acoustic frames, 100 a second, as one feature vector."""

from collections.abc import Sequence
from pathlib import Path

import librosa
import numpy as np
from numpy.typing import NDArray

from clinic.cohort.blocks.recurrent import mean_state
from clinic.core.transcript import Span
from clinic.formats.inputs import SoundFiles
from clinic.speech.activity import FRAME
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE
from clinic.speech.pitch import fundamental_frequency
from clinic.speech.visit_sound import read_sound

Floats = NDArray[np.float32]

MFCCS = 20
FRAME_WINDOW = 20
"""The frames that the LSTM reads at a time, as in Rohanian, Hough and Purver 2020."""
_HOP, _FFT, _MEL_BANDS = SAMPLE_RATE // 100, 512, 40
_CHUNK_SAMPLES = 30 * SAMPLE_RATE  # Sound is analysed in chunks, to bound the memory.
_MIN_VOICED_FRAMES = 50
_PITCH_PERCENTILES = (5, 25, 50, 75, 95)
_PITCH_COPIES = 4  # The pitch columns are repeated, or the many spectral ones would drown them.
_EPSILON = 1e-6


def encode_sound(recording: Path | SoundFiles, spans: Sequence[Span]) -> Floats | None:
    """Compute the acoustic features of these spans, or None if hardly any frame is voiced."""
    samples = read_sound(recording).mixed()
    own = np.concatenate(
        [samples[round(s.start * SAMPLE_RATE) : round(s.end * SAMPLE_RATE)] for s in spans]
    ).astype(np.float32)
    if len(own) < _MIN_VOICED_FRAMES * _HOP:
        return None
    # How loud a recording is tells of the microphone, and not of the speaker.
    own /= max(float(own.std()), 1 / FULL_SCALE)
    chunks = np.array_split(own, len(own) // _CHUNK_SAMPLES + 1)
    frames = np.concatenate(
        [_frame_features(chunk[: len(chunk) // FRAME * FRAME]) for chunk in chunks]
    )
    spectrum, hertz = frames[:, :-1], frames[:, -1]
    voiced = np.flatnonzero(hertz)
    if len(voiced) < _MIN_VOICED_FRAMES:
        return None
    octaves = np.log2(hertz[voiced])
    contour = np.interp(np.arange(len(frames)), voiced, octaves)
    steps = np.column_stack([spectrum, hertz > 0, contour]).astype(np.float32)
    # The network gets how the frames move, since their level and spread are beside it.
    movement = (steps - steps.mean(axis=0)) / (steps.std(axis=0) + _EPSILON)
    return np.concatenate(
        [
            spectrum[voiced].mean(axis=0),
            steps.mean(axis=0),
            steps.std(axis=0),
            np.abs(np.diff(steps, axis=0)).mean(axis=0),
            np.tile(np.percentile(octaves, _PITCH_PERCENTILES), _PITCH_COPIES),
            mean_state(movement, FRAME_WINDOW, steps.shape[1] ** -0.5),
        ],
        dtype=np.float32,
    )


def _frame_features(samples: Floats) -> Floats:
    """Compute (frame, feature): MFCCs, spectral centroid, roll-off, flatness and pitch in Hz."""
    hertz = fundamental_frequency(samples)
    magnitude = np.abs(librosa.stft(samples, n_fft=_FFT, hop_length=_HOP))[:, : len(hertz)]
    mel = librosa.feature.melspectrogram(S=magnitude**2, sr=SAMPLE_RATE, n_mels=_MEL_BANDS)
    features = [
        librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=MFCCS),
        librosa.feature.spectral_centroid(S=magnitude, sr=SAMPLE_RATE),
        librosa.feature.spectral_rolloff(S=magnitude, sr=SAMPLE_RATE),
        np.log(librosa.feature.spectral_flatness(S=magnitude) + _EPSILON),
        hertz[None],
    ]
    return np.vstack(features, dtype=np.float32).T
