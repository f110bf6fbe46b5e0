"""Laughs, coughs and sighs that got no words. Each becomes a note, and so is no pause.

Voice activity detection passes over most of them. Whisper learnt from subtitles, and describes
such a sound as they do, as in "[laughs]".
"""

import re
from collections.abc import Sequence

import numpy as np

from clinic.speech.activity import FRAMES_PER_SECOND, Track, fill_gaps, true_runs
from clinic.speech.recognisers.laughter import LAUGHTER
from clinic.speech.recognisers.recogniser import outside_words
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.recognisers.whisper.language import load_identifier
from clinic.speech.windows import AudioWindow

_CAPTIONS = {LAUGHTER: "laugh|chuckl|giggl", "[cough]": "cough|throat", "[sigh]": "sigh"}
NOTES = frozenset(_CAPTIONS)
"""The notes that stand for a sound, and not for speech."""

_LOUD_PERCENTILE, _MAX_UNDER_WORDS_DB = 75, 18.0
_NOISE_PERCENTILE, _MIN_OVER_NOISE_DB = 10, 6.0
_GAP_FRAMES = 12  # A laugh goes on over shorter silences.
_MIN_FRAMES, _MAX_FRAMES = 20, 6 * FRAMES_PER_SECOND
_MAX_SPEECH_SHARE = 0.5  # With more, it may be words that were missed, and stays unintelligible.
# Each sound takes as long as recognising four seconds, so in a noisy room only the loudest count.
_FRAMES_PER_TRY, _SPARE_TRIES = 30 * FRAMES_PER_SECOND, 3


def add_vocal_sounds(track: Track, words: Sequence[WordTiming]) -> list[WordTiming]:
    """Return the words in order, with a note for each laugh, cough or sigh between them."""
    notes = []
    for start, end in _find_loud_sounds(track, words):
        caption = load_identifier().caption(AudioWindow(track, np.arange(start, end)))
        if note := note_for(caption):
            notes.append(WordTiming(note, start, end, 0))
    return sorted([*words, *notes], key=lambda word: word.start)


def note_for(caption: str) -> str | None:
    """Return the note for a subtitle such as "(coughing)". Spoken words have no bracket."""
    for note, stems in _CAPTIONS.items():
        if re.match(rf"\s*[\[(*][^])*]*\b({stems})", caption, re.IGNORECASE):
            return note
    return None


def _find_loud_sounds(track: Track, words: Sequence[WordTiming]) -> list[tuple[int, int]]:
    """Find the stretches between the words that are nearly as loud as those, and are no speech."""
    if not words:
        return []
    wordless = outside_words(track, words)
    threshold = max(
        np.percentile(track.level[~wordless], _LOUD_PERCENTILE) - _MAX_UNDER_WORDS_DB,
        np.percentile(track.level, _NOISE_PERCENTILE) + _MIN_OVER_NOISE_DB,
    )
    free = wordless & (track.gain > 0)  # Without gain, a frame has been set aside.
    sounds = [
        (start, end)
        for start, end in true_runs(fill_gaps(free & (track.level > threshold), _GAP_FRAMES) & free)
        if _MIN_FRAMES <= end - start <= _MAX_FRAMES
        and track.speech[start:end].mean() <= _MAX_SPEECH_SHARE
    ]
    sounds.sort(key=lambda sound: -track.level[slice(*sound)].max())
    return sounds[: _SPARE_TRIES + len(track.level) // _FRAMES_PER_TRY]
