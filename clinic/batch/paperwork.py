"""Telling a study's paperwork from a transcript that was refused. Only the second is a failure."""

import re
from pathlib import Path

from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.dispatch import reading
from clinic.formats.speech_clues import TALK_WORDS
from clinic.formats.tables.cells import is_workbook, read_table, read_workbook_grids
from clinic.formats.text import read_text
from clinic.formats.unread import has_paperwork_name
from clinic.formats.wording import sounds_spoken
from clinic.languages.segmenting import has_chinese
from clinic.sheets.labels import is_label_header

_LARGEST_METADATA = 100_000  # Bytes.
_SENTENCE = re.compile(r"\b[^\W\d_]+(?:(?:,? |['’])[^\W\d_]+){3,}")  # Four words or more.
_CHANCE_TALK_WORDS = 2  # Different ones, such as those of "en-US" and "status: ok".
_SENTENCE_SHARE = 0.2  # Of the characters. A table's other cells may well outweigh its speech.


def is_paperwork(path: Path) -> bool:
    """Tell whether a file that no reader took is clearly no transcript."""
    if has_paperwork_name(path):
        return True
    try:
        with reading(path):
            return _is_label_sheet(path) or _is_metadata(path)
    except InputError:
        return False


def _is_label_sheet(path: Path) -> bool:
    try:
        read_table(path, is_label_header, "recording and label")
    except NotATranscriptError:
        return False
    return True


def _is_metadata(path: Path) -> bool:
    """Tell whether it is a small text or workbook with hardly a sentence or a word of talk."""
    if path.suffix.lower() == ".docx" or path.stat().st_size > _LARGEST_METADATA:
        return False
    if is_workbook(path):
        rows = (row for grid in read_workbook_grids(path) for row in grid.rows)
        text = "\n".join("\t".join(row.cells) for row in rows)
    else:
        text = read_text(path)
    if has_chinese(text) and sounds_spoken(text):
        return False
    in_sentences = sum(map(len, _SENTENCE.findall(text)))
    talk_words = TALK_WORDS.intersection(re.findall(r"\w+", text.casefold()))
    return in_sentences <= _SENTENCE_SHARE * len(text) and len(talk_words) <= _CHANCE_TALK_WORDS
