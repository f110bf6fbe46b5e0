"""A visit's date, as people and spreadsheets write it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from clinic.core.errors import InputError
from clinic.sheets.values import NoValueError, is_blank, quoted, says_no_value

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day first", "month first", "year first"
ANY_ORDER = (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)

# The patterns are for a date whose parts are separated by single spaces. With two digits, the years
# 69 to 99 are 1969 to 1999, and the others are 2000 to 2068.
_UNAMBIGUOUS = (
    *("%Y %m %d", "%Y %b %d"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%d %b %y", "%d %B %y", "%b %d %y", "%B %d %y"),
)
_BY_ORDER = {
    DAY_FIRST: ("%d %m %Y", "%d %m %y"),
    MONTH_FIRST: ("%m %d %Y", "%m %d %y"),
    YEAR_FIRST: ("%y %m %d",),
}
_EARLIEST_YEAR = 1900
_TIME_OF_DAY = re.compile(r",?[ t]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?(z|[+-]\d\d:?\d\d)?$")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b( of\b)?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_EXCEL_DAY = re.compile(r"([3-5]\d{4})([.,]\d+)?")  # From 1982 to 2064.


def read_date(text: str, orders: Iterable[str] = ANY_ORDER) -> str:
    """Return a date as in 2025-02-28. `orders` are the ways in which 01/02/2025 may be meant."""
    if is_blank(text):
        return ""
    what = f"the visit date {quoted(text)}"
    readings = _unambiguous_readings(text).union(*(_readings(text, order) for order in orders))
    if not readings:
        error = NoValueError if says_no_value(text) else InputError
        raise error(f"{what} is no date; write it in full, as in 2025-02-28")
    if min(readings) > date.today():
        raise InputError(f"{what} is in the future")
    if len(readings) > 1:
        choices = " or ".join(sorted(map(date.isoformat, readings)))
        raise InputError(f"{what} may be {choices}; write it as one of those")
    return readings.pop().isoformat()


def is_date(text: str) -> bool:
    """Tell whether the text is a date in any order, past or future."""
    return bool(_unambiguous_readings(text)) or any(_readings(text, each) for each in ANY_ORDER)


def orders_of(column: Iterable[str], units: Sequence[str] = ()) -> list[str]:
    """Return the orders that a column's dates may have.

    One 28/02/2025 shows that all have the day first. Failing that, so does a heading whose `units`
    are dd/mm/yyyy. A column that shows two orders leaves each date to speak for itself.
    """
    orders = set(ANY_ORDER)
    for text in set(column):
        if fitting := {order for order in ANY_ORDER if _readings(text, order)}:
            orders &= fitting
    stated = {"d": DAY_FIRST, "m": MONTH_FIRST, "y": YEAR_FIRST}.get(units[0][0]) if units else None
    if stated in orders:
        return [stated]
    return sorted(orders or ANY_ORDER)


def _unambiguous_readings(text: str) -> set[date]:
    if serial := _EXCEL_DAY.fullmatch(text.strip()):  # A date's cell that has lost its format.
        return {_EXCEL_DAY_ZERO + timedelta(days=int(serial[1]))}
    return _parse(text, _UNAMBIGUOUS)


def _readings(text: str, order: str) -> set[date]:
    if order == YEAR_FIRST and not re.match(r"\s*\d\d-\d\d-\d\d\b", text):
        return set()  # A short year comes first only in a shortened 2025-02-28.
    return _parse(text, _BY_ORDER[order])


def _parse(text: str, patterns: Iterable[str]) -> set[date]:
    bare = _TIME_OF_DAY.sub("", text.strip().lower())
    bare = _WEEKDAY.sub("", _ORDINAL_ENDING.sub("", bare))
    bare = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", bare)
    parts = " ".join(re.findall(r"\d+|[^\W\d_]+", bare)).replace("sept ", "sep ")
    readings = set()
    for pattern in patterns:
        with suppress(ValueError):
            readings.add(datetime.strptime(parts, pattern).date())
    return {each for each in readings if each.year >= _EARLIEST_YEAR}
