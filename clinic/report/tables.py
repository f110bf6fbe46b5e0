"""The tables of a visit's counts, rates and measures."""

from collections.abc import Iterable

from markupsafe import Markup

from clinic.core.analysis import Analysis, Speaker
from clinic.core.method import Method
from clinic.core.plurals import counted
from clinic.core.reference import COUNTS
from clinic.core.screens import NOT_A_DIAGNOSIS
from clinic.core.tasks import task_label
from clinic.measures.catalogue import MEASURES
from clinic.report.html import parts
from clinic.report.layout import Element, PrintedCell, PrintedTable, Prose, Style, to_html
from clinic.report.summary import screened_counts, shown_speakers, title_of
from clinic.report.wording import NO_FIGURES, feature_label, in_sentence, listed, shown_percentile
from clinic.scoring.sections import Section, Sections
from clinic.screening.counts import REVISED, REVISED_PARTS, SIGNS

_DIRECTION = "Here a high percentile is more disfluent, whereas for a test a low one is poor."
_PER_TASK = ("words", "edit_terms", "repairs", "long_pauses", *SIGNS)


def count_labels(names: Iterable[str]) -> str:
    """List counts by their labels, as in "repetitions and revisions"."""
    return listed(in_sentence(count_label(name)) for name in names)


def count_label(count: str) -> str:
    return "Revisions with false starts" if count == REVISED else MEASURES[count].label


def is_like_the_reference(analysis: Analysis) -> bool:
    """Say whether the visit was measured as the reference group was, so that its range applies."""
    provenance = analysis.provenance
    if not analysis.reference.typical:
        return False
    return not analysis.reference.mismatch(Method.of(provenance), provenance.recipe.language)


def shown_counts(analysis: Analysis) -> tuple[str, ...]:
    """Name the counts of disfluency as the analysis's reference group combines them."""
    if REVISED not in analysis.reference.screened:
        return tuple(name for name in COUNTS if analysis.speakers[0].measures[name] is not None)
    return (*(name for name in COUNTS if name not in REVISED_PARTS), REVISED)


def counts_html(analysis: Analysis) -> Markup:
    return to_html(tabulate_counts(analysis))


def tabulate_counts(analysis: Analysis) -> list[Element]:
    """Tabulate the patient's disfluency and word-finding: each count, its rate and percentile."""
    if analysis.in_doubt:
        return []
    speaker = shown_speakers(analysis)[0]
    counts = screened_counts(speaker)
    if counts.keys() >= set(REVISED_PARTS):
        counts = counts | {REVISED: sum(counts[name] for name in REVISED_PARTS)}
    words = counts["words"]
    typical = analysis.reference.typical if is_like_the_reference(analysis) else {}

    def row(name: str) -> list[PrintedCell]:
        percentile = speaker.screen.percentiles.get(name)
        if name in SIGNS and counts[name] == 1:
            percentile = None  # One event says too little to rank anyone by.
        return [
            PrintedCell(count_label(name)),
            PrintedCell(str(counts[name]), is_bold=True),
            PrintedCell(f"{100 * counts[name] / words:.1f}" if words else ""),
            PrintedCell("{:.1f} to {:.1f}".format(*typical[name][::2]) if name in typical else ""),
            PrintedCell(shown_percentile(percentile, counts[name])),
        ]

    def table(title: str, names: Iterable[str]) -> PrintedTable:
        header = [
            PrintedCell(title),
            PrintedCell("Count"),
            PrintedCell("Per 100", "words"),
            PrintedCell("Usual"),
            PrintedCell("Percentile", "High is poor"),
        ]
        rows = [row(name) for name in names if name in counts]
        return PrintedTable("counts", header, rows, (33, 12, 15, 20, 20))

    tables = [table("Disfluency", shown_counts(analysis)), table("Word-finding", SIGNS)]
    remark = "Word lists and other tests are not in these counts."
    if (group := analysis.reference).name:
        remark += (
            " A percentile is among people like this speaker who said as much. Usual is the middle "
            f"90% of the whole reference group: {group.name}. {group.description} {NOT_A_DIAGNOSIS}"
        )
    return [
        Prose(_DIRECTION, lead=f"{speaker.name}, in {counted(words, 'word')}."),
        *(each for each in tables if each.rows),
        Prose(remark, Style.QUIET),
    ]


def rates_html(analysis: Analysis) -> Markup:
    """Tabulate each speaker's disfluency in the whole recording."""
    if analysis.in_doubt:
        return Markup()
    speakers = shown_speakers(analysis)

    def cell(speaker: Speaker, name: str) -> object:
        rate, low, high = (
            speaker.measures[f"{name}_per_100_words{end}"] for end in ("", "_low", "_high")
        )
        if rate is None:
            return "not measured"
        return parts.own_rate(speaker.measures[name], rate, low, high)

    rows = ([MEASURES[n].label, *(cell(speaker, n) for speaker in speakers)] for n in COUNTS)
    table = parts.table(["In the whole recording", *map(title_of, speakers)], rows)
    return table + parts.remark("Each count, its rate per 100 words, and the rate's 95% interval.")


def measures_html(analysis: Analysis, names: list[str]) -> Markup:
    """Tabulate these measures with any percentiles, skipping those that nobody has."""
    if analysis.in_doubt:
        return parts.remark(NO_FIGURES)
    speakers = shown_speakers(analysis)

    def cell(speaker: Speaker, name: str) -> str:
        if (value := speaker.measures[name]) is None:
            return ""
        text = f"{value:.3g}" if value < 1000 else f"{value:.0f}"
        compared = MEASURES[name].counted or name
        # The other table has those that are compared in connected speech alone.
        if compared in (*COUNTS, *SIGNS) or MEASURES[name].unit == "count":
            return text
        percentile = shown_percentile(speaker.screen.percentiles.get(compared))
        return f"{text} (percentile {percentile})" if percentile else text

    rows = ([feature_label(name), *(cell(each, name) for each in speakers)] for name in names)
    return parts.table(["", *map(title_of, speakers)], (row for row in rows if any(row[1:])))


def _main_counts(section: Section, speaker: str) -> str:
    values = section.measures(speaker)
    counts = (
        f"{in_sentence(MEASURES[name].label)} {values[name]:.0f}"
        for name in _PER_TASK
        if values[name]
    )
    return ", ".join(counts) or "no words"


def section_measures_html(section: Section, speaker: str) -> Markup:
    """Show a speaker's main counts in one task, in a line."""
    return parts.remark(f"{speaker}: {_main_counts(section, speaker)}.")


def tasks_html(analysis: Analysis, sections: Sections) -> Markup:
    """Tabulate the patient's main counts in each task of connected speech."""
    if analysis.in_doubt or not (analysis.tasks and analysis.patient):
        return Markup()
    rows = [
        [task_label(part.name), _main_counts(part, analysis.patient.name)]
        for part in sections.parts
        if part.speakers and part.kind.is_connected_speech
    ]
    return parts.table(["Task", title_of(analysis.patient)], rows) if rows else Markup()
