"""The tables of a model's report, each as it is shown and as it is downloaded."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from clinic.cohort.comparisons import PARTS_OF_FUSION
from clinic.cohort.plan import SVM
from clinic.core.transcript import Role
from clinic.formats.tables.cells import Cell
from clinic.report.wording import feature_label, listed

ValidationResults = Mapping[str, Any]
"""The contents of a validation.json, of any version."""

_ERRORS = {"rmse": "RMSE", "mae": "MAE", "r": "Correlation, r"}


class ReportTable(NamedTuple):
    """One table of the report."""

    name: str
    """The name of its CSV file, without the ending."""
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    remark: str
    cells: Sequence[Sequence[Cell]]
    """The CSV's header and rows, with each number in a column of its own."""


def tables(results: ValidationResults) -> list[ReportTable]:
    """Build the report's tables, of which Table 1 is the last."""
    sites = [_sites(results)] if results.get("sites") else []
    return [_performance(results), *sites, _comparisons(results), _table_one(results)]


def are_clinicians(results: ValidationResults) -> bool:
    """Tell whether the model is of clinicians' speech."""
    return results.get("speaker") == Role.CLINICIAN


def estimate(figures: ValidationResults, name: str) -> str:
    """Format a figure with its interval, as in "0.81 (0.70 to 0.89)"."""
    if figures.get(name) is None:
        return ""
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:.2f} ({low or 0:.2f} to {1 if high is None else high:.2f})"


def _with_ends(figures: ValidationResults, name: str) -> list[Cell]:
    return [figures.get(name), *figures.get(f"{name}_interval", (None, None))]


def _performance(results: ValidationResults) -> ReportTable:
    columns = {"Cross-validated": results}
    if results.get("target"):
        names = _ERRORS
        columns["Predicting the mean"] = results["predicting_the_mean"]
    else:
        share = f"at {100 * results['prevalence']:g}% prevalence"
        names = {
            "auc": "AUC",
            "accuracy": "Accuracy",
            "sensitivity": "Sensitivity",
            "specificity": "Specificity",
            "ppv": f"Positive predictive value {share}",
            "npv": f"Negative predictive value {share}",
        }
    if test := results.get("test"):
        columns["Test set"] = test
    rows = [
        [label, *(estimate(each, name) for each in columns.values())]
        for name, label in names.items()
    ]
    cells: list[Sequence[Cell]] = [("of", "people", "figure", "estimate", "low", "high")]
    for title, figures in columns.items():
        cells += [(title, figures["people"], name, *_with_ends(figures, name)) for name in names]
    remark = "With 95% intervals."
    if results.get("auc_within_folds"):
        remark += (
            " The AUC compares people whom the same fold's model scored. Pooling all the folds' "
            f"scores, as the ROC curve does, gives {results['pooled_auc']:.2f}."
        )
    if results["permutations"]:
        remark += (
            f" Against {results['permutations']} random labellings, "
            f"p = {results['permutation_p']:.3f}."
        )
    return ReportTable("performance", "Performance", ["", *columns], rows, remark, cells)


def _sites(results: ValidationResults) -> ReportTable:
    column, target = results["leave_out"], results["target"]
    names = _ERRORS if target else {"auc": "AUC"}
    counts = {"people": "People"}
    if not target:
        counts["positive_people"] = f"With {results['positive']}"
    rows, cells = [], list[Sequence[Cell]]()
    cells.append([column, *counts, *(n + end for n in names for end in ("", "_low", "_high"))])
    for site in results["sites"]:
        first = [site["site"], *(site[count] for count in counts)]
        rows.append([*first, *(estimate(site, name) for name in names)])
        cells.append([*first, *(cell for name in names for cell in _with_ends(site, name))])
    remark = (
        f"Each {column} was scored by a model that was trained on the others. One with fewer than "
        "four people, or whose labels are all alike, has no figure of its own."
    )
    header = ["", *counts.values(), *names.values()]
    return ReportTable("sites", f"Each {column} on its own", header, rows, remark, cells)


