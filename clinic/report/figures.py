"""The figures of one analysis, and of many."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from html import escape
from typing import Any, NamedTuple

from plotly.graph_objects import Figure

from clinic.core.analysis import Analysis
from clinic.core.tasks import Mark, task_label
from clinic.core.times import clock
from clinic.core.transcript import RepairKind
from clinic.formats.tables.cells import Cell
from clinic.measures.catalogue import MEASURES
from clinic.measures.silences import LONG_SECONDS, Silence
from clinic.report.summary import is_like_the_reference, shown_speakers, title_of
from clinic.report.wording import feature_label
from clinic.scoring.fluency import BIN_SECONDS, SECONDS
from clinic.scoring.sections import Section
from clinic.screening.subject import COUNTS

COLOURS = ("#2f7ed8", "#e08a00", "#2a9d8f", "#b065c9", "#e5484d", "#8a8f98")
GRID = "rgba(136, 136, 136, 0.2)"
_CLEAR = "rgba(0, 0, 0, 0)"
_EVENTS = {
    "Filler or aside": ("circle", COLOURS[1]),
    "Repetition": ("square", COLOURS[0]),
    "Revision": ("diamond", COLOURS[4]),
    "False start": ("x", COLOURS[3]),
    "Long silence": ("line-ns-open", COLOURS[5]),
}
_TIMELINE_SLOTS = 200  # Points nearer than this allows would hide each other, and slow the page.
_DATE_LABELS = 4  # Across a plot's width. More would overprint.
_TICK_SECONDS = (5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MAX_TICKS = 10
_TASK_RATES = ("edit_terms", "repairs", "word_searches", "empty_words", "dont_knows", "long_pauses")
_KINDS = dict(zip(RepairKind, ("Repetition", "Revision", "False start"), strict=True))


def as_text(text: object) -> str:
    """Plotly reads tags, links among them, and %{fields} in any label."""
    return re.sub(r"[%$]", lambda match: f"&#{ord(match[0])};", escape(str(text), quote=False))


def figure(
    traces: Sequence[Mapping[str, Any]],
    height: int,
    x: Mapping[str, Any],
    y: Mapping[str, Any],
    **layout: Any,
) -> Figure:
    axis = {"gridcolor": GRID, "zeroline": False, "automargin": True, "ticklabelstandoff": 5}
    plain = {
        "template": "none",
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "font": {"family": "system-ui, sans-serif"},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "modebar": {"bgcolor": _CLEAR, "color": COLOURS[5], "activecolor": COLOURS[0]},
    }
    return Figure(list(traces), plain | {"xaxis": axis | dict(x), "yaxis": axis | dict(y)} | layout)


def _intervals(rows: Sequence[tuple[Mapping[str, Any], str]]) -> dict[str, Any]:
    """Error bars for each row's measure, where it has an interval."""

    def reach(end: str) -> list[float | None]:
        return [
            None if row.get(name + end) is None else abs(row[name + end] - row[name])
            for row, name in rows
        ]

    return {"array": reach("_high"), "arrayminus": reach("_low"), "thickness": 1.5, "width": 3}


def rates_figure(analysis: Analysis) -> Figure:
    speakers, rows = shown_speakers(analysis), list(range(len(COUNTS)))
    typical = [analysis.reference.typical[name] for name in COUNTS]
    band = {
        "type": "bar",
        "name": "Reference, middle 90%",
        "orientation": "h",
        "y": rows,
        "base": [low for low, _, _ in typical],
        "x": [high - low for low, _, high in typical],
        "marker": {"color": GRID},
        "hoverinfo": "skip",
    }
    points = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": as_text(title_of(speaker)),
            "y": [row + 0.6 * (n + 0.5) / len(speakers) - 0.3 for row in rows],
            "x": [speaker.measures[f"{name}_per_100_words"] for name in COUNTS],
            "error_x": _intervals([(speaker.measures, f"{name}_per_100_words") for name in COUNTS]),
            "marker": {"color": COLOURS[n], "size": 9, "symbol": n},
            "hovertemplate": "%{x:.1f} per 100 words",
        }
        for n, speaker in enumerate(speakers)
    ]
    labels = {"tickvals": rows, "ticktext": [MEASURES[name].label for name in COUNTS]}
    x = {"title": "Per 100 words, with 95% intervals", "rangemode": "tozero"}
    traces = [band, *points] if is_like_the_reference(analysis) else points
    return figure(traces, 300, x, labels | {"autorange": "reversed", "showgrid": False})


def task_figure(section: Section, speaker: str) -> Figure | None:
    """A fluency task's answers by time, or any other's rates. None if there is nothing to draw."""
    if fluency := section.fluency(speaker):
        quarters = [
            f"{start} to {start + BIN_SECONDS} s" for start in range(0, SECONDS, BIN_SECONDS)
        ]
        marks = {Mark.CORRECT: COLOURS[0], Mark.REPEAT: COLOURS[1], Mark.INTRUSION: COLOURS[4]}
        bars = [
            {
                "type": "bar",
                "name": mark.title(),
                "x": quarters,
                "y": counts,
                "marker_color": colour,
            }
            for mark, colour in marks.items()
            if (counts := fluency.by_quarter(mark))
        ]
        y = {"title": "Answers", "tickformat": "d"}
        return figure(bars, 190, {"showgrid": False}, y, barmode="stack") if bars else None
    if speaker not in section.speakers:
        return None
    values = section.measures(speaker)
    names = [name for name in _TASK_RATES if values[name] is not None]
    bar = {
        "type": "bar",
        "x": [MEASURES[name].label for name in names],
        "y": [values[f"{name}_per_100_words"] for name in names],
        "text": [f"{values[name]:.0f}" for name in names],
        "marker_color": COLOURS[0],
        "hovertemplate": "%{text} in all, %{y:.1f} per 100 words<extra></extra>",
    }
    return figure(
        [bar], 170, {"showgrid": False}, {"title": "Per 100 words", "rangemode": "tozero"}
    )


