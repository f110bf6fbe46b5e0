"""What a recording's channels are: a microphone for each speaker, or copies of one sound."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from clinic.speech.activity import FRAMES_PER_SECOND, Track, levels
from clinic.speech.audio import SAMPLE_RATE, Samples

_LEAD_DB = 12.0  # A channel this much louder than the rest holds its own speaker.
_BLOCK = 60 * SAMPLE_RATE


def separate(channels: Samples) -> list[Track]:
    """A track for each speaker if each has a channel; otherwise none."""
    if len(channels) < 2:
        return []
    smooth = ndimage.uniform_filter1d(10 ** (np.stack([levels(c) for c in channels]) / 10), 9)
    level = 10 * np.log10(np.maximum(smooth, 1e-10))
    # Against each channel's own peaks, so that the microphones' gains don't matter.
    peaks = np.percentile(level, 99.5, axis=1, keepdims=True)
    live = np.flatnonzero(peaks[:, 0] - np.percentile(level, 10, axis=1) > _LEAD_DB)
    if len(live) < 2:
        return []
    level = (level - peaks)[live]
    first, second = np.sort(level, axis=0)[[-1, -2]]
    loud = first > -20
    leading = (level == first) & (first - second > _LEAD_DB) & loud
    owners = np.flatnonzero(leading.sum(axis=1) >= FRAMES_PER_SECOND // 2)
    if len(owners) < 2 or leading.sum() < 0.6 * loud.sum():
        return []
    tracks = [_own_speech(channels[live[i]], level[i] < first - _LEAD_DB / 2) for i in owners]
    spoken = [track for track in tracks if track.speech.any()]
    return spoken if len(spoken) > 1 else []


def _own_speech(samples: Samples, drowned: np.ndarray) -> Track:
    """Silences others where they leak into this microphone, but not where both speak."""
    track = Track.of(samples)
    own = ndimage.maximum_filter1d(~drowned & track.speech, 7)
    own = ndimage.binary_closing(own, np.ones(9, dtype=bool)) | own
    leak = track.speech & ~own
    return replace(
        track, speech=track.speech & own, gain=np.where(leak, 0, track.gain).astype("f4")
    )


def mix(channels: Samples) -> Samples:
    """One signal. A channel wired the other way round is turned over, or it would cancel out."""
    if len(channels) == 1:
        return np.asarray(channels[0])
    starts = range(0, channels.shape[1], _BLOCK)
    blocks = (channels[:, start : start + _BLOCK].astype(np.float64) for start in starts)
    products = sum((block @ block.T for block in blocks), np.zeros((len(channels),) * 2))
    signs = np.where(products[products.diagonal().argmax()] < 0, -1, 1) / len(channels)
    return np.concatenate([(signs @ channels[:, s : s + _BLOCK]).astype(np.int16) for s in starts])
