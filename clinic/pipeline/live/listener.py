"""Join the live stages: sound goes in, and changes to a tagged conversation come out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinic.core.errors import InputError
from clinic.core.options import DEFAULT_TAGGER
from clinic.core.progress import Progress, silent
from clinic.core.statements import Statements
from clinic.core.transcript import Span, Word
from clinic.languages import ENGLISH, get_language
from clinic.pipeline.live.readers import load_reader
from clinic.pipeline.live.recogniser import LONGEST_STEP, RunningRecogniser
from clinic.pipeline.live.speakers import RunningSpeakers
from clinic.pipeline.live.transcript import LiveWord, RunningTranscript, load_stream_tagger
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND
from clinic.speech.audio import SAMPLE_RATE, Samples, check_length
from clinic.speech.recognisers.timing import WordTiming
from clinic.tagging.decodings import DEFAULT_DECODING

SHORTEST_STEP = 0.5
"""The seconds of new sound that must have arrived before the recogniser runs again."""


@dataclass(frozen=True)
class Update:
    """What changed in the conversation after one more piece of sound."""

    heard: float
    """Seconds of sound so far."""
    changes: Mapping[int, LiveWord | None]
    """The changed words by their position in the conversation; None for a word taken back."""
    settled: int
    """How many words have their final text and times."""
    unintelligible: tuple[Span, ...]
    """The new spans of speech that got no words, and so must not count as pauses."""
    speakers: Mapping[str, Mapping[str, float]]
    """Provisional counts and rates, named as in features.csv."""
    asr_model: str


class Listener:
    """Tags one conversation as it is spoken. `language` is a code, by default English's."""

    def __init__(
        self,
        *,
        speakers: int | None = None,
        asr_model: str | Path | None = None,
        tagger: str | Path = DEFAULT_TAGGER,
        decoding: str = DEFAULT_DECODING,
        language: str | None = None,
        progress: Progress = silent,
    ) -> None:
        self._speakers = RunningSpeakers(Statements(speakers=speakers).speakers)
        spoken = get_language(language) if language else ENGLISH
        self._transcript = RunningTranscript(load_stream_tagger(spoken, tagger, decoding), spoken)
        self._reader = load_reader(asr_model, spoken, progress)
        self._recogniser = RunningRecogniser(self._reader)
        self._waiting = np.zeros(0, np.int16)
        self._settled = 0
        self._finished = False

    def feed(self, samples: bytes | NDArray[np.int16] | NDArray[np.floating]) -> list[Update]:
        """Takes mono sound at 16 kHz: 16-bit samples or their bytes, or floats from -1 to 1.

        A call may take a second. To keep up, give the next one all that arrived meanwhile.
        """
        if self._finished:
            raise InputError("this listener has finished; make another")
        self._waiting = np.concatenate([self._waiting, _as_samples(samples)])
        updates = []
        while len(self._waiting) >= SHORTEST_STEP * SAMPLE_RATE:
            updates.append(self._step(final=False))
        return updates

    def finish(self) -> Update:
        """Settles every word, and closes each speaker's last utterance."""
        self._finished = True
        return self._step(final=True)

    def _step(self, *, final: bool) -> Update:
        recogniser, words = self._recogniser, self._transcript.words
        size = min(len(self._waiting) // FRAME * FRAME, LONGEST_STEP * SAMPLE_RATE)
        samples, self._waiting = self._waiting[:size], self._waiting[size:]
        hearing = recogniser.hear(samples, final=final)
        origin = recogniser.origin
        heard = (origin + len(recogniser.track.speech)) / FRAMES_PER_SECOND
        check_length(heard)

        def from_start(found: Sequence[WordTiming]) -> list[WordTiming]:
            return [replace(w, start=w.start + origin, end=w.end + origin) for w in found]

        settled, unsettled = from_start(hearing.settled), from_start(hearing.unsettled)
        labels = self._speakers.labels(recogniser.track, origin, settled, unsettled)
        new = [
            Word(w.text, "", w.start / FRAMES_PER_SECOND, w.end / FRAMES_PER_SECOND)
            for w in (*settled, *unsettled)
        ]
        first = self._settled + len(new) - len(labels)
        named = [
            replace(word, speaker=f"Speaker {label + 1}")
            for word, label in zip([*words[first : self._settled], *new], labels, strict=True)
        ]
        self._settled += len(settled)
        changes = self._transcript.revise(first, named, final=final)
        unintelligible = tuple(
            Span((origin + start) / FRAMES_PER_SECOND, (origin + end) / FRAMES_PER_SECOND)
            for start, end in hearing.wordless
        )
        rates = self._transcript.rates()
        return Update(heard, changes, self._settled, unintelligible, rates, self._reader.name)


def _as_samples(sound: bytes | NDArray[np.generic]) -> Samples:
    if isinstance(sound, bytes) and len(sound) % 2 == 0:
        return np.frombuffer(sound, "<i2")
    array = np.asarray(sound)
    if array.ndim == 1 and array.dtype == np.int16:
        return array.astype(np.int16)
    # Resampling and lossy codecs overshoot a little.
    if array.ndim == 1 and array.dtype.kind == "f" and (np.abs(array) < 4).all():
        return (np.clip(array.astype(np.float32), -1, 1) * 32767).astype(np.int16)
    raise InputError("sound must be mono: whole 16-bit samples, or floats from -1 to 1")


def describe_update(update: Update) -> dict[str, Any]:
    """Convert an update to the plain values that its JSON line holds."""
    return {
        "heard": update.heard,
        "changes": [{"position": p} | _describe_word(word) for p, word in update.changes.items()],
        "settled": update.settled,
        "unintelligible": [[span.start, span.end] for span in update.unintelligible],
        "speakers": update.speakers,
        "asr_model": update.asr_model,
    }


def _describe_word(live: LiveWord | None) -> dict[str, Any]:
    if live is None:
        return {"removed": True}
    word, tags = live.word, live.tags
    said = {"word": word.text, "start": word.start, "end": word.end, "speaker": word.speaker}
    named = {name: tags and getattr(tags, name) for name in ("disfluency", "utterance", "pos")}
    return said | named | {"marks": live.marks}
