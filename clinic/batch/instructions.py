"""Collects what the user stated about each visit: in this command, its sheets or earlier runs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinic.batch.outcome import listed
from clinic.batch.plan import BatchEntry
from clinic.batch.sheet_rows import MatchedSheet, check_visit_rows, filled_details, row_statements
from clinic.core.statements import Statements, Topic
from clinic.core.visit import Visit
from clinic.results.records import Record
from clinic.sheets.tasks import TaskRow, read_task_sheet
from clinic.sheets.visits import VisitRow, read_visits


@dataclass(frozen=True)
class Instructions:
    """The options and sheets in which one command states facts about its inputs."""

    statements: Statements = field(default_factory=Statements)
    """The statements that apply to every input."""
    visit_sheet: Path | None = None
    task_sheet: Path | None = None
    forget: Collection[Topic] = ()
    """The topics on which all that earlier commands said of these inputs is withdrawn."""


class CommandSheets:
    """A command's visit and task sheets, with their rows matched to the batch's entries."""

    def __init__(
        self, instructions: Instructions, entries: Sequence[BatchEntry], records: Sequence[Record]
    ) -> None:
        self.instructions = instructions
        in_batch = {record.name for entry in entries for record in entry.earlier}
        records = [
            record.without(instructions.forget) if record.name in in_batch else record
            for record in records
        ]
        self.visits: MatchedSheet[VisitRow] | None = None
        self.tasks: MatchedSheet[TaskRow] | None = None
        self.details: set[str] = set()
        """The fields of a `Visit` that the visit sheet fills in."""
        if path := instructions.visit_sheet:
            rows, unused_columns, odd_cells = read_visits(path)
            self.visits = MatchedSheet(path, rows, entries, records, unused_columns, odd_cells)
            self.details = filled_details(self.visits)
        if path := instructions.task_sheet:
            self.tasks = MatchedSheet(path, read_task_sheet(path), entries, records)

    def row_of(self, name: str, part: str) -> VisitRow | None:
        """Return a recording's row of the visit sheet, if it has one."""
        rows = self.visits.rows_of(name, part) if self.visits else []
        return rows[0] if rows else None

    def check(self) -> None:
        """Raise `InputError` if the visit sheet contradicts itself or fits no input."""
        if self.visits:
            check_visit_rows(self.visits)

    def remarks(self, records: Sequence[Record]) -> Iterator[str]:
        """Yield each sheet's remarks for the user, once the batch is done."""
        for sheet in (self.visits, self.tasks):
            if sheet:
                yield from sheet.remarks(records)


@dataclass(frozen=True)
class VisitInstructions:
    """Everything that the user has stated about one input.

    A table may hold several recordings. The methods' `part` names one of them, and is empty for any
    other input.
    """

    name: str
    sheets: CommandSheets
    earlier: Sequence[Record]
    """The input's earlier records, without the statements that this command withdraws."""

    @classmethod
    def of(cls, entry: BatchEntry, sheets: CommandSheets) -> "VisitInstructions":
        forget = sheets.instructions.forget
        return cls(entry.name, sheets, [record.without(forget) for record in entry.earlier])

    def visit_of(self, part: str) -> Visit:
        """Return the visit's details from the sheet, completed by those of earlier runs."""
        visit = Visit()
        for record in self.earlier:
            visit = visit.completed_by(record.visits.get(part, Visit()))
        if row := self.sheets.row_of(self.name, part):
            details = {name: getattr(row.visit, name) for name in self.sheets.details}
            return replace(visit, **details, columns=row.visit.completed_by(visit).columns)
        return visit

    def statements_of(self, part: str) -> Statements:
        """Return the statements of earlier runs, updated by those of this command."""
        stated = Statements()
        for record in reversed(self.earlier):
            # Only the first record's speakers can be found again under their new names.
            own = (record.statements or {}).get(part, Statements())
            stated = stated.without([Topic.ROLES]).updated_by(own)
        return stated.updated_by(self.newly_stated(part))

    def newly_stated(self, part: str) -> Statements:
        """Return what this command says. A visit's own rows come before options for all inputs."""
        stated = self.sheets.instructions.statements
        if row := self.sheets.row_of(self.name, part):
            stated = stated.updated_by(row_statements(row))
        rows = self.sheets.tasks.rows_of(self.name, part) if self.sheets.tasks else []
        return stated.updated_by(Statements(tasks=tuple(row.task for row in rows)))


def remarks_on_statements(inputs: Sequence[VisitInstructions]) -> Iterator[str]:
    """Name the visits where an earlier run or the sheet adds to or overrides the options."""
    kept, overruled = [], []
    for given in inputs:
        options = given.sheets.instructions.statements
        parts = {"", *(part for record in given.earlier for part in record.visits)}
        if any(given.statements_of(part) != given.newly_stated(part) for part in parts):
            kept.append(given.name)
        if given.newly_stated("").updated_by(options) != given.newly_stated(""):
            overruled.append(given.name)
    if kept:
        yield (
            "the language, roles, speakers, range, tasks or battery that were stated earlier still "
            f"hold for {listed(kept)}; --forget withdraws them"
        )
    if overruled:
        yield f"the sheet of visits is followed, and not the options, for {listed(overruled)}"
