"""The note that a clinician files, which is both the report's first page and the Word letter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.core.visit import Visit
from clinic.report.changes import describe_speech_changes
from clinic.report.layout import (
    Blanks,
    Bullets,
    Element,
    PrintedTable,
    Prose,
    Style,
    Subheading,
    cells,
)
from clinic.report.scores import tabulate_scores
from clinic.report.summary import describe_account, describe_unconfirmed, describe_who, list_notes
from clinic.report.tables import tabulate_counts
from clinic.report.verdicts import describe_screens
from clinic.report.wording import NO_DIAGNOSIS, NO_FIGURES
from clinic.scoring.sections import Sections
from clinic.screening.change import Change

_VISIT_LABELS = {
    "patient": "Patient code",
    "visit": "Date",
    "age": "Age",
    "sex": "Sex",
    "education": "Education, years",
    "examiner": "Examiner",
}
_NOT_GIVEN = "not given"


@dataclass(frozen=True)
class ClinicalNote:
    """A note's content. The `header` and the `footer` are repeated on every page."""

    title: str
    header: str
    body: Sequence[Element]
    footer: str


def compose_note(
    analysis: Analysis, sections: Sections, changes: Sequence[Change] = ()
) -> ClinicalNote:
    """Write the note. `changes` are those since the patient's last visit.

    The caveats come before the counts and the comment, so that neither can push them off the
    first page. The footer repeats the two that no page may be read without.
    """
    visit = analysis.visit
    body = [
        _tabulate_visit(visit),
        Subheading("Tests"),
        *_tests(analysis, changes),
        Subheading("Speech"),
        *_speech(analysis, sections, changes),
    ]
    if analysis.version.comment.strip():
        body += [Subheading("Clinician's comment"), Prose(analysis.version.comment, Style.COMMENT)]
    body.append(Blanks(["Name and role", "Signature", "Date signed"]))
    return ClinicalNote(
        title=f"Speech analysis: {analysis.recording}",
        header=f"Patient code: {visit.patient or _NOT_GIVEN}. Date: {visit.date or _NOT_GIVEN}.",
        body=body,
        footer=f"{describe_unconfirmed(analysis)} {NO_DIAGNOSIS}".strip(),
    )


def _tabulate_visit(visit: Visit) -> PrintedTable:
    details = visit.cells()
    values = (_NOT_GIVEN if details[n] in (None, "") else str(details[n]) for n in _VISIT_LABELS)
    header = cells(*_VISIT_LABELS.values())
    return PrintedTable("visit", header, [cells(*values)], (20, 14, 11, 11, 20, 24))


def _tests(analysis: Analysis, changes: Sequence[Change]) -> list[Element]:
    if analysis.in_doubt:
        return [Prose(NO_FIGURES)]
    return tabulate_scores(analysis, changes) or [Prose("No test is recorded for this visit.")]


def _speech(analysis: Analysis, sections: Sections, changes: Sequence[Change]) -> Iterator[Element]:
    yield from describe_screens(analysis, sections)
    if not analysis.in_doubt and (since := " ".join(describe_speech_changes(changes))):
        yield Prose(since)
    sources = [describe_who(analysis), *map(describe_account, analysis.provenance.accounts)]
    yield Bullets([*list_notes(analysis), *(f"{each.lead} {each.text}" for each in sources)])
    yield from tabulate_counts(analysis)
