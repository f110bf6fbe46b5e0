"""Where in a window Parakeet's words were said, in the form that `time_words` takes.

Parakeet's own times are often 0.2 s out. In fast speech it falls behind, and writes a turn's last
word in the silence after it. So they are weighed against how long such words take to say, and
against where the sound begins or dips. The weights were fitted to Whisper's times in two
development interviews and to the six short AMI clips.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from clinic.languages import Language
from clinic.speech.activity import Floats, Mask, fill_gaps, mask_of, true_runs
from clinic.speech.recognisers.timing import CLOSURE_FRAMES
from clinic.speech.windows import AudioWindow

_REACH_FRAMES = 30  # A word begins within so much speech of the time at which it was written.
# The costs are minus log-probabilities. These are for each frame before and after that time.
_EARLIER_COST, _LATER_COST = 0.35, 0.25
_LEAD_FRAMES = 2  # A word's sound usually begins so long before it is written.
_ONSET_BONUS = 3.0  # For beginning where a silence ends.
_DIP_BONUS_PER_DB, _DIP_FRAMES = 0.06, 9
# A word's usual length in frames, and the costs of the squared log of the ratio to that.
_WORD_FRAMES, _LETTER_FRAMES, _FILLER_FRAMES = 3.0, 2.4, 18.0
_SHORTER_COST, _LONGER_COST = 3.0, 1.5
_MAX_LONGER_COST = 4.0  # What follows a word may be speech that was missed.
_BREATH_SHARE = 0.2  # A breath counts so little towards a word's length.
_NO_LENGTH = 0.01  # Stands in for zero frames or fewer, which have no log.

_PEAK_ATTENTION = 0.1  # A word's weight on its own frames.
_FADE_BEFORE_FRAMES, _FADE_AFTER_FRAMES = 2, 20  # Over these, that weight falls to a third.


def place_words(
    window: AudioWindow, texts: Sequence[str], written_at: Sequence[int], language: Language
) -> list[tuple[float, float]]:
    """Find each word's likeliest first frame in the window, and roughly its end.

    `written_at` is the frame at which Parakeet wrote each word's first token.
    """
    speech = np.flatnonzero(window.speech)
    if not len(speech) or not texts:
        return []
    lengths = [usual_frames(text, language) for text in texts]
    # Each word's possible starts, as (word, option), counted in frames of speech.
    reach = np.arange(-_REACH_FRAMES, _REACH_FRAMES + 1)
    options = (np.searchsorted(speech, written_at)[:, None] + reach).clip(0, len(speech) - 1)
    delays = speech[options] - np.array(written_at)[:, None] + _LEAD_FRAMES
    costs = np.maximum(-_EARLIER_COST * delays, _LATER_COST * delays)
    breaths = _find_breaths(window)
    costs -= np.where(breaths, 0, _score_boundaries(window))[speech[options]]
    # How much speech there is before each of its frames.
    elapsed = np.cumsum([0, *np.where(breaths[speech], _BREATH_SHARE, 1)])

    # The Viterbi algorithm, from the last word back.
    ahead, following, choices = np.zeros(1), np.array([len(speech)]), []
    for own, cost, length in zip(options[::-1], costs[::-1], lengths[::-1], strict=True):
        paths = ahead + _cost_lengths(elapsed[following] - elapsed[own, None], length)
        choices.append(paths.argmin(axis=1))
        ahead, following = cost + paths.min(axis=1), own
    starts, option = [], ahead.argmin()
    for own, choice in zip(options, reversed(choices), strict=True):
        starts.append(int(speech[own[option]]))
        option = choice[option]
    limits = [*starts[1:], len(window.frames)]
    return [
        (start, min(start + length, limit))
        for start, length, limit in zip(starts, lengths, limits, strict=True)
    ]


def usual_frames(text: str, language: Language) -> float:
    """Estimate how long a word takes to say in conversation."""
    if language.is_filled_pause(text):
        return _FILLER_FRAMES
    return _WORD_FRAMES + _LETTER_FRAMES * len(language.normalise(text))


def _find_breaths(window: AudioWindow) -> Mask:
    runs, frames = true_runs(window.speech), window.frames
    breaths = [(a, b) for a, b in runs if window.track.is_breath(frames[a], frames[b - 1] + 1)]
    return mask_of(breaths, len(frames))


def _score_boundaries(window: AudioWindow) -> NDArray[np.float64]:
    """Score how much each frame sounds like the start of a word."""
    level = window.track.level[window.frames]
    scores = _DIP_BONUS_PER_DB * (ndimage.uniform_filter1d(level, _DIP_FRAMES) - level)
    scores[[start for start, _ in true_runs(window.speech)]] = _ONSET_BONUS
    return np.asarray(scores, dtype=np.float64)


def _cost_lengths(frames: NDArray[np.float64], usual: float) -> NDArray[np.float64]:
    """Compute the cost of each of these lengths for a word. None is impossible, but nearly so."""
    log_ratio = np.log(frames.clip(min=_NO_LENGTH) / usual)
    longer = np.minimum(_LONGER_COST * log_ratio**2, _MAX_LONGER_COST)
    return np.asarray(np.where(log_ratio < 0, _SHORTER_COST * log_ratio**2, longer))


def attend_to(window: AudioWindow, spans: Sequence[tuple[float, float]]) -> list[Floats]:
    """Give each span of frames a weight on every frame, which falls away outside the span.

    None reaches beyond the next silence.
    """
    frames = np.arange(len(window.frames), dtype=np.float32)
    onsets = [start for start, _ in true_runs(fill_gaps(window.speech, CLOSURE_FRAMES))]
    weights = []
    for start, end in spans:
        early = (start - frames) / _FADE_BEFORE_FRAMES
        late = (frames + 1 - end) / _FADE_AFTER_FRAMES
        weight = _PEAK_ATTENTION * np.exp(-np.maximum(early, late).clip(min=0))
        weight[next((onset for onset in onsets if onset >= end), len(frames)) :] = 0
        weights.append(weight)
    return weights
