"""Every speaker's row of features.csv, which is kept in memory until its recording changes."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from clinic.core.method import RELEASED_LANGUAGE
from clinic.core.screens import Verdict
from clinic.exports.tables import sheet_cells
from clinic.measures.row import Cells, FeatureRow
from clinic.sheets.labels import label_key
from clinic.workspace.database import Database
from clinic.workspace.labels import label_of, stored_rows
from clinic.workspace.recording import Recording, select

_NEWER_CELLS = {"word_finding_screen": Verdict.NOT_ASSESSED.value, "language": RELEASED_LANGUAGE}
"""What stands in the columns that the rows of release 0.2.0 lack."""


@dataclass(frozen=True)
class SpeakerRow:
    cells: Cells
    screens: dict[str, Cells] = field(default_factory=dict)
    """The cells that each of the workspace's reference groups has given it, by the group's key."""

    @cached_property
    def typed(self) -> FeatureRow:
        return FeatureRow.parse(self.cells)


class FeatureTable:
    """Reads a workspace's rows. A page asks for all of them several times in each of its runs."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Whatever changes a recording's rows also changes the recording: its revision or a detail.
        self._known: dict[Recording, list[SpeakerRow]] = {}

    def read(self, patient: str | None = None) -> Iterator[SpeakerRow]:
        """Yield the rows of all recordings, or of those with a patient's code in any case."""
        with self._database.reading() as db:
            db.execute("BEGIN")  # So that each recording's rows are those of its revision.
            recordings = select(db, "deleted IS NULL")
            known = {each: self._known.get(each) or _read_rows(db, each) for each in recordings}
        self._known = known
        spellings: dict[str, str] = {}
        for recording, rows in known.items():
            if patient and recording.details.patient.casefold() != patient.casefold():
                continue
            for row in rows:
                label = str(row.cells["label"])
                usual = spellings.setdefault(label_key(label), label)
                yield row if usual == label else replace(row, cells={**row.cells, "label": usual})


def _read_rows(db: sqlite3.Connection, recording: Recording) -> list[SpeakerRow]:
    shared = {
        **sheet_cells(recording.details),
        "id": recording.id,
        "recording": recording.name,
        "path": recording.path,
        **recording.details.cells(),
    }
    return [
        SpeakerRow({**_NEWER_CELLS, **row, **shared, **label_of(recording, row)._asdict()})
        for row in stored_rows(db, recording.id)
    ]
