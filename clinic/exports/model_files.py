"""The files in a trained model's folder."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import msgspec

from clinic.cohort import classifier, manifest
from clinic.cohort.predictions import Scored
from clinic.cohort.results import VALIDATION
from clinic.cohort.train import Trained
from clinic.core.explanations import Staleness
from clinic.formats.tables.writer import csv_rows
from clinic.report.html import DEMONSTRATION
from clinic.report.validation import report
from clinic.report.validation_tables import tables

RESULTS_FILE, REPORT_FILE = "validation.json", "report.html"
PREDICTIONS_FILE, TEST_FILE = "predictions.csv", "test_predictions.csv"
FIRST_FILES = (classifier.FILE_NAME, RESULTS_FILE, REPORT_FILE)
"""The files that a model of any version has."""
ALL_FILES = (
    *FIRST_FILES,
    manifest.FILE_NAME,
    PREDICTIONS_FILE,
    TEST_FILE,
    "performance.csv",
    "sites.csv",
    "comparisons.csv",
    "table_1.csv",
)


def model_files(trained: Trained, run: manifest.Manifest) -> dict[str, bytes]:
    """Return the files by name. The model is last, so that it is never there without the rest."""
    model = trained.classifier
    notice = {"notice": DEMONSTRATION} if model.demonstration else {}
    numbers = VALIDATION.encode(notice | trained.results)
    results = VALIDATION.decode(numbers)  # As plain numbers, just as the app will read them.
    files = {f"{table.name}.csv": csv_rows(table.cells) for table in tables(results)}
    for name, rows in (
        (PREDICTIONS_FILE, trained.predictions),
        (TEST_FILE, trained.test_predictions),
    ):
        if rows:
            files[name] = csv_rows([Scored._fields, *rows])
    if model.demonstration:
        model = replace(model, notice=DEMONSTRATION)
        files = {
            name: _with_column(table, "demonstration", DEMONSTRATION)
            for name, table in files.items()
        }
    files[manifest.FILE_NAME] = msgspec.json.format(manifest.FORMAT.encode(run), indent=1)
    return files | {
        RESULTS_FILE: msgspec.json.format(numbers, indent=1),
        REPORT_FILE: report(model.name, results, run, downloads=files),
        classifier.FILE_NAME: model.dumps(),
    }


def outdated_file(folder: Path, name: str, run: manifest.Manifest, staleness: Staleness) -> bytes:
    """Copy a file of the model in `folder`, with a warning that the model is out of date.

    The report shows it at the top. A table gets a last column, and JSON a field, called `outdated`.
    """
    warning = str(staleness)
    if name == REPORT_FILE:
        downloads = {
            each: outdated_file(folder, each, run, staleness)
            for each in ALL_FILES
            if each not in (REPORT_FILE, classifier.FILE_NAME) and (folder / each).exists()
        }
        model, results = classifier.Classifier.load(folder), VALIDATION.read(folder / RESULTS_FILE)
        return report(model.name, results, run, downloads, warning)
    content = (folder / name).read_bytes()
    if name.endswith(".csv"):
        return _with_column(content, "outdated", warning)
    fields = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
    # The sentence is for whoever opens the file. A model reads the codes.
    return msgspec.json.encode({"outdated": warning} | fields | {"staleness": staleness})


def _with_column(table: bytes, heading: str, text: str) -> bytes:
    """Add a last column. `csv_rows` would take the negative numbers, read as text, for formulas."""
    header, *rows = csv.reader(io.StringIO(table.decode(), newline=""))
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerows([[*header, heading], *([*row, text] for row in rows)])
    return buffer.getvalue().encode()
