"""Keeps a worker process running for as long as jobs wait."""

import subprocess
import sys
import threading
from contextlib import suppress

from filelock import FileLock, Timeout

from clinic.core.errors import ClinicError
from clinic.workspace import reruns
from clinic.workspace.database import DatabaseError
from clinic.workspace.recorder import queue_abandoned
from clinic.workspace.recording import State
from clinic.workspace.store import Workspace

DATABASE_FAILED = 3
"""The worker's exit status after which its job is tried again, and not given up."""
_POLL_SECONDS = 0.3
_RETRY_SECONDS = 3


class Supervisor(threading.Thread):
    """A thread that starts the worker process whenever there are jobs, and watches it.

    A separate process keeps the page quick, and can be ended in the middle of a job.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(daemon=True)
        self._workspace = workspace
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def run(self) -> None:
        """Supervise until stopped, waiting out a database that is locked, full or damaged."""
        reported = ""
        while not self._stopping.is_set():
            try:
                self._supervise()
            except (ClinicError, OSError) as error:
                if str(error) != reported:
                    reported = str(error)
                    print(f"clinic: the queue is waiting: {reported}", file=sys.stderr)
                self._stopping.wait(_RETRY_SECONDS)

    def _supervise(self) -> None:
        self._workspace.tidy()
        # Of two apps on one workspace, only one works at a time.
        lock = FileLock(self._workspace.folder / "worker.lock", timeout=0, mode=0o600)
        while not self._stopping.wait(_POLL_SECONDS):
            queue_abandoned(self._workspace)
            if self._workspace.recordings(State.QUEUED, State.RUNNING):
                with suppress(Timeout), lock:
                    self._run_worker()

    def _run_worker(self) -> None:
        workspace = self._workspace
        for cut_short in workspace.recordings(State.RUNNING):
            workspace.update(cut_short.id, State.RUNNING, state=State.QUEUED)
        command = [sys.executable, "-m", "clinic.workspace.worker", str(workspace.folder)]
        # The worker leaves when its input closes, which happens even if this process is killed.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None:
                if self._stopping.wait(_POLL_SECONDS):
                    return
                with suppress(DatabaseError):  # The job may well outlast the trouble.
                    queue_abandoned(workspace)
        if worker.returncode == DATABASE_FAILED:
            raise DatabaseError("a job could not use the database; is the disk full?")
        if worker.returncode:
            # If it died before it began a job, failing the next one keeps the queue from looping.
            jobs = workspace.recordings(State.RUNNING) or workspace.recordings(State.QUEUED)
            error = "the analysis stopped unexpectedly, perhaps for lack of memory"
            for job in jobs[:1]:
                with workspace.database.writing() as db:
                    reruns.stop(db, job.id, State.FAILED, error)
        workspace.tidy()
