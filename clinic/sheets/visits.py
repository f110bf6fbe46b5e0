"""A visit's details, from a form or from the rows of VISITS.csv."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.statements import MAX_SPEAKERS
from clinic.core.visit import Visit
from clinic.formats.dispatch import reading
from clinic.formats.tables.cells import column_key
from clinic.languages import find_language, get_language
from clinic.sheets.dates import ANY_ORDER, is_date, read_date
from clinic.sheets.headings import Field, field_of, units_of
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

MAX_OWN_COLUMNS = 200
_KEYS = (Field.RECORDING, Field.PATIENT)
_RANGE = (Field.START, Field.END)
_STATED = (*DETAILS, Field.PATIENT_SPEAKER, Field.SPEAKERS, *_RANGE, Field.LANGUAGE)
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
    language: str | None = None
    """The code of the language that is spoken."""

    def agrees_with(self, other: "VisitRow") -> bool:
        """Tell whether two rows state the same, however they spell the recording."""
        return self == other._replace(number=self.number, recording=self.recording)


class VisitSheet(NamedTuple):
    rows: list[VisitRow]
    unused_columns: list[str]
    """An appointment's times, and the columns that have no heading of their own."""
    odd_cells: list[OddCell]
    """The cells that hold no value, such as "not done" or 999."""


def read_visit(cells: Mapping[str, object], date_orders: Iterable[str] = ANY_ORDER) -> Visit:
    """Read details under the names that `Visit.cells` has. Any may be absent or empty.

    The date may also be under "date", as in a `Visit` itself. "columns" may have a mapping of
    the user's own, such as the site.
    """
    cells = dict(cells)
    own = cells.pop("columns", ())
    if not isinstance(own, Mapping | tuple | list):
        raise InputError('give the columns of a visit by name, as in {"site": "York"}')
    if "visit" not in cells:
        cells = {"visit" if name == "date" else name: cell for name, cell in cells.items()}
    if unknown := cells.keys() - DETAILS.values():
        known = ", ".join(DETAILS.values())
        raise InputError(f"a visit has no {min(unknown)}; it has {known} and columns")
    texts = dict.fromkeys(DETAILS.values(), "")
    texts |= {name: str(cell) for name, cell in cells.items() if cell is not None}
    return Visit(
        read_name(texts["patient"]),
        read_date(texts["visit"], date_orders),
        read_amount(texts["age"], SCALES[Field.AGE]),
        read_sex(texts["sex"]),
        read_amount(texts["education"], SCALES[Field.EDUCATION]),
        read_name(texts["examiner"]),
        tuple(
            (column_key(name), str(cell)) for name, cell in dict(own).items() if cell is not None
        ),
    )


def read_visits(path: Path) -> VisitSheet:
    """Read VISITS.csv, and refuse a cell that is a mistake.

    In a sheet without a column of recordings, the patient's code is taken for the recording's name.
    """
    with reading(path):
        headers = [
            header_with([Field.RECORDING], _STATED),
            header_with([Field.PATIENT], set(_STATED) - {Field.PATIENT}),
            lambda columns: header_with(_KEYS)(columns) and sum(map(bool, columns)) > 1,
        ]
        sheet = read_sheet(path, headers, "recording and another column")
        key = str(sheet.column_of(Field.RECORDING) or sheet.column_of(Field.PATIENT))
        columns = {each: column for each in _STATED if (column := sheet.column_of(each))}
        ranged, unused = [columns[each] for each in _RANGE if each in columns], list[str]()
        if _has_appointment_times(sheet, ranged):
            unused = ranged
            columns = {each: column for each, column in columns.items() if each not in _RANGE}
        rows = _rows(sheet, key, columns)
        # They are read last, so that an odd cell in one is left empty and stops nothing.
        own = _read_own_columns(sheet, besides={key, *columns.values(), *unused})
    rows = [row._replace(visit=replace(row.visit, columns=own[row.number])) for row in rows]
    headings = Counter(sheet.table.columns)
    unused += [f"a second {name}" for name, count in headings.items() if name and count > 1]
    if "" in headings and any(sheet.texts("")):
        unused.append("one without a heading")
    return VisitSheet(rows, unused, sheet.odd_cells)


def _read_own_columns(sheet: Sheet, besides: set[str]) -> dict[int, tuple[tuple[str, str], ...]]:
    """Read the other columns, and return each row's cells by the row's number."""
    columns = [
        column
        for column in dict.fromkeys(sheet.table.columns)
        if column and column not in besides and any(sheet.texts(column))
    ]
    if len(columns) > MAX_OWN_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_OWN_COLUMNS} columns of your own")
    scores = {sheet.column_of(scale): scale.value for scale in SCALES}
    cells: dict[int, list[tuple[str, str]]] = {number: [] for number in sheet.row_numbers}
    for column in columns:
        # A site or a group may be numbered, and no number is then a code for a missing value.
        is_name = field_of(column) in (Field.SITE, Field.LABEL, Field.RECORDING, Field.PATIENT)
        values = sheet.read(column, _read_text) if is_name else sheet.values(column)
        for number, text, value in zip(cells, sheet.texts(column), values, strict=True):
            is_code = value and text.isdigit()  # 007 keeps its zeros.
            cells[number].append((scores.get(column, column), text if is_code else value))
    return {number: tuple(own) for number, own in cells.items()}


def _read_text(text: str) -> str:
    return "" if is_blank(text) else " ".join(text.split())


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
    languages = None
    if Field.LANGUAGE in columns:
        languages = sheet.read(columns[Field.LANGUAGE], _read_language)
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
            languages[index] if languages else None,
        )
        if row.recording:
            rows.append(row)
        elif row != VisitRow(number, "", Visit()):
            raise InputError(f"row {number}: it names no recording")
    return rows


def _read_language(text: str) -> str | None:
    # Norwegian's code, "no", is no missing value.
    is_missing = not find_language(text) and (is_blank(text) or says_no_value(text))
    return None if is_missing else get_language(text).code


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
