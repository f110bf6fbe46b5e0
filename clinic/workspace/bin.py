"""The bin, in which a deleted recording stays whole until it is restored or erased."""

import time
from collections.abc import Iterable

from clinic.core.errors import InputError
from clinic.workspace import reruns
from clinic.workspace.matching import find_visit, gather_evidence
from clinic.workspace.recording import Recording, State, files_of, free_name, select, set_columns
from clinic.workspace.store import Workspace


class Bin:
    """The workspace's deleted recordings. Repeating any of its actions has no further effect."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def recordings(self) -> list[Recording]:
        with self._workspace.database.reading() as db:
            return select(db, "deleted IS NOT NULL")

    def put(self, key: str) -> None:
        """Move a recording to the bin, and cancel its job if it has one."""
        with self._workspace.database.writing() as db:
            for recording in select(db, "id = ? AND deleted IS NULL", key):
                if recording.state == State.RECORDING:
                    raise InputError("stop this recording before you delete it")
                reruns.stop(db, key, State.CANCELLED)
                set_columns(db, key, deleted=time.time())

    def restore(self, key: str) -> str:
        """Take a recording out of the bin, unless the same visit has been added again.

        Return its name, which gets a number if another recording has taken it meanwhile.
        """
        with self._workspace.changing_files():
            with self._workspace.database.reading() as db:
                if not (found := select(db, "id = ?", key)):
                    raise InputError("this recording was deleted for good")
                recording, evidence = found[0], gather_evidence(self._workspace, db, found[0])
            if recording.deleted is None:
                return recording.name
            if again := find_visit(self._workspace, evidence, recording.part).same:
                raise InputError(self._explain_repeat(recording, again))
            with self._workspace.database.writing() as db:
                name = free_name(db, recording.name, key)
                set_columns(db, key, deleted=None, name=name)
        return name

    def _explain_repeat(self, recording: Recording, again: Recording) -> str:
        with self._workspace.database.reading() as db:
            is_part = len(files_of(db, again.id)) > len(files_of(db, recording.id))
        if is_part:
            return (
                f"the recording {recording.name} is here already, as part of {again.title}; to "
                "have it apart again, undo the new analysis of that visit in Review"
            )
        return (
            f"the recording {recording.name} was added again as {again.title}; to restore it, "
            "delete that"
        )

    def erase(self, keys: Iterable[str]) -> None:
        """Remove these recordings from the disk, skipping any that is not in the bin."""
        with self._workspace.changing_files(), self._workspace.database.writing() as db:
            for key in keys:
                if select(db, "id = ? AND deleted IS NOT NULL", key):
                    self._workspace.mark_disposable(key)
                    db.execute("DELETE FROM recordings WHERE id = ?", (key,))
        self._workspace.tidy()
