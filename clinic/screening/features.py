"""Which measures a classifier sees, and reading them back from a features table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from clinic.core.errors import InputError
from clinic.formats.dispatch import reading
from clinic.formats.tables.cells import Cell, column_key
from clinic.formats.text import number
from clinic.measures.catalogue import MEASURES, RATES, MeasureGroup
from clinic.scoring.sections import SCORES
from clinic.sheets.headings import Field, field_of
from clinic.sheets.sheet import read_sheet
from clinic.sheets.values import SCALES, is_blank

Row = Mapping[str, Cell]
SIMULATED = "simulated"
"""The `source` of rows that no person spoke."""
RECOGNISED, TYPED, MARKS = "recognised", "typed", "marks"
_SOURCE_WORDS = {
    RECOGNISED: "recognised speech",
    TYPED: "human transcripts",
    SIMULATED: "simulated data",
    "": "",
}

_DISFLUENCY = tuple(
    f"{name}_per_100_words"
    for name in ("edit_terms", "uhs", "ums", "repeats", "substitutions", "deletes", "fragments")
)


def _rates_of(group: MeasureGroup) -> tuple[str, ...]:
    return tuple(n for n, each in MEASURES.items() if each.group is group and each.unit != "count")


_INTERACTIONAL = tuple(n for n in _rates_of(MeasureGroup.INTERACTION) if n != "words_per_pause")
DEFAULT_FEATURES, EMBEDDING = "disfluency", "embedding"
FEATURE_SETS = {
    "disfluency": _DISFLUENCY,
    "interactional": _INTERACTIONAL,
    "combined": _DISFLUENCY + _INTERACTIONAL,
    "language": _rates_of(MeasureGroup.LANGUAGE),
    "word_finding": _rates_of(MeasureGroup.WORD_FINDING),
    "voice": _rates_of(MeasureGroup.VOICE),
    "scores": tuple(SCORES),
}


def read_features(path: Path, *, needs_dates: bool = True) -> list[Row]:
    """Read the rows of a features.csv, also after a spreadsheet has saved it.

    A date that can't be read is refused if the caller `needs_dates`, and else left empty.
    """
    with reading(path):
        needs = "recording, words and rates, as clinic analyze writes them"
        sheet = read_sheet(path, [_is_features_header], needs)
        columns: dict[str, Sequence[Cell]] = {}
        if "visit" in sheet.columns_of(Field.DATE):
            columns["visit"] = sheet.values("visit")
            if not needs_dates:
                sheet.odd_cells.clear()
        for column in sheet.table.columns:
            if column.removeprefix("screened_") in MEASURES or column in SCORES:
                columns[column] = sheet.read_numbers(column, partial(_read_measure, column))
            elif column == "age":
                columns[column] = [number(text) for text in sheet.values(column)]
            elif column == "sex" or field_of(column) in SCALES:
                columns[column] = sheet.values(column)
        sheet.refuse_mistakes()
        return [
            {**cells, **{column: values[index] for column, values in columns.items()}}
            for index, (_, cells) in enumerate(sheet.table.rows)
        ]


def _is_features_header(columns: Sequence[str]) -> bool:
    return {"recording", "words"} <= set(columns) and not set(RATES).isdisjoint(columns)


def _read_measure(column: str, text: str) -> float | None:
    try:
        return None if is_blank(text) else number(text)
    except ValueError:
        raise InputError(f"`{column}` is not a number") from None


def text_of(row: Row, column: str) -> str:
    return str(row.get(column) or "")


def has_role(row: Row, role: str) -> bool:
    """A table without roles is taken to list patients."""
    return (text_of(row, "role").lower() or "patient") == role


def is_doubtful(row: Row) -> bool:
    """Whether someone else may be the patient of its recording."""
    return text_of(row, "role_is_doubtful").startswith("1")


def value_of(row: Row, name: str) -> float | None:
    """Where silences were measured and none of a kind was found, their mean length enters as 0."""
    value = row.get(name)
    if value is None and name.endswith("_mean_seconds") and has_times(row):
        return 0.0
    if isinstance(value, str):  # A column of the user's own.
        try:
            return number(value)
        except ValueError:
            return None
    return float(value) if isinstance(value, int | float) else None


def has_times(row: Row) -> bool:
    return row.get("speaking_seconds") is not None


def rows_of_task(rows: Sequence[Row], task: str, *, may_lack: bool = False) -> list[Row]:
    """Each speaker's one row of tasks.csv for the task of this name, or else of this kind."""
    wanted, by_speaker = column_key(task), defaultdict(list)
    for row in rows:
        by_speaker[row["recording"], row.get("speaker")].append(row)
    found = []
    for own in by_speaker.values():
        named = [row for row in own if column_key(text_of(row, "task")) == wanted]
        fitting = named or [row for row in own if row.get("task_kind") == wanted]
        if len(fitting) == 1:
            found += fitting
    if found or may_lack:
        return found
    if tasks := sorted({text_of(row, "task") for row in rows} - {""}):
        raise InputError(f"no recording has one task {task}; the tasks are {', '.join(tasks[:12])}")
    raise InputError("this table has no tasks; give tasks.csv, or the folder of results")


def source_of(row: Row) -> str:
    """Whether its speech was `RECOGNISED`, `TYPED` or `SIMULATED`; "" if the table doesn't say."""
    source = text_of(row, "source").lower()
    return source if source in (RECOGNISED, SIMULATED, "") else TYPED


def counter_of(row: Row) -> str:
    """The checksum of the tagger that counted it, or `MARKS`; "" if the table doesn't say."""
    if text_of(row, "counted_from").lower() == MARKS:
        return MARKS
    return text_of(row, "tagger").rpartition(" ")[2].lower()


def kind_of(row: Row) -> str:
    """What made a row, in words. Rates of different kinds can't be compared."""
    source = _SOURCE_WORDS[source_of(row)]
    counter = "their own marks" if counter_of(row) == MARKS else counter_of(row)
    return f"{source} tagged by {counter}" if source and counter else source
