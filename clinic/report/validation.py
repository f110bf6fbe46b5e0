"""The report on a cohort's model, from the contents of its validation.json."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path

from markupsafe import Markup

from clinic.cohort.classifier import PATIENT_DATA
from clinic.cohort.manifest import Manifest
from clinic.cohort.results import Folds, sentences
from clinic.core.plurals import counted
from clinic.report.html import DEMONSTRATION, Macros, document, parts
from clinic.report.methods import describe_methods
from clinic.report.validation_figures import figures
from clinic.report.validation_tables import (
    ReportTable,
    ValidationResults,
    are_clinicians,
    estimate,
    tables,
)
from clinic.report.wording import feature_label

AT_CHANCE = "This model did no better than chance, so it gives no answer for any patient."
_PARTS = Macros("validation_parts")
_FOLDS = {
    Folds.LEAVE_ONE_OUT: "leave one person out",
    Folds.TEN: "10, by person",
    Folds.LEAVE_SITE_OUT: "leave one {} out",
}
_LISTED_INPUTS = 12


def report(
    name: str,
    results: ValidationResults,
    manifest: Manifest,
    downloads: Mapping[str, bytes],
    outdated: str = "",
) -> bytes:
    """Render a model's report as one page, with its `downloads` embedded in it."""
    links = {
        file: f"data:application/octet-stream;base64,{b64encode(content).decode()}"
        for file, content in downloads.items()
    }
    *first, table_one = map(table_html, tables(results))
    return document(
        "validation",
        name=name,
        overview=overview_html(results) + Markup().join(first),
        warning=parts.box(f"This model is out of date. {outdated}", "elevated") if outdated else "",
        notice=PATIENT_DATA,
        links=links,
        figures=figures(results),
        details=table_one + details_html(results, manifest),
    )


def headlines(results: ValidationResults) -> Iterator[str]:
    """Yield the lines that the command prints after training."""
    if results["demonstration"]:
        yield DEMONSTRATION
    who = "clinicians" if are_clinicians(results) else "people"
    name = "rmse" if results["target"] else "auc"
    line = f"{name.upper()} {estimate(results, name)} on {results['people']} {who}"
    if results["target"]:
        line += f", against {results['predicting_the_mean']['rmse']:.2f} for predicting the mean"
    yield line
    for site in results.get("sites", ()):
        figure = estimate(site, name) or "can't be given"
        people = counted(site["people"], "clinician" if who == "clinicians" else "person", who)
        yield f"  {site['site']}, {people}: {name.upper()} {figure}"
    if test := results.get("test"):
        people = counted(test["people"], "person", "people")
        yield f"{name.upper()} {estimate(test, name)} on the test set's {people}"
    if not results["beats_chance"]:
        yield AT_CHANCE


def overview_html(results: ValidationResults) -> Markup:
    warning = "" if results.get("beats_chance", True) else AT_CHANCE
    notes = sentences(results.get("notes", ()))
    folds = _FOLDS[results["folds"]].format(results.get("leave_out"))
    return _PARTS.overview(results, warning, folds, notes, are_clinicians(results))


def table_html(table: ReportTable) -> Markup:
    return _PARTS.titled_table(table)


def details_html(results: ValidationResults, manifest: Manifest | None) -> Markup:
    gate_usage = [
        [feature_label(name), f"{each['gate']:.0%}", f"{each['share']:.0%}"]
        for name, each in results.get("gate_usage", {}).items()
    ]
    html = _PARTS.gate_usage(gate_usage) if len(gate_usage) > 1 else Markup()
    if manifest:
        inputs = [[Path(path).name, own] for path, own in manifest.checksums.items()]
        facts = [["Training rows", manifest.training_rows], *inputs[:_LISTED_INPUTS]]
        html += _PARTS.methods(
            *describe_methods(results, manifest), facts, len(inputs) > _LISTED_INPUTS
        )
    of_test_set = results.get("test", {}).get("left_out", ())
    return html + _PARTS.left_out(sentences(results["left_out"]), sentences(of_test_set))
