"""Which of a cohort's rows are one person's, so that nobody is in both training and test."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from clinic.screening.features import Row, has_role, text_of
from clinic.sheets.names import name_key

_PITT_GROUPS = frozenset(("control", "dementia"))
_PITT_TASKS = frozenset(("cookie", "fluency", "recall", "sentence"))
_NUMBERED = re.compile(r"(\d+)-\d\d?")
_PITT_NAME = re.compile(r"\d{3}-\d")


def pitt_person(path: str, *, in_pitt: bool = False) -> str:
    """The person of a file in the Pitt corpus, as in Control/cookie/002-1.cha; else "".

    Elsewhere such a name may as well be a year and a number. `in_pitt` says that the file's own
    header names the corpus.
    """
    file = PurePosixPath(path.casefold())
    numbered = _NUMBERED.fullmatch(file.stem)
    if not numbered:
        return ""
    has_group, has_task = (
        not names.isdisjoint(file.parts) for names in (_PITT_GROUPS, _PITT_TASKS)
    )
    # A part of the corpus, or an upload, has lost some of its folders.
    is_part = _PITT_NAME.fullmatch(file.stem) and (
        has_group or has_task or "pitt" in file.parts or file.suffix == ".cha"
    )
    return numbered[1] if in_pitt or is_part or (has_group and has_task) else ""


def own_code(row: Row) -> str:
    """The speaker's code, as far as a feature row tells it."""
    patient = name_key(text_of(row, "patient") or pitt_person(text_of(row, "path")))
    if not patient or has_role(row, "patient"):
        return patient
    return f"{patient} {text_of(row, 'role').casefold()}"  # Such as the carer who comes along.


def are_people_known(rows: Sequence[Row]) -> bool:
    return all(map(own_code, rows))


def people_of(rows: Sequence[Row], codes: Sequence[str]) -> list[str]:
    """A name for each row's person, given the code that its label has for them, or "".

    Rows are one person's if either their labels or their visits say so.
    """
    same_as: dict[str, str] = {}

    def root(name: str) -> str:
        while name in same_as:
            name = same_as[name]
        return name

    names = []
    for row, code in zip(rows, codes, strict=True):
        own = own_code(row)
        name = name_key(code) or own or f"{text_of(row, 'recording')} {text_of(row, 'speaker')}"
        if own and root(own) != root(name):
            same_as[root(own)] = root(name)
        names.append(name)
    return list(map(root, names))


def people_notes(rows: Sequence[Row], codes: Sequence[str]) -> Iterator[str]:
    """What was assumed of the rows for which neither a label nor a visit has a person's code."""
    uncoded = [
        row for row, code in zip(rows, codes, strict=True) if not (code or text_of(row, "patient"))
    ]
    by_name = sum(bool(own_code(row)) for row in uncoded)
    if by_name:
        yield f"{by_name} rows were grouped by their Pitt file names, <person>-<visit>"
    if alone := len(uncoded) - by_name:
        yield (
            f"{alone} of the {len(rows)} rows have no person's code, and each counts as a "
            "different person; if anyone came twice, give the codes, or the results are too good"
        )
