"""Reading a user's table of labels: which column is which, and asking where that is unsure."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from clinic.core.errors import InputError
from clinic.readers.dispatch import reading
from clinic.readers.table import Table, column_key, read_table
from clinic.readers.text import number
from clinic.screening.features import Row, text_of
from clinic.sheets.names import name_key
from clinic.sheets.visits import PERSON_HEADINGS, RECORDING_HEADINGS

MAX_CATEGORIES = 5
"""A column with more different texts is no category, such as a site or a stage of illness."""

# Headings, as `column_key` gives them, the likeliest first.
_RECORDING = (*RECORDING_HEADINGS, "adressfname", "id")
_LABEL = ("label", "dx", "diagnosis", "group", "class", "status")
_SPEAKER = ("speaker", "speaker_name", "speaker_label", "speaker_id", "role")
_COVARIATE = re.compile(
    r"(age|sex|gender|educ|education|years_of_education|mmse|moca|ace|cdr|site|centre|center|date|"
    r"examiner|clinician|interviewer|task|words|screen)(_(years|yrs|score|total|iii|at_visit))?|"
    r"(visit|session)(_(date|no|number))?|date_of_visit|.*_per_100_words"
)
_MISSING = re.compile(r"nan|null|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_NO_PERSON = ("na", "n/a", "unknown", "-", "?", '"')
_USUAL_VISITS = 5  # Of one person, on average, at most.
_LISTED = 12  # Columns in a message.


@dataclass(frozen=True)
class Label:
    recording: str
    """A recording's name, its file's name, or the end of its path."""
    label: str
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
    labels: list[Label]
    used: dict[str, str]
    """The column that gave each of the recording, the label, the person and the speaker."""
    other_columns: list[str]

    @property
    def account(self) -> str:
        """The `used` columns, in words."""
        return ", ".join(f"the {what} from `{column}`" for what, column in self.used.items())


class PersonColumnError(InputError):
    """Only the user can say which of these `columns`, if any, names the person."""

    columns: Sequence[str] = ()


def label_key(text: str) -> str:
    """What two spellings of a label share: "Case." is "case", and "1.0" is "1"."""
    key = unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")
    try:
        value = number(key)
    except ValueError:
        return key
    return key if value is None else f"{value:.12g}"


def listing(columns: Sequence[str]) -> str:
    """The first few of these columns, for a message."""
    names = [f"`{column}`" if column else "the column without a heading" for column in columns]
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def is_label_header(columns: Collection[str]) -> bool:
    """Whether a row of `column_key`s heads a table of labels."""
    return any(name in columns for name in _RECORDING) and any(name in columns for name in _LABEL)


def read_label_sheet(
    path: Path, rows: Sequence[Row], choices: ColumnChoices, *, people_known: bool = False
) -> LabelSheet:
    """The labels for these feature `rows`.

    Raises `PersonColumnError` if a column might name the person, unless the rows themselves tell
    who is who (`people_known`). To overlook it would put one person in both training and test.
    """
    label_names = (column_key(choices.label),) if choices.label else _LABEL
    group = re.fullmatch(r"(\w+)_meta_data", path.stem)  # ADReSS has a file for each group.

    def is_header(columns: Sequence[str]) -> bool:
        has_label = bool(group and not choices.label) or any(
            name in columns for name in label_names
        )
        return has_label and any(name in columns for name in _RECORDING)

    with reading(path):
        table = read_table(path, is_header, f"`recording` and `{label_names[0]}`")
        found = {
            "recording": table.column(_RECORDING),
            "label": table.column(label_names),
            "speaker": _speaker_column(table, rows),
        }
        used = {what: column for what, column in found.items() if column}
        candidates = _person_columns(table, choices, used)
        if candidates:
            used["person"] = candidates[0]
        for column in used.values():
            if table.columns.count(column) > 1:
                raise InputError(f"two columns are headed `{column}`; rename or remove one")
        others = [
            column
            for column in dict.fromkeys(table.columns)
            if column not in used.values() and any(cells[column] for _, cells in table.rows)
        ]
        covariates = [column for column in others if column and column not in candidates]
        labels = [
            Label(
                cells[used["recording"]],
                _filled(cells[used["label"]]) if "label" in used else _group_of(path),
                _person(cells[used["person"]]) if "person" in used else "",
                cells[used["speaker"]] if "speaker" in used else "",
                {column: cells[column] for column in covariates},
            )
            for _, cells in table.rows
        ]
        if candidates and not people_known:
            _refuse_unfilled_people(table, labels, used["person"])

    if candidates:
        unsure = _disagreeing(table, candidates)
        doubt = "may each name the person, but group the rows in different ways"
    else:
        unknown = list(others)
        # So many speakers go by their own names, which may then link their visits.
        if "speaker" in used and len(_groups(table, used["speaker"])) > MAX_CATEGORIES:
            unknown.append(used["speaker"])
        denied = {*map(column_key, choices.not_person), *_LABEL}
        unknown = [c for c in unknown if c not in denied and not _COVARIATE.fullmatch(c)]
        unsure = [c for c in unknown if not people_known and _groups_like_people(table, c, labels)]
        doubt = "may name the person, since rows share a value there as one person's visits would"
    if unsure:
        error = PersonColumnError(f"{path}: {listing(unsure)} {doubt}")
        error.columns = unsure
        raise error
    return LabelSheet(labels, used, others)


def _group_of(path: Path) -> str:
    return path.stem.partition("_")[0]


def _filled(cell: str) -> str:
    """Its text, unless that is a program's sign for a missing value, such as "NaN" or "#REF!"."""
    return "" if _MISSING.fullmatch(cell) else " ".join(cell.split())


