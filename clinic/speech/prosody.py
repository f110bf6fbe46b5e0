"""Each word's pitch and loudness."""

import numpy as np

from clinic.speech.activity import FRAME, Track
from clinic.speech.pitch import STEPS_PER_FRAME, fundamental_frequency

_BLOCK_FRAMES = 1500
_MIN_VOICED_STEPS = 6


class Prosody:
    """A track's pitch and level, frame by frame."""

    def __init__(self, track: Track) -> None:
        self._level = track.level
        starts = range(0, len(track.level), _BLOCK_FRAMES)
        blocks = (track.samples[at * FRAME : (at + _BLOCK_FRAMES) * FRAME] for at in starts)
        self._f0 = np.concatenate([fundamental_frequency(b.astype(np.float32)) for b in blocks])

    def of(self, start: int, end: int) -> tuple[float | None, float]:
        """Return these frames' median pitch in Hz (None if too few are voiced) and level in dB."""
        f0 = self._f0[start * STEPS_PER_FRAME : end * STEPS_PER_FRAME]
        voiced = f0[f0 > 0]
        pitch = round(float(np.median(voiced)), 1) if len(voiced) >= _MIN_VOICED_STEPS else None
        mean_power = np.mean(10 ** (self._level[start:end] / 10))
        return pitch, round(float(10 * np.log10(mean_power)), 1)
