"""A visit's details, from a form or from the rows of VISITS.csv."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.statements import MAX_SPEAKERS
from clinic.core.visit import Visit
from clinic.formats.dispatch import reading
from clinic.sheets.dates import ANY_ORDER, is_date, read_date
from clinic.sheets.headings import Field, units_of
from clinic.sheets.sheet import OddCell, Sheet, header_with, read_sheet
from clinic.sheets.values import (
    SCALES,
    NoValueError,
    is_blank,
    quoted,
    read_amount,
    read_name,
    read_sex,
    says_no_value,
    split_unit,
)

DETAILS = {
    Field.PATIENT: "patient",
    Field.DATE: "visit",
    Field.AGE: "age",
    Field.SEX: "sex",
    Field.EDUCATION: "education",
    Field.EXAMINER: "examiner",
}
"""The fields that are a visit's details, each with its name in `Visit.cells`."""

_RANGE = (Field.START, Field.END)
_STATED = (*DETAILS, Field.PATIENT_SPEAKER, Field.SPEAKERS, *_RANGE)
_TIME_OF_DAY = re.compile(r"(0?[1-9]|1\d|2[0-3])[:.][0-5]\d(:\d\d)?")
_AM_OR_PM = re.compile(r"\d ?[ap]\.?m\b", re.IGNORECASE)
_EARLIEST_HOUR = 6  # Of a clinic's day.


class VisitRow(NamedTuple):
    number: int
    recording: str
    """A recording's name, its file's name, or the end of its path."""
    visit: Visit
    patient_speaker: str = ""
    """The name of the speaker who is the patient."""
    speakers: int | None = None
    """How many people speak."""
    start: float | None = None
    end: float | None = None
    """The end of the part of the recording to analyse, in seconds, as `start` is its start."""

    def agrees_with(self, other: "VisitRow") -> bool:
        """Tell whether two rows state the same, however they spell the recording."""
        return self == other._replace(number=self.number, recording=self.recording)


class VisitSheet(NamedTuple):
    rows: list[VisitRow]
    unused_columns: list[str]
    odd_cells: list[OddCell]
    """The cells that hold no value, such as "not done" or 999."""


def read_visit(cells: Mapping[str, object], date_orders: Iterable[str] = ANY_ORDER) -> Visit:
    """Read details under the names that `Visit.cells` has. Any may be absent or empty.

    The date may also be under "date", as in a `Visit` itself.
    """
    if "visit" not in cells:
        cells = {"visit" if name == "date" else name: cell for name, cell in cells.items()}
    if unknown := cells.keys() - DETAILS.values():
        raise InputError(f"a visit has no {min(unknown)}; it has {', '.join(DETAILS.values())}")
    texts = dict.fromkeys(DETAILS.values(), "")
    texts |= {name: str(cell) for name, cell in cells.items() if cell is not None}
    return Visit(
        read_name(texts["patient"]),
        read_date(texts["visit"], date_orders),
        read_amount(texts["age"], SCALES[Field.AGE]),
        read_sex(texts["sex"]),
        read_amount(texts["education"], SCALES[Field.EDUCATION]),
        read_name(texts["examiner"]),
    )


def read_visits(path: Path) -> VisitSheet:
    """Read VISITS.csv, and refuse a cell that is a mistake.

    In a sheet without a column of recordings, the patient's code is taken for the recording's name.
    """
    with reading(path):
        headers = [
            header_with([Field.RECORDING], _STATED),
            header_with([Field.PATIENT], set(_STATED) - {Field.PATIENT}),
        ]
        sheet = read_sheet(path, headers, f"recording and any of {', '.join(_STATED)}")
        key = str(sheet.column_of(Field.RECORDING) or sheet.column_of(Field.PATIENT))
        columns = {each: column for each in _STATED if (column := sheet.column_of(each))}
        if _has_appointment_times(sheet, [columns[each] for each in _RANGE if each in columns]):
            columns = {each: column for each, column in columns.items() if each not in _RANGE}
        rows = _rows(sheet, key, columns)
    used = {"", key, *columns.values()}
    unused = [each for each in sheet.table.columns if each not in used and any(sheet.texts(each))]
    return VisitSheet(rows, unused, sheet.odd_cells)


def _rows(sheet: Sheet, key: str, columns: Mapping[Field, str]) -> list[VisitRow]:
    texts = {
        each: sheet.values(column)
        for each, column in columns.items()
        if each in (*DETAILS, Field.PATIENT_SPEAKER)
    }
    ranged = [each for each in _RANGE if each in columns]
    times = dict(zip(ranged, sheet.times([columns[each] for each in ranged]), strict=True))
    counts = None
    if Field.SPEAKERS in columns:
        counts = sheet.read(columns[Field.SPEAKERS], _read_speaker_count)
    sheet.refuse_mistakes()

    rows = []
    for index, (number, cells) in enumerate(sheet.table.rows):
        own = {each: values[index] for each, values in texts.items()}
        start, end = (times[each][index] if each in times else None for each in _RANGE)
        if end is not None and end <= (start or 0):
            raise InputError(f"row {number}: the time range ends before it starts")
        row = VisitRow(
            number,
            cells[key],
            read_visit({name: own.get(each) for each, name in DETAILS.items()}),
            own.get(Field.PATIENT_SPEAKER, ""),
            counts[index] if counts else None,
            start,
            end,
        )
        if row.recording:
            rows.append(row)
        elif row != VisitRow(number, "", Visit()):
            raise InputError(f"row {number}: it names no recording")
    return rows


def _read_speaker_count(text: str) -> int | None:
    if is_blank(text):
        return None
    count, _ = split_unit(text) or (0, "")
    if count in range(1, MAX_SPEAKERS + 1):
        return int(count)
    error = NoValueError if says_no_value(text) else InputError
    raise error(f"the number of speakers {quoted(text)} is not from 1 to {MAX_SPEAKERS}")


def _has_appointment_times(sheet: Sheet, columns: list[str]) -> bool:
    """Tell whether the starts and ends are by the clock or the calendar, not in the recording.

    9:30 to 10:15 may be either. Under "start time" it is the appointment's, under a heading with a
    unit it is the recording's, and under a bare "start" it is refused.
    """
    filled = [
        (number, column, cells[column])
        for column in columns
        for number, cells in sheet.table.rows
        if re.search(r"\d", cells[column])
    ]
    if any(
        _AM_OR_PM.search(text) or (is_date(text) and not split_unit(text)) for *_, text in filled
    ):
        return True
    if not filled or not all(_TIME_OF_DAY.fullmatch(text) for *_, text in filled):
        return False
    number, first_column, text = filled[0]
    hours = [int(re.split("[:.]", text)[0]) for _, column, text in filled if column == first_column]
    if sum(hour >= _EARLIEST_HOUR for hour in hours) < len(hours) / 2:
        return False
    units = units_of(first_column)
    if units in (("h", "mm"), ("hh", "mm")) or ("time" in first_column and not units):
        return True
    if units or first_column.startswith(("range", "analy")):
        return False
    raise InputError(
        f"row {number}: the {first_column} {text} may be a time of day or a time in the recording; "
        f'head the column "{first_column} (m:ss)" if it is in the recording, or else '
        f'"appointment {first_column}"'
    )
