"""The figures of a model's report."""

from collections.abc import Mapping, Sequence

from plotly.graph_objects import Figure

from clinic.report.figures import COLOURS, as_text, figure
from clinic.report.validation_tables import ValidationResults
from clinic.report.wording import feature_label

_HEIGHT = 300
_MOST_BARS = 12
_DEMONSTRATION = "Demonstration only: simulated data"


def figures(results: ValidationResults) -> dict[str, Figure]:
    """Draw the report's figures, and return them by title."""
    if target := results.get("target"):
        true, estimated = results["estimates"].values()
        titles = as_text(target), as_text(f"Estimated {target}")
        found = {"Estimates": _against_diagonal(true, estimated, *titles, "markers")}
    else:
        alarms, hits = results["roc"].values()
        said, seen = results["calibration"].values()
        found = {
            "ROC curve": _against_diagonal(
                alarms, hits, "False positive rate", "True positive rate", "lines"
            ),
            "Calibration": _against_diagonal(
                said,
                seen,
                "Probability at the cohort's prevalence",
                "Share positive",
                "lines+markers",
                (0, 1),
            ),
            "Confusion": _confusion(results["confusion"]),
        }
    lost = f"{'RMSE added' if target else 'AUC lost'} when shuffled"
    found["Feature importance"] = _bars(results["importance"], lost)
    if len(gate_usage := results.get("gate_usage", {})) > 1:
        shares = {name: each["share"] for name, each in gate_usage.items()}
        found["What the gates trust"] = _bars(shares, "Share of what the gates let through")
    if results["demonstration"]:
        for each in found.values():  # A figure can be saved as a file of its own.
            each.update_layout(title={"text": _DEMONSTRATION, "font": {"size": 12}})
    return found


def _against_diagonal(
    xs: Sequence[float], ys: Sequence[float], x: str, y: str, mode: str, ends: Sequence[float] = ()
) -> Figure:
    ends = ends or (min(xs), max(xs))
    dotted = {"dash": "dot", "color": COLOURS[5]}
    diagonal = {"type": "scatter", "x": ends, "y": ends, "mode": "lines", "line": dotted}
    own = {
        "type": "scatter",
        "x": xs,
        "y": ys,
        "mode": mode,
        "name": "",
        "line": {"color": COLOURS[0]},
    }
    return figure([diagonal, own], _HEIGHT, {"title": x}, {"title": y}, showlegend=False)


def _confusion(counts: Sequence[Sequence[int]]) -> Figure:
    cells = {
        "type": "heatmap",
        "z": counts,
        "x": ["called negative", "called positive"],
        "y": ["negative", "positive"],
        "texttemplate": "%{z}",
        "colorscale": [[0, "rgba(47, 126, 216, 0.05)"], [1, "rgba(47, 126, 216, 0.6)"]],
        "zmin": 0,
        "showscale": False,
    }
    return figure([cells], _HEIGHT, {}, {"title": "Label"})


def _bars(values: Mapping[str, float], title: str) -> Figure:
    ranked = sorted(values.items(), key=lambda each: each[1])[-_MOST_BARS:]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [as_text(feature_label(name)) for name, _ in ranked],
        "x": [value for _, value in ranked],
        "marker": {"color": COLOURS[0]},
    }
    return figure([bars], _HEIGHT, {"title": title}, {"type": "category"})
