"""The data dictionary, which explains every column of every table."""

from collections.abc import Iterator

from clinic.exports.rows import FEATURE_COLUMNS, WORD_COLUMNS, Row
from clinic.exports.task_rows import CHANGE_COLUMNS, TASK_COLUMNS
from clinic.measures.catalogue import MEASURES

COLUMNS = ("file", "column", "unit", "definition", "flucalc")
_TABLES = {
    "features.csv": FEATURE_COLUMNS,
    "words.csv": WORD_COLUMNS,
    "tasks.csv": TASK_COLUMNS,
    "changes.csv": CHANGE_COLUMNS,
}


def rows() -> Iterator[Row]:
    for file, columns in _TABLES.items():
        for column, definition in columns.items():
            measure = MEASURES.get(column)
            unit, flucalc = (measure.unit, measure.flucalc) if measure else ("", "")
            cells = (file, column, unit, definition.replace("`", ""), flucalc)
            yield dict(zip(COLUMNS, cells, strict=True))
