"""The tables that every analysis has rows in, and the data dictionary that explains them.

A table that is added to `TABLES` appears in a results folder, the workbook and the dictionary.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.core.visit import Visit
from clinic.exports.rows import FEATURE_COLUMNS, feature_rows
from clinic.exports.score_rows import ANSWER_COLUMNS, SCORE_COLUMNS, answer_rows, score_rows
from clinic.exports.task_rows import CHANGE_COLUMNS, TASK_COLUMNS, task_rows
from clinic.exports.turn_rows import (
    PLACED_WORD_COLUMNS,
    TURN_COLUMNS,
    placed_word_rows,
    turn_rows,
)
from clinic.formats.tables.cells import Cell
from clinic.formats.tables.writer import to_csv
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import Cells

_SUMMARY_ALWAYS = ("recording", "speaker", "role")
_SUMMARY_RATES = (
    "edit_terms",
    "filled_pauses",
    "repairs",
    "repeats",
    "substitutions",
    "deletes",
    "fragments",
    "word_searches",
    "empty_words",
    "long_pauses",
)
_SUMMARY = (
    *_SUMMARY_ALWAYS,
    *("patient", "visit", "age", "sex", "education", "examiner", "language", "role_is_doubtful"),
    *("words", "turns", "words_per_turn", "utterance_mean_words"),
    *(f"{name}_per_100_words" for name in _SUMMARY_RATES),
    *("clarification_requests", "mattr", "syllables_per_minute", "floor_share"),
    *("gap_mean_seconds", "reference_screen", "word_finding_screen"),
    *("model_probability", "model_estimate"),
)


@dataclass(frozen=True)
class ResultTable:
    """One kind of table, such as features.csv. A sheet's own columns follow clinic's in each."""

    name: str
    """The name of its worksheet, and of its file without the ending."""
    columns: Mapping[str, str]
    """Each column's definition, in order. A new column goes at the end."""
    make_rows: Callable[[Analysis], Iterable[Cells]]
    drops_empty: bool = False
    """Whether a column that no row has a value in is left out."""

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    def rows(self, analysis: Analysis) -> Iterator[Cells]:
        """Yield an analysis's rows, each with the visit's cells from its sheet."""
        own = sheet_cells(analysis.visit)
        return ({**row, **own} for row in self.make_rows(analysis))

    def header(self, sheet_columns: Iterable[str], rows: Sequence[Cells] = ()) -> list[str]:
        """List its columns and then a sheet's. Only a table that drops some needs the `rows`."""
        columns = list(self.columns)
        if self.drops_empty:
            filled = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
            columns = [name for name in columns if name in filled or name in _SUMMARY_ALWAYS]
        return [*columns, *sheet_columns]

    def collect(self, analyses: Iterable[Analysis]) -> tuple[list[str], list[Cells]]:
        """Return the header and the rows of the table of all these analyses."""
        visits, rows = [], list[Cells]()
        for analysis in analyses:
            visits.append(analysis.visit)
            rows += self.rows(analysis)
        return self.header(sheet_columns_of(visits), rows), rows

    def csv(self, *analyses: Analysis) -> bytes:
        """Write the table of these analyses, with its header."""
        return to_csv(*self.collect(analyses))


FEATURES = ResultTable("features", FEATURE_COLUMNS, feature_rows)
WORDS = ResultTable("words", PLACED_WORD_COLUMNS, placed_word_rows)
TASKS = ResultTable("tasks", TASK_COLUMNS, task_rows)
SCORES = ResultTable("scores", SCORE_COLUMNS, score_rows)
ANSWERS = ResultTable("answers", ANSWER_COLUMNS, answer_rows)
TURNS = ResultTable("turns", TURN_COLUMNS, turn_rows)
SUMMARY = ResultTable(
    "summary",
    {name: FEATURE_COLUMNS[name] for name in _SUMMARY if name in FEATURE_COLUMNS},
    feature_rows,
    drops_empty=True,
)
TABLES = (FEATURES, WORDS, TASKS, SCORES, ANSWERS, TURNS, SUMMARY)
CHANGES_FILE = "changes.csv"
"""The one table whose rows come from pairs of analyses."""
TABLE_COLUMNS = frozenset(CHANGE_COLUMNS).union(*(table.columns for table in TABLES))
"""The names of all the columns that clinic itself gives any table."""
DICTIONARY_COLUMNS = ("file", "column", "unit", "definition", "flucalc")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,12})?")
_FROM_SHEET = "A column of your own sheet, with the same value in every row of a visit."


def sheet_cells(visit: Visit) -> dict[str, Cell]:
    """Return a visit's cells from its sheet. A name that clinic uses gets `sheet_` in front."""
    return {
        f"sheet_{name}" if name in TABLE_COLUMNS else name: _as_cell(text)
        for name, text in visit.columns
    }


def sheet_columns_of(visits: Iterable[Visit]) -> list[str]:
    """List the columns that any of these visits has from a sheet."""
    return list(dict.fromkeys(name for visit in visits for name in sheet_cells(visit)))


def _as_cell(text: str) -> Cell:
    """Make a number of a text that is written as one. A code such as 007 stays a text."""
    if not _NUMBER.fullmatch(text):
        return text or None
    return float(text) if "." in text else int(text)


def dictionary_rows(sheet_columns: Sequence[str] = ()) -> Iterator[Cells]:
    """Yield a row of the data dictionary for every column of every table."""
    files = {table.file_name: table.columns for table in TABLES} | {CHANGES_FILE: CHANGE_COLUMNS}
    for file, columns in files.items():
        for column, definition in {**columns, **dict.fromkeys(sheet_columns, _FROM_SHEET)}.items():
            measure = MEASURES.get(column)
            unit, flucalc = (measure.unit, measure.flucalc) if measure else ("", "")
            cells = (file, column, unit, definition.replace("`", ""), flucalc)
            yield dict(zip(DICTIONARY_COLUMNS, cells, strict=True))
