"""Reading a table's times, in whichever unit gives a rate of speech that a person can have."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.formats.document import Passage
from clinic.formats.speech_rate import check_rate, has_human_rate
from clinic.formats.text import seconds

_SECONDS_IN_DAY = 86_400
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.'’ \u00a0\u202f]\d{3})+|\d+")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00(?:\.0+)?")
_WITH_TENTHS = re.compile(r"#?(\d+:\d\d:\d\d)-(\d)#?")
_FRACTION = re.compile(r"\d*[.,]\d+(?:e-\d+)?|0", re.IGNORECASE)


class Timing(NamedTuple):
    """A row's times as they are written."""

    start: str
    end: str
    length: str


class _Unit(NamedTuple):
    name: str
    read: Callable[[str], float | None]


def _plain(cell: str) -> float | None:
    cell = _WITH_TENTHS.sub(r"\1.\2", cell) if "-" in cell else cell  # f4 writes tenths so.
    return seconds(cell.strip("[]()").removesuffix("ms"))


def _scaled(factor: float) -> Callable[[str], float | None]:
    def read(cell: str) -> float | None:
        time = _plain(cell)
        return None if time is None else round(time * factor, 6)

    return read


def _grouped_milliseconds(cell: str) -> float | None:
    return int(re.sub(r"\D", "", cell)) / 1000 if _GROUPED.fullmatch(cell) else _plain(cell)


_SECONDS = _Unit("seconds", _plain)
_MINUTES = _Unit("minutes", _scaled(60))
_MILLISECONDS = _Unit("milliseconds", _scaled(1 / 1000))
_GROUPED_MILLISECONDS = _Unit("milliseconds", _grouped_milliseconds)
_DAYS = _Unit("fractions of a day", _scaled(_SECONDS_IN_DAY))
_TYPED_IN_EXCEL = _Unit("minutes:seconds, which Excel took for hours:minutes", _scaled(1 / 60))


def _list_units(cells: Sequence[str], stated: str) -> list[_Unit]:
    """List the ways in which the cells may be meant, the plainest first."""
    if any(":" in cell for cell in cells):
        is_whole = all(_WHOLE_MINUTES.fullmatch(cell) or cell == "0" for cell in cells)
        return [_SECONDS, _TYPED_IN_EXCEL] if is_whole else [_SECONDS]
    is_grouped = all(_GROUPED.fullmatch(cell) for cell in cells)
    milliseconds = [_GROUPED_MILLISECONDS, _MILLISECONDS] if is_grouped else [_MILLISECONDS]
    if stated == "ms":
        return milliseconds
    if stated == "min":
        return [_MINUTES]
    if stated == "s":
        return [_SECONDS]
    is_fraction = all(_FRACTION.fullmatch(cell) for cell in cells)
    # "900" beside "1,200" can't be seconds, though each alone could be.
    has_hundreds = any(len(cell) == 3 and cell.isdigit() for cell in cells)
    if is_grouped and has_hundreds and not all(cell.isdigit() for cell in cells):
        return [_GROUPED_MILLISECONDS, _SECONDS]
    return [_SECONDS, *milliseconds[:1], *([_DAYS] if is_fraction else [])]


def add_times(
    passages: Sequence[Passage], timings: Sequence[Timing], stated: str, headings: Timing
) -> tuple[list[Passage], str]:
    """Give the passages their times in seconds, and name the unit that they were written in.

    `stated` is the unit that the `headings` name: "s", "ms", "min" or "".
    """
    cells = [cell for timing in timings for cell in timing if any(c.isdigit() for c in cell)]
    units = _list_units(cells, stated)
    readings = []
    for unit in units:
        reading = list(_read(passages, timings, unit, headings))
        is_human = has_human_rate(reading, is_unit_guessed=unit is not _SECONDS and not stated)
        if is_human and all(p.span is None or p.span.duration >= 0 for p in reading):
            return reading, unit.name
        readings.append((reading, unit.name))
    reading, name = readings[units.index(_SECONDS) if _SECONDS in units else 0]
    check_rate(reading)
    return reading, name


def _read(
    passages: Sequence[Passage], timings: Sequence[Timing], unit: _Unit, headings: Timing
) -> Iterator[Passage]:
    for passage, timing in zip(passages, timings, strict=True):
        times = []
        for cell, heading in zip(timing, headings, strict=True):
            try:
                times.append(unit.read(cell) if cell else None)
            except ValueError:
                raise InputError(
                    f"{passage.place}: {heading} is not a time in seconds or as minutes:seconds"
                ) from None
        start, end, length = times
        if end is None and start is not None and length is not None:
            end = round(start + length, 6)
        yield passage._replace(start=start, end=end)
