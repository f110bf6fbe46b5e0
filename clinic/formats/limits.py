"""The limits on a transcript. Each reader checks them as it reads, and stops at the first."""

import re
import zipfile
from itertools import islice
from pathlib import Path

from clinic.core.errors import InputError

MAX_MB = 100
MAX_UNPACKED_MB = 500
MAX_WORDS = 500_000
MAX_SPEAKERS = 100
MAX_LINES = 4 * MAX_WORDS
"""A caption of one word takes four lines."""
MAX_CELLS = 25 * MAX_WORDS
"""Room for all the columns of words.csv."""

_OTHER_ROWS = 1000  # Allowed to a workbook on top of a row for each word.
_CHUNK_BYTES = 1 << 22
_WORD = re.compile(r"[^\W_][^\s,;?!]*")
_LABEL = re.compile(r"[^:]{1,40}:(?!\d)")


def check_words(count: int) -> None:
    if count > MAX_WORDS:
        raise InputError(f"it has more than the limit of {MAX_WORDS:,} words")


def check_speakers(count: int) -> None:
    if count > MAX_SPEAKERS:
        raise InputError(f"it names more than the limit of {MAX_SPEAKERS} speakers")


def check_lines(count: int) -> None:
    if count > MAX_LINES:
        raise InputError(f"it has more than the limit of {MAX_LINES:,} lines")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")


def check_unpacked_size(path: Path) -> None:
    """Refuse a Word or Excel file, which is a zip archive, that would fill the memory."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
    if sum(part.file_size for part in parts) > MAX_UNPACKED_MB * 1e6:
        raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
    # A worksheet is read row by row, and every other part with text is parsed whole.
    texts = (part for part in parts if part.filename.endswith(".xml"))
    if sum(part.file_size for part in texts if "/worksheets/" not in part.filename) > MAX_MB * 1e6:
        raise InputError(f"its text unpacks to more than the limit of {MAX_MB} MB")


def check_workbook_rows(path: Path) -> None:
    """Refuse an Excel file with more rows than there may be words. Parsing them takes minutes."""
    rows = 0
    with zipfile.ZipFile(path) as archive:
        for name in filter(lambda name: "/worksheets/" in name, archive.namelist()):
            with archive.open(name) as sheet:
                while chunk := sheet.read(_CHUNK_BYTES):
                    rows += chunk.count(b"</c></row>")
                    check_words(rows - _OTHER_ROWS)


class WordCounter:
    """Counts a file's words as a reader meets them, so that it can stop at the limit.

    The count is rough, since it comes before notes and time stamps are told from speech.
    """

    def __init__(self) -> None:
        self._count = 0

    def add(self, text: str) -> None:
        self._count += sum(1 for _ in islice(_WORD.finditer(text), MAX_WORDS + 1))
        check_words(self._count)

    def add_line(self, line: str) -> None:
        """Count a line without the speaker's label that it may begin with."""
        label = _LABEL.match(line)
        self.add(line[label.end() :] if label else line)
