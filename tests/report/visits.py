"""Small invented visits with hand-made tags, so that the report is tested without any model."""

from dataclasses import replace

from msgspec import structs

from clinic.core.facts import Fact
from clinic.core.transcript import Role, Transcript, Word
from clinic.formats.document import Document
from tests.builders import marked
from tests.exports.analyses import analysis_of

ROLES = {"Doctor": Role.CLINICIAN, "Ann": Role.PATIENT}
TALK = [
    ("Doctor", "How did you sleep?"),
    ("Ann", "{F Um, } [ I + I ] slept until [ Monday + Tuesday ] morning."),
]
"""Ann says 8 words, with one filled pause, one repetition and one revision."""
ANIMALS = [
    ("Doctor", "Name as many animals as you can in one minute.", "animals"),
    ("Ann", "Dog, cat, horse, dog, table.", "animals"),
]


def visit_of(turns=TALK, *, timed=False, roles=ROLES, left_out=(), **provenance):
    """Analyse turns of (speaker, Switchboard's markup) or (speaker, markup, task).

    If `timed`, a word takes half a second, and two seconds pass between turns.
    """
    words, marks, tasks, clock = [], [], {}, 0.0
    for speaker, markup, *task in turns:
        texts, tags = marked(markup)
        marks += [*tags[:-1], replace(tags[-1], ends_utterance=True)]
        for text in texts:
            if task:
                tasks[len(words)] = task[0]
            words.append(Word(text, speaker, *((clock, clock + 0.5) if timed else ())))
            clock += 0.5
        clock += 2
    document = Document(Transcript(tuple(words)), roles, tuple(marks), tasks, frozenset(left_out))
    return analysis_of(document, **provenance)


def with_fact(analysis, topic, standing):
    return replace(analysis, version=analysis.version.with_fact(Fact(topic, standing)))


def with_screen(analysis, **fields):
    """Give the patient's screen these values."""
    speakers = tuple(
        replace(each, screen=structs.replace(each.screen, **fields))
        if each is analysis.patient
        else each
        for each in analysis.speakers
    )
    return replace(analysis, speakers=speakers)
