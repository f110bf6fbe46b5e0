"""Rows as CSV or as a workbook, in which a user's text can only ever be text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from clinic.formats.tables.cells import FORMULA_STARTS, Cell


def csv_rows(rows: Iterable[Iterable[Cell]]) -> bytes:
    """Write UTF-8 CSV, with an apostrophe before text that a spreadsheet would run as a formula."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        (f"'{c}" if isinstance(c, str) and c.startswith(FORMULA_STARTS) else c for c in row)
        for row in rows
    )
    return buffer.getvalue().encode()


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> bytes:
    """Write a header and the rows' values under it."""
    return csv_rows([columns, *([row.get(name) for name in columns] for row in rows)])


def to_xlsx(sheets: Mapping[str, tuple[Sequence[str], Iterable[Mapping[str, Cell]]]]) -> bytes:
    """Write a workbook in which text is always stored as text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)
    for name, (columns, rows) in sheets.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        sheet.append(list(columns))
        for row in rows:
            cells: list[object] = [row.get(column) for column in columns]
            for index, value in enumerate(cells):
                if isinstance(value, str):
                    cells[index] = cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
                    cell.data_type = "s"
            sheet.append(cells)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
