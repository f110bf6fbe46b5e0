"""A side's tags as the classes that the network should give.

A word's target is a set of classes: one where its corpus gives the label, and more where not.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinic.core.transcript import RepairKind, Tags
from clinic.tagging.scheme import BOUNDARY_TAGS, EDITS, MAX_REACH, ONSETS, Part, boundary_tag
from clinic.training.corpora.labels import LabelledSide, Unlabelled
from clinic.training.lessons import Lessons, blank_lessons

IGNORED = -100
"""A target that adds nothing to the loss."""
_AFTER_ONSET = frozenset({Part.FLUENT, Part.MIDDLE, Part.END})


class Targets(NamedTuple):
    """What the network should predict. Each array has one row for each word."""

    part: NDArray[np.bool_]
    boundary: NDArray[np.bool_]
    reach: NDArray[np.int64]
    pos: NDArray[np.int64]
    in_reparandum: NDArray[np.int64]
    lessons: Lessons


def targets_of(side: LabelledSide, pos_numbers: Mapping[str, int]) -> Targets:
    unlabelled = np.array(side.unlabelled)
    reach = np.array([tag.reach for tag in side.tags])
    in_reparandum = np.zeros(len(reach), dtype=np.int64)
    for repair in side.repairs:
        in_reparandum[list(repair.reparandum)] = 1
    reach_known = unlabelled & (Unlabelled.REACH | Unlabelled.DISFLUENCY) == 0
    for onset in np.flatnonzero(~reach_known):
        in_reparandum[max(onset - MAX_REACH, 0) : onset + 1] = IGNORED
    return Targets(
        _ACCEPTED_PARTS[list(disfluency_parts(side.tags)), unlabelled],
        _accepted_boundaries(side.tags, unlabelled & Unlabelled.UTTERANCE_END > 0),
        np.where(reach_known & (reach > 0) & (reach <= MAX_REACH), reach - 1, IGNORED),
        np.array([pos_numbers.get(tag.pos, IGNORED) for tag in side.tags]),
        in_reparandum,
        blank_lessons(len(reach)) if side.lessons is None else side.lessons,
    )


def disfluency_parts(tags: Sequence[Tags]) -> Iterator[Part]:
    """Yield the part that each word plays in a disfluency."""
    repair_is_open = False
    for tag in tags:
        if not tag.in_repair:
            edit = Part.EDIT_IN_REPAIR if repair_is_open else Part.EDIT
            yield edit if tag.edit_term else Part.FLUENT
            continue
        repair_is_open = tag.closes is None
        if not tag.reach:
            yield Part.MIDDLE if repair_is_open else Part.END
        elif tag.closes is RepairKind.DELETE:
            yield Part.ONSET_DELETE
        else:
            yield Part.ONSET if repair_is_open else Part.ONSET_END


def _accepted_parts(part: Part, unlabelled: Unlabelled) -> set[Part]:
    if Unlabelled.DISFLUENCY in unlabelled:
        return set(Part)
    accepted = {part}
    if Unlabelled.EDIT_TERM in unlabelled:
        for alike in ({Part.FLUENT, Part.EDIT}, {Part.MIDDLE, Part.EDIT_IN_REPAIR}):
            if part in alike:
                accepted |= alike
    if Unlabelled.REPAIR_END in unlabelled:
        for group in (ONSETS, EDITS, _AFTER_ONSET):
            if accepted & group:
                accepted |= group
    return accepted


_ACCEPTED_PARTS = np.array(
    [
        [
            [each in _accepted_parts(part, Unlabelled(flags)) for each in Part]
            for flags in range(1 << len(Unlabelled))
        ]
        for part in Part
    ]
)
"""Whether an answer is accepted, as (true part, `Unlabelled` flags, answered part)."""


def _accepted_boundaries(tags: Sequence[Tags], end_unknown: NDArray[np.bool_]) -> NDArray[np.bool_]:
    ends = np.array([tag.ends_utterance for tag in tags])
    starts, start_unknown = np.append(True, ends[:-1]), np.append(False, end_unknown[:-1])
    accepted = np.zeros((len(tags), BOUNDARY_TAGS), dtype=bool)
    for start in (False, True):
        for end in (False, True):
            fits = (start_unknown | (starts == start)) & (end_unknown | (ends == end))
            accepted[:, boundary_tag(start, end)] = fits
    return accepted
