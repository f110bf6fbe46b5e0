"""The reader of every sheet. It finds the columns by their headings, and reads each as a whole.

A cell that can't be read is left empty and listed with its row. It never costs the column its
other cells.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.tables.cells import Table, column_key, read_table
from clinic.sheets.dates import is_date, orders_of, read_date
from clinic.sheets.headings import Field, field_of, read_heading, units_of
from clinic.sheets.numbers import holds_numbers, number_reader
from clinic.sheets.values import (
    SCALES,
    NoValueError,
    as_text,
    is_blank,
    read_amount,
    read_name,
    read_sex,
    read_time,
)

HeaderTest = Callable[[Sequence[str]], bool]
"""Tells whether a row of `column_key`s is a sheet's header."""
Value = TypeVar("Value")

_DESCRIBED = 10  # Odd cells that a message describes in full.
_DECIMAL = re.compile(r"-?\d+([.,])\d+")
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00([.,]0+)?( ?[ap]m)?", re.IGNORECASE)
_WHOLE_SECONDS = re.compile(r"\d+:\d\d:\d\d([.,]0+)?( ?[ap]m)?", re.IGNORECASE)


class OddCell(NamedTuple):
    """A cell that couldn't be read."""

    row: int
    problem: InputError

    def __str__(self) -> str:
        return f"row {self.row}: {self.problem}"