class _Event(NamedTuple):
    position: int
    """That of its word, or of the word after a silence."""
    place: float
    """In seconds; without word times, in words."""
    speaker: str


def _events(analysis: Analysis, silences: Sequence[Silence]) -> dict[str, list[_Event]]:
    transcript = analysis.transcript

    def at_words(positions: Iterable[int]) -> list[_Event]:
        words = ((i, transcript.words[i]) for i in positions if i not in analysis.left_out)
        if not transcript.has_word_times:
            return [_Event(i, i + 1, word.speaker) for i, word in words]
        return [_Event(i, word.start, word.speaker) for i, word in words if word.start is not None]

    events = {"Filler or aside": at_words(i for i, t in enumerate(transcript.tags) if t.edit_term)}
    for kind, name in _KINDS.items():
        events[name] = at_words(r.reparandum[0] for r in transcript.repairs if r.kind is kind)
    events["Long silence"] = [
        _Event(each.next_word, each.span.start, each.span.speaker)
        for each in silences
        if each.next_word and each.next_word not in analysis.left_out
        if each.span.duration >= LONG_SECONDS
    ]
    return events


def timeline_figure(analysis: Analysis, silences: Sequence[Silence]) -> Figure:
    """Each point's `customdata` is the position of its word. Without times, x is that too."""
    transcript, speakers = analysis.transcript, shown_speakers(analysis)
    lanes = {speaker.name: lane for lane, speaker in enumerate(speakers)}
    timed = transcript.has_word_times
    length = max(s.end for s in transcript.spans if s) if timed else len(transcript.words)
    traces = []
    for row, (name, events) in enumerate(_events(analysis, silences).items()):
        slots = {(e.speaker, e.place * _TIMELINE_SLOTS // (length or 1)): e for e in events[::-1]}
        shown = [event for event in reversed(slots.values()) if event.speaker in lanes]
        quotes = (transcript.words[event.position : event.position + 5] for event in shown)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": [round(event.place, 2) for event in shown],
                "y": [lanes[event.speaker] + 0.15 * (row - 2) for event in shown],
                "customdata": [event.position for event in shown],
                "text": [as_text(" ".join(word.text for word in quote)) for quote in quotes],
                "marker": {"symbol": _EVENTS[name][0], "color": _EVENTS[name][1], "size": 8},
                "hovertemplate": "%{text} ...",
            }
        )
    y = {"tickvals": list(lanes.values()), "ticktext": [as_text(title_of(s)) for s in speakers]}
    y |= {"range": [len(lanes) - 0.5, -0.5], "showgrid": False}
    x: dict[str, Any] = {"title": "Words into the conversation", "rangemode": "tozero"}
    if timed:
        step = next(
            (each for each in _TICK_SECONDS if length / each <= _MAX_TICKS), _TICK_SECONDS[-1]
        )
        ticks = list(range(0, int(length) + step, step))
        x = {"tickvals": ticks, "ticktext": list(map(clock, ticks)), "rangemode": "tozero"}
    return figure(traces, 90 + 60 * len(lanes), x, y, shapes=list(_task_bands(analysis)))


def _task_bands(analysis: Analysis) -> Iterator[dict[str, Any]]:
    for name, positions in analysis.tasks:
        start, end = positions.start + 0.5, positions.stop + 0.5
        if analysis.transcript.has_word_times and (span := analysis.transcript.span_of(positions)):
            start, end = span.start, span.end
        label = {"text": as_text(task_label(name)), "textposition": "bottom center"}
        yield {
            **{"type": "rect", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1},
            **{"fillcolor": "rgba(53, 132, 228, 0.1)", "line": {"width": 0}, "layer": "below"},
            "label": label | {"font": {"size": 10}},
        }


def visits_figure(
    rows: Sequence[Mapping[str, Cell]], name: str, typical: Sequence[float] | None
) -> Figure:
    """One measure over a patient's visits. `typical` is the reference's low, middle and high."""
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [row["visit"] for row in rows],
        "y": [row.get(name) for row in rows],
        "error_y": _intervals([(row, name) for row in rows]),
        "text": [as_text(f"{row['recording']}, {row['visit']}") for row in rows],
        "customdata": [row["id"] for row in rows],
        "marker": {"color": COLOURS[0], "size": 9},
        "hovertemplate": "%{text}: %{y:.2f}<extra></extra>",
    }
    band = {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "fillcolor": GRID,
        "line": {"width": 0},
        "layer": "below",
    }
    shapes = [band | {"y0": typical[0], "y1": typical[-1]}] if typical else []
    dates = sorted({date.fromisoformat(str(row["visit"])) for row in rows})
    least_gap, labelled = (dates[-1] - dates[0]) / _DATE_LABELS, [dates[-1]]
    for day in reversed(dates[:-1]):
        if labelled[-1] - day >= least_gap:
            labelled.append(day)
    x: dict[str, Any] = {"type": "date", "tickformat": "%d %b %Y", "tickvals": labelled[::-1]}
    x |= {"ticklabeloverflow": "allow", "tickangle": 0}
    return figure(
        [trace],
        240,
        x,
        {"rangemode": "tozero"},
        shapes=shapes,
        margin={"l": 10, "r": 40, "t": 30, "b": 10},
        title={"text": feature_label(name), "x": 0, "font": {"size": 14}},
    )
