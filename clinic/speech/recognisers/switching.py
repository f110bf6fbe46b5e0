"""Finding the stretches of a recording that are in another language.

A recogniser writes something for any speech, so such a stretch would give invented words.
As for a whole recording, language identification alone would take accents for languages.
So a stretch must begin from phrases that the recogniser was unsure of.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from clinic.core.viterbi import viterbi
from clinic.languages import Language
from clinic.speech.activity import FRAMES_PER_SECOND, Mask, Track, fill_gaps, mask_of, true_runs
from clinic.speech.recognisers.recogniser import Recogniser, recognise
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.recognisers.whisper.language import (
    identify_other_language,
    language_probabilities,
    load_identifier,
)
from clinic.speech.windows import MAX_FRAMES, pack_windows

FrameSpan = tuple[int, int]
"""The first and end frames of speech between two silences."""

_GAP_FRAMES = 15  # The language changes only at such a silence.
# Log-probabilities per token. Under the first a word is doubtful; speech without words has the
# second, and no word counts as lower.
_DOUBTFUL, _LOWEST = -0.3, -1.5
_CHANGE_COST = 0.25  # The cost of a change of language, in log-probability times seconds.
_MIN_SPEECH_FRAMES = 2 * FRAMES_PER_SECOND  # A language can't be told from less.
# A phrase belongs to a stretch beside it up to this probability of the expected language.
_MAX_EXPECTED_AT_EDGE = 0.3


def replace_other_languages(
    track: Track, words: Sequence[WordTiming], recogniser: Recogniser
) -> list[WordTiming]:
    """Replace the words of each stretch in another language by a note such as "[Spanish]"."""
    phrases = true_runs(fill_gaps(track.speech, _GAP_FRAMES))
    notes: list[WordTiming] = []
    for first, stop in _doubtful_runs(track, phrases, words):
        is_new = not notes or phrases[first][0] >= notes[-1].end
        if is_new and (note := _note_if_foreign(track, phrases, first, stop, recogniser.language)):
            notes.append(replace(note, start=max(note.start, notes[-1].end if notes else 0)))
    if not notes:
        return list(words)

    # The speech that shared a window with such a stretch may have been skipped or misplaced.
    total = len(track.speech)
    near = mask_of([(max(n.start - MAX_FRAMES, 0), n.end + MAX_FRAMES) for n in notes], total)
    again = mask_of([(start, end) for start, end in phrases if near[start:end].any()], total)
    remainder = track.speech & again & ~mask_of([(note.start, note.end) for note in notes], total)
    heard = recognise(replace(track, speech=remainder), recogniser, check_language=False)
    kept = [word for word in words if not again[word.start : word.end].any()]
    return sorted([*kept, *heard, *notes], key=lambda word: word.start)


def _doubtful_runs(
    track: Track, phrases: Sequence[FrameSpan], words: Sequence[WordTiming]
) -> Iterator[tuple[int, int]]:
    """Yield the first and stop index of each run of phrases that were doubted or skipped."""
    confidence = np.full(len(track.speech), _LOWEST)
    for word in words:
        confidence[word.start : word.end] = max(word.log_probability, _LOWEST)
    doubt = (_DOUBTFUL - confidence) * track.speech / FRAMES_PER_SECOND
    start_as_expected = (0, -np.inf)
    scores = np.array([start_as_expected, *((0, doubt[start:end].sum()) for start, end in phrases)])
    yield from true_runs(viterbi(scores, np.full(len(phrases), _CHANGE_COST))[1:] == 1)


def _note_if_foreign(
    track: Track, phrases: Sequence[FrameSpan], first: int, stop: int, expected: Language
) -> WordTiming | None:
    """Return the note for these doubtful phrases if they are in another language, or else None.

    A recogniser can also be sure of what it invents, so each edge is then set by the sound alone.
    """

    def speech(first: int, stop: int) -> Mask:
        return track.speech & mask_of(phrases[first:stop], len(track.speech))

    def is_foreign(phrase: int) -> bool:
        windows = list(pack_windows(track, speech(phrase, phrase + 1)))
        return (
            language_probabilities(windows, load_identifier())[expected.code]
            <= _MAX_EXPECTED_AT_EDGE
        )

    if speech(first, stop).sum() < _MIN_SPEECH_FRAMES:
        return None
    if not (
        language := identify_other_language(
            list(pack_windows(track, speech(first, stop))), load_identifier(), expected
        )
    ):
        return None
    foreign = [phrase for phrase in range(first, stop) if is_foreign(phrase)] or [first, stop - 1]
    first, last = foreign[0], foreign[-1]
    while first > 0 and is_foreign(first - 1):
        first -= 1
    while last + 1 < len(phrases) and is_foreign(last + 1):
        last += 1
    return WordTiming(f"[{language}]", phrases[first][0], phrases[last][1], 0)
