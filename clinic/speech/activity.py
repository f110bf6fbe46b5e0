"""Where in a track someone speaks: Silero's judgement, with its edges moved to the signal's."""

import threading
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage, signal

from clinic.speech.audio import SAMPLE_RATE, Samples

FRAME = 320
"""Samples in a frame: 20 ms, which is also Whisper's time step."""
FRAMES_PER_SECOND = SAMPLE_RATE // FRAME

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

_BLOCK = 60 * SAMPLE_RATE  # Long recordings become floats only a minute at a time.
_SILERO_FRAME = 512
_TARGET_DB = -20.0
_MAX_LIFT_DB = 30.0
_UNSURE = 10  # Frames at the end of a track, which Silero judges again once more has come.
_ONE_AT_A_TIME = threading.Lock()  # Silero keeps its state inside the model.
_ABOVE_HUM = signal.butter(2, 120, "highpass", fs=SAMPLE_RATE, output="sos")


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and the end, exclusive, of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def bridge(mask: Mask, frames: int) -> Mask:
    """The mask with its gaps shorter than `frames` filled."""
    bridged = mask.copy()
    for start, end in runs(~mask):
        if end - start < frames and start > 0 and end < len(mask):
            bridged[start:end] = True
    return bridged


def levels(samples: Samples) -> Floats:
    """Each whole frame's power in dB below full scale, without hum and rumble."""
    powers = [np.zeros(0)]
    state = np.zeros((len(_ABOVE_HUM), 2))
    whole = samples[: len(samples) // FRAME * FRAME]
    for start in range(0, len(whole), _BLOCK):
        block, state = signal.sosfilt(_ABOVE_HUM, whole[start : start + _BLOCK] / 32768, zi=state)
        powers.append(np.square(block).reshape(-1, FRAME).mean(axis=1))
    return (10 * np.log10(np.concatenate(powers) + 1e-10)).astype(np.float32)


@dataclass(frozen=True)
class Track:
    """One mono signal, with what is known of each of its frames."""

    samples: Samples
    level: Floats
    gain: Floats
    """The factor that brings soft and loud speakers to one level."""
    voice: Floats
    """Silero's probability of speech."""
    speech: Mask

    @classmethod
    def of(cls, samples: Samples) -> "Track":
        return cls.empty().extended(samples)

    @classmethod
    def empty(cls) -> "Track":
        none = np.zeros(0, np.float32)
        return cls(np.zeros(0, np.int16), none, none, none, np.zeros(0, dtype=bool))

    def extended(self, more: Samples) -> "Track":
        """With more samples at its end."""
        if len(more) < FRAME:
            return self
        samples = np.concatenate([self.samples, more]) if len(self.samples) else more
        level = levels(samples)
        gain, known = _gain(level), self.voice[:-_UNSURE]
        voice = np.concatenate([known, _voice(samples, gain, len(known))])
        return Track(samples, level, gain, voice, _speech(level, voice))

    def since(self, frame: int) -> "Track":
        by_frame = self.level[frame:], self.gain[frame:], self.voice[frame:], self.speech[frame:]
        return Track(self.samples[frame * FRAME :], *by_frame)

    def levelled(self, start: int, end: int) -> Floats:
        """The samples of these frames, between -1 and 1, with the gain applied."""
        return _amplified(self.samples, self.gain, start, end)


def _amplified(samples: Samples, gain: Floats, start: int, end: int) -> Floats:
    frames = samples[start * FRAME : end * FRAME].reshape(-1, FRAME)
    return np.clip(frames * (gain[start:end, None] / np.float32(32768)), -1, 1).ravel()


def _gain(level: Floats) -> Floats:
    """Follows the loudest sound within a second or so, and never lifts mere background to it."""
    peaks = ndimage.maximum_filter1d(level, FRAMES_PER_SECOND + 1)
    loud, quiet = np.percentile(peaks, 90), np.percentile(level, 10)
    floor = min(max(loud - _MAX_LIFT_DB, quiet + 25), loud)
    followed = ndimage.uniform_filter1d(np.maximum(peaks, floor), FRAMES_PER_SECOND)
    return np.asarray(10 ** ((_TARGET_DB - followed) / 20), dtype=np.float32)


@cache
def _silero() -> Any:
    """The TorchScript model. The ONNX one would need a runtime that sends telemetry."""
    threads = torch.get_num_threads()
    from silero_vad import load_silero_vad

    torch.set_num_threads(threads)  # Importing silero_vad leaves torch with one thread.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return load_silero_vad()


@torch.inference_mode()
def _voice(samples: Samples, gain: Floats, known: int) -> Floats:
    """Of the frames after the `known` ones. Silero reads frame by frame, so many stretches go
    through it side by side.
    """
    wanted = len(gain) - known
    step, warm_up, rows = min(20 * FRAMES_PER_SECOND, wanted), 2 * FRAMES_PER_SECOND, 32
    centres = (np.arange(warm_up, warm_up + step) * FRAME + FRAME // 2) // _SILERO_FRAME
    blocks = []
    for first in range(known, len(gain), step * rows):
        starts = range(first, min(first + step * rows, len(gain)), step)
        batch = np.zeros((len(starts), (warm_up + step) * FRAME), dtype=np.float32)
        for row, start in zip(batch, starts, strict=True):
            stretch = _amplified(
                samples, gain, max(start - warm_up, 0), min(start + step, len(gain))
            )
            row[max(warm_up - start, 0) * FRAME :][: len(stretch)] = stretch
        with _ONE_AT_A_TIME:
            chances = _silero().audio_forward(torch.from_numpy(batch), SAMPLE_RATE)
        blocks.append(chances.numpy()[:, centres].ravel())
    return np.concatenate(blocks)[:wanted]


def _speech(level: Floats, voice: Floats) -> Mask:
    """Frames in or beside what Silero calls speech that stand out from the background."""
    heard = ndimage.binary_propagation(voice > 0.5, mask=voice > 0.25)
    # Silero answers late, so a word's first sound may lie just before what it marks.
    near = (
        heard
        | np.concatenate([ndimage.maximum_filter1d(heard, 5)[2:], [False, False]])[: len(heard)]
    )
    smooth = ndimage.uniform_filter1d(level, 3)
    background = ndimage.minimum_filter1d(ndimage.uniform_filter1d(level, 7), 6 * FRAMES_PER_SECOND)
    peak = ndimage.maximum_filter1d(smooth, FRAMES_PER_SECOND // 2)
    threshold = np.maximum(np.minimum(background + 7, peak - 10), peak - 40)
    speech = bridge(near & (level > threshold), 6)
    return np.asarray(ndimage.binary_opening(speech, np.ones(3, dtype=bool)))
