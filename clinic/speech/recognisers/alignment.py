"""Forced alignment: giving a transcript's own words their times in the recording.

Recognition shows which window each word belongs to, and where the transcript left something
out. The recogniser then places the transcript's words within each window.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clinic.speech.activity import Track
from clinic.speech.correspondence import typed_positions
from clinic.speech.recognisers.recogniser import Recogniser
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.windows import pack_windows


class _ScriptWord(NamedTuple):
    rough: WordTiming
    position: int | None
    """Its place in the transcript, or None if only the recogniser has it."""


def align(
    track: Track, texts: Sequence[str], heard: Sequence[WordTiming], recogniser: Recogniser
) -> dict[int, WordTiming]:
    """Time the transcript's words that occur in the track. The keys are positions in `texts`."""
    script = _merge_with_heard(texts, heard)
    windows = list(pack_windows(track, track.speech))
    starts = [window.frames[0] for window in windows]
    by_window: list[list[_ScriptWord]] = [[] for _ in windows]
    for word in script:
        by_window[max(bisect_right(starts, word.rough.start) - 1, 0)].append(word)

    placed = {}
    for window, own in zip(windows, by_window, strict=True):
        if all(word.position is None for word in own):
            continue
        timings = recogniser.time_script(window, [word.rough for word in own])
        for word, timing in zip(own, timings, strict=False):
            if word.position is not None and timing.end > timing.start:
                placed[word.position] = timing
    return placed


def _merge_with_heard(texts: Sequence[str], heard: Sequence[WordTiming]) -> list[_ScriptWord]:
    """List all that was said: the transcript's words, and the recognised words that it lacks."""
    positions = typed_positions(texts, [word.text for word in heard])
    script = []
    for word, own in zip(heard, positions, strict=True):
        # Typed words that were missed follow a heard one, and share its time for now.
        for position in own:
            text = word.text if position is None else texts[position]
            script.append(_ScriptWord(replace(word, text=text), position))
    return script