def _person(cell: str) -> str:
    return "" if cell.casefold() in _NO_PERSON else _filled(cell)


def _speaker_column(table: Table, rows: Sequence[Row]) -> str | None:
    """A `speaker_id` or a `role` may be something else, so it must hold a speaker of the rows."""
    speakers = {text_of(row, name).casefold() for row in rows for name in ("speaker", "role")}
    for column in _SPEAKER:
        if column in table.columns:
            values = {cells[column].casefold() for _, cells in table.rows} - {""}
            if column == "speaker" or values & speakers:
                return column
    return None


def _person_columns(table: Table, choices: ColumnChoices, used: dict[str, str]) -> list[str]:
    """The one that the user chose, or else all that are headed as a person's and hold anything."""
    if choices.person is not None:
        if column_key(choices.person) not in table.columns:
            raise InputError(f"it has no column {choices.person}; it has {listing(table.columns)}")
        return [column_key(choices.person)]
    taken = {*used.values(), *map(column_key, choices.not_person)}
    columns = [name for name in PERSON_HEADINGS if name in table.columns and name not in taken]
    return [name for name in columns if any(_person(cells[name]) for _, cells in table.rows)]


def _groups(table: Table, column: str) -> dict[str, list[int]]:
    """The indexes of the rows that share each value."""
    groups = defaultdict(list)
    for index, (_, cells) in enumerate(table.rows):
        if person := _person(cells[column]):
            groups[name_key(person)].append(index)
    return groups


def _disagreeing(table: Table, columns: Sequence[str]) -> Sequence[str]:
    """All of these columns, unless they group the rows alike, as a code and a name do."""
    first, *rest = (list(_groups(table, column).values()) for column in columns)
    return columns if any(other != first for other in rest) else ()


def _groups_like_people(table: Table, column: str, labels: Sequence[Label]) -> bool:
    groups = _groups(table, column)
    shared = [group for group in groups.values() if len({labels[i].recording for i in group}) > 1]
    if not shared:
        return False
    rows_per_value = sum(map(len, groups.values())) / len(groups)
    are_small = rows_per_value <= _USUAL_VISITS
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


def _refuse_unfilled_people(table: Table, labels: Sequence[Label], column: str) -> None:
    """Merged cells name a person only on their first row, so that no name ever recurs."""
    people = [name_key(label.person) for label in labels if label.person]
    if len(set(people)) < len(people):
        return
    for (line, _), (above, label) in zip(table.rows[1:], pairwise(labels), strict=False):
        is_alike = label_key(label.label) == label_key(above.label)
        if above.person and not label.person and is_alike and label.recording != above.recording:
            raise InputError(
                f"row {line}: `{column}` is empty, which may mean the person of the row above; "
                "name the person on every row"
            )
