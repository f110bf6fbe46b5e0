"""The report on a cohort's model, from the contents of its validation.json."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path

from markupsafe import Markup

from clinic.cohort.classifier import PATIENT_DATA
from clinic.cohort.manifest import Manifest
from clinic.report.html import DEMONSTRATION, Macros, document, parts
from clinic.report.methods import methods
from clinic.report.validation_figures import figures
from clinic.report.validation_tables import Results, Table, estimate, tables
from clinic.report.wording import feature_label

AT_CHANCE = "This model did no better than chance, so it gives no answer for any patient."
_PARTS = Macros("validation_parts")
_LISTED_INPUTS = 12


def report(
    name: str,
    results: Results,
    manifest: Manifest,
    downloads: Mapping[str, bytes],
    outdated: str = "",
) -> bytes:
    """One page that holds everything, its `downloads` too."""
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


def headlines(results: Results) -> Iterator[str]:
    """What the command prints."""
    if results["demonstration"]:
        yield DEMONSTRATION
    name = "rmse" if results["target"] else "auc"
    line = f"{name.upper()} {estimate(results, name)} on {results['people']} people"
    if results["target"]:
        line += f", against {results['predicting_the_mean']['rmse']:.2f} for predicting the mean"
    yield line
    if test := results.get("test"):
        yield f"{name.upper()} {estimate(test, name)} on the test set's {test['people']} people"
    if not results["beats_chance"]:
        yield AT_CHANCE


def overview_html(results: Results) -> Markup:
    return _PARTS.overview(results, "" if results.get("beats_chance", True) else AT_CHANCE)


def table_html(table: Table) -> Markup:
    return _PARTS.titled_table(table)


def details_html(results: Results, manifest: Manifest | None) -> Markup:
    trust = [
        [feature_label(name), f"{each['gate']:.0%}", f"{each['share']:.0%}"]
        for name, each in results.get("trust", {}).items()
    ]
    html = _PARTS.trust(trust) if len(trust) > 1 else Markup()
    if manifest:
        inputs = [[Path(path).name, own] for path, own in manifest.checksums.items()]
        facts = [["Training rows", manifest.training_rows], *inputs[:_LISTED_INPUTS]]
        html += _PARTS.methods(*methods(results, manifest), facts, len(inputs) > _LISTED_INPUTS)
    return html + _PARTS.left_out(results["left_out"], results.get("test", {}).get("left_out"))
