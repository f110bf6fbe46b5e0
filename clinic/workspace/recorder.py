"""Writes a microphone's sound into a workspace as it arrives."""

import os
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime

import av
import numpy as np
from av.audio.stream import AudioStream
from filelock import FileLock, Timeout

from clinic.core.errors import InputError
from clinic.core.identity import InputFile
from clinic.core.statements import Statements
from clinic.core.visit import Visit
from clinic.speech.audio import MAX_HOURS, SAMPLE_RATE, check_rate
from clinic.workspace.intake import insert, new_recording
from clinic.workspace.recording import State, StoredFile, encode_statements
from clinic.workspace.store import Workspace

_FILE = "1.wav"
_SYNC_SECONDS = 2
_BYTES_PER_SECOND = 2 * SAMPLE_RATE  # The file's header adds only milliseconds.


class Recorder:
    """Stores a live recording as a WAV file that is playable at every moment.

    Until the file is closed, its header gives no length.
    """

    def __init__(
        self,
        workspace: Workspace,
        rate: int,
        patient: str,
        speakers: int | None,
        language: str | None = None,
    ) -> None:
        check_rate(rate)
        self._workspace, self._rate, self._samples, self._synced = workspace, rate, 0, 0.0
        self._language, now = language, datetime.now()
        name, visit = f"Live {now:%Y-%m-%d %H.%M}", Visit(patient, str(now.date()))
        columns = {"state": State.RECORDING, "speakers": speakers, "path": name, **visit.cells()}
        columns["statements"] = encode_statements(Statements(language=language))
        with ExitStack() as stack:
            with new_recording(workspace) as self.id:
                stack.enter_context(_lock(workspace, self.id))
                path = workspace.folder_of(self.id) / _FILE
                self._file = stack.enter_context(path.open("wb", buffering=0))
                # Its content isn't known yet, and no upload can be the same.
                file = StoredFile(_FILE, InputFile(f"{name}.wav", self.id, is_recording=True))
                with workspace.database.writing() as db:
                    insert(db, self.id, name, [file], **columns)
            container = av.open(self._file, "w", "wav", {"flush_packets": "1"})
            self._container = stack.enter_context(container)
            stream = container.add_stream("pcm_s16le", SAMPLE_RATE, layout="mono")
            assert isinstance(stream, AudioStream)
            self._stream, self._open = stream, stack.pop_all()

    def write(self, sound: bytes) -> bytes:
        """Store mono 16-bit samples, and return them as they were stored, at 16 kHz."""
        samples = np.frombuffer(sound, "<i2")
        self._samples += len(samples)
        if self._samples >= self._rate * (MAX_HOURS * 3600 - 1):
            raise InputError(f"a recording can't be longer than {MAX_HOURS} hours")
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.sample_rate = self._rate
        stored = self._store(self._stream.encode(frame))
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()
        return stored

    @property
    def seconds(self) -> float:
        """Return the length of the sound so far, which is the present time in the recording."""
        return self._samples / self._rate

    def state(self, statements: Statements) -> None:
        """Store the battery and the tests given so far, for the analysis that follows."""
        encoded = encode_statements(replace(statements, language=self._language))
        self._workspace.update(self.id, State.RECORDING, statements=encoded)

    def close(self) -> None:
        """Hand the recording to the queue, even if its last moment can't be written."""
        try:
            with self._open:
                self._store(self._stream.encode(None))
                os.fsync(self._file.fileno())
        finally:
            _queue(self._workspace, self.id)

    def _store(self, packets: "Iterable[av.Packet[AudioStream]]") -> bytes:
        stored = b""
        for packet in packets:
            stored += bytes(packet)
            self._container.mux(packet)
        return stored


def _queue(workspace: Workspace, key: str) -> None:
    """Queue a recording that has ended. A test that was under way ends with its sound."""
    recording, path = workspace.recording(key), workspace.folder_of(key) / _FILE
    if recording is None:
        return
    seconds = path.stat().st_size / _BYTES_PER_SECOND if path.exists() else 0
    stated = recording.stated_for_analysis
    begun = (task for task in stated.tasks if task.start < seconds)
    tasks = tuple(task._replace(end=min(task.end or seconds, seconds)) for task in begun)
    statements = encode_statements(replace(stated, tasks=tasks))
    workspace.update(key, State.RECORDING, state=State.QUEUED, statements=statements)


def _lock(workspace: Workspace, recording: str) -> FileLock:
    """Return the lock that is held while recording. The system frees it if the app is killed."""
    path = workspace.folder_of(recording) / "recording.lock"
    return FileLock(path, timeout=0, mode=0o600, thread_local=False)


def queue_abandoned(workspace: Workspace) -> None:
    """Queue the live recordings that nobody is writing any more."""
    for recording in workspace.recordings(State.RECORDING):
        try:
            with _lock(workspace, recording.id):
                _queue(workspace, recording.id)
        except Timeout:
            continue
