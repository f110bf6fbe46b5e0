"""Add the teacher's lessons to the corpora that a tagger is trained on."""

from dataclasses import replace

import numpy as np

from clinic.core.lexicon import is_fragment
from clinic.training.corpora.labels import LabelledSide
from clinic.training.lessons import Lessons, blank_lessons
from clinic.training.mixture import Corpus
from clinic.training.teacher.reader import Teacher

# Fragments change the tags of the words around them: so many words before, and so many after.
_BEFORE_FRAGMENT, _AFTER_FRAGMENT = 4, 7


def add_lessons(corpus: Corpus, teacher: Teacher) -> Corpus:
    """Give each side of a corpus the teacher's logits. Single turns keep to their own labels.

    The teacher reads only a side's last version. Where there are two, that one has no fragments.
    """
    if corpus.is_turns:
        return corpus
    taught = teacher.teach([versions[-1].tokens for versions in corpus.sides])
    sides = [
        [replace(side, lessons=_lessons_for(side, lessons)) for side in versions]
        for versions, lessons in zip(corpus.sides, taught, strict=True)
    ]
    return replace(corpus, sides=sides)


def _lessons_for(side: LabelledSide, lessons: Lessons) -> Lessons:
    """Fit lessons to a side that may have fragments which the teacher's version of it lacked."""
    if len(lessons) == len(side.tokens):
        return lessons
    fragments = np.array([is_fragment(token.text) for token in side.tokens])
    fitted = blank_lessons(len(fragments))
    fitted[~fragments] = lessons
    for position in np.flatnonzero(fragments):
        fitted[max(position - _BEFORE_FRAGMENT, 0) : position + 1 + _AFTER_FRAGMENT] = np.nan
    return fitted
