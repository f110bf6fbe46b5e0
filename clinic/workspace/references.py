"""The reference groups that were made in the app, and which of them is applied."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from clinic.core.errors import ModelError
from clinic.core.explanations import Explanation
from clinic.core.reference import FILE_NAME, Reference
from clinic.core.stored import StoredFormat
from clinic.exports.rows import screen_cells
from clinic.measures.row import Cells, FeatureRow
from clinic.screening.controls import members_changed, own_reference
from clinic.screening.screen import screen_speaker
from clinic.system.files import write_files
from clinic.workspace.shelf import Shelf

ANY_LABEL = ""
_SELECTION_FILE = "selection.json"


@dataclass(frozen=True)
class _Selection:
    """Which of the workspace's patients a group was made from."""

    label: str = ANY_LABEL

    def among(self, rows: Sequence[FeatureRow]) -> list[FeatureRow]:
        return [row for row in rows if self.label in (ANY_LABEL, row.cell("label"))]


_SELECTION = StoredFormat("selection of a reference group", _Selection, version=1, error=ModelError)


class References(Shelf[Reference]):
    """A workspace's reference groups. While none is applied, each analysis keeps its own."""

    noun = "reference group"
    folder_name = "references"
    file_name = FILE_NAME
    setting = "active_reference"

    def load(self, key: str) -> Reference:
        return Reference.load(self.folder_of(key))

    def make(
        self, rows: Sequence[FeatureRow], name: str, description: str, label: str = ANY_LABEL
    ) -> tuple[str, list[Explanation]]:
        """Make a group of the patients with this label; return its key and who was left out."""
        selection = _Selection(label)
        reference, left_out = own_reference(selection.among(rows), name, description)
        files = {_SELECTION_FILE: _SELECTION.encode(selection), FILE_NAME: reference.dumps()}
        # Named by its content, so that a double click makes it once.
        key = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
        write_files(self.folder_of(key), files)
        self.restore(key)  # The very same group may be in the bin.
        return key, left_out

    def outdated(self, key: str, rows: Sequence[FeatureRow]) -> str:
        """Say how many of a group's people are not among `rows` as they were, or return ""."""
        reference, path = self.load(key), self.folder_of(key) / _SELECTION_FILE
        selection = _SELECTION.read(path) if path.exists() else _Selection()
        if changed := members_changed(reference, selection.among(rows)):
            return (
                f"This group is out of date: {changed} of its {reference.size} people's visits "
                "changed, lost the label or were deleted since it was made. Make it again."
            )
        return ""

    def screened_rows(self, patient: str | None = None) -> list[Cells]:
        """Return the rows of features.csv, or a patient's, as screened against the applied group.

        Screening a thousand visits takes a second, so each row keeps its result.
        """
        key, rows = self.active_key, self._workspace.history.speaker_rows(patient)
        if not key:
            return [dict(row.cells) for row in rows]
        reference = self.load(key)
        for row in rows:
            if key not in row.screens:
                screen = screen_speaker(row.typed, reference)
                row.screens[key] = screen_cells(screen, reference.name)
        return [{**row.cells, **row.screens[key]} for row in rows]
