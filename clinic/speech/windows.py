"""Packing speech into 30-second windows, cut at silences and without the long ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from clinic.speech.activity import FRAMES_PER_SECOND, Floats, Mask, Track, true_runs

MAX_FRAMES = 29 * FRAMES_PER_SECOND  # Whisper drops a word that touches the window's very end.
_MARGIN_FRAMES = 12  # Silence that is kept on each side of speech.
_MIN_LAST_FRAMES = 4 * FRAMES_PER_SECOND  # A scrap alone is recognised badly.
_CUT_SEARCH_FRAMES = 6 * FRAMES_PER_SECOND  # Back from the end of a full window.
_SMOOTHING_FRAMES = 5
_QUIET_AND_LOUD_PERCENTILES, _CLEAR_DB = (5, 90), 32


@dataclass(frozen=True)
class AudioWindow:
    """The frames of a track that a recogniser reads at once, without its long silences."""

    track: Track
    frames: NDArray[np.int64]
    """The numbers of those frames in the track, in rising order."""

    @property
    def speech(self) -> Mask:
        return self.track.speech[self.frames]

    @property
    def speech_seconds(self) -> float:
        return int(self.speech.sum()) / FRAMES_PER_SECOND

    @property
    def is_clear(self) -> bool:
        """Whether the speech stands well above the background, as it does close to a microphone."""
        quiet, loud = np.percentile(self.track.level[self.frames], _QUIET_AND_LOUD_PERCENTILES)
        return bool(loud - quiet >= _CLEAR_DB)

    def samples(self) -> Floats:
        """Return the window's sound, between -1 and 1, with the gain applied."""
        pieces = np.split(self.frames, np.flatnonzero(np.diff(self.frames) > 1) + 1)
        return np.concatenate([self.track.levelled(p[0], p[-1] + 1) for p in pieces])

    def halves(self) -> tuple["AudioWindow", "AudioWindow"]:
        """Cut the window in two, at a silence in its middle half."""
        size = len(self.frames)
        cut = _best_cut(self, size // 4, size * 3 // 4)
        first, second = self.frames[:cut], self.frames[cut:]
        return AudioWindow(self.track, first), AudioWindow(self.track, second)


def frames_with_margins(wanted: Mask, allowed: Mask | bool = True) -> NDArray[np.int64]:
    """Return the numbers of the `wanted` frames, with margins around them where `allowed`."""
    return np.flatnonzero(ndimage.maximum_filter1d(wanted, 2 * _MARGIN_FRAMES + 1) & allowed)


def pack_windows(track: Track, wanted: Mask, allowed: Mask | bool = True) -> Iterator[AudioWindow]:
    """Divide the `wanted` frames and their margins into windows that a recogniser can read."""
    frames = frames_with_margins(wanted, allowed)
    while len(frames) > MAX_FRAMES:
        last = min(MAX_FRAMES, len(frames) - _MIN_LAST_FRAMES)
        cut = _best_cut(AudioWindow(track, frames[:last]), last - _CUT_SEARCH_FRAMES, last)
        yield AudioWindow(track, frames[:cut])
        frames = frames[cut:]
    if len(frames):
        yield AudioWindow(track, frames)


def _best_cut(window: AudioWindow, first: int, last: int) -> int:
    """Find the middle of the longest silence between two frames, or else the quietest moment."""
    frames = window.frames[first:last]
    silences = true_runs(~window.track.speech[frames])
    if not silences:
        level = ndimage.uniform_filter1d(window.track.level[frames], _SMOOTHING_FRAMES)
        return first + int(level.argmin())
    # Silences that hold both margins count as equally long, and the latest of them wins.
    start, end = max(silences, key=lambda run: (min(run[1] - run[0], 2 * _MARGIN_FRAMES), run[0]))
    return first + (start + end) // 2
