"""Reading one cell or box: an amount with its unit and range, a sex, or a time in a recording."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.formats.text import number, seconds
from clinic.sheets.headings import Field, field_of

MAX_TEXT = 100
"""Characters in a patient's code, or in an examiner's or a speaker's name."""
SEXES = {
    "female": ("f", "female", "w", "woman"),
    "male": ("m", "male", "man"),
    "other": ("x", "other", "diverse", "intersex", "non-binary", "nonbinary"),
    "": ("", "na", "n/a", "unknown", "-"),
}
MONTHS_PER_YEAR = 12
_QUOTED = 30  # Characters of a cell in a message.
_BLANK = re.compile(r"|na|n/a|nan|null|[-–—.?]|#[a-z/0]+[!?]?", re.IGNORECASE)
_MISSING_CODE = re.compile(r"-[1789]|-?(9+[6-9]|77+|88+|666+)(\.9+)?")
_BOUND = re.compile(r"[<>≤≥~+]|\b(over|under|about)\b|\d ?[-–] ?\d", re.IGNORECASE)
_WITH_UNIT = re.compile(r"([-+]?[\d.,]+) ?([^\W\d][^\d]*|%|/ ?\d+|)")
_YEAR_UNITS = ("", "y", "yo", "y/o", "yr", "yrs", "year", "years", "years old")
_MONTH_UNITS = ("mo", "mths", "month", "months")
_MINUTE_UNITS = ("m", "min", "mins", "minute", "minutes")


class NoValueError(InputError):
    """A cell says on purpose that there is no exact value, as "not done", 999 and "90+" do."""


class Scale(NamedTuple):
    """The values that an amount can have: from 0 to `most`."""

    name: str
    most: int
    is_in_years: bool = False


SCALES = {
    Field.AGE: Scale("age", 120, is_in_years=True),
    Field.EDUCATION: Scale("education", 40, is_in_years=True),
    Field.MMSE: Scale("MMSE", 30),
    Field.MOCA: Scale("MoCA", 30),
    Field.ACE: Scale("ACE", 100),
    Field.CDR: Scale("CDR", 18),  # The sum of boxes. The global rating goes up to 3.
}


def quoted(text: str) -> str:
    """Return as much of a cell as a message may show."""
    return text.strip()[:_QUOTED]


def _plain(text: str) -> str:
    """Return the text in lower case, with ordinary letters and digits for full-width ones."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def is_blank(text: str) -> bool:
    """Tell whether a cell is empty, or has a program's sign for that, such as "NA" or "#REF!"."""
    return bool(_BLANK.fullmatch(text.strip()))


def as_text(value: float) -> str:
    """Write a number without a needless ".0"."""
    return f"{value:.12g}"


def split_unit(text: str) -> tuple[float, str] | None:
    """Split "80 kg" into 80 and "kg". Return None if the text is no number."""
    text = _plain(text).replace("−", "-")
    parts = _WITH_UNIT.fullmatch(text)
    digits, unit = parts.groups() if parts else (text, "")
    try:
        value = number(digits)
    except ValueError:
        return None
    return None if value is None else (value, unit.rstrip(". ").replace("/ ", "/"))


def is_missing_code(value: float) -> bool:
    """Tell whether studies use this number, such as 999 or -9, to mean that a value is missing."""
    return bool(_MISSING_CODE.fullmatch(as_text(value)))


def says_no_value(text: str) -> bool:
    """Tell whether a cell that couldn't be read has words or a code in place of a value."""
    if amount := split_unit(text):
        return is_missing_code(amount[0])
    return not re.search(r"\d", text)


def read_amount(text: str, scale: Scale, units: Collection[str] = ()) -> float | None:
    """Read an age, years of education or a test's score. `units` are those of its heading."""
    if is_blank(text):
        return None
    if amount := split_unit(text):
        value, unit = amount
        if not unit and not set(units).isdisjoint(_MONTH_UNITS) and not is_missing_code(value):
            unit = "months"
        if scale.is_in_years and unit in _MONTH_UNITS:
            value, unit = round(value / MONTHS_PER_YEAR, 2), "years"
        allowed = _YEAR_UNITS if scale.is_in_years else ("", "points", f"/{scale.most}")
        if unit in allowed and 0 <= value <= scale.most:
            return value
    what = f"the {scale.name} {quoted(text)}"
    if amount and is_missing_code(amount[0]):
        raise NoValueError(f"{what} is a code for a missing value")
    if _BOUND.search(text):
        raise NoValueError(f"{what} is no exact number")
    if says_no_value(text):
        raise NoValueError(f'the {scale.name} "{quoted(text)}" is no number')
    kind = "number of years" if scale.is_in_years else "score"
    raise InputError(f"{what} is not a {kind} up to {scale.most}")


def is_in_range(column: str, text: str) -> bool:
    """Tell whether a stored value is possible in its column: 999 is no MMSE."""
    kind, amount = field_of(column), split_unit(text)
    return not (amount and kind in SCALES) or 0 <= amount[0] <= SCALES[kind].most


def read_sex(text: str, units: Sequence[str] = ()) -> str:
    """Read "female", "male", "other" or "". A heading such as "Sex (1=M, 2=F)" explains codes."""
    spelling = _plain(text).removesuffix(".0").removesuffix(".")
    if is_blank(text):
        return ""
    for pair in zip(units[::2], units[1::2], strict=False):
        if spelling.isdigit() and spelling in pair:
            spelling = max(pair)  # Letters sort after digits.
    for sex, spellings in SEXES.items():
        if spelling in spellings:
            return sex
    message = f"the sex {quoted(text)} is not female, male or other (F, M or X)"
    is_withheld = says_no_value(text) and (" " in spelling or not spelling.isalpha())
    raise NoValueError(message) if is_withheld else InputError(message)


def read_name(text: str) -> str:
    """Read a code or a name, such as the patient's or the examiner's."""
    name = " ".join(text.split())
    if len(name) > MAX_TEXT:
        raise InputError(f"a patient's code or examiner's name is over {MAX_TEXT} characters")
    return name


def read_time(text: str, units: Collection[str] = ()) -> float | None:
    """Read a time in a recording as seconds. A bare number is in its heading's `units`."""
    if is_blank(text):
        return None
    value, unit = split_unit(text) or (-1.0, "")
    if value >= 0:
        own_units = {unit} if unit else set(units) - {"in"}
        if own_units and own_units <= set(_MINUTE_UNITS):
            return value * 60
        if own_units == {"ms"}:
            return value / 1000
        if own_units <= {"s", "sec", "secs", "second", "seconds"}:
            return value
    # Under "m:ss", 1.30 is more likely a slip for 1:30 than a second and a bit.
    if value <= 0 or value.is_integer():
        try:
            return seconds(text)
        except ValueError:
            pass
    raise InputError(f"the time {quoted(text)} must be in seconds or m:ss")
