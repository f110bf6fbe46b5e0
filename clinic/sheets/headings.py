"""The headings that users give their columns, and the units that they write after them.

Headings are compared as `column_key` gives them, so "Age (yrs)" is "age_yrs". They have nothing to
do with the language that is spoken in a visit.
"""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from clinic.formats.headings import HEADINGS


class Field(StrEnum):
    """What a column holds."""

    RECORDING = "recording"
    PATIENT = "patient"
    DATE = "date"
    AGE = "age"
    SEX = "sex"
    EDUCATION = "education"
    EXAMINER = "examiner"
    PATIENT_SPEAKER = "patient_speaker"
    SPEAKERS = "speakers"
    START = "start"
    END = "end"
    TASK = "task"
    LABEL = "label"
    SPEAKER = "speaker"
    MMSE = "mmse"
    MOCA = "moca"
    ACE = "ace"
    CDR = "cdr"
    SITE = "site"
    VISIT_NUMBER = "visit_number"
    LANGUAGE = "language"


_YEARS = "in year years yr yrs y month months mo mths"
_SCORE = "score total raw points out of max 0 22 30 100"
_TIME = "in s sec secs second seconds ms m min mins minute minutes h hh mm ss"
# The words that may follow a heading. Any other makes it another column, such as "age_at_onset".
_UNITS = {
    Field.DATE: "d dd m mm mmm y yy yyyy",
    Field.AGE: _YEARS,
    Field.EDUCATION: _YEARS,
    Field.SEX: "m f x male female other 0 1 2 3",
    Field.START: _TIME,
    Field.END: _TIME,
    Field.MMSE: _SCORE,
    Field.MOCA: _SCORE,
    Field.ACE: _SCORE,
    Field.CDR: _SCORE,
}


class Heading(NamedTuple):
    field: Field
    rank: int
    """Its place among the field's headings. The lowest is the likeliest."""
    units: tuple[str, ...]
    """The words after it, such as ("yrs",) or ("dd", "mm", "yyyy")."""


def _list_headings(field: Field) -> list[str]:
    """List a field's headings, the likeliest first."""
    headings = []
    if field is Field.PATIENT:
        for noun in HEADINGS.sheet.people.split():
            headings.append(noun)
            for ending in HEADINGS.sheet.person_endings.split():
                headings += [f"{noun}_{ending}", noun + ending]
    return headings + HEADINGS.sheet.fields[field].split()


_KNOWN = {
    heading: (field, rank) for field in Field for rank, heading in enumerate(_list_headings(field))
}


@lru_cache(maxsize=1 << 10)
def read_heading(column: str) -> Heading | None:
    """Split a column's key into a known heading and its units. Return None for any other."""
    words = column.split("_")
    for length in range(len(words), 0, -1):
        if known := _KNOWN.get("_".join(words[:length])):
            field, rank = known
            if set(words[length:]) <= set(_UNITS.get(field, "").split()):
                return Heading(field, rank, tuple(words[length:]))
    return None


def field_of(column: str) -> Field | None:
    """Return what a column with this key holds, if its heading is a known one."""
    heading = read_heading(column)
    return heading.field if heading else None


def likeliest_of(field: Field, columns: Iterable[str]) -> str | None:
    """Return the one of these columns that is likeliest to hold a field, if any is headed so."""
    headings = {column: heading for column in columns if (heading := read_heading(column))}
    fitting = [column for column, heading in headings.items() if heading.field is field]
    return min(fitting, key=lambda column: headings[column].rank, default=None)


def units_of(column: str) -> tuple[str, ...]:
    """Return the words that follow a known heading."""
    heading = read_heading(column)
    return heading.units if heading else ()
