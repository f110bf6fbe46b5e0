"""The tag scheme as a grammar: which part a word plays, and what may follow what.

The constraints are Hough's. C1: a repair onset never begins an utterance. C2: a repair ends in
the utterance in which it began. C3: an abandoned utterance is no repair, so a reparandum never
reaches back across an utterance's start.
"""

from enum import IntEnum
from itertools import product
from typing import NamedTuple

MAX_REACH = 12
"""The furthest, in words, that a reparandum can start before its repair's onset."""


class Part(IntEnum):
    """The part that a word plays in a disfluency."""

    FLUENT = 0
    EDIT = 1
    EDIT_IN_REPAIR = 2
    ONSET = 3
    """The first of a repair's several words."""
    ONSET_END = 4
    """A one-word repair."""
    ONSET_DELETE = 5
    MIDDLE = 6
    END = 7


EDITS = frozenset({Part.EDIT, Part.EDIT_IN_REPAIR})
ONSETS = frozenset({Part.ONSET, Part.ONSET_END, Part.ONSET_DELETE})
CLOSERS = frozenset({Part.ONSET_END, Part.ONSET_DELETE, Part.END})
_LEAVES_OPEN = frozenset({Part.ONSET, Part.MIDDLE, Part.EDIT_IN_REPAIR})
_NEEDS_OPEN = frozenset({Part.MIDDLE, Part.END, Part.EDIT_IN_REPAIR})

BOUNDARY_TAGS = 4


def boundary_tag(starts: bool, ends: bool) -> int:
    """Return the class number for a word that starts or ends an utterance, or both, or neither."""
    return 2 * starts + ends


class TagState(NamedTuple):
    """A word's disfluency and utterance tags together."""

    part: Part
    starts: bool
    ends: bool
    only_edits: bool
    """The utterance has held nothing but edit terms, so there is nothing to repair yet."""

    def is_possible(self) -> bool:
        if self.starts:
            return (self.part, self.only_edits) in ((Part.FLUENT, False), (Part.EDIT, True))
        if self.only_edits:
            return self.part is Part.EDIT
        return not (self.ends and self.part in _LEAVES_OPEN)

    def may_follow(self, previous: "TagState") -> bool:
        if self.starts or previous.ends:
            return self.starts and previous.ends
        if self.only_edits != (previous.only_edits and self.part is Part.EDIT):
            return False
        if previous.only_edits and self.part in ONSETS:
            return False
        return (previous.part in _LEAVES_OPEN) == (self.part in _NEEDS_OPEN)


_FLAGS = (False, True)
STATES = tuple(
    state
    for values in product(Part, _FLAGS, _FLAGS, _FLAGS)
    if (state := TagState(*values)).is_possible()
)
BEFORE_FIRST_WORD = STATES.index(TagState(Part.FLUENT, starts=True, ends=True, only_edits=False))
