"""The app's listener. A process of its own keeps the page quick, and can't lose the recording.

It starts before the recording does, since its imports take seconds. It then reads a JSON line of
options and bare samples, and writes JSON lines: a `status`, an update, or a `problem`.
"""

import json
import os
from contextlib import suppress
from typing import Any

from clinic.core.errors import ClinicError
from clinic.pipeline.live.listener import describe_update
from clinic.pipeline.live.sources import listen
from clinic.speech.audio import SAMPLE_RATE
from clinic.system.files import take_standard_input


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


def _serve() -> None:
    with take_standard_input() as pipe:
        if not (options := pipe.readline()):
            return
        last = ""

        def progress(stage: str, done: float) -> None:
            nonlocal last
            status = f"{stage}, {done:.0%}"
            if status != last:
                last = status
                _send({"status": status})

        try:
            for update in listen(
                pipe, raw_rate=SAMPLE_RATE, progress=progress, **json.loads(options)
            ):
                _send(describe_update(update))
        except ClinicError as error:
            _send({"problem": error.for_app})
        except Exception as error:
            # Another error's own text might quote a patient.
            _send({"problem": f"clinic failed ({type(error).__name__})"})


if __name__ == "__main__":
    with suppress(BrokenPipeError):  # The app has gone.
        _serve()
    os._exit(0)  # A thread may still be reading.
