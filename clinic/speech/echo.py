"""Finding a loudspeaker's echo: one channel's speech, a moment later, in another channel."""

from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy import ndimage

from clinic.speech.activity import FRAMES_PER_SECOND, Floats, Mask
from clinic.speech.envelopes import SILENCE_DB, Envelope, find_delay

# With less delay, the sound only crossed the room to a second microphone, where it is the softer.
_MIN_DELAY_FRAMES, _MAX_DELAY_FRAMES = 2, FRAMES_PER_SECOND
_LAGS = range(-_MAX_DELAY_FRAMES, _MAX_DELAY_FRAMES + 1)
_DEPTH_DB = 55.0  # Even a faint echo is recognised as words, once the gain has lifted it.
_LOUD_DB = -15  # The echo's gain is measured where its source is within this of its peak.
_SPREAD_FRAMES = 5  # Allows for an inexact delay.
_DECAY_DB_PER_FRAME = 1.5  # As in a room with an RT60 of 0.8 s.
_MARGIN_DB = 6.0  # A sound this far over the expected echo is the channel's own speaker.


def find_echoes(levels: Floats) -> Mask:
    """Mark each (channel, frame) of these levels in which there is only another channel's echo."""
    envelopes = [replace(Envelope.of_levels(level), depth_db=_DEPTH_DB) for level in levels]
    echoes = np.zeros(levels.shape, dtype=bool)
    for (_, source), (number, channel) in permutations(enumerate(envelopes), 2):
        delay = _find_echo_delay(source, channel)
        if delay is not None:
            expected = _predict_echo(source, channel, delay)
            echoes[number] |= channel.level < expected + _MARGIN_DB
    return echoes


def _find_echo_delay(source: Envelope, channel: Envelope) -> int | None:
    """Find the frames by which `channel` repeats `source`, if it does."""
    delay = find_delay(source, channel, _LAGS)
    if delay is not None and delay <= -_MIN_DELAY_FRAMES:
        # The stronger echo goes the other way, but both ends of a call may have a loudspeaker.
        delay = find_delay(source, channel, range(_MIN_DELAY_FRAMES, _LAGS.stop))
    return delay if delay is not None and delay >= _MIN_DELAY_FRAMES else None


def _predict_echo(source: Envelope, channel: Envelope, delay: int) -> Floats:
    """Compute the level that the echo of `source` has in each frame of `channel`."""
    delayed = np.concatenate([np.full(delay, SILENCE_DB), source.level[:-delay]])
    gain = np.median((channel.level - delayed)[delayed > source.peak + _LOUD_DB])
    delayed = np.where(delayed > source.floor, delayed, SILENCE_DB)
    # Each sound dies away at a steady rate, and the loudest of those remains is what is heard.
    decay = _DECAY_DB_PER_FRAME * np.arange(len(delayed))
    ringing = np.maximum.accumulate(delayed + decay) - decay
    return np.asarray(ndimage.maximum_filter1d(ringing, _SPREAD_FRAMES) + gain)
