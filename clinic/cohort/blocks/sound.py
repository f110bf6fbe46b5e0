"""A speaker's acoustic frames, 100 a second."""

from collections.abc import Sequence
from pathlib import Path

import librosa
import numpy as np
from numpy.typing import NDArray

from clinic.core.transcript import Span
from clinic.formats.inputs import SoundFiles
from clinic.speech.activity import FRAME
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE
from clinic.speech.pitch import fundamental_frequency
from clinic.speech.visit_sound import read_sound

Floats = NDArray[np.float32]

MFCCS = 20
_HOP, _FFT, _MEL_BANDS = SAMPLE_RATE // 100, 512, 40
_CHUNK_SAMPLES = 30 * SAMPLE_RATE  # Sound is analysed in chunks, to bound the memory.
_MIN_VOICED_FRAMES = 50
_EPSILON = 1e-6


def sound_frames(recording: Path | SoundFiles, spans: Sequence[Span]) -> Floats | None:
    """Compute (frame, feature) values for these spans, or None if hardly any frame is voiced.

    The last two features are whether the frame is voiced, and the pitch contour in octaves.
    """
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
    return np.column_stack([spectrum, hertz > 0, contour]).astype(np.float32)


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
