"""Lessons: the teacher's logits for a side's words, which a tagger learns to imitate."""

from collections.abc import Sequence, Sized

import numpy as np
from numpy.typing import NDArray

from clinic.tagging.scheme import BOUNDARY_TAGS, MAX_REACH, Part

Lessons = NDArray[np.float16]
"""A row for each word, with the columns below. A word without a lesson has NaN in all."""

PART = slice(0, len(Part))
BOUNDARY = slice(PART.stop, PART.stop + BOUNDARY_TAGS)
REACH = slice(BOUNDARY.stop, BOUNDARY.stop + MAX_REACH)
IN_REPARANDUM = REACH.stop


def blank_lessons(words: int) -> Lessons:
    return np.full((words, IN_REPARANDUM + 1), np.nan, dtype=np.float16)


def split_lessons(lessons: Lessons, streams: Sequence[Sized]) -> list[Lessons]:
    """Divide the lessons of joined streams of words among those streams."""
    return np.split(lessons, np.cumsum([len(stream) for stream in streams[:-1]], dtype=int))
