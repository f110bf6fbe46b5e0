"""Word times: the recogniser says roughly where a word is, and the signal says exactly.

Words are laid over speech frames only, so none can swallow a pause; and speech that is far from
any word's attention is left unclaimed, so a missed phrase can't stretch its neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from clinic.core.transcript import Word
from clinic.languages import Language
from clinic.speech.activity import FRAMES_PER_SECOND, Floats, fill_gaps, true_runs
from clinic.speech.windows import AudioWindow

_ATTENTION_LEAD_FRAMES = 1  # Attention to a word sets in before the word does.
_SMOOTHING_FRAMES = 3
_FAINT_ATTENTION = 0.01  # This much means little: a word gets about 0.1 a frame.
CLOSURE_FRAMES = 10
"""Silences shorter than this occur inside words, before a "p" or "t"."""
_MIN_TOKEN_FRAMES = 2
_MAX_SNAP_FRAMES = 6  # A piece of speech this short is no word on its own.
_MAX_TAIL_FRAMES = 20  # Longer speech beside a word may be a word of its own.
# How long a word may last when it is drawn out.
_MAX_FILLER_FRAMES = 100
_MAX_WORD_FRAMES, _EXTRA_FRAMES_PER_LETTER = 55, 5
_LETTERS_PER_DIGIT = 7  # A digit in a typed transcript is said as a whole word.


@dataclass(frozen=True)
class WordTiming:
    """A recognised word, on the frames `start` to `end` (exclusive) of its track."""

    text: str
    start: int
    end: int
    log_probability: float
    """The mean log-probability of its tokens."""

    @classmethod
    def of(cls, word: Word) -> "WordTiming":
        """Convert a word that was recognised earlier to frames, and take it as certain."""
        start, end = (round((time or 0) * FRAMES_PER_SECOND) for time in (word.start, word.end))
        return cls(word.text, start, end, 0)


@dataclass(kw_only=True)
class DecodedTokens:
    """What a recogniser wrote for one window, and where in it."""

    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    attention: list[Floats] = field(default_factory=list)
    """Each token's weight on each of the window's frames."""


WrittenWord = tuple[str, list[int]]
"""A word with its punctuation, and the positions of the tokens that spell it."""


def time_words(
    window: AudioWindow, decoded: DecodedTokens, words: Sequence[WrittenWord], language: Language
) -> list[WordTiming]:
    """Time each of `words`. One for which there is no speech gets no length."""
    speech = np.flatnonzero(window.speech)
    if not words or not len(speech):
        return []
    tokens = [i for _, positions in words for i in positions]
    attention = _attention_matrix(decoded, tokens)[:, speech]
    first_rows = np.cumsum([0, *(len(positions) for _, positions in words)])
    edges = _dtw(attention)[first_rows]
    word_attention = np.maximum.reduceat(attention, first_rows[:-1], axis=0)

    frames = window.frames[speech]
    edges = _snap_to_silences(edges, np.flatnonzero(np.diff(frames) > 1) + 1)
    timings = []
    for index, (text, positions) in enumerate(words):
        own = slice(edges[index], edges[index + 1])
        if own.start < own.stop:
            start, end = _extent(
                frames[own], word_attention[index, own], max_frames(text, language)
            )
        else:
            start = end = int(frames[min(own.start, len(frames) - 1)])
        score = float(np.mean([decoded.log_probabilities[i] for i in positions]))
        timings.append(WordTiming(text, start, end, score))
    return _attach_tails(window, timings)


def _attach_tails(window: AudioWindow, words: Sequence[WordTiming]) -> list[WordTiming]:
    """Lengthen each word over a scrap of wordless speech that runs on from it, or into it."""
    words, first = list(words), int(window.frames[0])
    own = np.zeros(window.frames[-1] + 1 - first, dtype=bool)
    own[window.frames[window.speech] - first] = True
    wordless = fill_gaps(own, CLOSURE_FRAMES)
    for word in words:
        wordless[word.start - first : word.end - first] = False
    by_end = {word.end: n for n, word in enumerate(words) if word.end > word.start}
    by_start = {word.start: n for n, word in enumerate(words) if word.end > word.start}
    for start, end in ((first + a, first + b) for a, b in true_runs(wordless)):
        # A gap between two words stays, since it may be a short silence or a missed word.
        if end - start > _MAX_TAIL_FRAMES or (start in by_end and end in by_start):
            continue
        if start in by_end:
            words[by_end[start]] = replace(words[by_end[start]], end=end)
        elif end in by_start:
            words[by_start[end]] = replace(words[by_start[end]], start=start)
    return words


def _attention_matrix(decoded: DecodedTokens, positions: list[int]) -> Floats:
    """Compute each token's share of each frame's attention, as (token, frame)."""
    weights = np.stack([decoded.attention[i] for i in positions])
    matrix = ndimage.uniform_filter1d(weights, _SMOOTHING_FRAMES, axis=1)
    matrix = matrix / (np.linalg.norm(matrix, axis=0) + _FAINT_ATTENTION)
    delayed = np.pad(matrix, ((0, 0), (_ATTENTION_LEAD_FRAMES, 0)))[:, : matrix.shape[1]]
    return np.asarray(delayed, dtype=np.float32)


def _dtw(attention: Floats) -> NDArray[np.int64]:
    """Align tokens to frames by dynamic time warping. Returns each start, and the last end.

    It maximises the attention along the path. Unlike in Whisper's own `dtw`, no two tokens share a
    frame, and each has a minimum duration where there are frames enough.
    """
    tokens, frames = attention.shape
    min_frames = min(_MIN_TOKEN_FRAMES, frames // tokens)
    cumulative = np.pad(np.cumsum(attention, axis=1, dtype=np.float64), ((0, 0), (1, 0)))
    # The best score of the tokens so far, by the frame at which they end.
    best = np.full(frames + 1, -np.inf)
    best[0] = 0
    start_scores = []
    for row in cumulative:
        # A token from `start` to `end` adds row[end] - row[start], so the two can be taken apart.
        start_scores.append(best - row)
        best_start = np.maximum.accumulate(start_scores[-1])[: frames + 1 - min_frames]
        best = row + np.pad(best_start, (min_frames, 0), constant_values=-np.inf)
    return _backtrace(start_scores, frames, min_frames)


def _backtrace(
    start_scores: Sequence[NDArray[np.float64]], frames: int, min_frames: int
) -> NDArray[np.int64]:
    """Trace back the best path's edges, given each token's score for starting at each frame."""
    edges = [frames]
    for scores in reversed(start_scores):
        latest_start = edges[-1] - min_frames
        edges.append(int(scores[: latest_start + 1].argmax()))
    return np.array(edges[::-1])


def _snap_to_silences(edges: NDArray[np.int64], silences: NDArray[np.int64]) -> NDArray[np.int64]:
    """Moves the word boundary nearest to each silence onto it, if it is close."""
    edges = edges.copy()
    for silence in silences:
        nearest = int(np.abs(edges - silence).argmin())
        if nearest in (0, len(edges) - 1) or edges[nearest] in silences:
            continue
        shorter_word = min(silence - edges[nearest - 1], edges[nearest + 1] - silence)
        if shorter_word >= _MIN_TOKEN_FRAMES and abs(edges[nearest] - silence) <= _MAX_SNAP_FRAMES:
            edges[nearest] = silence
    return edges


def max_frames(text: str, language: Language) -> int:
    """Return the number of frames that a word may last when drawn out."""
    if language.is_filled_pause(text):
        return _MAX_FILLER_FRAMES
    letters = sum(_LETTERS_PER_DIGIT if c.isdigit() else 1 for c in language.normalise(text))
    return _MAX_WORD_FRAMES + _EXTRA_FRAMES_PER_LETTER * letters


def _extent(frames: NDArray[np.int64], attention: Floats, longest: int) -> tuple[int, int]:
    """Find a word's start and end: the unbroken stretch of its frames that it attends to most."""
    cuts = [0, *(np.flatnonzero(np.diff(frames) > CLOSURE_FRAMES) + 1), len(frames)]
    first, last = max(pairwise(cuts), key=lambda piece: attention[piece[0] : piece[1]].sum())
    if last - first > longest:
        first += int(np.convolve(attention[first:last], np.ones(longest), "valid").argmax())
        last = first + longest
    return int(frames[first]), int(frames[last - 1]) + 1
