"""Word files. Their paragraphs are read as typed text is, and their tables as other tables are."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from docx import Document
from docx.document import Document as WordDocument
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement as Element

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.document import Draft
from clinic.formats.limits import WordCounter, check_unpacked_size
from clinic.formats.tables.cells import Grid, GridRow
from clinic.formats.tables.reader import find_speech_table
from clinic.formats.text import tidy_spaces
from clinic.formats.typed import reader as typed
from clinic.formats.typed.layout import find_layout
from clinic.formats.typed.lines import Line
from clinic.formats.wording import MAX_NAME_CHARACTERS, is_conversational, names_role

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT, _RUN, _VALUE = map(
    qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t", "w:r", "w:val")
)
_CHARACTERS = {
    qn("w:tab"): "\t",
    qn("w:ptab"): "\t",
    qn("w:br"): "\n",
    qn("w:cr"): "\n",
    qn("w:noBreakHyphen"): "-",
}
# What a paragraph holds besides the text that it shows, with the reason for leaving it out.
_NOT_SHOWN = {qn("w:del"): "tracked deletions", qn("w:txbxContent"): "text boxes"}
_COPIES = (
    qn("w:pPr"),
    qn("w:moveFrom"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_STRUCK_OUT = tuple(map(qn, ("w:vanish", "w:strike", "w:dstrike")))
_OTHER_PARTS = {
    RELATIONSHIP_TYPE.COMMENTS: "comments",
    RELATIONSHIP_TYPE.FOOTNOTES: "footnotes",
    RELATIONSHIP_TYPE.ENDNOTES: "footnotes",
    RELATIONSHIP_TYPE.HEADER: "page headers and footers",
    RELATIONSHIP_TYPE.FOOTER: "page headers and footers",
}


def read_word_file(path: Path) -> Draft | dict[str, Draft]:
    """Read a Word file's typed turns or its table of speech, and refuse one that has both."""
    check_unpacked_size(path)
    body = _Body.of(Document(str(path)))
    tables = {
        width: table
        for width, grid in body.grids.items()
        if (table := find_speech_table([Grid(iter(grid.rows), place=grid.place(body.tables))]))
    }
    for width in body.grids.keys() - tables.keys():
        for number in body.grids[width].tables:
            body.omissions.add("tables without speech", f"table {number}")
    unread = [grid for width, grid in body.grids.items() if width not in tables]
    has_turn_rows = any(_is_turn(row) for grid in unread for row in grid.rows)
    if (tables or has_turn_rows) and (turn := _first_turn(body.lines)):
        raise InputError(f"{turn.place}: it is a turn, and so are a table's rows; use one or other")
    if has_turn_rows:
        raise InputError('a table has turns, but unclear columns; head them "speaker" and "text"')
    if not tables:
        return typed.read_typed_lines(body.lines, body.omissions) or typed.refuse_unlabelled(
            body.lines
        )
    if len(tables) > 1:
        first, second, *_ = (body.grids[width].tables[0] for width in tables)
        raise InputError(f"tables {first} and {second} both hold turns; give them the same columns")
    for line in body.lines:
        body.omissions.add("text outside the table", line.place)
    (table,) = tables.values()
    return table.read_drafts(body.omissions)


def _is_turn(row: GridRow) -> bool:
    labels = [cell for cell in row.cells if len(cell) <= MAX_NAME_CHARACTERS and not cell.isdigit()]
    return any(map(names_role, labels)) and any(map(is_conversational, row.cells))


def _first_turn(lines: list[Line]) -> Line | None:
    layout = find_layout(lines)
    if layout is None:
        return None
    return next((lines[i] for i in layout.turn_lines if is_conversational(lines[i].text)), None)


@dataclass
class _TableGroup:
    """The rows of all tables of one width. A conversation may have a table for each page."""

    rows: list[GridRow] = field(default_factory=list)
    tables: list[int] = field(default_factory=list)

    def place(self, tables_in_file: int) -> str:
        return f"table {self.tables[0]}" if tables_in_file > 1 == len(self.tables) else "table"


