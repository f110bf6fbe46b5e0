"""Packing speech into Whisper's 30-second windows, cut at silences and without the long ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from clinic.speech.activity import FRAMES_PER_SECOND, Floats, Mask, Track, runs

MAX_FRAMES = 29 * FRAMES_PER_SECOND  # Whisper drops a word that touches the window's very end.
_MARGIN = 12  # Frames of silence kept on each side of speech.


@dataclass(frozen=True)
class Window:
    track: Track
    frames: NDArray[np.int64]
    """The track's frame at each of the window's, in rising order."""

    @property
    def speech(self) -> Mask:
        return self.track.speech[self.frames]

    def samples(self) -> Floats:
        pieces = np.split(self.frames, np.flatnonzero(np.diff(self.frames) > 1) + 1)
        return np.concatenate([self.track.levelled(p[0], p[-1] + 1) for p in pieces])

    def halves(self) -> tuple["Window", "Window"]:
        size = len(self.frames)
        cut = _best_cut(self, size // 4, size * 3 // 4)
        return Window(self.track, self.frames[:cut]), Window(self.track, self.frames[cut:])


def around(wanted: Mask, allowed: Mask | bool = True) -> NDArray[np.int64]:
    """The `wanted` frames, with margins where `allowed`."""
    return np.flatnonzero(ndimage.maximum_filter1d(wanted, 2 * _MARGIN + 1) & allowed)


def pack(track: Track, wanted: Mask, allowed: Mask | bool = True) -> Iterator[Window]:
    """Windows that between them hold each of `around(wanted, allowed)` once."""
    frames = around(wanted, allowed)
    while len(frames) > MAX_FRAMES:
        # The last two windows share what is left, since a scrap alone is recognised badly.
        last = min(MAX_FRAMES, len(frames) - 4 * FRAMES_PER_SECOND)
        cut = _best_cut(Window(track, frames[:last]), last - 6 * FRAMES_PER_SECOND, last)
        yield Window(track, frames[:cut])
        frames = frames[cut:]
    if len(frames):
        yield Window(track, frames)


def _best_cut(window: Window, first: int, last: int) -> int:
    """The middle of the longest silence between two frames, or else the quietest moment."""
    frames = window.frames[first:last]
    silences = runs(~window.track.speech[frames])
    if not silences:
        return first + int(ndimage.uniform_filter1d(window.track.level[frames], 5).argmin())
    start, end = max(silences, key=lambda run: (min(run[1] - run[0], 2 * _MARGIN), run[0]))
    return first + (start + end) // 2
