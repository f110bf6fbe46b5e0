"""A recording played in real time: how late its words' tags come, and how verbatim they are."""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from clinic import Listener
from clinic.core.transcript import TaggedTranscript, Tags
from clinic.languages import ENGLISH
from clinic.pipeline.live.listener import Update
from clinic.pipeline.live.sources import play_in_real_time
from clinic.pipeline.live.transcript import LiveWord
from clinic.speech.audio import Samples, decode
from clinic.speech.channels import mix
from clinic.training.corpora.recordings import read_reference
from clinic.training.evaluation.speech import score_speech


def updates(listener: Listener, blocks: Iterable[Samples]) -> Iterator[Update]:
    for block in blocks:
        yield from listener.feed(block)
    yield listener.finish()


def measure(path: Path, model: str | None) -> None:
    """A word counts as tagged once it is shown with the spelling that it keeps to the end."""
    listener, samples = Listener(asr_model=model), mix(decode(path))
    words: dict[int, LiveWord] = {}
    shown: dict[int, float] = {}
    settled: list[float] = []
    behind = []
    began = time.monotonic()
    for update in updates(listener, play_in_real_time(samples)):
        now = time.monotonic() - began
        for position, live in update.changes.items():
            old = words.pop(position, None)
            if live:
                words[position] = live
                if not (old and old.tags and spelling(old) == spelling(live)):
                    shown[position] = now
        settled += [now] * (update.settled - len(settled))
        behind.append((update.heard, now - update.heard))

    final = [words[position] for position in range(len(words))]
    ends = np.array([live.word.end for live in final])
    delays = np.array([shown[position] for position in range(len(final))]) - ends
    print(f"{path.name}: {len(final)} words in {now:.0f} s with {update.asr_model}")
    for name, seconds in (("tagged", delays), ("settled", np.array(settled) - ends)):
        print(
            "{} after: median {:.2f} s, 90% {:.2f} s".format(
                name, *np.percentile(seconds, (50, 90))
            )
        )
    heard, lag = np.array(behind).T
    for quarter in range(4):
        own, late = (t * 4 // (heard[-1] + 1e-6) == quarter for t in (ends, heard))
        print(
            f"quarter {quarter + 1}: median delay {np.median(delays[own]):.2f} s, "
            f"greatest backlog {lag[late].max():.2f} s"
        )
    transcript = TaggedTranscript(
        tuple(w.word for w in final), tags=tuple(w.tags or Tags() for w in final)
    )
    figures = score_speech(read_reference(path), transcript).figures()
    print({name: round(value, 3) for name, value in figures.items() if value is not None})


def spelling(live: LiveWord) -> str:
    return ENGLISH.normalise(live.word.text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--asr-model")
    arguments = parser.parse_args()
    measure(arguments.recording, arguments.asr_model)
