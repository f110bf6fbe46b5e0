"""A side as a list of labelled words, into which new words can be spliced."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clinic.core.transcript import RepairKind, Tags
from clinic.tagging.features import Token
from clinic.training.corpora.labels import LabelledSide, Unlabelled
from clinic.training.lessons import Lessons, blank_lessons

NO_LESSON = blank_lessons(1)[0]


class LabelledWord(NamedTuple):
    """One word of a side."""

    token: Token
    tags: Tags
    unlabelled: Unlabelled = Unlabelled.NOTHING
    lesson: Lessons = NO_LESSON


def rows_of(side: LabelledSide) -> list[LabelledWord]:
    lessons = [NO_LESSON] * len(side.tokens) if side.lessons is None else side.lessons
    return list(map(LabelledWord, side.tokens, side.tags, side.unlabelled, lessons))


def with_rows(side: LabelledSide, rows: Iterable[LabelledWord]) -> LabelledSide:
    """Return the side with these words in place of its own."""
    tokens, tags, unlabelled, lessons = zip(*rows, strict=True)
    return LabelledSide(
        side.name, list(tokens), list(tags), list(unlabelled), np.array(lessons), side.language
    )


def fluent_stretch(
    rows: Sequence[LabelledWord], fluent: Sequence[bool], target: int
) -> tuple[int, int]:
    """Find the first and last of the fluent words around the target, within its utterance."""
    first = last = target
    while not rows[first].tags.starts_utterance and fluent[first - 1]:
        first -= 1
    while not rows[last].tags.ends_utterance and fluent[last + 1]:
        last += 1
    return first, last


def prepend(new: list[LabelledWord], old: list[LabelledWord]) -> list[LabelledWord]:
    """Put `new` before `old`. The first new word takes over the start of any utterance or turn."""
    token, tags, *_ = old[0]
    head = new[0]._replace(
        token=new[0].token._replace(others=token.others),
        tags=replace(new[0].tags, starts_utterance=tags.starts_utterance),
    )
    resumed = old[0]._replace(
        token=token._replace(others=0),
        tags=replace(tags, starts_utterance=False),
        lesson=NO_LESSON,
    )
    return [head, *new[1:], resumed, *old[1:]]


def fluent_words(side: LabelledSide) -> list[bool]:
    """Say of each word whether it is known to be outside every repair and edit term."""
    taken_back = {position for repair in side.repairs for position in repair.reparandum}
    return [
        tags.disfluency == "f"
        and position not in taken_back
        and Unlabelled.DISFLUENCY not in unlabelled
        for position, (tags, unlabelled) in enumerate(zip(side.tags, side.unlabelled, strict=True))
    ]


def make_repair(
    reparandum: list[LabelledWord],
    interregnum: list[LabelledWord],
    repair: Sequence[LabelledWord],
    kind: RepairKind,
) -> list[LabelledWord]:
    """Put new words before a side's own, and tag those as their repair. A delete's is one word."""
    tagged = []
    for n, row in enumerate(repair):
        tags = replace(
            row.tags,
            reach=len(reparandum) + len(interregnum) if n == 0 else 0,
            in_repair=True,
            closes=kind if n == len(repair) - 1 else None,
        )
        tagged.append(row._replace(tags=tags, lesson=NO_LESSON))
    return prepend(reparandum + interregnum, tagged)
