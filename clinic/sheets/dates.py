"""Calendar dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from clinic.core.errors import InputError

_EARLIEST_YEAR = 1900
_TIME_OF_DAY = re.compile(r"[ t]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?(z|[+-]\d\d:?\d\d)?$")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
# Each is for a date whose parts are separated by single spaces.
_UNAMBIGUOUS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
DAY_FIRST, MONTH_FIRST = "%d %m %Y", "%m %d %Y"


def read_date(text: str, orders: Iterable[str] = (DAY_FIRST, MONTH_FIRST)) -> str:
    """As in 2025-02-28. `orders` are the ways in which 01/02/2025 may be meant."""
    if not text.strip():
        return ""
    readings = _readings(text, (*_UNAMBIGUOUS, *orders))
    if len(readings) == 1:
        return readings.pop().isoformat()
    if readings:
        choices = " or ".join(sorted(map(date.isoformat, readings)))
        raise InputError(
            f"the visit date {text.strip()} may be {choices}; write it as one of those"
        )
    raise InputError(
        f"the visit date {text.strip()[:30]} is no date; write it in full, as in 2025-02-28"
    )


def orders_of(column: Iterable[str]) -> list[str]:
    """How a column's dates may be meant: one 28/02/2025 shows that all have the day first."""
    orders = [DAY_FIRST, MONTH_FIRST]
    fitting = [[order for order in orders if _readings(text, [order])] for text in column]
    shown = {each[0] for each in fitting if len(each) == 1}
    return list(shown) if len(shown) == 1 else orders


def _readings(text: str, patterns: Iterable[str]) -> set[date]:
    bare = _ORDINAL_ENDING.sub("", _TIME_OF_DAY.sub("", text.strip().lower()))
    bare = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", bare)
    parts = " ".join(re.findall(r"[^\W_]+", bare)).replace("sept ", "sep ")
    readings = set()
    for pattern in patterns:
        with suppress(ValueError):
            readings.add(datetime.strptime(parts, pattern).date())
    return {each for each in readings if each.year >= _EARLIEST_YEAR}
