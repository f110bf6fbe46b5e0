"""A cohort's labels, from tables, folder names or CHAT headers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from clinic.cohort.covariates import USUAL
from clinic.cohort.matching import match_labels
from clinic.cohort.people import are_people_known, names_question, people_by_names, pitt_person
from clinic.core.errors import InputError
from clinic.core.explanations import Cause, Explanation
from clinic.core.remedies import Remedy
from clinic.formats.chat.reader import tier_lines
from clinic.formats.dispatch import reading
from clinic.formats.tables.cells import column_key
from clinic.formats.text import read_text
from clinic.measures.row import FeatureRow
from clinic.sheets.headings import Field, field_of, likeliest_of
from clinic.sheets.labels import (
    ColumnChoices,
    Label,
    PersonColumnError,
    listing,
    read_label_sheet,
)
from clinic.sheets.sheet import describe_odd_cells

FROM_FOLDERS = "folders"
FILE_NAMES = "file_names"
"""Stands for the recordings' names, where the user says which column names the person."""
_AS_HEADED = ColumnChoices()


@dataclass
class Labels:
    """Labels, with an account of where they came from."""

    labels: list[Label]
    notes: list[Explanation] = field(default_factory=list)
    """For each table, which column was taken for what."""
    other_columns: list[str] = field(default_factory=list)
    """The tables' remaining columns."""
    label_columns: list[str] = field(default_factory=list)
    """The columns that the labels came from."""
    odd_cells: list[Explanation] = field(default_factory=list)
    """For each table that has any, the cells that were left empty, with their rows."""
    has_checked_names: bool = False
    """Whether it is settled that the recordings' names link no further visits of one person."""


def read_labels(
    sources: Sequence[str],
    rows: Sequence[FeatureRow],
    positive: Sequence[str] = (),
    choices: ColumnChoices = _AS_HEADED,
) -> Labels:
    """Read labels from tables, from folders of CHAT files, or by the word "folders".

    Raises `PersonColumnError` where a column or the recordings' names may link a person's visits.
    The user answers for the names by choosing or denying `FILE_NAMES` as the person's column.
    """
    found = Labels([], has_checked_names=True)
    names_are_people = column_key(choices.person or "") == FILE_NAMES
    if names_are_people:
        choices = replace(choices, person=None)
    people_known = names_are_people or are_people_known(rows)
    for source in sources:
        path = Path(source)
        if source == FROM_FOLDERS:
            if not positive:
                raise InputError("folders give groups, and no numbers for a regression")
            found.labels += _from_folders(rows, positive)
        elif path.is_dir():
            column = column_key(choices.label or "")
            found.labels += _from_chat(path, column)
            found.label_columns.append(column)
        else:
            sheet = read_label_sheet(path, rows, choices, people_known=people_known)
            found.labels += sheet.labels
            found.label_columns.append(sheet.used.get("label", ""))
            taken = [text for pair in sheet.used.items() for text in pair]
            found.notes.append(Explanation(Cause.COLUMNS_TAKEN, (path.name, *taken)))
            found.other_columns += [c for c in sheet.other_columns if c not in found.other_columns]
            if sheet.odd_cells:
                cells = describe_odd_cells(sheet.odd_cells)
                found.odd_cells.append(Explanation(Cause.CELLS_LEFT_EMPTY, (path.name, cells)))
    if (positive or choices.label) and not any(found.label_columns) and not _has_label(found):
        raise InputError(
            f"{sources[0]}: no column is headed {choices.label or 'label, diagnosis or group'}; "
            f"it has {listing(found.other_columns) or 'no other'}"
        )
    if FILE_NAMES not in map(column_key, choices.not_person):
        _link_by_names(found, rows, is_confirmed=names_are_people)
    return found


def labels_from_columns(
    rows: Sequence[FeatureRow], columns: Sequence[str], choices: ColumnChoices
) -> Labels:
    """Take the labels and covariates from the `columns` that the rows have from a sheet."""
    wanted = column_key(choices.label or Field.LABEL)
    column = wanted if wanted in (*columns, *USUAL) else None
    if known := field_of(wanted):
        column = column or likeliest_of(known, columns)
    if not column:
        raise InputError(
            f"the results have no column {choices.label or 'label, diagnosis or group'}",
            Remedy.GIVE_LABELS,
        )
    person = column_key(choices.person or "")
    if person not in ("", FILE_NAMES, *columns):
        raise InputError(f"the results have no column {choices.person}")
    others = [name for name in columns if name not in (column, person)]
    found = Labels([], other_columns=others, label_columns=[column], has_checked_names=True)
    for row in rows:
        if row.is_patient:
            cells = {name: row.cell(name) for name in (column, person, *others)}
            texts = {name: "" if cell is None else str(cell) for name, cell in cells.items()}
            label, code = texts.pop(column), texts.pop(person)
            found.labels.append(Label(row.recording, label, code, covariates=texts))
    found.notes.append(Explanation(Cause.COLUMNS_TAKEN, ("the results", "label", column)))
    if FILE_NAMES not in map(column_key, choices.not_person):
        _link_by_names(found, rows, is_confirmed=person == FILE_NAMES)
    return found


def _has_label(found: Labels) -> bool:
    return any(label.label for label in found.labels)


def _link_by_names(found: Labels, rows: Sequence[FeatureRow], *, is_confirmed: bool) -> None:
    """Add the people that names such as P01_visit2 suggest, or ask whether that is right."""
    codes = people_by_names(match_labels(rows, found.labels)[0], is_confirmed=is_confirmed)
    if codes and not is_confirmed:
        error = PersonColumnError(names_question(codes))
        error.columns = [FILE_NAMES]
        raise error
    if codes:
        found.labels += [Label(recording, "", code) for recording, code in codes.items()]
        found.notes.append(Explanation(Cause.PEOPLE_FROM_NAMES, (len(codes),)))


def _from_folders(rows: Sequence[FeatureRow], positive: Sequence[str]) -> Iterator[Label]:
    """Label each recording by its folder at the height where the positive label's folder is."""
    wanted = {name.casefold() for name in positive}
    folders = {r.recording: PurePosixPath(r.path).parts[-2::-1] for r in rows}
    heights = {
        n for parts in folders.values() for n, part in enumerate(parts) if part.casefold() in wanted
    }
    if len(heights) != 1:
        raise InputError(
            f"the recordings need to lie at one depth below a folder named {positive[0]}"
        )
    height = heights.pop()
    for recording, parts in folders.items():
        yield Label(recording, parts[height] if height < len(parts) else "")


def _from_chat(folder: Path, column: str) -> Iterator[Label]:
    """Label CHAT files by their header's group, or by its age, sex or, in Pitt, mmse `column`."""
    for path in sorted(folder.rglob("*.[cC][hH][aA]")):
        with reading(path):
            people = [c.split("|") for name, c in tier_lines(read_text(path)) if name == "@ID"]
        for fields in people:
            if len(fields) > 7 and fields[7].strip().lower() in (
                "participant",
                "patient",
                "subject",
            ):
                covariates = {"age": fields[3].partition(";")[0], "sex": fields[4].strip().lower()}
                place = path.relative_to(folder).as_posix()
                in_pitt = fields[1].strip().casefold() == "pitt"
                # Other corpora have the education in that field.
                mmse = {"mmse": fields[8]} if in_pitt and len(fields) > 8 else {}
                label = (covariates | mmse).get(column, fields[5]).strip()
                person = pitt_person(place, in_pitt=in_pitt)
                yield Label(place, label, person, fields[2].strip(), covariates)
