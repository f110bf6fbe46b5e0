"""Shares a workspace's recordings as one archive. The key stays in the workspace."""

import io
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from clinic.core.analysis import Analysis
from clinic.core.progress import Progress
from clinic.formats.inputs import SoundFiles
from clinic.sharing.report import ShareReport
from clinic.sharing.run import KEY_FOLDER, Choices, Source, share_visits
from clinic.workspace.recording import DeletedError, Recording
from clinic.workspace.store import Workspace
from clinic.workspace.views import shown_analysis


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
    with TemporaryDirectory(dir=workspace.folder, prefix=".sharing-") as temporary:
        out = Path(temporary) / "shared"
        report = share_visits(sources, out, workspace.folder / KEY_FOLDER, choices, progress)
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(out.rglob("*")):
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
