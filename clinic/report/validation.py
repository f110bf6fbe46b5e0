"""The report on a cohort classifier, from the contents of its validation.json."""

from collections.abc import Mapping
from typing import Any

import msgspec
from markupsafe import Markup
from plotly.graph_objects import Figure

from clinic.report.figures import COLOURS, figure
from clinic.report.html import Macros, document
from clinic.report.wording import feature_label
from clinic.screening.classifier import FILE_NAME, Classifier
from clinic.screening.cohort import VALIDATION

Results = Mapping[str, Any]
_PARTS = Macros("validation_parts")
RESULTS_FILE, REPORT_FILE = "validation.json", "report.html"


def model_files(classifier: Classifier, results: Results) -> dict[str, bytes]:
    """The contents of a trained model's folder, by file name."""
    page = document(
        "validation",
        name=classifier.name,
        overview=overview_html(results),
        figures=figures(results),
        details=details_html(results),
    )
    numbers = msgspec.json.format(VALIDATION.encode(dict(results)), indent=1)
    return {RESULTS_FILE: numbers, REPORT_FILE: page, FILE_NAME: classifier.dumps()}


def _estimate(results: Results, name: str) -> str:
    low, high = results[f"{name}_interval"]
    return (
        "undefined"
        if results[name] is None
        else f"{results[name]:.2f} ({low or 0:.2f} to {high or 1:.2f})"
    )


def overview_html(results: Results) -> Markup:
    share = f"at {results['prevalence']:.0%} prevalence"
    names = {
        "auc": "AUC",
        "accuracy": "Accuracy",
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
        "ppv": f"Positive predictive value {share}",
        "npv": f"Negative predictive value {share}",
    }
    estimates = [[label, _estimate(results, name)] for name, label in names.items()]
    baselines = [
        [name, each["people"], _estimate(each, "auc")]
        for name, each in results["baselines"].items()
    ]
    return _PARTS.overview(results, estimates, baselines)


def figures(results: Results) -> dict[str, Figure]:
    def curve(points: Results, x: str, y: str, mode: str) -> Figure:
        chance = {
            "type": "scatter",
            "x": [0, 1],
            "y": [0, 1],
            "mode": "lines",
            "line": {"dash": "dot", "color": COLOURS[5]},
        }
        xs, ys = points.values()
        line = {
            "type": "scatter",
            "x": xs,
            "y": ys,
            "mode": mode,
            "name": "",
            "line": {"color": COLOURS[0]},
        }
        return figure([chance, line], 300, {"title": x}, {"title": y}, showlegend=False)

    confusion = {
        "type": "heatmap",
        "z": results["confusion"],
        "x": ["called negative", "called positive"],
        "y": ["negative", "positive"],
        "texttemplate": "%{z}",
        "colorscale": "Blues",
        "zmin": 0,
        "showscale": False,
    }
    ranked = sorted(results["importance"].items(), key=lambda each: each[1])[-12:]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [feature_label(name) for name, _ in ranked],
        "x": [lost for _, lost in ranked],
        "marker": {"color": COLOURS[0]},
    }
    return {
        "ROC curve": curve(results["roc"], "False positive rate", "True positive rate", "lines"),
        "Calibration": curve(
            results["calibration"], "Predicted probability", "Share positive", "lines+markers"
        ),
        "Confusion": figure([confusion], 300, {}, {"title": "Label"}),
        "Feature importance": figure([bars], 300, {"title": "AUC lost when shuffled"}, {}),
    }


def details_html(results: Results) -> Markup:
    numbers = ("positive_mean", "negative_mean", "hedges_g", "p_corrected")
    rows = (
        [
            feature_label(group["feature"]),
            *("" if group[n] is None else f"{group[n]:.3g}" for n in numbers),
        ]
        for group in results["groups"]
    )
    return _PARTS.details(results, rows)
