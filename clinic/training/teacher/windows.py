"""The overlapping windows in which a teacher reads a long stream."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_BEFORE, _AFTER = 10, 8  # Positions at a window's edges that serve only as context.
_POSITIONS_PER_BATCH = 1024


def window_batches(
    total: int, longest: int
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.bool_]]]:
    """Yield (window, step) positions that cover `total`, and which of them have context before.

    Store the results in this order. Each window then overwrites the last one's end, which had
    little context after it.
    """
    window, per_batch = min(longest, total), _POSITIONS_PER_BATCH // longest
    starts = np.array([*range(0, total - window, longest - _BEFORE - _AFTER), total - window])
    for first in range(0, len(starts), per_batch):
        rows = starts[first : first + per_batch, None] + np.arange(window)
        yield rows, (np.arange(window) >= _BEFORE) | (rows[:, :1] == 0)
