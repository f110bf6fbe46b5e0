"""Which measures a classifier sees, and reading them back from a features table."""

from collections.abc import Mapping
from pathlib import Path

from clinic.core.errors import InputError
from clinic.measures.catalogue import MEASURES, RATES, MeasureGroup
from clinic.readers.dispatch import reading
from clinic.readers.table import Cell, read_table
from clinic.readers.text import number
from clinic.tasks.sections import SCORES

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
_INTERACTIONAL = tuple(
    name
    for name, measure in MEASURES.items()
    if measure.group is MeasureGroup.INTERACTION
    and measure.unit != "count"
    and name != "words_per_pause"
)
FEATURE_SETS = {
    "disfluency": _DISFLUENCY,
    "interactional": _INTERACTIONAL,
    "combined": _DISFLUENCY + _INTERACTIONAL,
}


def read_features(path: Path) -> list[Row]:
    """The rows of a features.csv, also after a spreadsheet has saved it."""
    with reading(path):
        table = read_table(
            path,
            lambda columns: (
                {"recording", "words"} <= set(columns) and not set(RATES).isdisjoint(columns)
            ),
            "`recording`, `words` and rates, as `clinic analyze` writes them",
        )
        rows: list[Row] = []
        for line, cells in table.rows:
            row: dict[str, Cell] = dict(cells)
            for name in (each for each in cells if _is_numeric(each)):
                try:
                    row[name] = number(cells[name])
                except ValueError:
                    raise InputError(f"row {line}: `{name}` is not a number") from None
            rows.append(row)
        return rows


def _is_numeric(column: str) -> bool:
    return column.removeprefix("screened_") in MEASURES or column in SCORES or column == "age"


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
    if value is None and name.endswith("_mean_seconds") and row.get("speaking_seconds") is not None:
        return 0.0
    return float(value) if isinstance(value, int | float) else None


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
