"""Keeping a worker process going for as long as jobs wait."""

import subprocess
import sys
import threading

from filelock import FileLock, Timeout

from clinic.workspace.recorder import queue_abandoned
from clinic.workspace.store import State, Workspace

_POLL_SECONDS = 0.3


class Supervisor(threading.Thread):
    """A process of its own keeps the page quick, and can be ended in the middle of a window."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(daemon=True)
        self._workspace = workspace
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def run(self) -> None:
        self._workspace.tidy()
        # Of two apps on one workspace, only one works at a time.
        lock = FileLock(self._workspace.folder / "worker.lock", timeout=0, mode=0o600)
        while not self._stopping.wait(_POLL_SECONDS):
            queue_abandoned(self._workspace)
            if self._workspace.recordings(State.QUEUED, State.RUNNING):
                try:
                    with lock:
                        self._work()
                except Timeout:
                    continue

    def _work(self) -> None:
        workspace = self._workspace
        for cut_short in workspace.recordings(State.RUNNING):
            workspace.update(cut_short.id, State.RUNNING, state=State.QUEUED)
        command = [sys.executable, "-m", "clinic.workspace.worker", str(workspace.folder)]
        # The worker leaves when its input closes, which happens even if this process is killed.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None:
                if self._stopping.wait(_POLL_SECONDS):
                    return
                queue_abandoned(workspace)
        if worker.returncode:
            error = "the analysis stopped unexpectedly, perhaps for lack of memory"
            for job in (workspace.recordings(State.RUNNING) or workspace.recordings(State.QUEUED))[
                :1
            ]:
                workspace.update(
                    job.id, State.RUNNING, State.QUEUED, state=State.FAILED, error=error
                )
        workspace.tidy()
