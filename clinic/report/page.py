"""One analysis as a report. Its first page is the note; the transcript is not printed."""

from collections.abc import Sequence

from clinic.core.analysis import Analysis
from clinic.core.times import clock
from clinic.measures.catalogue import MEASURES
from clinic.measures.silences import Silence
from clinic.report import evidence, tables
from clinic.report.answers import answers_html, has_answers_to_show, with_remarks_as_written
from clinic.report.changes import changes_html
from clinic.report.figures import rates_figure
from clinic.report.html import document
from clinic.report.layout import to_html
from clinic.report.note import compose_note
from clinic.report.paragraph import paragraph
from clinic.report.scores import is_score_change, name_test
from clinic.report.timeline import timeline_figure
from clinic.report.transcript import blocks, silences_of
from clinic.scoring.sections import Sections
from clinic.screening.change import Change

_PRINTED = [
    "fragments_per_100_words",
    "utterance_mean_words",
    "mattr",
    "idea_density",
    "content_word_share",
    "words_per_turn",
    "short_pauses_per_100_words",
    "long_pauses_per_100_words",
    "attributable_silences",
    "gap_mean_seconds",
    "syllables_per_minute",
    "floor_share",
    "pitch_sd_semitones",
]


def report(
    analysis: Analysis, plotly_file: str | None = None, changes: Sequence[Change] = ()
) -> bytes:
    """Render the report as HTML. `changes` are those since the patient's last visit."""
    sections = Sections.of(analysis.version)
    silences = silences_of(analysis, sections)
    note = compose_note(analysis, sections, changes)
    return document(
        "report",
        plotly_file,
        analysis=analysis,
        note=note,
        note_html=to_html(note.body),
        paragraph=paragraph(analysis, changes),
        details=None if analysis.in_doubt else _details(analysis, sections, silences, changes),
        turns=blocks(analysis, silences),
    )


def _details(
    analysis: Analysis, sections: Sections, silences: Sequence[Silence], changes: Sequence[Change]
) -> dict[str, object]:
    """Gather the tables and charts that follow the first page."""
    tests = [
        (
            name_test(analysis, scored),
            _when(scored.start, scored.end),
            answers_html(with_remarks_as_written(scored, analysis.transcript)),
        )
        for scored in analysis.scores
        if has_answers_to_show(scored)
    ]
    return {
        "tests": tests,
        "changes": changes_html([each for each in changes if not is_score_change(each)]),
        "tasks": tables.tasks_html(analysis, sections),
        "quotes": evidence.word_finding_html(analysis, sections),
        "requests": evidence.clarification_html(analysis, sections),
        "rate_table": tables.rates_html(analysis),
        "rates": rates_figure(analysis),
        "timeline": timeline_figure(analysis, silences),
        "main_measures": tables.measures_html(analysis, _PRINTED),
        "all_measures": tables.measures_html(analysis, list(MEASURES)),
    }


def _when(start: float | None, end: float | None) -> str:
    return "" if start is None or end is None else f"{clock(start)} to {clock(end)}"
