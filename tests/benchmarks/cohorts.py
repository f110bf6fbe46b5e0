"""What the benchmarks of cohort models share."""

from typing import Any

from clinic.report.validation_tables import tables


def show(results: dict[str, Any]) -> None:
    print(f"{results['rows']} rows from {results['people']} people")
    if mean := results.get("predicting_the_mean"):
        print(f"  Predicting the mean: RMSE {mean['rmse']:.2f}")
    for row in tables(results)[1].rows:
        print("  " + " | ".join(map(str, row)))
