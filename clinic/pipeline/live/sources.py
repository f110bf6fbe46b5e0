"""Listening to a file at its own pace, or to a pipe as its sound arrives."""

import queue
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from clinic.formats.dispatch import naming
from clinic.pipeline.live.listener import SHORTEST_STEP, Listener, Update
from clinic.pipeline.live.recogniser import LONGEST_STEP
from clinic.speech.audio import SAMPLE_RATE, Samples, decode, decode_stream
from clinic.speech.channels import mix

_FAST_STEP = 3  # Seconds.


def listen(
    source: str | Path | BinaryIO,
    *,
    raw_rate: int | None = None,
    fast: bool = False,
    **options: Any,
) -> Iterator[Update]:
    """Yield updates for a recording's path or an open pipe. `options` are those of `Listener`.

    A file is played in real time unless `fast`. With `raw_rate`, a pipe holds bare mono 16-bit
    samples at that rate.
    """
    if isinstance(source, str | Path):
        with naming(Path(source)):
            samples = mix(decode(Path(source)))
        steps = np.split(samples, range(0, len(samples), _FAST_STEP * SAMPLE_RATE)[1:])
        blocks = iter(steps) if fast else play_in_real_time(samples)
    else:
        blocks = _Pipe(source, raw_rate).blocks()
    listener = Listener(**options)
    for block in blocks:
        yield from listener.feed(block)
    yield listener.finish()


def play_in_real_time(samples: Samples) -> Iterator[Samples]:
    """Yield the samples in blocks, each when a microphone would have heard it."""
    began, done = time.monotonic(), 0
    while done < len(samples):
        due = min(done / SAMPLE_RATE + SHORTEST_STEP, len(samples) / SAMPLE_RATE)
        time.sleep(max(began + due - time.monotonic(), 0))
        reached = int((time.monotonic() - began) * SAMPLE_RATE) + 1
        yield samples[done:reached]
        done = reached


class _Pipe:
    """Reads a pipe in a thread of its own, because a recorder whose pipe is full drops sound."""

    def __init__(self, file: BinaryIO, raw_rate: int | None) -> None:
        self._arrived: queue.SimpleQueue[Samples | Exception | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(file, raw_rate), daemon=True).start()

    def _read(self, file: BinaryIO, raw_rate: int | None) -> None:
        try:
            for block in decode_stream(file, raw_rate):
                self._arrived.put(block)
            self._arrived.put(None)
        except Exception as error:
            self._arrived.put(error)

    def blocks(self) -> Iterator[Samples]:
        gathered, size = [np.zeros(0, np.int16)], 0
        while isinstance(item := self._arrived.get(), np.ndarray):
            gathered.append(item)
            size += len(item)
            if self._arrived.empty() or size >= (LONGEST_STEP - 2 * SHORTEST_STEP) * SAMPLE_RATE:
                yield np.concatenate(gathered)
                gathered, size = gathered[:1], 0
        yield np.concatenate(gathered)
        if item:
            raise item