@dataclass
class Sheet:
    """A user's table. Its columns go by their `column_key`s."""

    table: Table
    odd_cells: list[OddCell] = field(default_factory=list)
    """The odd cells of the columns that have been read so far."""

    @property
    def row_numbers(self) -> list[int]:
        return [number for number, _ in self.table.rows]

    def texts(self, column: str) -> list[str]:
        """Return a column's cells as they were written."""
        return [cells[column] for _, cells in self.table.rows]

    def columns_of(self, wanted: Field) -> list[str]:
        """Return the columns that are headed as this field, the likeliest first."""
        headings = {column: read_heading(column) for column in self.table.columns}
        ranks = {c: each.rank for c, each in headings.items() if each and each.field is wanted}
        return [column for column in sorted(ranks, key=ranks.__getitem__) if self._holds(column)]

    def column_of(self, wanted: Field) -> str | None:
        """Return the column that gives this field, if the sheet has one."""
        columns = self.columns_of(wanted)
        return self.checked(columns[0]) if columns else None

    def column_named(self, heading: str) -> str | None:
        """Return the column that a user means by a heading, such as "MMSE (/30)" for mmse."""
        column = column_key(heading)
        if column in self.table.columns:
            return self.checked(column)
        wanted = field_of(column)
        return self.column_of(wanted) if wanted and column == wanted.value else None

    def checked(self, column: str) -> str:
        """Return the column, unless another has the same heading."""
        if column and self.table.columns.count(column) > 1:
            raise InputError(f"two columns are headed {column}; rename or remove one")
        return column

    def read(self, column: str, read_cell: Callable[[str], Value]) -> list[Value]:
        """Read each of a column's cells. An odd one is noted, and read as if it were empty."""
        values = []
        for number, cells in self.table.rows:
            try:
                values.append(read_cell(cells[column]))
            except InputError as error:
                self.odd_cells.append(OddCell(number, error))
                values.append(read_cell(""))
        return values

    def read_numbers(self, column: str, read_cell: Callable[[str], Value]) -> list[Value]:
        """Read a column of numbers that may be large enough to have their thousands set apart."""
        return self.read(column, lambda text: read_cell(self._ungrouped(text)))

    def values(self, column: str) -> list[str]:
        """Return a column in standard spelling: ISO dates, bare numbers, and "" where unknown."""
        kind = field_of(column) if self._holds(column) else None
        texts, units = self.texts(column), units_of(column)
        if kind is Field.DATE:
            orders = orders_of(texts, units)
            return self.read(column, lambda text: read_date(text, orders))
        if kind is Field.SEX:
            return self.read(column, lambda text: read_sex(text, units))
        if kind in (Field.PATIENT, Field.EXAMINER, Field.PATIENT_SPEAKER):
            return self.read(column, read_name)
        if kind in SCALES:
            scale = SCALES[kind]
            return _as_texts(self.read(column, lambda text: read_amount(text, scale, units)))
        if holds_numbers(texts):
            return self.numbers(column)
        return ["" if is_blank(text) else " ".join(text.split()) for text in texts]

    def numbers(self, column: str) -> list[str]:
        """Return a column of numbers whose range isn't known, without codes for missing values."""
        texts = []
        for text in self.texts(column):
            with suppress(InputError):
                texts.append(self._ungrouped(text))
        return _as_texts(self.read_numbers(column, number_reader(column, texts)))

    def times(self, columns: Sequence[str]) -> list[list[float | None]]:
        """Read the columns of starts and ends as seconds. Refuse Excel's h:mm for a typed m:ss."""
        clocks = [
            (number, cells[column])
            for number, cells in self.table.rows
            for column in columns
            if _WHOLE_SECONDS.fullmatch(cells[column]) and {"h", "hh"}.isdisjoint(units_of(column))
        ]
        if all(_WHOLE_MINUTES.fullmatch(text) for _, text in clocks):
            for number, text in clocks:
                hours, minutes = map(int, text.split(":")[:2])
                if hours or minutes:
                    raise InputError(
                        f"row {number}: the time {text} may be Excel's reading of {hours}:"
                        f"{minutes:02} as hours and minutes (h:mm); write the times in seconds, or "
                        "format their cells as text and type m:ss. If they are right as they "
                        "stand, put (h:mm:ss) after the headings"
                    )
        return [self._times(column) for column in columns]

    def refuse_mistakes(self) -> None:
        """Refuse the first odd cell that is a mistake, unlike "not done" or 999."""
        for cell in sorted(self.odd_cells, key=lambda cell: cell.row):
            if not isinstance(cell.problem, NoValueError):
                raise InputError(str(cell))

    def _times(self, column: str) -> list[float | None]:
        return self.read_numbers(column, lambda text: read_time(text, units_of(column)))

    def _ungrouped(self, text: str) -> str:
        """Drop the mark from 1,200 or 1.200 if the sheet writes decimals with the other mark."""
        if not (grouped := _MAY_BE_THOUSANDS.fullmatch(text)):
            return text
        mark = grouped[1]
        if self._decimal_marks == {",", "."} - {mark}:
            return text.replace(mark, "")
        if mark == "," and self._decimal_marks != {","}:
            choices = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            raise InputError(f"{text} may be {choices}; write it as one of those")
        return text

    @cached_property
    def _decimal_marks(self) -> set[str]:
        texts = {text for _, cells in self.table.rows for text in cells.values()}
        clear = (text for text in texts if not _MAY_BE_THOUSANDS.fullmatch(text))
        return {found[1] for text in clear if (found := _DECIMAL.fullmatch(text))}

    def _holds(self, column: str) -> bool:
        """Tell whether a column holds what its heading suggests, where that is in doubt."""
        filled = (text for text in self.texts(column) if not is_blank(text))
        if column == "visit":  # It may as well number or name the visits.
            return any(is_date(text) or len(re.findall(r"\d+", text)) > 2 for text in filled)
        if field_of(column) is Field.EDUCATION:  # It may as well name levels of schooling.
            texts = list(filled)
            return not texts or holds_numbers(texts) or any(text[0].isdigit() for text in texts)
        return True


def read_sheet(path: Path, header_tests: Sequence[HeaderTest], needs: str) -> Sheet:
    """Read the table under the first header that passes a test, trying the tests in turn.

    `needs` describes such a header, for the message if there is none.
    """
    *preferred, last = header_tests
    for is_header in preferred:
        with suppress(NotATranscriptError):
            return Sheet(read_table(path, is_header, needs))
    return Sheet(read_table(path, last, needs))


def header_with(*groups: Iterable[Field]) -> HeaderTest:
    """Make a test for a header that has a field from each of these groups."""
    wanted = [set(group) for group in groups]
    return lambda columns: all(not group.isdisjoint(map(field_of, columns)) for group in wanted)


def describe_odd_cells(cells: Iterable[OddCell]) -> str:
    """Describe the first few cells, and name the rows of the rest."""
    in_order = sorted(cells, key=lambda cell: cell.row)
    lines = [str(cell) for cell in in_order[:_DESCRIBED]]
    if rest := dict.fromkeys(str(cell.row) for cell in in_order[_DESCRIBED:]):
        lines.append(f"more in row{'s' if len(rest) > 1 else ''} {', '.join(rest)}")
    return "; ".join(lines)


def _as_texts(numbers: Iterable[float | None]) -> list[str]:
    return ["" if value is None else as_text(value) for value in numbers]
