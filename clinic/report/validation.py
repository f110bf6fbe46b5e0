"""The report on a cohort classifier, from the contents of its validation.json."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup
from plotly.graph_objects import Figure

from clinic.files import write_files
from clinic.report.figures import COLOURS, figure
from clinic.report.html import document, plot, table, tag
from clinic.report.summary import DEMONSTRATION, feature_label
from clinic.screening.classifier import FILE_NAME, Classifier

Results = Mapping[str, Any]
RESULTS_FILE, REPORT_FILE = "validation.json", "report.html"


def save_model(folder: Path, classifier: Classifier, results: Results) -> None:
    page = document(
        f"Validation of {classifier.name}",
        tag("h1", "Validation of ", classifier.name),
        overview_html(results),
        *(
            tag("h2", title) + plot(each, f"plot{n}")
            for n, (title, each) in enumerate(figures(results).items())
        ),
        details_html(results),
    )
    numbers = json.dumps(results, indent=1).encode()
    write_files(folder, {RESULTS_FILE: numbers, REPORT_FILE: page, FILE_NAME: classifier.dumps()})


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
    rivals = results["baselines"].items()
    return Markup().join(
        [
            tag("div", tag("strong", DEMONSTRATION), classes="box elevated")
            if results["demonstration"]
            else "",
            tag(
                "p",
                f"{results['rows']} rows from {results['people']} people, "
                f"{results['positive_people']} of them labelled {results['positive']}. "
                "Every figure is for people whom the model had not seen "
                f"(folds: {results['folds']}; scaling, tuning and calibration inside each). "
                "It is not a diagnostic test.",
            ),
            table(
                ["", "Estimate (95% interval)"],
                ([label, _estimate(results, n)] for n, label in names.items()),
            ),
            tag(
                "p",
                f"Against {results['permutations']} random labellings, p = "
                f"{results['permutation_p']:.3f}.",
            ),
            table(
                ["Baseline, without the patient's speech measures", "People", "AUC (95% interval)"],
                ([name, each["people"], _estimate(each, "auc")] for name, each in rivals),
            ),
            tag(
                "p",
                "A baseline that comes close to the model may be what the model has learnt.",
                classes="quiet",
            ),
        ]
    )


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
    header = [
        "Feature",
        f"Mean, {results['positive']}",
        "Mean, others",
        "Hedges' g",
        "p, corrected",
    ]
    note = "One value per person; Mann-Whitney tests with Benjamini-Hochberg correction."
    html = tag("h2", "Group comparisons") + table(header, rows) + tag("p", note, classes="quiet")
    if results["left_out"]:
        html += tag("h2", "Left out") + tag(
            "ul", *(tag("li", line) for line in results["left_out"])
        )
    return html
