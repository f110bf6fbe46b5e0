"""A visit's details, from a form or from the rows of VISITS.csv."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.visit import Visit
from clinic.readers.dispatch import reading
from clinic.readers.table import read_table
from clinic.readers.text import number
from clinic.sheets.dates import DAY_FIRST, MONTH_FIRST, orders_of, read_date

MAX_TEXT = 100
"""Characters in a patient's code or an examiner's name."""
SEXES = {
    "female": ("f", "female", "w", "woman"),
    "male": ("m", "male", "man"),
    "other": ("x", "other", "diverse", "intersex"),
    "": ("", "na", "n/a", "unknown", "-"),
}
_MOST_YEARS = {"age": 120, "education": 40}
# Headings are as `column_key` gives them, the likeliest first.
RECORDING_HEADINGS = (
    *("recording", "recording_name", "file", "filename", "file_name", "recording_id"),
    *("audio_file", "transcript_file"),
)
PERSON_HEADINGS = (
    *(
        f"{noun}{joint}{kind}"
        for noun in ("person", "patient", "participant", "subject", "subj", "client", "pt")
        for kind in ("", "id", "code", "no", "nr", "num", "number", "identifier", "name")
        for joint in (("_", "") if kind else ("",))
    ),
    *("pid", "mrn", "nhs_number", "hospital_number"),
)
_HEADINGS = {
    "patient": ("patient", "patient_code", "patient_id", *PERSON_HEADINGS),
    "visit": ("visit_date", "date", "date_of_visit", "visit"),
    "age": ("age", "age_years", "age_at_visit"),
    "sex": ("sex", "gender"),
    "education": ("education", "education_years", "years_of_education", "educ"),
    "examiner": ("examiner", "clinician", "interviewer"),
}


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
    """With `start`, the part of the recording to analyse, in seconds."""


def detail_headed(column: str) -> str:
    """The visit's detail that such a column holds, as `sex` for `gender`; else ""."""
    return next((name for name, headings in _HEADINGS.items() if column in headings), "")


def read_visit(
    cells: Mapping[str, object], date_orders: Iterable[str] = (DAY_FIRST, MONTH_FIRST)
) -> Visit:
    """From cells under the names that `Visit.cells` has. Any may be absent or empty."""
    if unknown := cells.keys() - _HEADINGS.keys():
        raise InputError(f"a visit has no {min(unknown)}; it has {', '.join(_HEADINGS)}")
    texts = dict.fromkeys(_HEADINGS, "")
    texts |= {name: " ".join(str(cell).split()) for name, cell in cells.items() if cell is not None}
    if max(len(texts["patient"]), len(texts["examiner"])) > MAX_TEXT:
        raise InputError(f"a patient's code or examiner's name is over {MAX_TEXT} characters")
    sex = next((sex for sex, names in SEXES.items() if texts["sex"].lower() in names), None)
    if sex is None:
        raise InputError(f"the sex {texts['sex'][:30]} is not female, male or other (F, M or X)")
    date = read_date(texts["visit"], date_orders)
    age, education = (_years(name, texts[name]) for name in ("age", "education"))
    return Visit(texts["patient"], date, age, sex, education, texts["examiner"])


def _years(name: str, text: str) -> float | None:
    try:
        years = number(re.sub(r"(?i)(?<=[\d ])(years?|yrs?|y)$", "", text))
        if years is None or 0 <= years <= _MOST_YEARS[name]:
            return years
    except ValueError:
        pass
    raise InputError(f"the {name} {text[:30]} is not a number of years up to {_MOST_YEARS[name]}")


def read_visits(path: Path) -> tuple[list[VisitRow], list[str]]:
    """The rows, and the columns that were not used."""
    known = {heading for headings in _HEADINGS.values() for heading in headings}
    with reading(path):
        table = read_table(
            path,
            lambda columns: (
                not (set(columns).isdisjoint(RECORDING_HEADINGS) or known.isdisjoint(columns))
            ),
            f"`recording` and any of {', '.join(f'`{name}`' for name in _HEADINGS)}",
        )
        recording = str(table.column(RECORDING_HEADINGS))
        columns = {name: found for name in _HEADINGS if (found := table.column(_HEADINGS[name]))}
        cells = [{name: row[column] for name, column in columns.items()} for _, row in table.rows]
        orders = orders_of(each.get("visit", "") for each in cells)
        rows = []
        for (row_number, row), own in zip(table.rows, cells, strict=True):
            try:
                visit = read_visit(own, orders)
                if row[recording]:
                    rows.append(VisitRow(row_number, row[recording], visit))
                elif visit != Visit():
                    raise InputError("it names no recording")
            except InputError as error:
                raise InputError(f"row {row_number}: {error}") from None
    used = {"", recording, *columns.values()}
    return rows, [column for column in table.columns if column not in used]
