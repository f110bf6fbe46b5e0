"""Finding a television or radio that plays far below the speakers.

Level alone can't tell it from a soft patient or a distant relative. But people take turns: they
leave the others' brief silences silent, and at times nobody speaks. A broadcast goes on throughout.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from clinic.core.viterbi import viterbi
from clinic.speech.activity import FRAME, Floats, Mask, Track, fill_gaps, mask_of, true_runs
from clinic.speech.envelopes import Envelope
from clinic.speech.pitch import STEPS_PER_FRAME, fundamental_frequency

# Soft speech. The ceiling is the level that it stays under, and whatever is louder is near speech.
_LOUD_PERCENTILE, _FAR_BELOW_DB = 95, 12.0
_LONG_FRAMES = 75  # A loud speaker's own voice seldom stays so low for so long.
_CEILING_PERCENTILE, _CEILING_MARGIN_DB = 98, 2.0
# Somebody may be speaking as softly as the broadcast if many phrases only just pass the ceiling,
# or if the long gaps are louder than the brief ones.
_CLEAR_DB, _MAX_UNCLEAR_SHARE = 6.0, 0.05
_COMPARED_PERCENTILE, _MAX_LOUDER_DB = 90, 3.5

# The gaps in the near speech.
_MIN_GAP_FRAMES = 22  # Shorter dips belong to the speech around them.
_LEAD_FRAMES, _TAIL_FRAMES = 4, 8  # A word's soft start, and its soft end with the room's ringing.
_MIN_PHRASE_FRAMES = 40  # Between shorter phrases, such as "mm-hm"s, a soft speaker may go on.
_AUDIBLE_DB = 10.0  # The soft speech is heard wherever it is within this of its usual level.
_MIN_OVER_NOISE_DB, _NOISE_PERCENTILE = 6.0, 2
_VOICED_SHARE, _UNVOICED_SHARE = 0.3, 0.1  # A breath is heard too, but has no voice.
_BRIEF_SILENCE_FRAMES, _SILENCE_FRAMES = 25, 40

# Log-odds for a broadcast. They are smaller than those that were counted in mixtures of real
# speech, since one recording's gaps are much alike.
_VOICE_IN_BRIEF_GAP, _NONE_IN_BRIEF_GAP = 2.0, -1.0
_UNBROKEN_LONG_GAP, _SILENCE_IN_LONG_GAP = 0.5, -4.0
_PRIOR, _SWITCH_COST = -3.0, 12.0

_Gap = tuple[int, int]


class Broadcast(NamedTuple):
    """Faint speech that goes on through the speakers' talk."""

    frames: Mask
    """The gaps between the speakers' phrases in which it plays."""
    is_far_below: bool
    """Whether the speakers stand clear of it, so that those gaps seem to hold nobody's words."""


def find_broadcast(track: Track) -> Broadcast | None:
    """Find where a television or radio plays behind the speakers, if one does."""
    if not track.speech.any():
        return None
    level = Envelope.of_levels(track.level).level
    soft = _find_soft_speech(level, track.speech)
    if not soft.any():
        return None
    ceiling = np.percentile(level[soft], _CEILING_PERCENTILE) + _CEILING_MARGIN_DB
    near = fill_gaps(level > ceiling, _MIN_GAP_FRAMES)
    clear = ndimage.binary_propagation(level > ceiling + _CLEAR_DB, mask=near)

    noise = np.percentile(level, _NOISE_PERCENTILE)
    heard = level > max(np.median(level[soft]) - _AUDIBLE_DB, noise + _MIN_OVER_NOISE_DB)
    gaps = true_runs(~near)
    odds = np.array([_weigh_gap(gap, track, clear, heard) for gap in gaps])
    filled = mask_of(map(_inside, compress(gaps, odds == _VOICE_IN_BRIEF_GAP)), len(level))
    frames = mask_of(map(_inside, compress(gaps, _decide_playing(odds))), len(level))
    if not (filled.any() and frames.any()):
        return None
    in_long, in_brief = (np.percentile(level[own], _COMPARED_PERCENTILE) for own in (soft, filled))
    is_clear = (near & ~clear).sum() <= _MAX_UNCLEAR_SHARE * near.sum()
    return Broadcast(frames, bool(is_clear and in_long <= in_brief + _MAX_LOUDER_DB))


def _inside(gap: _Gap) -> _Gap:
    """Take the edges of the words on either side off a gap."""
    start, end = gap
    return start and start + _TAIL_FRAMES, max(end - _LEAD_FRAMES, 0)


def _find_soft_speech(level: Floats, speech: Mask) -> Mask:
    """Mark the speech in the long stretches that stay far below the loudest speakers."""
    loud = np.percentile(level[speech], _LOUD_PERCENTILE)
    low = true_runs(level < loud - _FAR_BELOW_DB)
    long = [(start, end) for start, end in low if speech[start:end].sum() >= _LONG_FRAMES]
    return mask_of(map(_inside, long), len(level)) & speech


def _weigh_gap(gap: _Gap, track: Track, clear: Mask, heard: Mask) -> float:
    """Return the log-odds for a broadcast that one gap in the near speech gives.

    `clear` marks the phrases that are far over the soft speech, and `heard` all but silence.
    """
    start, end = gap
    if end - start < _MIN_GAP_FRAMES:
        return 0
    if end - start >= _LONG_FRAMES:
        silence = max((to - at for at, to in true_runs(~heard[start:end])), default=0)
        if silence >= _SILENCE_FRAMES:
            return _SILENCE_IN_LONG_GAP
        return _UNBROKEN_LONG_GAP if silence < _BRIEF_SILENCE_FRAMES else 0

    first, last = _inside(gap)
    if not heard[first:last].any():
        return _NONE_IN_BRIEF_GAP
    pitch = fundamental_frequency(track.samples[first * FRAME : last * FRAME].astype(np.float32))
    voiced = np.mean((pitch > 0) & np.repeat(heard[first:last], STEPS_PER_FRAME))
    if voiced < _UNVOICED_SHARE:
        return _NONE_IN_BRIEF_GAP
    before, after = clear[:start][-_MIN_PHRASE_FRAMES:], clear[end:][:_MIN_PHRASE_FRAMES]
    return _VOICE_IN_BRIEF_GAP if voiced >= _VOICED_SHARE and before.all() and after.all() else 0


def _decide_playing(odds: np.ndarray) -> Mask:
    """Decide in which gaps a broadcast plays, given each one's log-odds. It is seldom switched."""
    scores = np.column_stack([np.zeros(len(odds)), odds])
    scores[0, 1] += _PRIOR / 2
    scores[-1, 1] += _PRIOR / 2
    return np.asarray(viterbi(scores, np.full(len(odds) - 1, _SWITCH_COST)) == 1)
