"""The files that a comparison of two codings gives."""

from clinic.agreement.codings import Comparison, Disagreement
from clinic.agreement.statistics import Concordance, Kappa
from clinic.formats.tables.writer import csv_rows
from clinic.report.agreement import agreement_html
from clinic.report.html import document

REPORT_FILE = "report.html"


def agreement_files(comparison: Comparison, a: str, b: str) -> dict[str, bytes]:
    """Return the files by name. `a` and `b` are what the two codings are called."""
    kappas = [(code, *own) for code, own in comparison.kappas.items()]
    measures = [(name, role, *own) for (role, name), own in comparison.measures.items()]
    measures.sort(key=lambda row: row[1])
    scores = [
        (*test, own.concordance.speakers, own.same_score, *own.concordance[1:])
        for test, own in comparison.scores.items()
    ]
    score_columns = ("test", "cue", "tests", "same_score", *Concordance._fields[1:])
    return {
        "kappa.csv": csv_rows([("code", *Kappa._fields), *kappas]),
        "measures.csv": csv_rows([("measure", "role", *Concordance._fields), *measures]),
        "scores.csv": csv_rows([score_columns, *scores]),
        "disagreements.csv": csv_rows([Disagreement._fields, *comparison.disagreements]),
        REPORT_FILE: document("agreement", content=agreement_html(comparison, a, b)),
    }
