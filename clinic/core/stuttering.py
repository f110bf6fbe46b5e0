"""Stuttering within a word, as CHAT's notation writes it.

The marks stay in a word's text, so they are shown, corrected and exported with it.
"""

import re
from typing import NamedTuple

REPEATED_SOUNDS = re.compile(r"↫([^↫]*)↫")
"""Matches the repeated sounds of a word such as "↫b-b↫bus"."""

# One colon at a word's end, or before a capital, is punctuation.
_PROLONGED = re.compile(r"(?<=[^\W\d_])(?::{2,}|:(?=[a-z'’^↫-]))")
_BROKEN = re.compile(r"(?<=[^\W\d_]|:)\^+(?=[^\W\d_])")
_BLOCK = re.compile(r"≠+(?=[^\W\d_]|↫)")


class Stuttering(NamedTuple):
    """The counts of each kind of stuttering in one word."""

    part_word_repetitions: int = 0
    part_word_repetition_units: int = 0
    """The extra times that a sound was said: two in "b-b-bus"."""
    prolongations: int = 0
    blocks: int = 0
    broken_words: int = 0


def count_marks(marked: str) -> Stuttering:
    """Count each kind of stuttering in a word that is in CHAT's notation."""
    repetitions = REPEATED_SOUNDS.findall(marked)
    return Stuttering(
        part_word_repetitions=len(repetitions),
        part_word_repetition_units=sum(len(each.strip("-").split("-")) for each in repetitions),
        prolongations=len(_PROLONGED.findall(marked)),
        blocks=len(_BLOCK.findall(marked)),
        broken_words=len(_BROKEN.findall(marked)),
    )


def remove_marks(marked: str) -> str:
    """Remove CHAT's marks of stuttering from a word: "bus" for "↫b-b↫bu:s"."""
    for mark in (REPEATED_SOUNDS, _BLOCK, _BROKEN, _PROLONGED):
        marked = mark.sub("", marked)
    return marked
