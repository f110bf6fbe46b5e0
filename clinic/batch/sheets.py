"""Giving each visit of a batch its rows of VISITS.csv and TASKS.csv."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from clinic.batch.plan import Entry
from clinic.batch.records import Record
from clinic.core.errors import InputError
from clinic.pipeline import part_name
from clinic.sheets.names import name_key, path_endings
from clinic.sheets.sheet import OddCell, describe_odd_cells
from clinic.sheets.tasks import TaskRow, read_task_sheet
from clinic.sheets.visits import VisitRow, read_visits

_LISTED = 10  # Names in a remark.

SheetRow = TypeVar("SheetRow", bound=VisitRow | TaskRow)


class Sheet(Generic[SheetRow]):
    """A table whose rows each name a recording."""

    def __init__(
        self,
        path: Path,
        rows: Sequence[SheetRow],
        entries: Sequence[Entry],
        unused_columns: Sequence[str] = (),
        odd_cells: Sequence[OddCell] = (),
    ) -> None:
        """Refuses a row that fits several of the entries."""
        self._path, self._unused_columns, self._odd_cells = path, unused_columns, odd_cells
        exact, loose = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for entry in entries:
            exact[name_key(entry.name)].add(entry.name)
            aliases = [entry.files.name, *(file.name for file in entry.inputs)]
            for alias in (*map(name_key, aliases), *path_endings(entry.files.path)):
                loose[alias].add(entry.name)
        self._names = {entry.name for entry in entries}
        self.rows: dict[str, list[SheetRow]] = {}
        for row in rows:
            key = name_key(row.recording)
            names = {row.recording} & self._names or exact.get(key) or loose.get(key, set())
            if len(names) > 1:
                raise InputError(
                    f"{path}: row {row.number}: {row.recording} fits "
                    f"{' and '.join(sorted(names))}; write one of those"
                )
            # A row that fits no entry may be for one of a table's several recordings.
            self.rows.setdefault(names.copy().pop() if names else key, []).append(row)

    def rows_of(self, name: str, part: str) -> list[SheetRow]:
        """`part` is which of a table's several recordings is meant, if it has several."""
        keys = (name_key(part_name(name, part)), name_key(part)) if part else (name,)
        return next((self.rows[key] for key in keys if key in self.rows), [])

    def remarks(self, records: Iterable[Record]) -> Iterator[str]:
        """What found no partner, given the folder's records once the batch is done."""
        if self._odd_cells:
            yield f"{self._path}: cells that were left empty: {describe_odd_cells(self._odd_cells)}"
        found = {
            part_name(record.name, part): self.rows_of(record.name, part)
            for record in records
            if record.name in self._names
            for part in record.visits
        }
        used = {own[0] for own in found.values() if own}
        unused = [own[0].recording for own in self.rows.values() if own[0] not in used]
        for what, names in (
            ("columns that are not used", self._unused_columns),
            ("rows that fit none of these inputs", unused),
            ("recordings without a row", [name for name, own in found.items() if not own]),
        ):
            if names:
                more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
                yield f"{self._path}: {what}: {', '.join(names[:_LISTED])}{more}"


def visit_sheet(path: Path, entries: Sequence[Entry]) -> Sheet[VisitRow]:
    """Refuses two rows that disagree on one recording."""
    rows, unused_columns, odd_cells = read_visits(path)
    sheet = Sheet(path, rows, entries, unused_columns, odd_cells)
    is_by_code = all(row.recording == row.visit.patient for row in rows)
    if rows and entries and is_by_code and not any(sheet.rows_of(e.name, "") for e in entries):
        raise InputError(
            f"{path}: no patient's code is the name of an input; add a column headed recording"
        )
    for first, *others in sheet.rows.values():
        for row in others:
            if not row.agrees_with(first):
                raise InputError(
                    f"{path}: rows {first.number} and {row.number} say different things of "
                    f"{row.recording}"
                )
    return sheet


def task_sheet(path: Path, entries: Sequence[Entry]) -> Sheet[TaskRow]:
    return Sheet(path, read_task_sheet(path), entries)
