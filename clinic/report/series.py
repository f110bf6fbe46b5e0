"""A patient's tests and tasks over several visits, grouped so that like follows like."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from clinic.core.facts import Standing
from clinic.core.tasks import task_label
from clinic.measures.row import FeatureRow
from clinic.report.scores import name_rules
from clinic.screening.change import series_of

_KEY_DIGITS = 12


def group_like_with_like(rows: Sequence[FeatureRow]) -> dict[str, list[FeatureRow]]:
    """Group the rows that can be compared, with the tests first, under keys for the address."""
    series: dict[str, list[FeatureRow]] = {}
    for row in sorted(rows, key=lambda row: row.score is None):
        if row.in_doubt or (row.score and row.score.standing is Standing.OPEN):
            continue
        key = series_of(row)
        if row.score:  # Its text may hold a clinic's whole word list or story.
            key = hashlib.sha256(f"{key} {row.language}".encode()).hexdigest()[:_KEY_DIGITS]
        series.setdefault(key, []).append(row)
    return series


def label_series(series: dict[str, list[FeatureRow]]) -> dict[str, str]:
    """Name each series. Tests of one name are told apart by their rules and their first visit."""
    names = Counter(rows[-1].test_label for rows in series.values())
    labels = {}
    for key, rows in series.items():
        first, last = rows[0], rows[-1]
        if last.score is None:
            labels[key] = task_label(last.task)
        elif names[last.test_label] == 1:
            labels[key] = last.test_label
        else:
            marks = (name_rules(last.score), f"from {first.visit.date or first.recording}")
            labels[key] = f"{last.test_label} ({', '.join(filter(None, marks))})"
    return labels
