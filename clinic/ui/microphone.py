"""The WebSocket that takes a microphone's sound, stores it, and answers with tagged words.

The page sends a JSON object to begin, then 16-bit samples with the examiner's presses among them as
JSON, and then "stop".
"""

import asyncio
import json
import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import av
from starlette.websockets import WebSocket, WebSocketDisconnect

from clinic.core.errors import ClinicError
from clinic.core.statements import Statements
from clinic.languages import ENGLISH, get_language
from clinic.ui.live_tests import Examination
from clinic.workspace.recorder import Recorder
from clinic.workspace.store import Workspace

_IDLE_SECONDS = 600
_LOST_SECONDS = 60  # Without sound, as when a laptop sleeps and its connection is never closed.
_LAST_WORDS_SECONDS = 15
_STOP = "stop"


class _LiveProcess:
    """A `clinic.pipeline.live.service` process. Giving it sound never waits."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "clinic.pipeline.live.service"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"GOMP_SPINCOUNT": "10000"} | dict(os.environ),  # As the command sets it.
            start_new_session=True,
        )
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._feeder = threading.Thread(target=self._feed, daemon=True)
        self._feeder.start()
        self._reader = ThreadPoolExecutor(1)

    def give(self, data: bytes | None) -> None:
        """Queue sound for the process, or end its input with None."""
        if self._feeder.is_alive():
            self._input.put(data)

    def _feed(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while (data := self._input.get()) is not None:
                pipe.write(data)
                pipe.flush()

    async def forward(self, socket: WebSocket, examination: Examination) -> None:
        """Send each line that the process prints to the page, and then the tests' counts."""
        assert self._process.stdout
        # Its own thread, or a few open tabs would take all those that write recordings.
        wait_for = partial(asyncio.get_running_loop().run_in_executor, self._reader)
        with suppress(WebSocketDisconnect, RuntimeError):
            while line := await wait_for(self._process.stdout.readline):
                await socket.send_text(line.decode())
                if "changes" not in (update := json.loads(line)):
                    continue
                if counts := await wait_for(examination.take_words, update):
                    await socket.send_json(counts)
            if await wait_for(self._process.wait):
                await socket.send_json({"problem": "the recogniser stopped unexpectedly"})

    def kill(self) -> None:
        self.give(None)
        self._process.kill()
        self._process.wait()
        self._reader.shutdown(wait=False)


async def serve_microphone(socket: WebSocket, workspace: Workspace) -> None:
    """Record from one page's microphone until it stops or the connection is lost."""
    await socket.accept()
    service, examination = _LiveProcess(), Examination()
    words = asyncio.create_task(service.forward(socket, examination))
    try:
        with suppress(WebSocketDisconnect, RuntimeError, TimeoutError):
            await socket.send_json(await _record(socket, workspace, service, examination))
            service.give(None)
            await asyncio.wait([words], timeout=_LAST_WORDS_SECONDS)
            await socket.close()
    finally:
        words.cancel()
        service.kill()


async def _record(
    socket: WebSocket, workspace: Workspace, service: _LiveProcess, examination: Examination
) -> dict[str, Any]:
    """Store the sound and the presses as they arrive. Return a message of how it ended.

    However it ends, whatever came is kept.
    """
    try:
        request = await asyncio.wait_for(socket.receive_json(), _IDLE_SECONDS)
        speakers = Statements(speakers=request["speakers"]).speakers
        language = get_language(str(request.get("language") or ENGLISH.code))
        # English is only the box's first choice, so the full analysis may still find another.
        stated = None if language is ENGLISH else language.code
        recorder = await asyncio.to_thread(
            Recorder, workspace, int(request["rate"]), str(request["patient"]), speakers, stated
        )
        try:
            service.give(
                json.dumps(
                    {"speakers": speakers} | ({"language": stated} if stated else {})
                ).encode()
                + b"\n"
            )
            await socket.send_json({"recording": recorder.id})
            while True:
                message = await asyncio.wait_for(socket.receive(), _LOST_SECONDS)
                if sound := message.get("bytes"):
                    service.give(await asyncio.to_thread(recorder.write, sound))
                elif (press := message.get("text") or _STOP) != _STOP:
                    tests = await asyncio.to_thread(examination.take_press, press, recorder)
                    # A page that has gone may have sent more sound, which is still to be stored.
                    with suppress(WebSocketDisconnect, RuntimeError):
                        await socket.send_json(tests)
                else:
                    break
        finally:
            recorder.close()
    except TimeoutError:
        return {"error": "no sound arrived for a minute"}
    except ClinicError as error:
        return {"error": error.for_app}
    except (OSError, av.FFmpegError):
        return {"error": "its sound can't be written; free some space on the disk"}
    except (ValueError, LookupError, TypeError):
        return {"error": "the page sent something other than sound; reload it"}
    return {"saved": True}
