"""Add the teacher's lessons to the corpora that a tagger is trained on."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clinic.core.errors import InputError
from clinic.core.lexicon import is_fragment
from clinic.languages import ENGLISH
from clinic.system.files import tagger_folder
from clinic.tagging.network import TaggingTask
from clinic.tagging.storage import load_model
from clinic.training.corpora.labels import LabelledSide
from clinic.training.lessons import Lessons, blank_lessons
from clinic.training.mixture import Corpus
from clinic.training.teacher.reader import Teacher
from clinic.training.teacher.stand_in import StandInTeacher
from clinic.training.teacher.storage import is_teacher

# Fragments change the tags of the words around them: so many words before, and so many after.
_BEFORE_FRAGMENT, _AFTER_FRAGMENT = 4, 7


def open_teacher(name: str) -> Teacher | StandInTeacher:
    """Load the teacher in a folder, or a tagger in its place, by its name or folder."""
    if is_teacher(Path(name)):
        return Teacher(Path(name))
    model = load_model(tagger_folder(name))
    if model.language is not ENGLISH:
        raise InputError(f"{name} is for {model.language.name}, so it can't teach English")
    if not {TaggingTask.DISFLUENCY, TaggingTask.UTTERANCE} <= set(model.network.shape.tasks):
        raise InputError(f"{name} can't teach, as it doesn't tag both disfluencies and utterances")
    return StandInTeacher(model)


def add_lessons(corpus: Corpus, teacher: Teacher | StandInTeacher) -> Corpus:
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
