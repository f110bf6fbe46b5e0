"""Times in a table, in whichever unit gives a rate of speech that a person can have."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.formats.document import Passage
from clinic.formats.text import seconds

# Words a minute in the median passage. Conversation has about 200. The first range allows for
# severe aphasia and for clipped word times. The second is for units that the file doesn't state.
_POSSIBLE_RATES = (6, 1500)
_USUAL_RATES = (30, 600)
_FEWEST_TO_BE_SLOW = 3  # Passages. One or two long ones may be a fluency task.
# A median below the possible rates is still a person's, and no wrong unit's, in two cases.
_USUAL_SHARE = 0.2  # Of the passages have a usual rate, as the examiner's do.
_SLOWEST_TASK_RATE, _LONGEST_TASK_S = 0.5, 900  # Or all of it is as short as a few timed tasks.
_WORDS_A_TURN = 12  # Assumed where a table says who speaks when, but not what.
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


def _units(cells: Sequence[str], stated: str) -> list[_Unit]:
    """The ways in which the cells may be meant, the plainest first."""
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


def timed(
    passages: Sequence[Passage], timings: Sequence[Timing], stated: str, headings: Timing
) -> tuple[list[Passage], str]:
    """The passages with their times in seconds, and the name of the unit they were written in.

    `stated` is the unit that the `headings` name: "s", "ms", "min" or "".
    """
    cells = [cell for timing in timings for cell in timing if any(c.isdigit() for c in cell)]
    units = _units(cells, stated)
    readings = []
    for unit in units:
        reading = list(_read(passages, timings, unit, headings))
        rate = speech_rate(reading)
        is_guess = unit is not _SECONDS and not stated
        slowest, fastest = _USUAL_RATES if is_guess else _POSSIBLE_RATES
        is_human = not is_guess if rate is None else slowest <= rate <= fastest
        if not is_guess and rate is not None and rate < slowest:
            is_human = _has_usual_rates(_rates(reading))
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


def _rates(passages: Iterable[Passage]) -> list[float]:
    spoken = [passage for passage in passages if passage.start is not None]
    lengths = [(p.text, p.span.duration) for p in spoken if p.span and p.span.duration > 0]
    if not lengths:
        lengths = [(a.text, (b.start or 0) - (a.start or 0)) for a, b in pairwise(spoken)]
    return [60 * (len(text.split()) or _WORDS_A_TURN) / time for text, time in lengths if time > 0]


def speech_rate(passages: Iterable[Passage]) -> float | None:
    """Words a minute in the median passage. None where the times don't tell."""
    rates = _rates(passages)
    return median(rates) if rates else None


def _has_usual_rates(rates: Sequence[float]) -> bool:
    slowest, fastest = _USUAL_RATES
    return sum(slowest <= rate <= fastest for rate in rates) >= _USUAL_SHARE * len(rates)


def check_rate(passages: Sequence[Passage]) -> None:
    """Refuses times by which nobody could have spoken."""
    rates = _rates(passages)
    if not rates:
        return
    rate, (slowest, fastest) = median(rates), _POSSIBLE_RATES
    first = next(passage for passage in passages if passage.start is not None)
    length = max(passage.end or passage.start or 0 for passage in passages) - (first.start or 0)
    is_task = rate >= _SLOWEST_TASK_RATE and length <= _LONGEST_TASK_S
    may_be_slow = len(rates) < _FEWEST_TO_BE_SLOW or is_task or _has_usual_rates(rates)
    if rate > fastest or (rate < slowest and not may_be_slow):
        raise InputError(
            f"from {first.place} on, its times give {rate:,.{1 if rate < slowest else 0}f} words a "
            "minute, which nobody speaks; write them in seconds"
        )
