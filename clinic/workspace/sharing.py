"""Shares a workspace's recordings as one archive. The key stays in the workspace."""

import io
import threading
import zipfile
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from functools import partial

from clinic.core.analysis import Analysis
from clinic.core.progress import Progress
from clinic.formats.inputs import SoundFiles
from clinic.sharing.report import ShareReport
from clinic.sharing.run import KEY_FOLDER, Choices, Source, share_visits
from clinic.system.files import staged, writing_to
from clinic.workspace.recording import DeletedError, Recording
from clinic.workspace.store import Workspace
from clinic.workspace.views import shown_analysis


class ShareJob:
    """One share, which a thread prepares, so that no click or reload interrupts it.

    It doesn't wait in the worker's queue behind long recordings, and its archive is never stored.
    """

    def __init__(
        self, workspace: Workspace, recordings: Sequence[Recording], choices: Choices
    ) -> None:
        self.recordings, self.choices = recordings, choices
        self.stage, self.done = "Starting", 0.0
        """What it is doing, and the share of that stage which is done."""
        self.outcome = Future[tuple[bytes, ShareReport]]()
        """Cancelling this ends the work at the next visit, or the next file."""
        threading.Thread(target=self._run, args=(workspace,), daemon=True).start()

    def _run(self, workspace: Workspace) -> None:
        with suppress(InvalidStateError):  # It was cancelled, so nobody waits for the outcome.
            try:
                shared = share_recordings(workspace, self.recordings, self.choices, self._advance)
            except Exception as error:
                self.outcome.set_exception(error)
            else:
                self.outcome.set_result(shared)

    def _advance(self, stage: str, done: float) -> None:
        if self.outcome.cancelled():
            raise CancelledError
        self.stage, self.done = stage, done


def share_recordings(
    workspace: Workspace, recordings: Sequence[Recording], choices: Choices, progress: Progress
) -> tuple[bytes, ShareReport]:
    """Return a ZIP archive of the shared folder, and what its user should know."""
    sources = [
        Source(
            f"{recording.added:.6f} {recording.id}",
            partial(_read, workspace, recording),
            partial(_find_sound, workspace, recording),
        )
        for recording in recordings
    ]
    content = io.BytesIO()
    with writing_to(workspace.folder), staged(workspace.folder, {}) as temporary:
        out = temporary / "shared"
        report = share_visits(sources, out, workspace.folder / KEY_FOLDER, choices, progress)
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            paths = sorted(out.rglob("*"))
            for number, path in enumerate(paths):
                progress("Packing", number / len(paths))
                archive.write(path, path.relative_to(temporary))
    return content.getvalue(), report


def _read(workspace: Workspace, recording: Recording) -> Analysis:
    """Return the analysis as Review shows it."""
    stored = workspace.history.latest(recording.id)
    if stored is None:
        raise DeletedError
    return shown_analysis(workspace, recording, stored)


def _find_sound(workspace: Workspace, recording: Recording) -> SoundFiles | None:
    path = workspace.playback(recording.id)
    return SoundFiles.at(path) if path else None
