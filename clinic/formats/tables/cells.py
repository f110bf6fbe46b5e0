"""Tables as people keep them: CSV, TSV or xlsx, with the header wherever it is."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.limits import check_cells, check_lines, check_unpacked_size, check_workbook_rows
from clinic.formats.text import read_text

Cell = str | int | float | None
"""A value in a table that clinic writes."""
TITLE_ROWS = 50
"""How many rows may stand above a header."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LONGEST_HEADING = 1000  # Characters. Any cell may be tried as a heading, however long it is.
_DAY_ZERO, _FIRST_REAL_DATE = datetime(1899, 12, 31), datetime(1900, 2, 1)


@lru_cache(maxsize=1 << 10)
def column_key(heading: str) -> str:
    """Put a heading in the form by which it is compared: "Start Time (s)" is "start_time_s"."""
    return "_".join(re.findall(r"[^\W_]+", heading[:_LONGEST_HEADING].casefold()))


@dataclass(frozen=True)
class Table:
    """The rows below a header."""

    columns: list[str]
    """The headings, as `column_key` gives them."""
    rows: list[tuple[int, dict[str, str]]]
    """Each row's number in the file, and its cells by heading."""


class GridRow(NamedTuple):
    """A row that is not empty."""

    number: int
    cells: list[str]


class Grid(NamedTuple):
    """A grid of cells, which is read as its rows are asked for."""

    rows: Iterator[GridRow]
    name: str = ""
    place: str = ""
    """Such as "sheet 2", where a file has several."""
    separator: str = ""
    """The character at which it was cut from a text."""


def read_table(path: Path, is_header: Callable[[Sequence[str]], bool], needs: str) -> Table:
    """Read the rows below the first one that `is_header` accepts. `needs` describes such a row."""
    for sheet in (
        read_workbook_grids(path) if is_workbook(path) else cut_text_into_grids(read_text(path))
    ):
        for _, cells in islice(sheet.rows, TITLE_ROWS):
            if is_header(columns := [column_key(cell) for cell in cells]):
                return Table(columns, list(_records(columns, sheet.rows)))
    raise NotATranscriptError(f"it has no header row with {needs}")


def _records(columns: list[str], rows: Iterable[GridRow]) -> Iterator[tuple[int, dict[str, str]]]:
    for number, values in rows_under(columns, rows):
        # Of two columns with one name, the first counts.
        yield number, dict(reversed(list(zip(columns, values, strict=True))))


def rows_under(
    columns: list[str], rows: Iterable[GridRow], place: str = "row"
) -> Iterator[GridRow]:
    """Fit each row to the header's width. Drop a header that comes again, as on a new page."""
    width = len(columns)
    lead = next((index for index, column in enumerate(columns) if column), None)
    for row in rows:
        number, cells = row
        if len(cells) != width:
            if any(cells[width:]):
                raise InputError(
                    f"{place} {number} has more cells than the header; "
                    "put text with a separator in quotes"
                )
            row = GridRow(number, cells[:width] + [""] * (width - len(cells)))
        may_be_header = lead is not None and column_key(row.cells[lead]) == columns[lead]
        if not (may_be_header and list(map(column_key, row.cells)) == columns):
            yield row


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def cut_text_into_grids(text: str, separators: str = ",;\t|") -> Iterator[Grid]:
    """Cut the same text at each of the separators in turn."""
    check_lines(text.count("\n"))
    check_cells(max(map(text.count, separators)))
    lines = text.split("\n")
    for separator in separators:
        yield Grid(_number_rows(_cut(lines, separator)), separator=separator)


def _cut(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Cut lines as the csv module does, but let no quotation mark swallow the rows below."""
    start = 0
    while start < len(lines):
        rest = (lines[index] + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        taken = 0
        with suppress(csv.Error):
            for cells in reader:
                if reader.line_num > taken + 1 and _holds_a_row(cells, separator):
                    break
                taken = reader.line_num
                yield cells
        start += taken
        if start < len(lines):
            yield _cut_loosely(lines[start], separator)
            start += 1


def _holds_a_row(cells: list[str], separator: str) -> bool:
    """True if a cell's later line has a row's separators. In prose, a space follows a comma."""
    between_cells = re.compile(re.escape(separator) + "(?! )")
    later_lines = (line for cell in cells for line in cell.split("\n")[1:])
    return any(len(between_cells.findall(line)) >= max(1, len(cells) - 1) for line in later_lines)


def _cut_loosely(line: str, separator: str) -> list[str]:
    """Cut a line with a stray quotation mark. Only a pair around a whole cell quotes it."""
    mark = re.escape(separator)
    cell = re.compile(rf'(?:^|(?<={mark})) *+(?:"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))')
    return [quoted.replace('""', '"') or plain for quoted, plain in cell.findall(line)]


def read_workbook_grids(path: Path) -> Iterator[Grid]:
    """Open each sheet of an Excel file, to be read row by row."""
    from openpyxl import load_workbook

    check_unpacked_size(path)
    check_workbook_rows(path)
    book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    for index, sheet in enumerate(book.worksheets, 1):
        sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
        rows = _number_rows(map(_as_text, row) for row in sheet.iter_rows(values_only=True))
        yield Grid(rows, sheet.title, f"sheet {index}" if len(book.worksheets) > 1 else "")


def _number_rows(grid: Iterable[Iterable[str]]) -> Iterator[GridRow]:
    """Number a grid's rows as a spreadsheet does, and pass over the empty ones."""
    cells_so_far = 0
    for number, row in enumerate(grid, 1):
        cells = [_unescape(cell) if cell[:1] == "'" else cell for cell in map(str.strip, row)]
        cells_so_far += len(cells)
        check_cells(cells_so_far)
        if any(cells):
            yield GridRow(number, cells)


def _as_text(value: object) -> str:
    """Write a cell as text. A length of time is written as a clock would show it."""
    if isinstance(value, datetime) and value < _FIRST_REAL_DATE:
        value -= _DAY_ZERO  # Excel takes "25:10" for ten past one on the first day of its calendar.
    if isinstance(value, timedelta):
        minutes, rest = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}"
    return "" if value is None else str(value)


def _unescape(cell: str) -> str:
    return cell[1:] if cell[1:].startswith(FORMULA_STARTS) else cell
