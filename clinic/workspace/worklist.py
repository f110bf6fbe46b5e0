"""The worklist: which visits still need a clinician, and marking them as printed or done."""

from collections.abc import Mapping
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.workspace.progress import Progress, read_progress, store_progress
from clinic.workspace.recording import Recording, require_recording, select
from clinic.workspace.store import Workspace


class ListedVisit(NamedTuple):
    """A recording with its progress, which is None before its analysis.

    It is also None for a visit that an earlier release analysed, which counts as done.
    """

    recording: Recording
    progress: Progress | None

    @property
    def is_open(self) -> bool:
        return self.progress is not None and self.progress.is_open


class Worklist:
    """What is still to do in a workspace.

    Each mark names the `Progress.results` that the user saw, and holds while the visit has those
    results. A change of its scores therefore reopens a visit, and undoing that closes it again.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def visits(self) -> list[ListedVisit]:
        """List every recording outside the bin with its progress, the newest first."""
        with self._workspace.database.reading() as db:
            db.execute("BEGIN")  # So that no job ends between the two queries.
            recordings, progress = select(db, "deleted IS NULL"), read_progress(db)
        return [ListedVisit(each, progress.get(each.id)) for each in reversed(recordings)]

    def next_after(self, key: str) -> Recording | None:
        """Return the open visit that follows this one in the list, or else the first open one."""
        visits = self.visits()
        place = next((n for n, each in enumerate(visits) if each.recording.id == key), 0)
        following = (*visits[place:], *visits[:place])
        waiting = (each.recording for each in following if each.is_open)
        return next((each for each in waiting if each.id != key), None)

    def progress(self, key: str) -> Progress:
        """Return an analysed visit's progress. One from an earlier release is stored as done."""
        with self._workspace.database.reading() as db:
            if stored := read_progress(db, key):
                return stored[key]
        analysis = self._workspace.history.latest(key)
        if analysis is None:
            raise InputError("this recording has not been analysed yet")
        with self._workspace.database.writing() as db:
            require_recording(db, key)
            if not read_progress(db, key):  # Another tab may have changed the visit meanwhile.
                store_progress(db, key, analysis)
                db.execute("UPDATE progress SET closed = results WHERE recording = ?", (key,))
            return read_progress(db, key)[key]

    def mark_printed(self, key: str, results: str) -> None:
        with self._workspace.database.writing() as db:
            db.execute("UPDATE progress SET printed = ? WHERE recording = ?", (results, key))

    def close(self, seen: Mapping[str, str]) -> list[str]:
        """Mark visits as done, given the results that were seen of each, and return their keys.

        A visit whose results have changed since then is left as it is.
        """
        query = "UPDATE progress SET closed = results WHERE recording = ? AND results = ?"
        with self._workspace.database.writing() as db:
            return [
                key for key, results in seen.items() if db.execute(query, (key, results)).rowcount
            ]

    def reopen(self, *keys: str) -> None:
        """Put visits back on the list. One that has no other work left is to be printed again."""
        with self._workspace.database.writing() as db:
            for key in keys:
                stored = read_progress(db, key).get(key)
                if stored and not stored.has_work_left:
                    db.execute("UPDATE progress SET printed = '' WHERE recording = ?", (key,))
                db.execute("UPDATE progress SET closed = '' WHERE recording = ?", (key,))
