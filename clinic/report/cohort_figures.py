"""The figures of many speakers. A point's `customdata` is its row's `id`."""

from collections.abc import Iterator, Sequence
from typing import Any

from plotly.graph_objects import Figure

from clinic.measures.row import Cells
from clinic.report.figures import COLOURS, as_text, figure
from clinic.report.wording import feature_label

_HEIGHT = 320


def _traces(rows: Sequence[Cells], by: str, **axes: str) -> Iterator[dict[str, Any]]:
    """Yield a trace for each value in the column `by`. `axes` names each axis's column."""
    groups: dict[str, list[Cells]] = {}
    for row in rows:
        group = row.get(by)
        groups.setdefault("none" if group in (None, "") else str(group), []).append(row)
    for number, (group, members) in enumerate(sorted(groups.items())):
        yield {
            "name": as_text(group),
            **{axis: [row[column] for row in members] for axis, column in axes.items()},
            "customdata": [row["id"] for row in members],
            "text": [as_text(f"{row['recording']}, {row['speaker']}") for row in members],
            "marker": {"color": COLOURS[number % len(COLOURS)], "size": 8},
            "hovertemplate": "%{text}: %{y:.2f}<extra></extra>",
        }


def cohort_figure(rows: Sequence[Cells], name: str, by: str) -> Figure:
    """Plot one measure as a box and its points for each group."""
    box = {"type": "box", "boxpoints": "all", "pointpos": 0, "jitter": 0.6, "hoveron": "points"}
    traces = [each | box | {"fillcolor": "rgba(0, 0, 0, 0)"} for each in _traces(rows, by, y=name)]
    y = {"title": feature_label(name)}
    return figure(traces, _HEIGHT, {"type": "category"}, y, showlegend=False)


def scatter_figure(rows: Sequence[Cells], x: str, y: str, by: str) -> Figure:
    """Plot one column against another, with a colour for each group."""
    traces = [each | {"type": "scatter", "mode": "markers"} for each in _traces(rows, by, x=x, y=y)]
    titles = {"title": feature_label(x)}, {"title": feature_label(y)}
    return figure(traces, _HEIGHT, *titles, showlegend=len(traces) <= len(COLOURS))
