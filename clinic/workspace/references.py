"""The reference groups that were made in the app, and which of them is applied."""

import hashlib
from collections.abc import Sequence

from clinic.screening.controls import own_reference
from clinic.screening.features import Row
from clinic.screening.reference import FILE_NAME, Reference
from clinic.workspace.store import Workspace
from clinic.writers.rows import screen_cells

_ACTIVE = "active_reference"


class References:
    """While none is applied, each analysis is screened against the group that it was made with."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.folder / "references"

    def all(self) -> dict[str, Reference]:
        """The newest first."""
        paths = sorted(self._folder.glob(f"*/{FILE_NAME}"), key=lambda path: -path.stat().st_mtime)
        return {path.parent.name: Reference.load(path.parent) for path in paths}

    def make(self, rows: Sequence[Row], name: str, description: str) -> tuple[str, list[str]]:
        """Returns its key, and a line for each visit that was left out."""
        reference, left_out = own_reference(rows, name, description)
        # Named by its content, so that a double click makes it once.
        key = hashlib.sha256(reference.dumps()).hexdigest()[:16]
        reference.save(self._folder / key)
        return key, left_out

    @property
    def active_key(self) -> str:
        return self._workspace.setting(_ACTIVE)

    def active(self) -> Reference | None:
        key = self.active_key
        return Reference.load(self._folder / key) if key else None

    def activate(self, key: str) -> None:
        """An empty key applies none."""
        self._workspace.set_setting(_ACTIVE, key)

    def screened(self, rows: Sequence[Row]) -> list[Row]:
        """These rows of features, screened against the group that is applied."""
        if (reference := self.active()) is None:
            return list(rows)
        return [{**row, **screen_cells(reference.screen(row), reference.name)} for row in rows]
