"""The figures of one analysis, and of many."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from html import escape
from typing import Any

from plotly.graph_objects import Figure

from clinic.core.analysis import Analysis
from clinic.core.reference import COUNTS
from clinic.formats.tables.cells import Cell
from clinic.measures.catalogue import MEASURES
from clinic.report.html import stylesheet
from clinic.report.summary import shown_speakers, title_of
from clinic.report.tables import is_like_the_reference
from clinic.report.wording import feature_label

COLOURS = tuple(re.findall(r"--speaker-\d: (#\w+);", stylesheet("content")))
GRID = "rgba(136, 136, 136, 0.2)"
_CLEAR = "rgba(0, 0, 0, 0)"
_DATE_LABELS = 4  # Across a plot's width. More would overprint.
_NORMS_PIXELS = 16  # Half the width of the bar behind a score.


def as_text(text: object) -> str:
    """Escape a label, since Plotly would read tags, links and %{fields} in it."""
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
        "font": {"family": '"Source Sans", system-ui, sans-serif', "size": 13},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "modebar": {"bgcolor": _CLEAR, "color": COLOURS[5], "activecolor": COLOURS[0]},
    }
    return Figure(list(traces), plain | {"xaxis": axis | dict(x), "yaxis": axis | dict(y)} | layout)


def _intervals(rows: Sequence[tuple[Mapping[str, Any], str]]) -> dict[str, Any]:
    """Make error bars for each row's measure, where it has an interval."""

    def reach(end: str) -> list[float | None]:
        return [
            None if row.get(name + end) is None else abs(row[name + end] - row[name])
            for row, name in rows
        ]

    return {"array": reach("_high"), "arrayminus": reach("_low"), "thickness": 1.5, "width": 3}


def rates_figure(analysis: Analysis) -> Figure:
    speakers = shown_speakers(analysis)
    counts = [name for name in COUNTS if speakers[0].measures[name] is not None]
    rows = list(range(len(counts)))
    is_comparable = is_like_the_reference(analysis)
    typical = [analysis.reference.typical[name] for name in counts] if is_comparable else []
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
            "x": [speaker.measures[f"{name}_per_100_words"] for name in counts],
            "error_x": _intervals([(speaker.measures, f"{name}_per_100_words") for name in counts]),
            "marker": {"color": COLOURS[n], "size": 9, "symbol": n},
            "hovertemplate": "%{x:.1f} per 100 words",
        }
        for n, speaker in enumerate(speakers)
    ]
    labels = {"tickvals": rows, "ticktext": [MEASURES[name].label for name in counts]}
    x = {"title": "Per 100 words, with 95% intervals", "rangemode": "tozero"}
    traces = [band, *points] if is_comparable else points
    return figure(traces, 300, x, labels | {"autorange": "reversed", "showgrid": False})


def visits_figure(
    rows: Sequence[Mapping[str, Cell]],
    name: str,
    typical: Sequence[float] | None,
    norms: Mapping[str, Sequence[float]] | None = None,
) -> Figure:
    """Draw a measure over a patient's visits. `typical` is the reference's low, middle, high.

    `norms` has the same three by date, since a test's norms go by the patient's age at the time.
    """
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [row["visit"] for row in rows],
        "y": [row.get(name) for row in rows],
        "error_y": _intervals([(row, name) for row in rows]),
        "text": [as_text(f"{row['recording']}, {row['visit']}") for row in rows],
        "customdata": [row["id"] for row in rows],
        "marker": {"color": COLOURS[0], "size": 9},
        "hovertemplate": "%{text}: %{y:.2~f}<extra></extra>",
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
    for visit, (low, middle, high) in (norms or {}).items():
        bar = band | {"xref": "x", "xsizemode": "pixel", "xanchor": visit}
        bar |= {"x0": -_NORMS_PIXELS, "x1": _NORMS_PIXELS}
        median = {"type": "line", "line": {"color": COLOURS[5], "width": 2}}
        shapes += [bar | {"y0": low, "y1": high}, bar | median | {"y0": middle, "y1": middle}]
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
