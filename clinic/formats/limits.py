"""The limits on a transcript, and a count of its words that is quick enough to come first.

The count works on bytes and stops at the limit, so a file is refused before any parser sees it.
It is rough: notes count, and so does every tier of a TextGrid or an ELAN file.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from clinic.core.errors import InputError

MAX_MB = 100
MAX_UNPACKED_MB = 500
MAX_WORDS = 500_000
MAX_SPEAKERS = 100
MAX_LINES = 4 * MAX_WORDS
"""A caption of one word takes four."""
MAX_CELLS = 25 * MAX_WORDS
"""Room for all the columns of words.csv."""

_HEADER_ROWS = 1000  # Allowed to a table on top of a row for each word.
_CHUNK_BYTES = 1 << 22
_LINE_ENDS = bytes.maketrans(b"\r", b"\n")
_LINE = re.compile(rb"\S[^\n]*")
_WORD = re.compile(rb"[A-Za-z0-9\x80-\xff][^\s,;?!]*")
_AFTER_LABEL = re.compile(rb"(?=\S)(?:[^\n:]{1,40}:(?!\d))?([^\n]*)")
_CAPTION = re.compile(rb"(?=\S)(?:[^\n]*-->[^\n]*|\d+\n|(?:<v [^>\n]*>|[^\n:]{1,40}: )?([^\n]*))")
# For each ending, a pattern whose first group is a stretch of speech.
_SPEECH = {
    ".txt": _AFTER_LABEL,
    ".vtt": _CAPTION,
    ".srt": _CAPTION,
    ".cha": re.compile(rb"\n\*[^\n:]*+:([^\n]*+(?:\n[\t ][^\n]*+)*+)"),
    ".textgrid": re.compile(rb'"([^"]*+)"'),
    ".eaf": re.compile(rb"<ANNOTATION_VALUE>([^<]*+)"),
}
_JSON_STRING = rb'\s*+:\s*+"([^"\\]*+(?:\\.[^"\\]*+)*+)"'
# A segment's text and its words say the same, so they are counted apart.
_JSON_SPEECH = (re.compile(b'"word"' + _JSON_STRING), re.compile(b'"text"' + _JSON_STRING))
_XML_TAG = re.compile(rb"<[^<>]*>")
_WORD_BREAK = re.compile(rb"</w:p>|<w:(?:br|cr|tab)\b[^<>]*>")
_TEXT_CELL = re.compile(
    rb"""<c\ r="(?P<column>[A-Z]+)\d+"(?:\ s="\d+")?\ t="
    (?: s"[^<>]*><v>(?P<shared>\d+)
      | (?:inlineStr|str)"[^<>]*><(?:is><t|v)[^<>]*>(?P<own>[^<]*) )""",
    re.VERBOSE,
)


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
    """For Word and Excel files, which are zip archives."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 1e6:
            raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_MB} MB")


def check_word_limit(path: Path) -> None:
    """Refuses a transcript of any format that is plainly too long."""
    ending = path.suffix.lower()
    if ending in (".docx", ".xlsx"):
        check_unpacked_size(path)
        with zipfile.ZipFile(path) as archive:
            if ending == ".docx":
                _check_stretches(_paragraphs(archive))
            else:
                _check_workbook(archive)
        return
    # Without its zero bytes, English in UTF-16 can be counted like any other.
    data = path.read_bytes().translate(_LINE_ENDS, delete=b"\0")
    if ending in _SPEECH:
        _check_stretches(_stretches(_SPEECH[ending], data))
    elif ending == ".json":
        _check_json(data)
    else:
        # Which column is speech is not known yet; the table's reader counts its words.
        check_words(_count(_LINE, data, MAX_WORDS + _HEADER_ROWS) - _HEADER_ROWS)
        check_cells(max(map(data.count, b",;\t|")))


def _count(pattern: re.Pattern[bytes], data: bytes, most: int = MAX_WORDS) -> int:
    """How often the pattern matches, or `most` + 1 if more often than `most`."""
    return sum(1 for _ in islice(pattern.finditer(data), most + 1))


def _words(text: bytes) -> int:
    return _count(_WORD, text) if len(text) > MAX_WORDS else len(_WORD.findall(text))


def _stretches(pattern: re.Pattern[bytes], data: bytes) -> Iterator[bytes]:
    return (match[1] or b"" for match in pattern.finditer(data))


def _check_stretches(stretches: Iterable[bytes]) -> None:
    words = 0
    for lines, stretch in enumerate(stretches, 1):
        if stretch:
            words += _words(stretch)
            check_words(words)
        check_lines(lines)


def _check_json(data: bytes) -> None:
    for pattern in _JSON_SPEECH:
        total = longest = 0
        for stretch in _stretches(pattern, data):
            words = _words(stretch)
            total, longest = total + words, max(longest, words)
            # The longest may be the whole text once more.
            check_words(max(longest, total - longest))


def _chunks(archive: zipfile.ZipFile, folder: str) -> Iterator[bytes]:
    """The XML of the parts whose names begin so, in pieces. A word at a cut may be miscounted."""
    for name in archive.namelist():
        if name.startswith(folder) and name.endswith(".xml"):
            with archive.open(name) as part:
                while chunk := part.read(_CHUNK_BYTES):
                    yield chunk


def _paragraphs(archive: zipfile.ZipFile) -> Iterator[bytes]:
    for chunk in _chunks(archive, "word/document"):
        yield from _stretches(_AFTER_LABEL, _XML_TAG.sub(b"", _WORD_BREAK.sub(b"\n", chunk)))


def _check_workbook(archive: zipfile.ZipFile) -> None:
    """Its rows, and the words in each of its columns, over all sheets."""
    rows = 0
    for chunk in _chunks(archive, "xl/worksheets/"):
        rows += chunk.count(b"</c></row>")
        check_words(rows - _HEADER_ROWS)
    shared = _shared_string_words(archive)
    columns: Counter[bytes] = Counter()
    for chunk in _chunks(archive, "xl/worksheets/"):
        for (column, index, own), times in Counter(_TEXT_CELL.findall(chunk)).items():
            columns[column] += times * (shared[int(index)] if index else _words(own))
        check_words(max(columns.values(), default=0))


def _shared_string_words(archive: zipfile.ZipFile) -> list[int]:
    """The number of words in each of the texts that a workbook's cells refer to by index."""
    counts, total = [0], 0
    for chunk in _chunks(archive, "xl/sharedStrings"):
        strings = _XML_TAG.sub(b"", chunk.replace(b"</si>", b"\0").replace(b"<si/>", b"\0"))
        first, *others = map(_words, strings.split(b"\0"))
        counts[-1] += first
        counts += others
        total += first + sum(others)
        # A text may come with its copy or translation, and with times that are stored as text.
        check_words(total // 4)
    return counts