@dataclass
class _Body:
    """A document's text, with all tracked changes accepted."""

    lines: list[Line] = field(default_factory=list)
    grids: dict[int, _TableGroup] = field(default_factory=dict)
    """The tables, by their number of columns."""
    omissions: Omissions = field(default_factory=Omissions)
    counter: WordCounter = field(default_factory=WordCounter)
    paragraphs: int = 0
    tables: int = 0

    @classmethod
    def of(cls, document: WordDocument) -> "_Body":
        body = cls()
        body._read(document.element.body)
        reasons = {
            _OTHER_PARTS[link.reltype]
            for link in document.part.rels.values()
            if link.reltype in _OTHER_PARTS
            and any(text.text for text in parse_xml(link.target_part.blob).iter(_TEXT))
        }
        for reason in sorted(reasons):
            body.omissions.add(reason)
        return body

    def _read(self, parent: Element) -> None:
        carried = ""
        for block in _children(parent, _PARAGRAPH, _TABLE):
            if block.tag == _TABLE:
                self._read_table(block)
                continue
            self.paragraphs += 1
            place = f"paragraph {self.paragraphs}"
            text = carried + "".join(self._read_text(block, place))
            # Where a paragraph's end was deleted, it runs on into the next.
            is_joined = block.find(f"{qn('w:pPr')}/{qn('w:rPr')}/{qn('w:del')}") is not None
            carried = text if is_joined and block.getnext() is not None else ""
            if carried and block.getnext().tag == _PARAGRAPH:
                continue
            carried = ""
            self.counter.add_line(text)
            is_title = (block.style or "").startswith(("Heading", "Title", "Subtitle"))
            for index, line in enumerate(filter(None, map(tidy_spaces, text.split("\n")))):
                self.lines.append(Line(line, place, index == 0, is_title))

    def _read_table(self, table: Element) -> None:
        rows = [list(_children(row, _CELL)) for row in _children(table, _ROW)]
        if all(len(cells) <= 1 for cells in rows):  # Only a frame around paragraphs.
            for cells in rows:
                for cell in cells:
                    self._read(cell)
            return
        self.tables += 1
        texts = [
            self._read_cells(cells, f"table {self.tables} row {n}")
            for n, cells in enumerate(rows, 1)
        ]
        grid = self.grids.setdefault(max(map(len, texts)), _TableGroup())
        grid.tables.append(self.tables)
        above = grid.rows[-1].number if grid.rows else 0
        grid.rows += [GridRow(above + n, cells) for n, cells in enumerate(texts, 1) if any(cells)]

    def _read_cells(self, cells: list[Element], place: str) -> list[str]:
        """Read a row's texts. A cell that spans several columns gives its text to the first."""
        texts = [""] * (cells[0].getparent().grid_before if cells else 0)
        for cell in cells:
            paragraphs = ("".join(self._read_text(p, place)) for p in _children(cell, _PARAGRAPH))
            lines = "\n".join(paragraphs).split("\n")
            texts += [
                "\n".join(filter(None, map(tidy_spaces, lines))),
                *[""] * (cell.grid_span - 1),
            ]
        return texts

    def _read_text(self, parent: Element, place: str) -> Iterator[str]:
        """Read the text that is shown, in runs, links, fields or tracked insertions."""
        for child in parent:
            if child.tag == _TEXT:
                yield child.text or ""
            elif child.tag in _CHARACTERS:
                yield _CHARACTERS[child.tag]
            elif child.tag in _NOT_SHOWN:
                self.omissions.add(_NOT_SHOWN[child.tag], place)
            elif child.tag == _RUN and _is_struck_out(child):
                self.omissions.add("text that is hidden or struck through", place)
            elif child.tag not in _COPIES:
                yield from self._read_text(child, place)


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Find the outermost elements with these tags, which content controls may wrap."""
    for child in parent:
        if child.tag in tags:
            yield child
        else:
            yield from _children(child, *tags)


def _is_struck_out(run: Element) -> bool:
    properties = run.find(qn("w:rPr"))
    if properties is None or run.find(_TEXT) is None:
        return False
    marks = properties.iterchildren(*_STRUCK_OUT)
    return any(mark.get(_VALUE) not in ("0", "false", "off") for mark in marks)
