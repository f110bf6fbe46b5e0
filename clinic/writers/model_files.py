"""The files in a trained model's folder."""

import msgspec

from clinic.report.validation import report
from clinic.report.validation_tables import Table, tables
from clinic.screening import classifier, manifest
from clinic.screening.cohort import VALIDATION, Trained
from clinic.screening.scoring import Scored
from clinic.writers.table import csv_rows

RESULTS_FILE, REPORT_FILE = "validation.json", "report.html"
PREDICTIONS_FILE, TEST_FILE = "predictions.csv", "test_predictions.csv"
FIRST_FILES = (classifier.FILE_NAME, RESULTS_FILE, REPORT_FILE)
"""Those that a model of any version has."""
ALL_FILES = (
    *FIRST_FILES,
    *(manifest.FILE_NAME, PREDICTIONS_FILE, TEST_FILE),
    *("performance.csv", "comparisons.csv", "table_1.csv"),
)


def table_csv(table: Table) -> bytes:
    return csv_rows(table.cells)


def model_files(trained: Trained, run: manifest.Manifest) -> dict[str, bytes]:
    """By file name. The model itself is last, so that it is never there without the rest."""
    numbers = VALIDATION.encode(trained.results)
    results = VALIDATION.decode(numbers)  # As plain numbers, just as the app will read them.
    files = {f"{table.name}.csv": table_csv(table) for table in tables(results)}
    for name, rows in (
        (PREDICTIONS_FILE, trained.predictions),
        (TEST_FILE, trained.test_predictions),
    ):
        if rows:
            files[name] = csv_rows([Scored._fields, *rows])
    files[manifest.FILE_NAME] = msgspec.json.format(manifest.FORMAT.encode(run), indent=1)
    return files | {
        RESULTS_FILE: msgspec.json.format(numbers, indent=1),
        REPORT_FILE: report(trained.classifier.name, results, run, downloads=files),
        classifier.FILE_NAME: trained.classifier.dumps(),
    }
