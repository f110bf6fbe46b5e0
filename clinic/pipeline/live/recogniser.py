"""Verbatim recognition of sound that is still arriving.

Each pass reads all the speech that has no settled words yet, so a slow machine makes fewer passes
and never falls behind. A word settles when two passes agree on it, or when a silence follows.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from clinic.pipeline.live.readers import Reader
from clinic.speech.activity import FRAMES_PER_SECOND, Track
from clinic.speech.audio import Samples
from clinic.speech.recognisers.recogniser import find_wordless_speech
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.windows import AudioWindow, frames_with_margins, pack_windows

LONGEST_STEP = 10
"""Seconds of new sound that one pass can take, with all else that its window must hold."""

# All in frames of 20 ms.
_CONTEXT = 6 * FRAMES_PER_SECOND  # Settled speech that is read again before the new.
_HISTORY = 30 * FRAMES_PER_SECOND  # Sound that is kept, to judge the background and the levels.
_QUIET = 25  # After a silence this long, every word settles.
_EDGE = 20  # Nearer than this to the end of the sound, a word may still be going on.
_OVERDUE = 4 * FRAMES_PER_SECOND  # A word this old settles even if two passes disagree.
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

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.track = Track.empty()
        """The recent sound."""
        self.origin = 0
        """The frames before `track`, which have been dropped."""
        self._recent: list[WordTiming] = []
        self._open: list[WordTiming] = []
        self._frontier = 0  # Nothing before this frame will change.
        self._read_to = 0
        self._is_language_checked = False

    def hear(self, samples: Samples, *, final: bool = False) -> PassResult:
        """Add whole frames of sound, `LONGEST_STEP` seconds at most, and recognise them."""
        self._drop_oldest(max(len(self.track.speech) - _HISTORY, 0))
        track = self.track = self.track.extended(samples)
        now, before = len(track.speech), self._open
        if not self._is_language_checked and track.speech.sum() >= _ENOUGH_FOR_LANGUAGE:
            self._reader.check_language(next(pack_windows(track, track.speech)))
            self._is_language_checked = True
        waiting = self._frontier + frames_with_margins(track.speech[self._frontier :])
        if len(waiting) and waiting[-1] > self._read_to + _SHORTEST:
            self._open, self._read_to = self._recognise(), int(waiting[-1])

        if final or not track.speech[-_QUIET:].any():
            count = len(self._open)
        else:
            pairs, normalise = (
                zip(self._open[:-1], before, strict=False),
                self._reader.language.normalise,
            )
            agreed = takewhile(lambda p: normalise(p[0].text) == normalise(p[1].text), pairs)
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

    def _recognise(self) -> list[WordTiming]:
        """Recognise the speech that has no settled words yet."""
        context = self._context()
        first = context[0].start if context else self._frontier
        window = AudioWindow(self.track, first + frames_with_margins(self.track.speech[first:]))
        unsettled = self._speech_between(self._frontier, len(self.track.speech))
        return self._reader.read(window, context, unsettled)

    def _context(self) -> list[WordTiming]:
        """Choose the last few settled words as context, from a long silence if possible."""
        near = [word for word in self._recent if word.start >= self._frontier - _CONTEXT]
        if len(near) == len(self._recent) or not near:
            return near
        earlier = self._recent[-len(near) - 1 : -1]
        gaps = [word.start - before.end for before, word in zip(earlier, near, strict=True)]
        return near[int(np.argmax(gaps[: len(gaps) // 2 + 1])) :]

    def _speech_between(self, start: int, end: int) -> Track:
        """Return the track as if nobody spoke outside these frames."""
        frames = np.arange(len(self.track.speech))
        return replace(self.track, speech=self.track.speech & (frames >= start) & (frames < end))
