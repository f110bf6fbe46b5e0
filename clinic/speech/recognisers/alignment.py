"""Forced alignment: giving a transcript's own words their times in the recording.

Recognition shows which window each word belongs to, and where the transcript left something
out. Whisper is then made to write the transcript, and its attention places the words.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from clinic.speech.activity import Track
from clinic.speech.correspondence import typed_positions
from clinic.speech.recognisers.engine import Engine
from clinic.speech.recognisers.timing import WordTiming, time_words
from clinic.speech.windows import pack_windows


class _ScriptWord(NamedTuple):
    rough_frame: int
    position: int | None
    """Its place in the transcript, or None if only the recogniser has it."""
    text: str


def align(
    track: Track, texts: Sequence[str], heard: Sequence[WordTiming], engine: Engine
) -> dict[int, WordTiming]:
    """Time the transcript's words that occur in the track. The keys are positions in `texts`."""
    script = _merge_with_heard(texts, heard)
    windows = list(pack_windows(track, track.speech))
    starts = [window.frames[0] for window in windows]
    by_window: list[list[_ScriptWord]] = [[] for _ in windows]
    for word in script:
        by_window[max(bisect_right(starts, word.rough_frame) - 1, 0)].append(word)

    placed = {}
    for window, own in zip(windows, by_window, strict=True):
        if all(word.position is None for word in own):
            continue
        hypothesis, words = engine.force(window, [word.text for word in own])
        for word, timing in zip(own, time_words(window, hypothesis, words), strict=False):
            if word.position is not None and timing.end > timing.start:
                placed[word.position] = timing
    return placed


def _merge_with_heard(texts: Sequence[str], heard: Sequence[WordTiming]) -> list[_ScriptWord]:
    """List all that was said: the transcript's words, and the recognised words that it lacks."""
    positions = typed_positions(texts, [word.text for word in heard])
    script = []
    for word, own in zip(heard, positions, strict=True):
        script += [_ScriptWord(word.start, i, word.text if i is None else texts[i]) for i in own]
    return script
