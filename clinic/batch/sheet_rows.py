"""Matches the rows of VISITS.csv and TASKS.csv to the visits of a batch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Generic, TypeVar

from clinic.batch.outcome import listed
from clinic.batch.plan import BatchEntry
from clinic.core.errors import InputError
from clinic.core.statements import Statements
from clinic.core.visit import Visit
from clinic.pipeline.run import part_name
from clinic.results.records import Record
from clinic.sheets.names import name_key, path_endings
from clinic.sheets.sheet import OddCell, describe_odd_cells
from clinic.sheets.tasks import TaskRow
from clinic.sheets.visits import VisitRow

SheetRow = TypeVar("SheetRow", bound=VisitRow | TaskRow)


class MatchedSheet(Generic[SheetRow]):
    """A sheet whose rows have been matched to a batch's entries by the recordings they name.

    A name may have been used before, by another visit among the folder's `records`. A row that was
    written for that visit is withheld from the present one.
    """

    def __init__(
        self,
        path: Path,
        rows: Sequence[SheetRow],
        entries: Sequence[BatchEntry],
        records: Sequence[Record],
        unused_columns: Sequence[str] = (),
        odd_cells: Sequence[OddCell] = (),
    ) -> None:
        """Match the rows, and raise `InputError` for one that fits several entries."""
        self.path, self._unused_columns, self._odd_cells = path, unused_columns, odd_cells
        self._names = {entry.name for entry in entries}
        self._rows = _group_by_recording(path, rows, entries)
        self._withheld: dict[str, set[SheetRow]] = defaultdict(set)
        self._doubts: list[str] = []
        records_by_name = _records_by_name(records)
        given = {record.name for entry in entries for record in entry.earlier}
        for entry in entries:
            own = {record.name for record in entry.earlier}
            groups = [self._rows.get(entry.name, [])]
            for record in entry.predecessors:  # A table's rows go by the recordings in it.
                groups += [self._rows.get(name_key(part), []) for part in record.visits if part]
            for group in groups:
                self._withhold_stale_rows(entry, group, records_by_name, own, given)

    @property
    def groups(self) -> list[list[SheetRow]]:
        """List the rows of each recording that the sheet names, without the withheld ones."""
        return [
            [row for row in rows if row not in self._withheld.get(key, ())]
            for key, rows in self._rows.items()
        ]

    @property
    def misses_every_input(self) -> bool:
        return bool(self._rows and self._names) and self._names.isdisjoint(self._rows)

    def rows_of(self, name: str, part: str) -> list[SheetRow]:
        """Return a recording's rows. `part` picks one of a table's several recordings."""
        keys = (name_key(part_name(name, part)), name_key(part)) if part else (name,)
        rows = next((self._rows[key] for key in keys if key in self._rows), [])
        return [row for row in rows if row not in self._withheld.get(name, ())]

    def remarks(self, records: Iterable[Record]) -> Iterator[str]:
        """Report doubtful rows, unused rows and recordings without a row, after the batch."""
        yield from dict.fromkeys(self._doubts)
        if self._odd_cells:
            yield f"{self.path}: cells that were left empty: {describe_odd_cells(self._odd_cells)}"
        found = {
            part_name(record.name, part): self.rows_of(record.name, part)
            for record in records
            if record.name in self._names
            for part in record.visits
        }
        used = {row for rows in (*found.values(), *self._withheld.values()) for row in rows}
        unused = [rows[0].recording for rows in self._rows.values() if rows[0] not in used]
        for what, names in (
            ("columns that are not used", self._unused_columns),
            ("rows that fit none of these inputs", unused),
            ("recordings without a row", [name for name, rows in found.items() if not rows]),
        ):
            if names:
                yield f"{self.path}: {what}: {listed(names)}"

    def _withhold_stale_rows(
        self,
        entry: BatchEntry,
        rows: Sequence[SheetRow],
        records_by_name: Mapping[str, Sequence[Record]],
        own: set[str],
        given: set[str],
    ) -> None:
        """Withhold the entry's rows that may be meant for another visit of the same name.

        `own` names this entry's earlier records, and `given` those of all the batch's entries.
        """
        namesakes = {}
        for row in rows:
            records = records_by_name.get(name_key(row.recording), ())
            namesakes[row] = [record for record in records if record.name not in own]
        has_row_of_its_own = not all(namesakes.values())
        for row in rows:
            if not namesakes[row]:
                continue
            key = name_key(row.recording)
            alike = [each for each in rows if name_key(each.recording) == key]
            own_records = [record for record in records_by_name[key] if record.name in own]
            if any(_matches_record(row, alike, record) for record in own_records):
                continue
            owners = [record for record in namesakes[row] if _matches_record(row, alike, record)]
            for record in namesakes[row]:
                # A visit outside the batch that has no such facts yet may be getting its first.
                is_named = name_key(record.name) == key
                if is_named and record.name not in given and _has_nothing_to_compare(row, record):
                    owners.append(record)
            where = f"{self.path}: row {row.number} names {row.recording}"
            if has_row_of_its_own:
                self._withheld[entry.name].add(row)
            elif owners:
                self._withheld[entry.name].add(row)
                self._doubts.append(
                    f"{where}, but seems to be for the earlier visit {owners[0].name}, so it is "
                    f"not used for {entry.name}. Give that a row of its own"
                )
            else:
                self._doubts.append(
                    f"{where}, and is used for {entry.name}, not for the earlier visit of that name"
                )


def row_statements(row: VisitRow) -> Statements:
    """Return what a visit's row states about the speakers, the range and the language."""
    roles = {row.patient_speaker: "patient"} if row.patient_speaker else {}
    return Statements(roles, row.speakers, row.start, row.end, language=row.language)


