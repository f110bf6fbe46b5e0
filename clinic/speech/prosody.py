"""Each word's pitch and loudness."""

import librosa
import numpy as np
from scipy.signal import resample_poly

from clinic.speech.activity import FRAME, Floats, Track
from clinic.speech.audio import SAMPLE_RATE

_RATE = 8000  # Enough for pitch, at half the work.
_STEP = FRAME * _RATE // SAMPLE_RATE
_SPAN = 3 * _STEP
_BLOCK = 1500  # Frames.
_PERIODIC = 0.7  # The correlation of a voiced frame with itself one period later.
_MIN_VOICED = 3  # Frames.


class Prosody:
    def __init__(self, track: Track) -> None:
        self._level = track.level
        starts = range(0, len(track.level), _BLOCK)
        blocks = (track.samples[start * FRAME : (start + _BLOCK) * FRAME] for start in starts)
        self._pitch = np.concatenate([_pitches(block.astype(np.float32)) for block in blocks])

    def of(self, start: int, end: int) -> tuple[float | None, float]:
        """The median pitch in Hz of the voiced frames among these, and their level in dB."""
        voiced = self._pitch[start:end][self._pitch[start:end] > 0]
        pitch = round(float(np.median(voiced)), 1) if len(voiced) >= _MIN_VOICED else None
        return pitch, round(float(10 * np.log10(np.mean(10 ** (self._level[start:end] / 10)))), 1)


def _pitches(samples: Floats) -> Floats:
    """In Hz for each whole frame, or 0 where it isn't voiced. YIN itself always gives a pitch."""
    frames = len(samples) // FRAME
    signal = np.pad(resample_poly(samples, _RATE, SAMPLE_RATE), (_STEP, _SPAN))
    pitch = librosa.yin(
        signal, fmin=60, fmax=450, sr=_RATE, frame_length=_SPAN, hop_length=_STEP, center=False
    )[:frames]
    now = np.arange(frames)[:, None] * _STEP + np.arange(2 * _STEP)
    a, b = signal[now], signal[now + np.rint(_RATE / pitch).astype(int)[:, None]]
    alike = (a * b).sum(axis=1) / (np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1) + 1e-6)
    return np.where(alike > _PERIODIC, pitch, 0).astype(np.float32)
