"""Telling a study's paperwork from a transcript that was refused. Only the second is a failure."""

import re
from pathlib import Path

from clinic.core.errors import InputError
from clinic.formats.dispatch import reading
from clinic.formats.speech_clues import TALK_WORDS
from clinic.formats.tables.cells import column_key, read_table
from clinic.formats.text import read_text
from clinic.sheets.headings import Field
from clinic.sheets.sheet import header_with

_SUBJECT = r"(study|project|data|dataset|corpus|cohort|patients?|participants?|file)"
_NAME = re.compile(
    rf"(.*_)?(read_?me|licen[cs]e|meta_?data|code_?book|consent_forms?)(_.*)?|({_SUBJECT}_)?"
    r"(labels|visits|tasks|notes|info|information|about|description|protocol|consent|dictionary|list|"
    r"demographics|diagnoses|scores|manifest|changelog|citation|copying|instructions|to_?do)"
    r"(_sheet)?"
)
_PERSON_DETAILS = (Field.LABEL, Field.AGE, Field.SEX, Field.MMSE, Field.MOCA)
_LARGEST_METADATA = 100_000  # Bytes.
_SENTENCE = re.compile(r"\b[^\W\d_]+(?:(?:,? |['’])[^\W\d_]+){3,}")  # Four words or more.
_CHANCE_TALK_WORDS = 2  # Different ones, such as those of "en-US" and "status: ok".
_SENTENCE_SHARE = 0.2  # Of the characters. A table's other cells may well outweigh its speech.


def has_paperwork_name(path: Path) -> bool:
    """Tell whether a file is called as read-mes, consent forms and label sheets are."""
    return bool(_NAME.fullmatch(column_key(path.stem)))


def is_paperwork(path: Path) -> bool:
    """Tell whether a file that no reader took is clearly no transcript."""
    return has_paperwork_name(path) or _is_sheet_of_people(path) or _is_metadata(path)


def _is_sheet_of_people(path: Path) -> bool:
    try:
        with reading(path):
            read_table(path, header_with([Field.RECORDING, Field.PATIENT], _PERSON_DETAILS), "")
    except InputError:
        return False
    return True


def _is_metadata(path: Path) -> bool:
    """Tell whether it is a small text with hardly a sentence or a word of talk in it."""
    try:
        with reading(path):
            if path.suffix.lower() in (".docx", ".xlsx") or path.stat().st_size > _LARGEST_METADATA:
                return False
            text = read_text(path)
    except InputError:
        return False
    in_sentences = sum(map(len, _SENTENCE.findall(text)))
    talk_words = TALK_WORDS.intersection(re.findall(r"\w+", text.casefold()))
    return in_sentences <= _SENTENCE_SHARE * len(text) and len(talk_words) <= _CHANCE_TALK_WORDS
