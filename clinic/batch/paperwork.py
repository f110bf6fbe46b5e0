"""Telling a study's paperwork from a transcript that was refused. Only the second is a failure."""

import re
import zipfile
import zlib
from pathlib import Path

from clinic.core.errors import InputError
from clinic.formats.tables.cells import column_key
from clinic.formats.text import read_text
from clinic.sheets.labels import is_label_header

_SUBJECT = r"(study|project|data|dataset|corpus|cohort|patients?|participants?|file)"
_NAME = re.compile(
    rf"(.*_)?(read_?me|licen[cs]e|meta_?data|code_?book|consent_forms?)(_.*)?|({_SUBJECT}_)?"
    r"(labels|visits|tasks|notes|info|information|about|description|protocol|consent|dictionary|list|"
    r"demographics|diagnoses|scores|manifest|changelog|citation|copying|instructions|to_?do)"
    r"(_sheet)?"
)
_SAMPLE = 200_000  # Characters from a file's start.
_MAX_TEXT_BYTES = 10_000_000
_HEADER_LINES = 10
_OFFICE_TEXTS = ("word/document.xml", "xl/sharedStrings.xml", "xl/worksheets/sheet1.xml")
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE = re.compile(r"\b[^\W\d_]+(?:(?:,? |['’])[^\W\d_]+){3,}")  # Four words or more.
_EVERYDAY = frozenset("i you the and it is my to have um uh hello hi okay yeah".split())
# Shares of a file's words. A table's other cells, or JSON's keys, may well outnumber its speech.
_IN_SENTENCES, _EVERYDAY_SHARE = 0.2, 0.03


def has_paperwork_name(path: Path) -> bool:
    return bool(_NAME.fullmatch(column_key(path.stem)))


def is_paperwork(path: Path) -> bool:
    """Whether a file that no reader took is clearly no transcript, by its name or its contents."""
    if has_paperwork_name(path):
        return True
    try:
        text = _sample(path)
    except (InputError, OSError, zipfile.BadZipFile, zlib.error):
        return False
    if _has_label_header(path, text):
        return True
    words = _WORD.findall(text.casefold())
    in_sentences = sum(len(_WORD.findall(each)) for each in _SENTENCE.findall(text))
    everyday = sum(word in _EVERYDAY for word in words)  # A table may have one word to a row.
    return in_sentences <= _IN_SENTENCES * len(words) and everyday <= _EVERYDAY_SHARE * len(words)


def _has_label_header(path: Path, text: str) -> bool:
    """Such a table may have sentences too, in a column of remarks."""
    lines = text.splitlines()[:_HEADER_LINES]
    if path.suffix.lower() == ".xlsx":  # Its sample has a line for each cell.
        lines = [",".join(lines)]
    return any(is_label_header([*map(column_key, re.split(r"[,;\t|]", line))]) for line in lines)


def _sample(path: Path) -> str:
    """Some of its text, whatever its layout."""
    if path.suffix.lower() not in (".docx", ".xlsx"):
        if path.stat().st_size > _MAX_TEXT_BYTES:
            raise InputError("it is too large to be paperwork")
        return read_text(path)[:_SAMPLE]
    with zipfile.ZipFile(path) as package:
        names = [name for name in _OFFICE_TEXTS if name in package.namelist()]
        xml = "".join(package.open(name).read(_SAMPLE).decode(errors="ignore") for name in names)
    return re.sub(r"<[^<>]*>", "", re.sub(r"</(w:p|si|c)>", "\n", xml))