def _compared(results: ValidationResults) -> Iterator[tuple[str, ValidationResults]]:
    blocks = results.get("blocks", ())
    if results["model"] != SVM:
        own = [name for name, parts in PARTS_OF_FUSION.items() if parts == set(blocks)]
        yield f"This model: {own[0] if own else 'all'}", results
    else:
        yield "This model", results
    for name, figures in results.get("comparisons", {}).items():
        yield name[:1].upper() + name[1:], figures
    if both := results.get("beyond_covariates"):
        yield f"Covariates alone: {listed(results['covariates'])}", both["alone"]
        yield "Covariates plus speech", both["with_speech"]
    for name, figures in results["baselines"].items():
        yield f"Baseline: {name}", figures


def _comparisons(results: ValidationResults) -> ReportTable:
    names = _ERRORS if results.get("target") else {"auc": "AUC"}
    rows, cells = [], list[Sequence[Cell]]()
    cells.append(["model", "people", *(n + end for n in names for end in ("", "_low", "_high"))])
    for title, figures in _compared(results):
        rows.append([title, figures["people"], *(estimate(figures, name) for name in names)])
        cells.append(
            [title, figures["people"], *(c for n in names for c in _with_ends(figures, n))]
        )
    remark = "A baseline that comes close to the model may be what the model has learnt."
    if both := results.get("beyond_covariates"):
        change = "lowers the RMSE" if results.get("target") else "raises the AUC"
        remark = (
            f"Adding speech to the covariates {change} by {estimate(both, 'gain')}, counting "
            f"anything worse than chance as chance. {remark}"
        )
    header = ["", "People", *names.values()]
    return ReportTable("comparisons", "Beside other models", header, rows, remark, cells)


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _mean_and_sd(row: ValidationResults, prefix: str) -> str:
    spread = row.get(f"{prefix}sd")
    return _number(row[f"{prefix}mean"]) + ("" if spread is None else f" ({_number(spread)})")


def _table_one(results: ValidationResults) -> ReportTable:
    entries = results.get("table_1", results["groups"])
    if target := results.get("target"):
        header, groups, effect = ["Mean (SD)", f"r with {target}", "Partial r"], [""], "r"
        test = "Pearson's tests"
    else:
        header = [f"{results['positive']}, mean (SD)", "Others, mean (SD)", "Hedges' g", "Adjusted"]
        groups, effect, test = ["positive_", "negative_"], "hedges_g", "Mann-Whitney tests"
    rows = [
        [
            feature_label(row["feature"]),
            " and ".join(str(row[key]) for each in groups if (key := f"{each}people") in row),
            *(_mean_and_sd(row, group) for group in groups),
            "" if row[effect] is None else f"{row[effect]:.2f}",
            estimate(row, "adjusted"),
            f"{row['p_corrected']:.2g}",
        ]
        for row in entries
    ]
    columns = ["feature", *(g + n for g in groups for n in ("people", "mean", "sd")), effect]
    cells: list[Sequence[Cell]] = [[*columns, "adjusted", "low", "high", "p", "p_corrected"]]
    for row in entries:
        cells.append(
            [*map(row.get, columns), *_with_ends(row, "adjusted"), row["p"], row["p_corrected"]]
        )
    unit = "each person"
    if are_clinicians(results):
        unit = f"each clinician and {target or 'group'}"
        test = "t-tests that count each clinician once,"
    remark = f"One value for {unit}, and {test} with Benjamini-Hochberg correction. "
    if covariates := results.get("covariates"):
        remark += f"The adjusted effect, with its 95% interval, holds {listed(covariates)} equal."
    else:
        remark += "There were no covariates to adjust for."
    return ReportTable(
        "table_1", "Table 1", ["", "People", *header, "p, corrected"], rows, remark, cells
    )
