"""What the readers' tests share: reading without models, and files as programs write them."""

import docx
import openpyxl

from clinic.formats.dispatch import read_drafts
from clinic.formats.document import Document
from tests.builders import write


def draft_of(path):
    (draft,) = read_drafts(path).values()
    return draft


def turns_of(draft):
    """(speaker, words) for each run of one speaker's words."""
    transcript = Document.of([draft]).transcript
    return [
        (speaker, " ".join(transcript.words[i].text for i in positions))
        for speaker, positions in transcript.turns()
    ]


def word_counts(draft):
    return {name: len(own) for name, own in Document.of([draft]).transcript.streams.items()}


def omitted(draft):
    """The places of what was left out, by the reason."""
    return {each.reason: list(each.places) for each in draft.omissions.gathered()}


def read_as(tmp_path, name, text):
    return draft_of(write(tmp_path / name, text))


def write_docx(path, blocks):
    """Each block is a paragraph's text, or a table as a list of rows."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        table = document.add_table(0, len(block[0]))
        for row in block:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = str(text)
    document.save(path)
    return path


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
