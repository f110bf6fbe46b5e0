"""The clinical note as a Word letter. Its content is `report.note`'s; only the look is set here."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph

from clinic.core.analysis import Analysis
from clinic.report.layout import (
    Blanks,
    Bullets,
    Element,
    PrintedCell,
    PrintedTable,
    Prose,
    Style,
    Subheading,
)
from clinic.report.note import compose_note
from clinic.scoring.sections import Sections
from clinic.screening.change import Change

ENDING = ".letter.docx"
_PAGE_WIDTH, _PAGE_HEIGHT = Mm(210), Mm(297)
_SIDE_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN = Mm(18), Mm(20), Mm(20)
_TEXT_WIDTH = _PAGE_WIDTH - 2 * _SIDE_MARGIN
_SMALL_PRINT, _TABLE_TEXT = "Small print", "Table text"
_BLANK_LINE = "_" * 26
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(analysis: Analysis, changes: Sequence[Change] = ()) -> bytes:
    """Write the note as a .docx file. `changes` are those since the patient's last visit."""
    note = compose_note(analysis, Sections.of(analysis.version), changes)
    letter = _start_letter()
    (section,) = letter.sections
    header = section.header.paragraphs[0]
    header.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    _add_text(header, note.header)
    _add_text(section.footer.paragraphs[0], note.footer, is_bold=True)
    _add_text(letter.add_heading(level=1), note.title)
    for element in note.body:
        _add_element(letter, element)
    buffer = io.BytesIO()
    letter.save(buffer)
    return buffer.getvalue()


def _start_letter() -> Document:
    letter = docx.Document()
    (section,) = letter.sections
    section.page_width, section.page_height = _PAGE_WIDTH, _PAGE_HEIGHT
    section.left_margin = section.right_margin = _SIDE_MARGIN
    section.top_margin, section.bottom_margin = _TOP_MARGIN, _BOTTOM_MARGIN

    normal = letter.styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(4), 1
    small = letter.styles.add_style(_SMALL_PRINT, WD_STYLE_TYPE.CHARACTER)
    small.font.size, small.font.color.rgb = Pt(8), RGBColor(0x50, 0x50, 0x50)
    in_table = letter.styles.add_style(_TABLE_TEXT, WD_STYLE_TYPE.PARAGRAPH)
    in_table.base_style, in_table.font.size = normal, Pt(9)
    in_table.paragraph_format.space_after = Pt(0)
    letter.styles["Heading 1"].paragraph_format.space_before = Pt(0)

    # The library's template names the library as the author, and has the date of its making.
    properties = letter.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    return letter


def _add_text(
    paragraph: Paragraph, text: str, *, is_bold: bool = False, is_small: bool = False
) -> None:
    run = paragraph.add_run(_NOT_IN_XML.sub(" ", text), _SMALL_PRINT if is_small else None)
    if is_bold:
        run.bold = True


def _add_element(letter: Document, element: Element) -> None:
    match element:
        case Subheading(text):
            _add_text(letter.add_heading(level=2), text)
        case Prose(text, style, lead):
            paragraph, is_small = letter.add_paragraph(), style is Style.QUIET
            if lead:
                _add_text(paragraph, f"{lead} ", is_bold=True, is_small=is_small)
            _add_text(paragraph, text.replace("\r\n", "\n"), is_small=is_small)
        case Bullets(lines):
            for line in lines:
                _add_text(letter.add_paragraph(style="List Bullet"), line)
        case PrintedTable():
            _add_printed_table(letter, element)
        case Blanks(labels):
            (row,) = _add_table(letter, 1, [1] * len(labels)).rows
            for cell, label in zip(row.cells, labels, strict=True):
                _fill_cell(cell, PrintedCell(_BLANK_LINE, label))
                cell.paragraphs[0].paragraph_format.space_before = Pt(30)


def _add_table(letter: Document, row_count: int, widths: Sequence[int]) -> Table:
    """Add an empty table as wide as the text, whose rows never break across pages."""
    table: Table = letter.add_table(row_count, len(widths))
    table.autofit = False
    for column, share in zip(table.columns, widths, strict=True):
        column.width = Emu(_TEXT_WIDTH * share // sum(widths))
        for cell in column.cells:  # Word goes by the cells' widths, not the columns'.
            cell.width = column.width
    for row in table.rows:
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    return table


def _add_printed_table(letter: Document, printed: PrintedTable) -> None:
    table = _add_table(letter, 1 + len(printed.rows), printed.widths)
    table.style = "Table Grid"
    header, *rows = table.rows
    header._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Repeat it on each page.
    for cell, content in zip(header.cells, printed.header, strict=True):
        _fill_cell(cell, PrintedCell(content.text, content.remark, is_bold=True))
    for row, contents in zip(rows, printed.rows, strict=True):
        if len(contents) < len(printed.header):
            row.cells[len(contents) - 1].merge(row.cells[-1])
        for cell, content in zip(row.cells, contents, strict=False):
            _fill_cell(cell, content)


def _fill_cell(cell: _Cell, content: PrintedCell) -> None:
    paragraph = cell.paragraphs[0]
    paragraph.style = _TABLE_TEXT
    _add_text(paragraph, content.text, is_bold=content.is_bold)
    if content.remark:
        _add_text(
            paragraph, f"\n{content.remark}" if content.text else content.remark, is_small=True
        )
