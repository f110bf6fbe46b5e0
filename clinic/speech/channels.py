"""What a recording's channels are: a microphone for each speaker, or copies of one sound."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from clinic.speech.activity import FRAMES_PER_SECOND, Mask, Track, frame_levels
from clinic.speech.audio import SAMPLE_RATE, Samples
from clinic.speech.echo import find_echoes
from clinic.speech.envelopes import MIN_RANGE_DB, SILENCE_DB, Envelope, smooth

_LEAD_DB = 12.0  # A channel this much louder than the rest holds its own speaker.
_CROSSTALK_DB = _LEAD_DB / 2  # This far under the loudest channel, a sound is someone else's.
_LOUD_DB = -20  # A frame above this, relative to its channel's peak, is loud.
_SMOOTHING_FRAMES = 9
_MIN_LEADING_FRAMES = FRAMES_PER_SECOND // 2
_MIN_LEADING_SHARE = 0.6  # One channel must lead in this share of the loud frames.
_DILATION_FRAMES, _CLOSING_FRAMES = 7, 9  # These keep a word's soft edges and gaps with it.
_BLOCK_SAMPLES = 60 * SAMPLE_RATE


def separate(channels: Samples, make_track: Callable[[Samples], Track] = Track.of) -> list[Track]:
    """Return a track for each speaker if each has a channel, and otherwise an empty list."""
    owned = find_own_channels(channels)
    tracks = [_remove_crosstalk(make_track(channels[n]), drowned) for n, drowned in owned.items()]
    spoken = [track for track in tracks if track.speech.any()]
    return spoken if len(spoken) > 1 else []


def find_own_channels(channels: Samples) -> dict[int, Mask]:
    """Find the channels that each have a speaker of their own; none unless there are several.

    Each one's number is returned with the frames in which it holds only someone else's sound.
    """
    if len(channels) < 2:
        return {}
    levels = np.stack([frame_levels(channel) for channel in channels])
    envelopes = [Envelope(smooth(level, _SMOOTHING_FRAMES)) for level in levels]
    active = [n for n, each in enumerate(envelopes) if each.peak - each.background > MIN_RANGE_DB]
    if len(active) < 2:
        return {}
    # Against each channel's own peaks, so that the microphones' gains don't matter.
    level = np.stack([envelopes[number].level - envelopes[number].peak for number in active])
    echoes = find_echoes(levels[active])
    level[echoes] = SILENCE_DB
    ranked = np.sort(level, axis=0)
    loudest, runner_up = ranked[-1], ranked[-2]
    loud = loudest > _LOUD_DB
    leading = (level == loudest) & (loudest - runner_up > _LEAD_DB) & loud
    owners = np.flatnonzero(leading.sum(axis=1) >= _MIN_LEADING_FRAMES)
    if len(owners) < 2 or leading.sum() < _MIN_LEADING_SHARE * loud.sum():
        return {}
    return {active[i]: echoes[i] | (level[i] < loudest - _CROSSTALK_DB) for i in owners}


def _remove_crosstalk(track: Track, drowned: Mask) -> Track:
    """Silence a channel's track where others leak into it but not where both speak."""
    own = ndimage.maximum_filter1d(~drowned & track.speech, _DILATION_FRAMES)
    own = ndimage.binary_closing(own, np.ones(_CLOSING_FRAMES, dtype=bool)) | own
    return track.without(track.speech & ~own)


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
