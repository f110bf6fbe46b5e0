"""The outline of a recording's sound, small enough to send to the browser whatever its length."""

import math
import wave
from functools import lru_cache
from pathlib import Path

import numpy as np

COLUMNS = 1500
"""The most levels in an outline: about one for each pixel of a wide window."""
_FULL_HEIGHT = 255
_LOUD_PERCENTILE = 99  # A door's slam must not make all the speech look faint.


def waveform(path: Path) -> bytes:
    """Return the level, from 0 to 255, of each equal part of a mono 16-bit WAV file.

    A level is the root mean square, since over a long part the peak is always the same.
    Each file is read once, a part at a time.
    """
    return _measure(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _measure(path: Path, _modified_ns: int) -> bytes:
    levels = []
    with wave.open(str(path)) as sound:
        part_frames = math.ceil(sound.getnframes() / COLUMNS)
        while frames := sound.readframes(part_frames):
            samples = np.frombuffer(frames, "<i2", len(frames) // 2).astype(np.float32)
            levels.append(math.sqrt(samples @ samples / max(len(samples), 1)))
    if not levels:
        return b""
    loud = max(float(np.percentile(levels, _LOUD_PERCENTILE)), 1)
    # The square root keeps a soft voice visible beside a loud one.
    heights = np.sqrt(np.minimum(np.array(levels) / loud, 1)) * _FULL_HEIGHT
    return bytes(heights.astype(np.uint8))
