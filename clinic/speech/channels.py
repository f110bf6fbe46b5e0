"""What a recording's channels are: a microphone for each speaker, or copies of one sound."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from clinic.speech.activity import FRAMES_PER_SECOND, POWER_FLOOR, Mask, Track, frame_levels
from clinic.speech.audio import SAMPLE_RATE, Samples

_LEAD_DB = 12.0  # A channel this much louder than the rest holds its own speaker.
_CROSSTALK_DB = _LEAD_DB / 2  # This far under the loudest channel, a sound is someone else's.
_MIN_RANGE_DB = 12.0  # Nobody speaks into a channel whose peak is nearer its background.
_LOUD_DB = -20  # A frame above this, relative to its channel's peak, is loud.
_PEAK_PERCENTILE, _BACKGROUND_PERCENTILE = 99.5, 10
_SMOOTHING_FRAMES = 9
_MIN_LEADING_FRAMES = FRAMES_PER_SECOND // 2
_MIN_LEADING_SHARE = 0.6  # One channel must lead in this share of the loud frames.
_DILATION_FRAMES, _CLOSING_FRAMES = 7, 9  # These keep a word's soft edges and gaps with it.
_BLOCK_SAMPLES = 60 * SAMPLE_RATE


def separate(channels: Samples) -> list[Track]:
    """Return a track for each speaker if each has a channel, and otherwise an empty list."""
    if len(channels) < 2:
        return []
    power = 10 ** (np.stack([frame_levels(channel) for channel in channels]) / 10)
    smoothed = ndimage.uniform_filter1d(power, _SMOOTHING_FRAMES)
    level = 10 * np.log10(np.maximum(smoothed, POWER_FLOOR))
    peaks = np.percentile(level, _PEAK_PERCENTILE, axis=1, keepdims=True)
    backgrounds = np.percentile(level, _BACKGROUND_PERCENTILE, axis=1)
    active = np.flatnonzero(peaks[:, 0] - backgrounds > _MIN_RANGE_DB)
    if len(active) < 2:
        return []
    # Against each channel's own peaks, so that the microphones' gains don't matter.
    level = (level - peaks)[active]
    ranked = np.sort(level, axis=0)
    loudest, runner_up = ranked[-1], ranked[-2]
    loud = loudest > _LOUD_DB
    leading = (level == loudest) & (loudest - runner_up > _LEAD_DB) & loud
    owners = np.flatnonzero(leading.sum(axis=1) >= _MIN_LEADING_FRAMES)
    if len(owners) < 2 or leading.sum() < _MIN_LEADING_SHARE * loud.sum():
        return []
    tracks = [
        _remove_crosstalk(channels[active[i]], level[i] < loudest - _CROSSTALK_DB) for i in owners
    ]
    spoken = [track for track in tracks if track.speech.any()]
    return spoken if len(spoken) > 1 else []


def _remove_crosstalk(samples: Samples, drowned: Mask) -> Track:
    """Build a channel's track, silenced where others leak into it but not where both speak."""
    track = Track.of(samples)
    own = ndimage.maximum_filter1d(~drowned & track.speech, _DILATION_FRAMES)
    own = ndimage.binary_closing(own, np.ones(_CLOSING_FRAMES, dtype=bool)) | own
    crosstalk = track.speech & ~own
    gain = np.where(crosstalk, 0, track.gain).astype(np.float32)
    return replace(track, speech=track.speech & own, gain=gain)


def mix(channels: Samples) -> Samples:
    """Mix (channel, sample) to mono, inverting any channel that would cancel the others out."""
    count, length = channels.shape
    if count == 1:
        return np.asarray(channels[0])
    blocks = [channels[:, at : at + _BLOCK_SAMPLES] for at in range(0, length, _BLOCK_SAMPLES)]
    products = np.zeros((count, count))
    for block in blocks:
        floats = block.astype(np.float64)
        products += floats @ floats.T
    strongest = products.diagonal().argmax()
    weights = np.where(products[strongest] < 0, -1, 1) / count
    return np.concatenate([(weights @ block).astype(np.int16) for block in blocks])
