"""One analysis as a report. It prints on two pages, without the transcript."""

from clinic.analysis import Analysis
from clinic.measures.catalogue import MEASURES
from clinic.report.figures import rates_figure, timeline_figure
from clinic.report.html import document, plot, tag
from clinic.report.summary import measures_html, summary_html
from clinic.report.transcript import transcript_html

_PRINTED = [
    "repairs_per_utterance",
    "fragments_per_100_words",
    "utterance_mean_words",
    "mattr",
    "words_per_turn",
    "short_pauses_per_100_words",
    "long_pauses_per_100_words",
    "gap_mean_seconds",
    "syllables_per_minute",
    "floor_share",
    "pitch_sd_semitones",
]


def report(analysis: Analysis, plotly_file: str | None = None) -> bytes:
    return document(
        analysis.recording,
        tag("h1", "Speech fluency: ", analysis.recording),
        summary_html(analysis),
        plot(rates_figure(analysis), "rates"),
        tag("h2", "Through the conversation"),
        plot(timeline_figure(analysis), "timeline"),
        tag("h2", "Language and timing"),
        measures_html(analysis, _PRINTED),
        tag("details", tag("summary", "All measures"), measures_html(analysis, list(MEASURES))),
        tag("details", tag("summary", "Transcript"), transcript_html(analysis)),
        tag("p", f"Made by {analysis.provenance}.", classes="quiet"),
        plotly_file=plotly_file,
    )
