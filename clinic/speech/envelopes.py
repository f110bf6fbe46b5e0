"""Comparing sounds by their envelopes: how the level rises and falls from frame to frame.

An envelope survives another codec, microphone or room, where the waveform doesn't.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from clinic.speech.activity import (
    FRAMES_PER_SECOND,
    POWER_FLOOR,
    Floats,
    Mask,
    fill_gaps,
    frame_levels,
)
from clinic.speech.audio import Samples

SILENCE_DB = 10 * float(np.log10(POWER_FLOOR))
MIN_RANGE_DB = 12.0
"""Nobody speaks into a microphone whose peak is nearer than this to its background."""

_SMOOTHING_FRAMES = 5
_PEAK_PERCENTILE, _BACKGROUND_PERCENTILE = 99.5, 10
# Someone who says only a few words in a long visit doesn't reach the peak's percentile.
_FEW_WORDS_FRAMES, _FEW_WORDS_RANGE_DB = FRAMES_PER_SECOND // 2, 30.0
_TALK_OVER_BACKGROUND_DB = 8.0
_TALK_GAP_FRAMES = 10
_SYLLABLE_FRAMES = 25  # Slower changes of level come from the turns, and not from the words.
_MIN_SHARED_FRAMES = 2 * FRAMES_PER_SECOND
_MIN_LIKENESS = 0.3
_NEAR_BEST = 0.9
# Chance likeness falls with the root of the number of syllables, so the score is their product.
# Unrelated real speech scored 5.1 at most, at its best lag. Among a few lags it scores less.
_SYLLABLES_PER_SECOND = 8
_MIN_SCORE, _MIN_SCORE_OF_FEW_LAGS = 6.5, 5.0


def smooth(level: Floats, frames: int) -> Floats:
    """Average the power over this many frames, along the last axis, and return it in dB."""
    power = ndimage.uniform_filter1d(10 ** (level / 10), frames)
    return np.asarray(10 * np.log10(np.maximum(power, POWER_FLOOR)))


@dataclass(frozen=True)
class Envelope:
    """The level of one channel's frames."""

    level: Floats
    """In dB below full scale."""
    depth_db: float = 25.0
    """How far under the peak a sound still counts as talk."""

    @classmethod
    def of(cls, samples: Samples) -> "Envelope":
        return cls.of_levels(frame_levels(samples))

    @classmethod
    def of_levels(cls, level: Floats) -> "Envelope":
        if not len(level):
            level = np.full(1, SILENCE_DB, np.float32)
        return cls(smooth(level, _SMOOTHING_FRAMES))

    @cached_property
    def background(self) -> float:
        return float(np.percentile(self.level, _BACKGROUND_PERCENTILE))

    @cached_property
    def peak(self) -> float:
        """The level of the loudest syllables."""
        usual = float(np.percentile(self.level, _PEAK_PERCENTILE))
        if usual - self.background > MIN_RANGE_DB:
            return usual
        rare = float(np.sort(self.level)[-_FEW_WORDS_FRAMES:][0])
        return rare if rare - self.background > _FEW_WORDS_RANGE_DB else usual

    @property
    def is_silent(self) -> bool:
        """Whether it holds nothing but steady noise."""
        return float(self.level.max()) - self.background < _TALK_OVER_BACKGROUND_DB

    @cached_property
    def floor(self) -> float:
        """The level above which somebody is probably talking."""
        return max(self.peak - self.depth_db, self.background + _TALK_OVER_BACKGROUND_DB)

    @cached_property
    def talk(self) -> Mask:
        return fill_gaps(self.level > self.floor, _TALK_GAP_FRAMES)

    @cached_property
    def syllables(self) -> Floats:
        """The quick changes of level during talk, in dB around zero."""
        level = np.maximum(self.level, self.floor).astype(np.float64)
        return np.asarray(level - ndimage.uniform_filter1d(level, _SYLLABLE_FRAMES))


def find_delay(first: Envelope, second: Envelope, lags: range | None = None) -> int | None:
    """Find how many frames later `second` has the same speech as `first`. None if it hasn't.

    Only the `lags` are tried, if any are given.
    """
    from scipy import signal  # It is slow to import, and a recording of one channel needs none.

    def correlate(ours: Floats | Mask, theirs: Floats | Mask) -> Floats:
        return np.asarray(signal.correlate(theirs.astype(float), ours.astype(float), method="fft"))

    ours, theirs = first.syllables, second.syllables
    every_lag = signal.correlation_lags(len(theirs), len(ours))
    shared = np.maximum(correlate(first.talk, second.talk), 1)
    # Like a correlation coefficient, but what one says while the other is silent doesn't lower it.
    energy = correlate(ours**2, second.talk) * correlate(first.talk, theirs**2)
    likeness = correlate(ours, theirs) / np.sqrt(np.maximum(energy, 1))
    score = np.minimum(likeness, 1) * np.sqrt(shared / FRAMES_PER_SECOND * _SYLLABLES_PER_SECOND)
    score[(shared < _MIN_SHARED_FRAMES) | (likeness < _MIN_LIKENESS)] = 0
    if lags is not None:
        score[(every_lag < lags.start) | (every_lag >= lags.stop)] = 0
    if score.max() < (_MIN_SCORE if lags is None else _MIN_SCORE_OF_FEW_LAGS):
        return None
    # The score is flat around a perfect match, so the likeness itself picks the very frame.
    near_best = score >= _NEAR_BEST * score.max()
    return int(every_lag[np.where(near_best, likeness, 0).argmax()])
