"""Voice activity detection: Silero's judgement, with its edges moved to the signal's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage

from clinic.speech import silero
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE, Samples
from clinic.speech.filters import HUM_MEMORY_SAMPLES, remove_hum

FRAME = 320
"""Samples in a frame: 20 ms, which is also Whisper's time step."""
FRAMES_PER_SECOND = SAMPLE_RATE // FRAME

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

POWER_FLOOR = 1e-10
"""Keeps the level of digital silence finite, at -100 dB."""

_BLOCK_SAMPLES = 60 * SAMPLE_RATE  # Long recordings become floats only a minute at a time.

# Automatic gain control.
_TARGET_DB = -20.0
_MAX_LIFT_DB = 30.0  # Beyond the gain of the loud parts.
_LOUD_PERCENTILE, _QUIET_PERCENTILE = 90, 10
_MIN_PEAK_OVER_QUIET_DB = 25  # A lower peak may be mere background.

# Silero.
_STRETCH_FRAMES = 20 * FRAMES_PER_SECOND
_WARM_UP_FRAMES = 2 * FRAMES_PER_SECOND  # Read before each stretch, to settle the model's state.
_PROVISIONAL_FRAMES = 10  # A track's last frames are judged again once more has come.
# Hysteresis: speech must reach Silero's default threshold, and extends while above the lower one.
_HIGH_PROBABILITY, _LOW_PROBABILITY = 0.5, 0.25
_LATENCY_FRAMES = 4  # Silero answers late: a word's first sound may lie before what it marks.

# The level that speech must exceed, and the spans over which background and peak are taken.
_OVER_BACKGROUND_DB = 2.5  # More would cut the soft ends of words in noise, and so add pauses.
_MIN_UNDER_PEAK_DB, _MAX_UNDER_PEAK_DB = 10, 40
_BACKGROUND_FRAMES, _BACKGROUND_SMOOTHING_FRAMES = 6 * FRAMES_PER_SECOND, 7
_PEAK_FRAMES, _PEAK_SMOOTHING_FRAMES = FRAMES_PER_SECOND // 2, 3
_MIN_SILENCE_FRAMES, _MIN_SPEECH_FRAMES = 6, 3

# A breath or click is short, far under the loudest sound nearby, and no clear speech to Silero.
_MAX_BREATH_FRAMES, _MIN_BREATH_UNDER_PEAK_DB, _MAX_BREATH_PROBABILITY = 40, 22, 0.8
_NEARBY_FRAMES = 3 * FRAMES_PER_SECOND


def true_runs(mask: Mask) -> list[tuple[int, int]]:
    """Return the start and the exclusive end of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def mask_of(stretches: Iterable[tuple[int, int]], frames: int) -> Mask:
    """Build a mask that is true from the start to the exclusive end of each stretch."""
    mask = np.zeros(frames, dtype=bool)
    for start, end in stretches:
        mask[start:end] = True
    return mask


def fill_gaps(mask: Mask, frames: int) -> Mask:
    """Fill the mask's inner gaps that are shorter than `frames`."""
    bridged = mask.copy()
    for start, end in true_runs(~mask):
        if end - start < frames and start > 0 and end < len(mask):
            bridged[start:end] = True
    return bridged


