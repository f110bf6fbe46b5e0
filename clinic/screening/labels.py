"""A cohort's labels, from tables, folder names or CHAT headers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from clinic.core.errors import InputError
from clinic.readers.chat import tier_lines
from clinic.readers.dispatch import reading
from clinic.readers.table import column_key
from clinic.readers.text import read_text
from clinic.screening.features import Row, text_of
from clinic.screening.label_sheet import ColumnChoices, Label, read_label_sheet
from clinic.screening.people import are_people_known, pitt_person

FROM_FOLDERS = "folders"
_AS_HEADED = ColumnChoices()


@dataclass
class Labels:
    """Labels, with an account of where they came from."""

    labels: list[Label]
    notes: list[str] = field(default_factory=list)
    """For each table, which column was taken for what."""
    other_columns: list[str] = field(default_factory=list)
    """The tables' remaining columns."""
    label_columns: list[str] = field(default_factory=list)
    """Those that the labels came from."""


def read_labels(
    sources: Sequence[str],
    rows: Sequence[Row],
    positive: Sequence[str] = (),
    choices: ColumnChoices = _AS_HEADED,
) -> Labels:
    """Each source is a table, a folder of CHAT files, or the word "folders"."""
    found = Labels([])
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
            sheet = read_label_sheet(path, rows, choices, people_known=are_people_known(rows))
            found.labels += sheet.labels
            found.label_columns.append(sheet.used.get("label", ""))
            found.notes.append(f"{path.name} gave {sheet.account}")
            found.other_columns += [c for c in sheet.other_columns if c not in found.other_columns]
    return found


def _from_folders(rows: Sequence[Row], positive: Sequence[str]) -> Iterator[Label]:
    """The label is the folder that lies as far above each file as a positive one does."""
    wanted = {name.casefold() for name in positive}
    folders = {
        text_of(r, "recording"): PurePosixPath(text_of(r, "path")).parts[-2::-1] for r in rows
    }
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
    """The label is the header's group, unless `column` is age, sex or, in Pitt, mmse."""
    for path in sorted(folder.rglob("*.[cC][hH][aA]")):
        with reading(path):
            people = [c.split("|") for name, c in tier_lines(read_text(path)) if name == "@ID"]
        for fields in people:
            if len(fields) > 7 and fields[7].strip().lower() in (
                "participant",
                "patient",
                "subject",
            ):
                covariates = {"age": fields[3].partition(";")[0], "sex": fields[4]}
                place = path.relative_to(folder).as_posix()
                in_pitt = fields[1].strip().casefold() == "pitt"
                # Other corpora have the education in that field.
                mmse = {"mmse": fields[8]} if in_pitt and len(fields) > 8 else {}
                label = (covariates | mmse).get(column, fields[5]).strip()
                person = pitt_person(place, in_pitt=in_pitt)
                yield Label(place, label, person, fields[2].strip(), covariates)
