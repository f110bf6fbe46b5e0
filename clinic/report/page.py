"""One analysis as a report. Its first page is the note; the transcript is not printed."""

from collections.abc import Sequence

from clinic.core.analysis import Analysis
from clinic.core.tasks import task_label
from clinic.measures.catalogue import MEASURES
from clinic.measures.silences import Silence
from clinic.report import evidence, note, summary, tables, verdicts
from clinic.report.figures import rates_figure, task_figure
from clinic.report.html import document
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
    return document(
        "report",
        plotly_file,
        analysis=analysis,
        paragraph=note.paragraph(analysis, sections, changes),
        screen=verdicts.screen_html(analysis, sections),
        task_table=evidence.tasks_html(analysis, sections),
        counts=tables.counts_html(analysis),
        reliability=summary.who_html(analysis) + summary.account_html(analysis),
        cautions=summary.notes_html(analysis),
        details=None if analysis.in_doubt else _details(analysis, sections, silences, changes),
        turns=blocks(analysis, silences),
    )


def _details(
    analysis: Analysis, sections: Sections, silences: Sequence[Silence], changes: Sequence[Change]
) -> dict[str, object]:
    """Gather the tables and charts that follow the first page."""
    tasks = [
        (
            task_label(part.name),
            evidence.stretches_text(analysis, part),
            evidence.section_html(analysis, part)
            + tables.section_measures_html(part, analysis.patient.name),
            task_figure(part, analysis.patient.name),
        )
        for part in sections.parts
        if analysis.tasks and analysis.patient and part.speakers
    ]
    return {
        "changes": note.changes_html(changes),
        "tasks": tasks,
        "quotes": evidence.word_finding_html(analysis, sections),
        "rate_table": tables.rates_html(analysis),
        "rates": rates_figure(analysis),
        "timeline": timeline_figure(analysis, silences),
        "main_measures": tables.measures_html(analysis, _PRINTED),
        "all_measures": tables.measures_html(analysis, list(MEASURES)),
    }
