"""Verbatim recognition of sound that is still arriving.

Each pass reads all the speech that has no settled words yet, so a slow machine makes fewer passes
and never falls behind. Whisper is first made to write the last settled words over their own
sound, since it makes little of a scrap alone. A word settles when two passes agree on it, or when
a silence follows.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from clinic.languages import ENGLISH
from clinic.pipeline.live.sizes import EngineSelector
from clinic.speech.activity import FRAMES_PER_SECOND, Track
from clinic.speech.audio import Samples
from clinic.speech.recognisers.recogniser import find_wordless_speech
from clinic.speech.recognisers.timing import WordTiming, time_words
from clinic.speech.recognisers.whisper.language import check_english
from clinic.speech.recognisers.whisper.prompt import LIVE_PROMPT
from clinic.speech.recognisers.whisper.recogniser import (
    HypothesisStatus,
    classify_hypothesis,
    verify_words,
)
from clinic.speech.recognisers.whisper.words import split_words
from clinic.speech.windows import AudioWindow, frames_with_margins, pack_windows

LONGEST_STEP = 10
"""Seconds of new sound that one pass can take, with all else that its window must hold."""

# All in frames of 20 ms.
_CONTEXT = 6 * FRAMES_PER_SECOND  # Settled speech that Whisper reads again before the new.
_HISTORY = 30 * FRAMES_PER_SECOND  # Sound that is kept, to judge the background and the levels.
_QUIET = 25  # After a silence this long, every word settles.
_EDGE = 20  # Nearer than this to the end of the sound, a word may still be going on.
_OVERDUE = 4 * FRAMES_PER_SECOND  # A word this old settles even if two passes disagree.
_SKIPPED = 60  # So much speech without words is decoded again, without context.
_ENOUGH_FOR_LANGUAGE = 15 * FRAMES_PER_SECOND
_SHORTEST = 2  # With no more new speech than this, a pass is skipped.


class PassResult(NamedTuple):
    """The words that one pass of the recogniser found, in frames of `RunningRecogniser.track`."""

    settled: list[WordTiming]
    """The words that became final in this pass."""
    unsettled: list[WordTiming]
    wordless: list[tuple[int, int]]
    """The first and end frames of each stretch of speech that will get no words."""


class RunningRecogniser:
    """Recognises a growing recording, keeping only its latest sound."""

    def __init__(self, sizes: EngineSelector) -> None:
        self._sizes = sizes
        self.track = Track.empty()
        """The recent sound."""
        self.origin = 0
        """The frames before `track`, which have been dropped."""
        self._recent: list[WordTiming] = []
        self._open: list[WordTiming] = []
        self._frontier = 0  # Nothing before this frame will change.
        self._read_to = 0
        self._is_english = False

    def hear(self, samples: Samples, *, final: bool = False) -> PassResult:
        """Add whole frames of sound, `LONGEST_STEP` seconds at most, and recognise them."""
        self._drop_oldest(max(len(self.track.speech) - _HISTORY, 0))
        track = self.track = self.track.extended(samples)
        now, before = len(track.speech), self._open
        if not self._is_english and track.speech.sum() >= _ENOUGH_FOR_LANGUAGE:
            engine, window = self._sizes.engine, next(pack_windows(track, track.speech))
            check_english([window], engine.decode([window], LIVE_PROMPT), engine)
            self._is_english = True
        waiting = self._frontier + frames_with_margins(track.speech[self._frontier :])
        if len(waiting) and waiting[-1] > self._read_to + _SHORTEST:
            self._open, self._read_to = self._recognise(waiting), int(waiting[-1])

        if final or not track.speech[-_QUIET:].any():
            count = len(self._open)
        else:
            pairs = zip(self._open[:-1], before, strict=False)
            agreed = takewhile(
                lambda p: ENGLISH.normalise(p[0].text) == ENGLISH.normalise(p[1].text), pairs
            )
            count = max(
                sum(word.end <= now - _EDGE for word, _ in agreed),
                sum(word.end <= now - _OVERDUE for word in self._open),
            )
        settled, self._open = self._open[:count], self._open[count:]
        self._recent += settled

        # Speech without words stays open a while: what follows it often makes it clear.
        given_up = now if final else now - 2 * _OVERDUE
        if self._open:
            given_up = min(given_up, *(word.start for word in self._open))
        start = self._frontier
        end = max(start, given_up, *(word.end for word in settled))
        self._frontier = end
        return PassResult(
            settled, self._open, find_wordless_speech(self._speech_between(start, end), settled)
        )

    def _drop_oldest(self, frames: int) -> None:
        def shifted(words: Sequence[WordTiming]) -> list[WordTiming]:
            kept = (word for word in words if word.start >= frames)
            return [replace(w, start=w.start - frames, end=w.end - frames) for w in kept]

        self.track, self.origin = self.track.since(frames), self.origin + frames
        self._recent, self._open = shifted(self._recent), shifted(self._open)
        self._frontier, self._read_to = self._frontier - frames, self._read_to - frames

    def _recognise(self, waiting: np.ndarray) -> list[WordTiming]:
        """Recognise the words in the `waiting` frames."""
        engine, context = self._sizes.engine, self._context()
        first = context[0].start if context else self._frontier
        window = AudioWindow(self.track, first + frames_with_margins(self.track.speech[first:]))
        said = "".join(f" {word.text}" for word in context)
        (hypothesis,) = engine.decode([window], LIVE_PROMPT, said, len(waiting))
        # The first new word often attends to the end of the last, whose sound is taken.
        written = split_words(hypothesis.tokens, engine.tokenizer)[len(context) :]
        unsettled = self._speech_between(self._frontier, len(self.track.speech))
        words = time_words(AudioWindow(unsettled, window.frames), hypothesis, written, ENGLISH)
        good = classify_hypothesis(hypothesis, words) is HypothesisStatus.GOOD
        words = [word for word in words if good and word.end > word.start]
        if (missed := self._longest_wordless(words)) >= _SKIPPED:
            # The settled words can lead Whisper to stop early, or into a loop.
            alone = AudioWindow(self.track, waiting)
            (hypothesis,) = engine.decode([alone], LIVE_PROMPT)
            again = verify_words(alone, hypothesis, engine)
            words = again if self._longest_wordless(again) < missed else words
        self._sizes.adapt()
        return words

    def _context(self) -> list[WordTiming]:
        """Choose the last few settled words as context, from a long silence if possible."""
        near = [word for word in self._recent if word.start >= self._frontier - _CONTEXT]
        if len(near) == len(self._recent) or not near:
            return near
        earlier = self._recent[-len(near) - 1 : -1]
        gaps = [word.start - before.end for before, word in zip(earlier, near, strict=True)]
        return near[int(np.argmax(gaps[: len(gaps) // 2 + 1])) :]

    def _longest_wordless(self, words: Sequence[WordTiming]) -> int:
        """Measure the longest unsettled speech that has none of these words, in frames."""
        stretches = find_wordless_speech(
            self._speech_between(self._frontier, len(self.track.speech)), words
        )
        return max((end - start for start, end in stretches), default=0)

    def _speech_between(self, start: int, end: int) -> Track:
        """Return the track as if nobody spoke outside these frames."""
        frames = np.arange(len(self.track.speech))
        return replace(self.track, speech=self.track.speech & (frames >= start) & (frames < end))
