"""What the user has said of each visit of a batch: in this command, in its sheets, or before."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinic.batch.outcome import listed
from clinic.batch.plan import Entry
from clinic.batch.sheet_rows import Sheet, check_visit_rows, details_in, statements_in
from clinic.core.statements import Statements, Topic
from clinic.core.visit import Visit
from clinic.results.records import Record
from clinic.sheets.tasks import TaskRow, read_task_sheet
from clinic.sheets.visits import VisitRow, read_visits


@dataclass(frozen=True)
class Instructions:
    """What one command says of its inputs."""

    statements: Statements = field(default_factory=Statements)
    """For every input."""
    visit_sheet: Path | None = None
    task_sheet: Path | None = None
    forget: Collection[Topic] = ()
    """The topics on which all that earlier commands said of these inputs is withdrawn."""


class Sheets:
    """A command's sheets, with their rows given out to its entries."""

    def __init__(
        self, instructions: Instructions, entries: Sequence[Entry], records: Sequence[Record]
    ) -> None:
        self.instructions = instructions
        given = {record.name for entry in entries for record in entry.earlier}
        records = [r.without(instructions.forget) if r.name in given else r for r in records]
        self.visits: Sheet[VisitRow] | None = None
        self.tasks: Sheet[TaskRow] | None = None
        self.details: set[str] = set()
        """The fields of a `Visit` that the sheet of visits speaks of."""
        if path := instructions.visit_sheet:
            rows, unused_columns, odd_cells = read_visits(path)
            self.visits = Sheet(path, rows, entries, records, unused_columns, odd_cells)
            self.details = details_in(self.visits)
        if path := instructions.task_sheet:
            self.tasks = Sheet(path, read_task_sheet(path), entries, records)

    def row_of(self, name: str, part: str) -> VisitRow | None:
        return next(iter(self.visits.rows_of(name, part)), None) if self.visits else None

    def check(self) -> None:
        if self.visits:
            check_visit_rows(self.visits)

    def remarks(self, records: Sequence[Record]) -> Iterator[str]:
        for sheet in (self.visits, self.tasks):
            if sheet:
                yield from sheet.remarks(records)


@dataclass(frozen=True)
class Given:
    """All that was said of one input. `part` is one of a table's recordings, or else ""."""

    name: str
    sheets: Sheets
    earlier: Sequence[Record]
    """Its own records, without what this command withdraws."""

    @classmethod
    def of(cls, entry: Entry, sheets: Sheets) -> "Given":
        forget = sheets.instructions.forget
        return cls(entry.name, sheets, [record.without(forget) for record in entry.earlier])

    def visit_of(self, part: str) -> Visit:
        """Return the row's details, and the earlier ones for whatever has no row or no column."""
        visit = Visit()
        for record in self.earlier:
            visit = visit.completed_by(record.visits.get(part, Visit()))
        if row := self.sheets.row_of(self.name, part):
            return replace(
                visit, **{name: getattr(row.visit, name) for name in self.sheets.details}
            )
        return visit

    def statements_of(self, part: str) -> Statements:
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
            stated = stated.updated_by(statements_in(row))
        rows = self.sheets.tasks.rows_of(self.name, part) if self.sheets.tasks else []
        return stated.updated_by(Statements(tasks=tuple(row.task for row in rows)))


def remarks_on_statements(inputs: Sequence[Given]) -> Iterator[str]:
    """Name the visits for which something holds besides this command's options."""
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
            f"the roles, speakers, range or tasks that were stated earlier still hold for "
            f"{listed(kept)}; --forget withdraws them"
        )
    if overruled:
        yield f"the sheet of visits is followed, and not the options, for {listed(overruled)}"
