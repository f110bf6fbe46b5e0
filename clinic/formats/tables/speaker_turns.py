"""Files that say who speaks when, but not what: RTTM, and tables of turns."""

from collections.abc import Sequence
from pathlib import Path

from clinic.core.errors import InputError
from clinic.core.transcript import Span
from clinic.formats.tables.cells import Grid, GridRow, read_table
from clinic.formats.tables.columns import ColumnFinder, has_kind
from clinic.formats.tables.reader import SpeechTable
from clinic.formats.text import read_text


def read_rttm(path: Path) -> list[Span]:
    """Read the SPEAKER lines of an RTTM file, as diarisation tools write them."""
    rows = [line.split() for line in read_text(path).splitlines()]
    rows = [row for row in rows if row and row[0].upper() == "SPEAKER"]
    try:
        if len({row[1] for row in rows}) > 1:
            raise InputError("it holds the turns of several recordings; give each its own file")
        return [Span(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
    except (ValueError, IndexError):
        raise InputError("a SPEAKER line lacks its start, length or name") from None


def read_turn_table(path: Path) -> list[Span]:
    """Read a table that has a speaker, a start, and an end or a length in each row."""

    def has_turns(headings: Sequence[str]) -> bool:
        groups = (("speaker", "person"), ("start",), ("end", "length"))
        return all(any(has_kind(heading, *kinds) for heading in headings) for kinds in groups)

    found = read_table(path, has_turns, '"speaker", "begin" and "end"')
    rows = [
        GridRow(number, [cells[name] for name in found.columns]) for number, cells in found.rows
    ]
    columns = ColumnFinder(found.columns, rows).turn_columns()
    turns = SpeechTable(Grid(iter(())), found.columns, rows, columns).read_turns()
    return [turn.span for turn in turns if turn.span and turn.speaker]
