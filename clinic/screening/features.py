"""The named sets of measures that a model can be given, and the reader of features.csv."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from clinic.core.errors import InputError
from clinic.formats.dispatch import reading
from clinic.formats.tables.cells import Cell
from clinic.formats.text import number
from clinic.measures.catalogue import MEASURES, RATES, MeasureGroup
from clinic.measures.row import SCREENED_PREFIX, FeatureRow
from clinic.scoring.columns import SCORES
from clinic.sheets.headings import Field, field_of
from clinic.sheets.sheet import read_sheet
from clinic.sheets.values import SCALES, is_blank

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


def read_features(path: Path, *, needs_dates: bool = True) -> list[FeatureRow]:
    """Read the rows of a features.csv or tasks.csv, also after a spreadsheet has saved it.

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
            if column.removeprefix(SCREENED_PREFIX) in MEASURES or column in SCORES:
                columns[column] = sheet.read_numbers(column, partial(_read_measure, column))
            elif column == "age":
                columns[column] = [number(text) for text in sheet.values(column)]
            elif column == "sex" or field_of(column) in SCALES:
                columns[column] = sheet.values(column)
        sheet.refuse_mistakes()
        return [
            FeatureRow.parse({**cells, **{name: own[index] for name, own in columns.items()}})
            for index, (_, cells) in enumerate(sheet.table.rows)
        ]


def _is_features_header(columns: Sequence[str]) -> bool:
    return {"recording", "words"} <= set(columns) and not set(RATES).isdisjoint(columns)


def _read_measure(column: str, text: str) -> float | None:
    try:
        return None if is_blank(text) else number(text)
    except ValueError:
        raise InputError(f'"{column}" is not a number') from None
