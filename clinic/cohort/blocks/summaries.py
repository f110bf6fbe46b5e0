"""Reduce a block's frames or words to what a model reads: one vector, or a bounded sequence."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from clinic.cohort.blocks.speech import SOUND, TAGS

Floats = NDArray[np.float32]

SEGMENT_FRAMES = 50
"""The acoustic frames whose statistics make one step of a sequence, which is half a second."""
MAX_STEPS = 1000
"""A longer sequence is cut down to runs of steps from all through it, to bound the memory."""
_RUN_STEPS = 40
_SEGMENT_STATISTICS: tuple[Callable[..., Floats], ...] = (np.mean, np.std, np.min, np.max)
_PITCH_PERCENTILES = (5, 25, 50, 75, 95)
_PITCH_COPIES = 4  # The pitch columns are repeated, or the many spectral ones would drown them.


def summarise(block: str, steps: Floats) -> NDArray[np.float64]:
    """Summarise a block's (step, feature) values as one vector, regardless of their order."""
    if block == SOUND:
        summary = _summarise_sound(steps)
    elif block == TAGS:
        # Square roots even out the variance of rare marks and common ones.
        summary = np.sqrt(steps.mean(axis=0))
    else:
        summary = steps.mean(axis=0)
    return summary.astype(float)


def _summarise_sound(frames: Floats) -> Floats:
    voiced = frames[frames[:, -2] > 0]
    return np.concatenate(
        [
            voiced[:, :-2].mean(axis=0),
            frames.mean(axis=0),
            frames.std(axis=0),
            np.abs(np.diff(frames, axis=0)).mean(axis=0),
            np.tile(np.percentile(voiced[:, -1], _PITCH_PERCENTILES), _PITCH_COPIES),
        ],
        dtype=np.float32,
    )


def as_sequence(block: str, steps: Floats) -> NDArray[np.float16]:
    """Return the (step, input) values that the fusion network reads."""
    if block == SOUND:
        count = len(steps) // SEGMENT_FRAMES
        segments = steps[: count * SEGMENT_FRAMES].reshape(count, SEGMENT_FRAMES, -1)
        steps = np.hstack([statistic(segments, axis=1) for statistic in _SEGMENT_STATISTICS])
    if len(steps) > MAX_STEPS:
        starts = np.linspace(0, len(steps) - _RUN_STEPS, MAX_STEPS // _RUN_STEPS).astype(int)
        steps = steps[(starts[:, None] + np.arange(_RUN_STEPS)).ravel()]
    return steps.astype(np.float16)
