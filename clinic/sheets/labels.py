"""Reading a user's table of labels: which column is which, and asking where that is unsure."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from clinic.core.errors import InputError
from clinic.core.visit import Visit
from clinic.formats.dispatch import reading
from clinic.formats.tables.cells import column_key
from clinic.formats.text import number
from clinic.sheets.headings import Field, field_of, units_of
from clinic.sheets.names import name_key, path_endings
from clinic.sheets.numbers import MAX_CATEGORIES, holds_numbers
from clinic.sheets.sheet import HeaderTest, OddCell, Sheet, header_with, read_sheet
from clinic.sheets.values import SCALES, is_blank, split_unit

USUAL_VISITS = 5
"""The most visits that a study's people have on average."""

_KEYS = (Field.RECORDING, Field.PATIENT)
# These go by the field's own name as covariates, whatever their heading.
_RENAMED = (Field.DATE, Field.SEX, Field.EXAMINER, *SCALES)
_MAY_BE_PEOPLE = (None, Field.RECORDING, Field.PATIENT, Field.SPEAKER)
_FROM_FEATURES = re.compile(r"words|screen|.*_per_100_words")
_NO_LABEL = re.compile(r"nan|null|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_NO_PERSON = ("unknown", '"')
_LISTED = 12  # Columns in a message.


class AnalysedSpeaker(Protocol):
    """The part of a feature row that tells which of a sheet's columns name its speaker."""

    @property
    def recording(self) -> str: ...
    @property
    def path(self) -> str: ...
    @property
    def speaker(self) -> str: ...
    @property
    def role(self) -> str: ...
    @property
    def visit(self) -> Visit: ...


@dataclass(frozen=True)
class Label:
    """What one row of a label sheet says."""

    recording: str
    """A recording's name, its file's name, or the end of its path. Without one, the label is
    for the visits of the `person`."""
    label: str
    """Empty where the sheet only gives details or covariates."""
    person: str = ""
    speaker: str = ""
    """A name or a role. Without one, the label is the patient's."""
    covariates: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnChoices:
    """What the user says of a sheet's columns, by their headings."""

    label: str | None = None
    person: str | None = None
    not_person: Sequence[str] = ()


@dataclass(frozen=True)
class LabelSheet:
    """A sheet's labels, and what became of each of its columns."""

    labels: list[Label]
    used: dict[str, str]
    """The column that gave each of the recording, the label, the person and the speaker."""
    other_columns: list[str]
    odd_cells: list[OddCell]


class PersonColumnError(InputError):
    """Only the user can say which of these `columns`, if any, names the person."""

    columns: Sequence[str] = ()


def label_key(text: str) -> str:
    """Normalise a label's spelling: "Case." is "case", and "1.0" is "1"."""
    key = unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")
    try:
        value = number(key)
    except ValueError:
        return key
    return key if value is None else f"{value:.12g}"


def listing(columns: Sequence[str]) -> str:
    """List the first few of these columns, for a message."""
    names = [column or "the column without a heading" for column in columns]
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def is_label_header(columns: Collection[str]) -> bool:
    """Tell whether a row of `column_key`s heads a table of recordings and their labels."""
    return header_with([Field.RECORDING], [Field.LABEL])(list(columns))


def read_label_sheet(
    path: Path,
    rows: Sequence[AnalysedSpeaker],
    choices: ColumnChoices,
    *,
    people_known: bool = False,
) -> LabelSheet:
    """Read the labels and covariates for these feature `rows`.

    Raises `PersonColumnError` if a column might name the person, unless the rows themselves tell
    who is who (`people_known`). To overlook it would put one person in both training and test.
    """
    with reading(path):
        sheet = read_sheet(path, _header_tests(choices), "a recording or a patient's code")
        used, person_columns = _choose_columns(sheet, rows, choices)
        unused = [
            column
            for column in dict.fromkeys(sheet.table.columns)
            if column not in used.values() and any(sheet.texts(column))
        ]
        names = _covariate_names(sheet, unused)
        covariates = {
            names[column]: _read_covariate(sheet, column)
            for column in unused
            if column and column not in person_columns
        }
        texts = _read_label_texts(sheet, used.get("label"))
        if "label" not in used and not choices.label and path.stem.endswith("_meta_data"):
            texts = [path.stem.partition("_")[0]] * len(texts)  # ADReSS has a file for each group.
        labels = []
        for index, (_, cells) in enumerate(sheet.table.rows):
            own = {what: cells[column] for what, column in used.items()}
            labels.append(
                Label(
                    own.get("recording", ""),
                    texts[index],
                    _person(own.get("person", "")),
                    own.get("speaker", ""),
                    {name: values[index] for name, values in covariates.items()},
                )
            )
        if person_columns and "recording" in used and not people_known:
            _refuse_unfilled_people(sheet, labels, used["person"])

    if person_columns:
        unsure = _disagreeing(sheet, person_columns)
        doubt = "may each name the person, but group the rows in different ways"
    else:
        unknown = [] if people_known else _unknown_columns(sheet, unused, used, choices)
        unsure = [column for column in unknown if _groups_like_people(sheet, column, labels)]
        doubt = "may name the person, since rows share a value there as one person's visits would"
    if unsure:
        error = PersonColumnError(f"{path}: {listing(unsure)} {doubt}")
        error.columns = unsure
        raise error
    return LabelSheet(labels, used, list(names.values()), sheet.odd_cells)


def _header_tests(choices: ColumnChoices) -> list[HeaderTest]:
    """Prefer a header with the label, then one with any known column, so that no title is taken."""
    wanted = column_key(choices.label or Field.LABEL)

    def has_key(columns: Sequence[str]) -> bool:
        is_chosen = bool(choices.person) and column_key(str(choices.person)) in columns
        return sum(map(bool, columns)) > 1 and (is_chosen or header_with(_KEYS)(columns))

    def has_label(columns: Sequence[str]) -> bool:
        return has_key(columns) and (
            wanted in columns or any(field_of(c) == wanted for c in columns)
        )

    def has_two_fields(columns: Sequence[str]) -> bool:
        return has_key(columns) and len(set(map(field_of, columns)) - {None}) > 1

    return [has_label, has_two_fields, has_key]


def _choose_columns(
    sheet: Sheet, rows: Sequence[AnalysedSpeaker], choices: ColumnChoices
) -> tuple[dict[str, str], list[str]]:
    """Return the columns for `LabelSheet.used`, and all those that are headed as the person's."""
    label = sheet.column_named(choices.label) if choices.label else sheet.column_of(Field.LABEL)
    recording, speaker = sheet.column_of(Field.RECORDING), _speaker_column(sheet, rows)
    person_columns = _person_columns(sheet, choices, taken=[label])
    if recording == "id" and not _names_a_recording(sheet.texts("id"), rows):
        codes = {name_key(row.visit.patient) for row in rows} - {""}
        if person_columns or not codes.isdisjoint(map(name_key, sheet.texts("id"))):
            recording, person_columns = None, person_columns or ["id"]
    person = sheet.checked(person_columns[0]) if person_columns else None
    if recording is None and person is None:
        raise InputError("no column names the recording or the patient's code")
    found = {"recording": recording, "label": label, "speaker": speaker, "person": person}
    return {what: column for what, column in found.items() if column is not None}, person_columns


def _names_a_recording(texts: Iterable[str], rows: Sequence[AnalysedSpeaker]) -> bool:
    names = {name_key(row.recording) for row in rows}
    names.update(ending for row in rows for ending in path_endings(row.path))
    return not (names - {""}).isdisjoint(map(name_key, texts))


def _covariate_names(sheet: Sheet, columns: Sequence[str]) -> dict[str, str]:
    """Name each column's covariate, so that "Age (yrs)" is `age` and "Gender" is `sex`."""
    standard = {sheet.column_of(each): each.value for each in _RENAMED}
    names = {}
    for column in columns:
        if column in standard:
            names[column] = standard[column]
        else:  # Such as "Date" beside "Visit date".
            names[column] = f"other_{column}" if column in standard.values() else column
    return names


def _read_covariate(sheet: Sheet, column: str) -> list[str]:
    # Codes such as 1 and 2 don't say which sex is which, yet they serve to adjust for it.
    has_key = any(unit.isdigit() for unit in units_of(column))
    if field_of(column) is Field.SEX and holds_numbers(sheet.texts(column)) and not has_key:
        return sheet.numbers(column)
    return sheet.values(column)


def _read_label_texts(sheet: Sheet, column: str | None) -> list[str]:
    """Read the labels. Numbers to estimate are checked like any other column of numbers."""
    if column is None:
        return [""] * len(sheet.table.rows)
    texts = sheet.texts(column)
    if field_of(column) in SCALES:
        return sheet.values(column)
    amounts = {split_unit(text) for text in texts if not is_blank(text)}
    is_all_digits = all(amount and not amount[1] for amount in amounts)
    if holds_numbers(texts) and (is_all_digits or len(amounts) > MAX_CATEGORIES):
        numbers = sheet.numbers(column)
        if is_all_digits:  # Groups such as "01" keep their spelling.
            return [text if value else "" for text, value in zip(texts, numbers, strict=True)]
        return numbers
    return ["" if _NO_LABEL.fullmatch(text) else " ".join(text.split()) for text in texts]


def _person(cell: str) -> str:
    return "" if is_blank(cell) or cell.casefold() in _NO_PERSON else " ".join(cell.split())


def _speaker_column(sheet: Sheet, rows: Sequence[AnalysedSpeaker]) -> str | None:
    """Find the speaker's column. One headed `speaker_id` or `role` must hold a known speaker."""
    speakers = {name.casefold() for row in rows for name in (row.speaker, row.role)}
    for column in sheet.columns_of(Field.SPEAKER):
        values = {text.casefold() for text in sheet.texts(column)} - {""}
        if column == "speaker" or values & speakers:
            return sheet.checked(column)
    return None


def _person_columns(sheet: Sheet, choices: ColumnChoices, taken: Iterable[str | None]) -> list[str]:
    """Return the column that the user chose, or else all that are headed as a person's."""
    if choices.person is not None:
        if column_key(choices.person) not in sheet.table.columns:
            present = listing(sheet.table.columns)
            raise InputError(f"it has no column {choices.person}; it has {present}")
        return [column_key(choices.person)]
    denied = {*taken, *map(column_key, choices.not_person)}
    columns = [column for column in sheet.columns_of(Field.PATIENT) if column not in denied]
    return [column for column in columns if any(map(_person, sheet.texts(column)))]


def _unknown_columns(
    sheet: Sheet, unused: Sequence[str], used: dict[str, str], choices: ColumnChoices
) -> list[str]:
    """Return the columns of which neither their heading nor the user says what they hold."""
    columns = list(unused)
    # So many speakers go by their own names, which may then link their visits.
    if "speaker" in used and len(_groups(sheet, used["speaker"])) > MAX_CATEGORIES:
        columns.append(used["speaker"])
    denied = set(map(column_key, choices.not_person))
    return [
        column
        for column in columns
        if column not in denied
        and field_of(column) in _MAY_BE_PEOPLE
        and not _FROM_FEATURES.fullmatch(column)
    ]


def _groups(sheet: Sheet, column: str) -> dict[str, list[int]]:
    """Return the indexes of the rows that share each value."""
    groups = defaultdict(list)
    for index, text in enumerate(sheet.texts(column)):
        if person := _person(text):
            groups[name_key(person)].append(index)
    return groups


def _disagreeing(sheet: Sheet, columns: Sequence[str]) -> Sequence[str]:
    """Return all of these columns, unless they group the rows alike, as a code and a name do."""
    first, *rest = (list(_groups(sheet, column).values()) for column in columns)
    return columns if any(other != first for other in rest) else ()


def _groups_like_people(sheet: Sheet, column: str, labels: Sequence[Label]) -> bool:
    groups = _groups(sheet, column)
    shared = [group for group in groups.values() if len({labels[i].recording for i in group}) > 1]
    if not shared:
        return False
    rows_per_value = sum(map(len, groups.values())) / len(groups)
    are_small = rows_per_value <= USUAL_VISITS
    if len(groups) <= MAX_CATEGORIES and not (are_small and len(groups) > _count_labels(labels)):
        return False
    # Most people keep their label from visit to visit; people of the same weight don't share one.
    steady = sum(_count_labels(labels[i] for i in group) == 1 for group in shared)
    if steady >= 2 / 3 * len(shared):
        return True
    # Where labels change, as before and after a treatment, everyone comes again or has a code.
    are_codes = all(re.search(r"\d", value) and re.search(r"[a-z]", value) for value in groups)
    return are_small and (are_codes or len(shared) >= 0.9 * len(groups))


def _count_labels(labels: Iterable[Label]) -> int:
    return len({label_key(label.label) for label in labels} - {""})


def _refuse_unfilled_people(sheet: Sheet, labels: Sequence[Label], column: str) -> None:
    """Refuse a sheet whose merged cells seem to name each person only on their first row."""
    people = [name_key(label.person) for label in labels if label.person]
    if len(set(people)) < len(people):
        return
    for line, (above, label) in zip(sheet.row_numbers[1:], pairwise(labels), strict=False):
        is_alike = label_key(label.label) == label_key(above.label)
        if above.person and not label.person and is_alike and label.recording != above.recording:
            raise InputError(
                f"row {line}: {column} is empty, which may mean the person of the row above; "
                "name the person on every row"
            )