def frame_levels(samples: Samples) -> Floats:
    """Compute each whole frame's power in dB below full scale, without hum and rumble."""
    powers = [np.zeros(0)]
    whole = samples[: len(samples) // FRAME * FRAME]
    for start in range(0, len(whole), _BLOCK_SAMPLES):
        before = min(start, HUM_MEMORY_SAMPLES)
        block = remove_hum(whole[start - before : start + _BLOCK_SAMPLES] / FULL_SCALE)[before:]
        powers.append(np.square(block).reshape(-1, FRAME).mean(axis=1))
    return (10 * np.log10(np.concatenate(powers) + POWER_FLOOR)).astype(np.float32)


@dataclass(frozen=True)
class Track:
    """One mono signal, with what is known of each of its frames."""

    samples: Samples
    level: Floats
    """Each frame's power in dB below full scale."""
    gain: Floats
    """Each frame's factor that brings soft and loud speakers to one level."""
    speech_probability: Floats
    """Silero's own judgement, of which `speech` is the refined form."""
    speech: Mask
    obscured: Mask | None = None
    """The frames whose pitch may be that of music, if the track had any."""

    @classmethod
    def of(cls, samples: Samples) -> "Track":
        return cls.empty().extended(samples)

    @classmethod
    def empty(cls) -> "Track":
        none = np.zeros(0, np.float32)
        return cls(np.zeros(0, np.int16), none, none, none, np.zeros(0, dtype=bool))

    def extended(self, more: Samples) -> "Track":
        """Return a copy of this track with more samples at its end."""
        if len(more) < FRAME:
            return self
        samples = np.concatenate([self.samples, more]) if len(self.samples) else more
        level = frame_levels(samples)
        gain = _automatic_gain(level)
        known = self.speech_probability[:-_PROVISIONAL_FRAMES]
        probability = np.concatenate([known, _speech_probability(samples, gain, len(known))])
        return Track(samples, level, gain, probability, _speech_mask(level, probability))

    def since(self, frame: int) -> "Track":
        """Return the part of this track from `frame` on."""
        return Track(
            self.samples[frame * FRAME :],
            self.level[frame:],
            self.gain[frame:],
            self.speech_probability[frame:],
            self.speech[frame:],
            None if self.obscured is None else self.obscured[frame:],
        )

    def without(self, frames: Mask) -> "Track":
        """Return a copy in which these frames are no speech, and are silent to a recogniser."""
        gain = np.where(frames, 0, self.gain).astype(np.float32)
        return replace(self, speech=self.speech & ~frames, gain=gain)

    def is_breath(self, start: int, end: int) -> bool:
        """Say whether these frames, although marked as speech, are more like a breath or click."""
        nearby = self.level[max(start - _NEARBY_FRAMES, 0) : end + _NEARBY_FRAMES]
        return bool(
            end - start <= _MAX_BREATH_FRAMES
            and nearby.max() - self.level[start:end].max() >= _MIN_BREATH_UNDER_PEAK_DB
            and self.speech_probability[start:end].mean() <= _MAX_BREATH_PROBABILITY
        )

    def levelled(self, start: int, end: int) -> Floats:
        """Return the samples of these frames, between -1 and 1, with the gain applied."""
        return _apply_gain(self.samples, self.gain, start, end)


def _apply_gain(samples: Samples, gain: Floats, start: int, end: int) -> Floats:
    frames = samples[start * FRAME : end * FRAME].reshape(-1, FRAME)
    return np.clip(frames * (gain[start:end, None] / np.float32(FULL_SCALE)), -1, 1).ravel()


def _automatic_gain(level: Floats) -> Floats:
    """Compute each frame's factor that brings the loudest sound nearby to the target level."""
    peaks = ndimage.maximum_filter1d(level, FRAMES_PER_SECOND + 1)
    loud, quiet = np.percentile(peaks, _LOUD_PERCENTILE), np.percentile(level, _QUIET_PERCENTILE)
    floor = min(max(loud - _MAX_LIFT_DB, quiet + _MIN_PEAK_OVER_QUIET_DB), loud)
    followed = ndimage.uniform_filter1d(np.maximum(peaks, floor), FRAMES_PER_SECOND)
    return np.asarray(10 ** ((_TARGET_DB - followed) / 20), dtype=np.float32)


def _speech_probability(samples: Samples, gain: Floats, known: int) -> Floats:
    """Compute Silero's probability of speech for each frame after the first `known`.

    It starts afresh for each stretch, so a long silence or noise doesn't colour all that follows.
    """
    stretches = []
    for start in range(known, len(gain), _STRETCH_FRAMES):
        end, first = min(start + _STRETCH_FRAMES, len(gain)), start - _WARM_UP_FRAMES
        sound = _apply_gain(samples, gain, max(first, 0), end)
        sound = np.pad(sound, (max(-first, 0) * FRAME, 0))  # Silence precedes the track.
        centres = np.arange(start - first, end - first) * FRAME + FRAME // 2
        by_chunk = silero.speech_probabilities(torch.from_numpy(sound)).numpy()
        stretches.append(by_chunk[centres // silero.CHUNK_SAMPLES])
    return np.concatenate(stretches)


def _speech_mask(level: Floats, probability: Floats) -> Mask:
    """Mark the frames in or just before Silero's speech that stand out from the background."""
    detected = ndimage.binary_propagation(
        probability > _HIGH_PROBABILITY, mask=probability > _LOW_PROBABILITY
    )
    candidates = detected.copy()
    for shift in range(1, _LATENCY_FRAMES + 1):
        candidates[:-shift] |= detected[shift:]
    # So near the end, too little follows to look ahead in.
    candidates[-_LATENCY_FRAMES // 2 :] = detected[-_LATENCY_FRAMES // 2 :]

    background = ndimage.minimum_filter1d(
        ndimage.uniform_filter1d(level, _BACKGROUND_SMOOTHING_FRAMES), _BACKGROUND_FRAMES
    )
    peak = ndimage.maximum_filter1d(
        ndimage.uniform_filter1d(level, _PEAK_SMOOTHING_FRAMES), _PEAK_FRAMES
    )
    threshold = np.clip(
        background + _OVER_BACKGROUND_DB, peak - _MAX_UNDER_PEAK_DB, peak - _MIN_UNDER_PEAK_DB
    )
    speech = fill_gaps(candidates & (level > threshold), _MIN_SILENCE_FRAMES)
    return np.asarray(ndimage.binary_opening(speech, np.ones(_MIN_SPEECH_FRAMES, dtype=bool)))
