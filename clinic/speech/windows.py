"""Packing speech into 30-second windows, cut at silences and without the long ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from clinic.speech.activity import (
    FRAMES_PER_SECOND,
    Floats,
    Mask,
    Track,
    fill_gaps,
    mask_of,
    true_runs,
)

MAX_FRAMES = 29 * FRAMES_PER_SECOND  # Whisper drops a word that touches the window's very end.
_MARGIN_FRAMES = 12  # Silence that is kept on each side of speech.
# A slow list is a run of short phrases with silences between them. Its words are misheard if they
# are moved as close together as others, or share a window with fluent talk.
_MIN_LIST_PHRASES, _MAX_LIST_PHRASE_FRAMES, _MIN_LIST_GAP_FRAMES = 5, 75, 25
_LIST_MARGIN_FRAMES = 25
_MIN_BESIDE_LIST_FRAMES = 2 * FRAMES_PER_SECOND  # Less stays in the list's window.
_MIN_LAST_FRAMES = 4 * FRAMES_PER_SECOND  # A scrap alone is recognised badly.
_CUT_SEARCH_FRAMES = 6 * FRAMES_PER_SECOND  # Back from the end of a full window.
_STOP_FRAMES = 8  # A shorter silence may lie inside a word or a phrase.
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

    @property
    def is_cut_short(self) -> bool:
        """Whether the recording stops in this window's speech, or too soon after it to tell."""
        is_last = self.frames[-1] + 1 == len(self.track.speech)
        return bool(is_last and self.speech[-_STOP_FRAMES:].any())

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
    in_lists = wanted & mask_of(_find_slow_lists(wanted), len(wanted))
    kept = ndimage.maximum_filter1d(wanted, 2 * _MARGIN_FRAMES + 1)
    kept |= ndimage.maximum_filter1d(in_lists, 2 * _LIST_MARGIN_FRAMES + 1)
    return np.flatnonzero(kept & allowed)


def pack_windows(track: Track, wanted: Mask, allowed: Mask | bool = True) -> Iterator[AudioWindow]:
    """Divide the `wanted` frames and their margins into windows that a recogniser can read."""
    for frames in _split_at_lists(frames_with_margins(wanted, allowed), wanted):
        while len(frames) > MAX_FRAMES:
            last = min(MAX_FRAMES, len(frames) - _MIN_LAST_FRAMES)
            cut = _best_cut(AudioWindow(track, frames[:last]), last - _CUT_SEARCH_FRAMES, last)
            yield AudioWindow(track, frames[:cut])
            frames = frames[cut:]
        if len(frames):
            yield AudioWindow(track, frames)


def _find_slow_lists(speech: Mask) -> list[tuple[int, int]]:
    """Find the first and end frames of each slow list."""
    phrases = true_runs(fill_gaps(speech, _MIN_LIST_GAP_FRAMES))
    is_short = np.array([end - start <= _MAX_LIST_PHRASE_FRAMES for start, end in phrases], bool)
    return [
        (phrases[first][0], phrases[stop - 1][1])
        for first, stop in true_runs(is_short)
        if stop - first >= _MIN_LIST_PHRASES
    ]


def _split_at_lists(frames: NDArray[np.int64], speech: Mask) -> list[NDArray[np.int64]]:
    """Split frames in the silences before and after each slow list, unless that leaves a scrap."""
    edges = {edge for run in _find_slow_lists(speech) for edge in run}
    cuts = [0]
    for (_, before), (after, _) in pairwise(true_runs(speech)):
        if before in edges or after in edges:
            cut = int(np.searchsorted(frames, (before + after) // 2))
            if min(cut - cuts[-1], len(frames) - cut) >= _MIN_BESIDE_LIST_FRAMES:
                cuts.append(cut)
    return np.split(frames, cuts[1:])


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
