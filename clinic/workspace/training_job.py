"""Trains a model in the background, and remembers a training that failed or was cut short."""

import threading
from collections.abc import Callable

import msgspec
from filelock import FileLock, Timeout

from clinic.core.errors import ClinicError
from clinic.core.progress import Progress
from clinic.workspace.store import Workspace

_SETTING = "training"  # JSON: the `_Attempt` that is under way or failed, or else empty.
_CUT_SHORT = "clinic was stopped before it had finished"


class _Attempt(msgspec.Struct):
    name: str
    error: str = ""


class TrainingJob:
    """The workspace's one training at a time, which no click, reload or closed tab ends."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # It is held while training. The system frees it if the app is killed.
        path = workspace.folder / "training.lock"
        self._lock = FileLock(path, timeout=0, mode=0o600, thread_local=False)
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self.name, self.done = "", 0.0
        self.model_key = ""
        """That of the model which the last training made, if it succeeded."""

    @property
    def is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self, name: str, train: Callable[[Progress], str]) -> None:
        """Begin to train, unless that is under way, as it is at the second of two clicks."""
        with self._starting:
            if self.is_running:
                return
            try:
                self._lock.acquire()
            except Timeout:
                raise ClinicError("another clinic is training a model in this workspace") from None
            self.name, self.done, self.model_key = name, 0.0, ""
            self._thread = threading.Thread(target=self._run, args=(train,), daemon=True)
            self._thread.start()

    def _run(self, train: Callable[[Progress], str]) -> None:
        def progress(_: str, done: float) -> None:
            self.done = min(done, 1.0)

        try:
            self._store(_Attempt(self.name))
            self.model_key = train(progress)
            self._store(None)
        except ClinicError as error:
            self._store(_Attempt(self.name, error.for_app))
        except Exception as error:
            # Another error's own text might quote a patient.
            self._store(_Attempt(self.name, f"clinic failed on it ({type(error).__name__})"))
        finally:
            self._lock.release()

    def failure(self) -> str:
        """Say why the last training made no model, or return "" if there is nothing to say."""
        with self._starting:
            if self.is_running or not self._workspace.setting(_SETTING):
                return ""
            try:
                with self._lock:
                    stored = self._workspace.setting(_SETTING)
            except Timeout:  # Another app on this workspace is still at it.
                return ""
        if not stored:
            return ""
        attempt = msgspec.json.decode(stored, type=_Attempt)
        return f'The model "{attempt.name}" was not trained: {attempt.error or _CUT_SHORT}.'

    def dismiss(self, seen: str) -> None:
        """Forget the failure that the user has seen, and no later one."""
        if seen == self.failure():
            self._store(None)

    def _store(self, attempt: _Attempt | None) -> None:
        stored = msgspec.json.encode(attempt).decode() if attempt else ""
        self._workspace.set_setting(_SETTING, stored)