def check_visit_rows(sheet: MatchedSheet[VisitRow]) -> None:
    """Refuse two rows that disagree on one recording, and codes that lead to no recording."""
    is_by_code = all(row.recording == row.visit.patient for rows in sheet.groups for row in rows)
    if is_by_code and sheet.misses_every_input:
        raise InputError(
            f"{sheet.path}: no patient's code is the name of an input; add a column headed "
            "recording"
        )
    for first, *others in filter(None, sheet.groups):
        for row in others:
            if not row.agrees_with(first):
                raise InputError(
                    f"{sheet.path}: rows {first.number} and {row.number} say different things of "
                    f"{row.recording}"
                )


def filled_details(sheet: MatchedSheet[VisitRow]) -> set[str]:
    """Return the fields of a `Visit` that any row fills in."""
    visits = (asdict(row.visit) for rows in sheet.groups for row in rows)
    filled = {name for visit in visits for name, cell in visit.items() if cell not in (None, "")}
    return filled - {"columns"}


def _group_by_recording(
    path: Path, rows: Sequence[SheetRow], entries: Sequence[BatchEntry]
) -> dict[str, list[SheetRow]]:
    """Group rows under their entry's name or, where they fit no entry, under their own key."""
    exact, loose = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for entry in entries:
        exact[name_key(entry.name)].add(entry.name)
        aliases = [entry.files.name, *(file.name for file in entry.inputs)]
        for alias in (*map(name_key, aliases), *path_endings(entry.files.path)):
            loose[alias].add(entry.name)
    all_names = {entry.name for entry in entries}
    grouped: dict[str, list[SheetRow]] = {}
    for row in rows:
        key = name_key(row.recording)
        names = {row.recording} & all_names or exact.get(key) or loose.get(key, set())
        if len(names) > 1:
            raise InputError(
                f"{path}: row {row.number}: {row.recording} fits "
                f"{' and '.join(sorted(names))}; write one of those"
            )
        # A row that fits no entry may be for one of a table's several recordings.
        grouped.setdefault(next(iter(names), key), []).append(row)
    return grouped


def _records_by_name(records: Sequence[Record]) -> dict[str, list[Record]]:
    """Index the records by every name that a row may have called them, at any time."""
    index = defaultdict(list)
    for record in records:
        keys = {name_key(record.name), *map(name_key, filter(None, record.visits))}
        for file in (*record.inputs, *record.former_inputs):
            keys.update(path_endings(file.place or file.name))
        for key in keys:
            index[key].append(record)
    return dict(index)


def _matches_record(row: SheetRow, alike: Sequence[SheetRow], record: Record) -> bool:
    """Tell whether a row repeats what the record holds. `alike` are all rows of its name."""
    stated = list((record.statements or {}).values())
    if isinstance(row, TaskRow):
        tasks = {each.task for each in alike if isinstance(each, TaskRow)}
        return any(row.task in each.tasks and tasks.issuperset(each.tasks) for each in stated)
    assert isinstance(row, VisitRow)
    visit, known = _details(row.visit), map(_details, record.visits.values())
    if visit == Visit():
        return any(each.updated_by(row_statements(row)) == each for each in stated)
    return any(visit == each or visit.confirms(each) for each in known)


def _details(visit: Visit) -> Visit:
    """Drop a sheet's own columns, which many visits share and so identify none."""
    return replace(visit, columns=())


def _has_nothing_to_compare(row: SheetRow, record: Record) -> bool:
    """Tell whether the record holds no facts of the kind that this row gives."""
    if isinstance(row, TaskRow):
        return not any(each.tasks for each in (record.statements or {}).values())
    return all(_details(each) == Visit() for each in record.visits.values())
