"""A visit's tasks and word-finding, each figure with the words behind it.

In the app a quote plays its sound and an answer's mark can be changed: player.js listens for both.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from clinic.core.analysis import Analysis
from clinic.core.tasks import Mark, TaskKind, task_label
from clinic.core.times import clock
from clinic.measures.catalogue import MEASURES
from clinic.measures.word_finding import Finding, Sign
from clinic.report.html import Macros, parts
from clinic.report.wording import NO_FIGURES, counted, listed
from clinic.scoring.fluency import FluencyScore
from clinic.scoring.picture import UNIT_COUNT
from clinic.scoring.sections import Section, Sections

_EVIDENCE = Macros("evidence")
_CONTEXT_WORDS = 7  # On each side of a quote's own words.
_MAX_QUOTES = 100  # For each kind of sign. The count is always whole.
_MARKS = {
    Mark.CORRECT: "correct",
    Mark.REPEAT: "repeat",
    Mark.INTRUSION: "intrusion",
    Mark.NO_ANSWER: "not counted",
}


class Quote(NamedTuple):
    clock: str
    before: str
    words: str
    after: str
    first: int
    last: int


def score_text(section: Section, speaker: str) -> str:
    """Word a task's score as a phrase, which is empty if it has none."""
    if picture := section.picture(speaker):
        rate = section.scores(speaker)["picture_units_per_100_words"] or 0
        return (
            f"{len(picture.mentions)} of {UNIT_COUNT} Cookie Theft units, {rate:.1f} per 100 words"
        )
    if fluency := section.fluency(speaker):
        repeats, intrusions = fluency.count(Mark.REPEAT), fluency.count(Mark.INTRUSION)
        letters = f" with {listed(fluency.letters)}" if fluency.letters.isalpha() else ""
        return (
            f"{fluency.count(Mark.CORRECT)} correct{letters}, {counted(repeats, 'repeat')}, "
            f"{counted(intrusions, 'intrusion')}"
        )
    return ""


def stretches_text(analysis: Analysis, section: Section) -> str:
    """Say when a named task took place, such as "1:05 to 2:10"."""
    spans = (
        analysis.transcript.span_of(own) for name, own in analysis.tasks if name == section.name
    )
    return "; ".join(f"{clock(span.start)} to {clock(span.end)}" for span in spans if span)


def tasks_html(analysis: Analysis, sections: Sections) -> Markup:
    """Show a line for each task: when, how much the patient said, and any score."""
    if analysis.in_doubt or not (analysis.tasks and analysis.patient):
        return Markup()
    patient = analysis.patient.name
    rows = (
        [
            task_label(part.name),
            stretches_text(analysis, part),
            len(part.conversation.streams.get(patient, ())),
            score_text(part, patient),
        ]
        for part in sections.parts
        if part.speakers
    )
    html = parts.table(["Task", "When", "Words", "Score"], rows)
    if analysis.version.tasks_proposed:
        html += parts.remark("The tasks were found automatically, and nobody has checked them.")
    return html


def section_html(analysis: Analysis, section: Section, *, editable: bool = False) -> Markup:
    """Show what a task's score rests on: each answer, or each unit."""
    if analysis.in_doubt or not analysis.patient:
        return Markup()
    patient = analysis.patient.name
    html = parts.paragraph(score) if (score := score_text(section, patient)) else Markup()
    if fluency := section.fluency(patient):
        html += _answers_html(fluency, editable=editable)
    elif picture := section.picture(patient):
        mentions = [(unit, own[0], own[-1]) for unit, own in picture.mentions.items()]
        html += _EVIDENCE.units(mentions, picture.missed, editable)
    elif section.kind is TaskKind.PICTURE:
        html += parts.remark(
            "Only the Cookie Theft picture gets a score. If this is it, name the task Cookie Theft."
        )
    return html


def _answers_html(fluency: FluencyScore, *, editable: bool) -> Markup:
    html = _EVIDENCE.answers(fluency.answers, _MARKS, editable)
    if quarters := fluency.by_quarter(Mark.CORRECT):
        return html + parts.remark(f"Correct in each 15 s: {', '.join(map(str, quarters))}.")
    if fluency.answers:
        return html + parts.remark("Without word times, answers after the minute count too.")
    return html


def word_finding_html(analysis: Analysis, sections: Sections, *, editable: bool = False) -> Markup:
    """Quote each of the patient's signs of word-finding trouble, from the whole recording."""
    if analysis.in_doubt:
        return parts.remark(NO_FIGURES)
    patient = analysis.patient.name if analysis.patient else None
    own = [finding for finding in sections.whole.findings if finding.speaker == patient]
    groups = [
        (MEASURES[sign].label, len(found), list(_quotes(analysis, found[:_MAX_QUOTES])))
        for sign in Sign
        if (found := [finding for finding in own if finding.sign is sign])
    ]
    return _EVIDENCE.quotes(groups, editable)


def _quotes(analysis: Analysis, findings: Sequence[Finding]) -> Iterator[Quote]:
    words = analysis.transcript.words

    def text(start: int, stop: int) -> str:
        """Join these words, with a stroke at each change of speaker."""
        return " ".join(
            ("/ " if i > first and words[i].speaker != words[i - 1].speaker else "") + words[i].text
            for i in range(start, stop)
        )

    for finding in findings:
        start, stop = finding.positions[0], finding.positions[-1] + 1
        first = max(finding.quote.start, start - _CONTEXT_WORDS)
        end = min(finding.quote.stop, stop + _CONTEXT_WORDS)
        span = words[first].around
        pieces = text(first, start), text(start, stop), text(stop, end)
        yield Quote(clock(span.start) if span else "", *pieces, first, end - 1)
