"""The tables that every analysis has rows in, and the data dictionary that explains them.

A table that is added to `TABLES` appears in a results folder, the workbook and the dictionary.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.exports.rows import FEATURE_COLUMNS, WORD_COLUMNS, feature_rows, word_rows
from clinic.exports.score_rows import ANSWER_COLUMNS, SCORE_COLUMNS, answer_rows, score_rows
from clinic.exports.task_rows import CHANGE_COLUMNS, TASK_COLUMNS, task_rows
from clinic.formats.tables.cells import Cell
from clinic.formats.tables.writer import csv_rows
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import Cells


@dataclass(frozen=True)
class ResultTable:
    """One kind of table, such as features.csv."""

    name: str
    """The name of its worksheet, and of its file without the ending."""
    columns: Mapping[str, str]
    """Each column's definition, in order. A new column goes at the end."""
    rows: Callable[[Analysis], Iterable[Cells]]

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    def cells(self, analysis: Analysis) -> Iterator[list[Cell]]:
        """Yield an analysis's rows, each with a cell for every column."""
        for row in self.rows(analysis):
            yield [row.get(column) for column in self.columns]

    def csv(self, analysis: Analysis) -> bytes:
        """Write one analysis's table, with its header."""
        return csv_rows([self.columns, *self.cells(analysis)])


FEATURES = ResultTable("features", FEATURE_COLUMNS, feature_rows)
WORDS = ResultTable("words", WORD_COLUMNS, word_rows)
TASKS = ResultTable("tasks", TASK_COLUMNS, task_rows)
SCORES = ResultTable("scores", SCORE_COLUMNS, score_rows)
ANSWERS = ResultTable("answers", ANSWER_COLUMNS, answer_rows)
TABLES = (FEATURES, WORDS, TASKS, SCORES, ANSWERS)
CHANGES_FILE = "changes.csv"
"""The one table whose rows come from pairs of analyses."""
TABLE_COLUMNS = frozenset(CHANGE_COLUMNS).union(*(table.columns for table in TABLES))
"""The names of all the columns that clinic itself gives any table."""
DICTIONARY_COLUMNS = ("file", "column", "unit", "definition", "flucalc")


def dictionary_rows() -> Iterator[Cells]:
    """Yield a row of the data dictionary for every column of every table."""
    files = {table.file_name: table.columns for table in TABLES} | {CHANGES_FILE: CHANGE_COLUMNS}
    for file, columns in files.items():
        for column, definition in columns.items():
            measure = MEASURES.get(column)
            unit, flucalc = (measure.unit, measure.flucalc) if measure else ("", "")
            cells = (file, column, unit, definition.replace("`", ""), flucalc)
            yield dict(zip(DICTIONARY_COLUMNS, cells, strict=True))
