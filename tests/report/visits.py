"""Small invented visits with hand-made tags, so that the report is tested without any model."""

import re
from dataclasses import replace
from html import unescape

from msgspec import structs

from clinic.core import administrations
from clinic.core.facts import Fact, Standing
from clinic.core.scores import NoPercentile, Percentile, ScoredTest
from clinic.core.transcript import Role, Transcript, Word
from clinic.core.visit import Visit
from clinic.formats.document import Document
from clinic.measures.row import FeatureRow
from clinic.pipeline.administrations import with_tests
from clinic.pipeline.assessment import measure_speakers
from clinic.screening.change import Change
from tests.builders import marked
from tests.exports.analyses import REFERENCE, analysis_of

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
    analysis = analysis_of(document, **provenance)
    if not tasks:
        return analysis
    with_given = replace(analysis, version=with_tests(analysis.version, (), None))
    return measure_speakers(with_given, REFERENCE, None)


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


def scored(number, cue, correct, *, kind=None, percentile=None, seconds=60, **fields):
    """Make a test's result by hand. Unless a `kind` is given, a cue of one letter is a letter."""
    kind = administrations.TestKind(kind or ("letter" if len(cue) == 1 else "category"))
    rules = "COWAT" if kind == "letter" else "CERAD"
    defaults = {"standing": Standing.PROPOSED, "rules": rules.lower(), "rules_label": rules}
    if percentile:
        source = "Tombaugh, Kozak and Rees 1999, Canada"
        defaults["percentile"] = Percentile(percentile, 0, 0, "tombaugh", source)
    elif correct is not None:
        defaults["no_percentile"] = NoPercentile.NO_NORMS
    test = administrations.Test(kind, cue, seconds=seconds)
    return ScoredTest(
        key=number, number=number, test=test, first=0, last=0, correct=correct, **defaults | fields
    )


def with_scores(*scores, totals=()):
    return replace(visit_of(), scores=scores, totals=totals)


def last_visit(number, before, after, *, date="2025-01-08", threshold=None):
    """Make the change in the score of the test with this number, since an unconfirmed one."""
    earlier = FeatureRow(visit=Visit(date=date), score=scored(1, "animals", before))
    later = FeatureRow(score=scored(number, "animals", after))
    return Change(earlier, later, "fluency_correct", before, after, threshold)


def text_of(html):
    """Return what a reader sees, with a space between a table's cells."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", " ", html))).split())
