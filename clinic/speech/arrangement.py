"""How several sounds of one visit lie in time: side by side, one after another, or as copies."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import combinations

import numpy as np
from scipy.optimize import nnls

from clinic.speech.activity import FRAMES_PER_SECOND
from clinic.speech.envelopes import SILENCE_DB, Envelope, find_delay

_SAME_START_FRAMES = 10  # Codecs and containers shift a copy by less than this.
_SAME_LENGTH_FRAMES = FRAMES_PER_SECOND

# The time in which both sounds have talk, as a share of what chance would give. It was 0.35 at most
# for the two sides of real calls, and 0.68 at least for two parts of a real interview.
_MAX_OVERLAP_OF_SIDES, _MIN_OVERLAP_OF_PARTS = 0.5, 0.65
# The chance overlap, in frames, that it takes to show turn-taking. Equal lengths are evidence too.
_EVIDENCE_AT_SAME_LENGTH, _SOME_EVIDENCE, _FULL_EVIDENCE = 25, 125, 750

_COPY_TOLERANCE_DB = 10.0
_MAX_MISSING_FRAMES = 10  # Of a sound's talk, in the others. That is less than a word.
_MAX_ADDED_SHARE = 0.05


class Arrangement(Enum):
    SIDES = auto()
    """They start together, and their speakers take turns."""
    MICROPHONES = auto()
    """They start together, and the same speech can be heard in them."""
    PARTS = auto()
    """They have nothing to do with each other in time, so one follows the other."""
    SHIFTED = auto()
    """They hold some of the same speech, at different times."""
    UNSURE = auto()


def find_arrangement(sounds: Sequence[Envelope]) -> Arrangement:
    """Decide how two or more files lie in time. None of them may be a copy of others."""
    pairs = [_compare(*pair) for pair in combinations(sounds, 2)]
    if Arrangement.SHIFTED in pairs:
        return Arrangement.SHIFTED
    together = {Arrangement.SIDES, Arrangement.MICROPHONES}.intersection(pairs)
    if together and Arrangement.PARTS not in pairs:
        # Someone who says little leaves a pair unsure, and is placed by the length of their file.
        if Arrangement.UNSURE in pairs and not _have_same_length(sounds):
            return Arrangement.UNSURE
        return Arrangement.MICROPHONES if Arrangement.MICROPHONES in together else Arrangement.SIDES
    return Arrangement.PARTS if set(pairs) == {Arrangement.PARTS} else Arrangement.UNSURE


def _have_same_length(sounds: Sequence[Envelope]) -> bool:
    lengths = [len(sound.level) for sound in sounds]
    return max(lengths) - min(lengths) <= _SAME_LENGTH_FRAMES


def _compare(first: Envelope, second: Envelope) -> Arrangement:
    delay = find_delay(first, second)
    if delay is not None:
        return Arrangement.MICROPHONES if abs(delay) <= _SAME_START_FRAMES else Arrangement.SHIFTED
    frames = min(len(first.level), len(second.level))
    ours, theirs = first.talk[:frames], second.talk[:frames]
    overlap, by_chance = (ours & theirs).sum(), ours.sum() * theirs.mean()
    take_turns = overlap <= _MAX_OVERLAP_OF_SIDES * by_chance
    is_random = overlap >= _MIN_OVERLAP_OF_PARTS * by_chance
    if _have_same_length([first, second]):
        if take_turns and by_chance >= _EVIDENCE_AT_SAME_LENGTH:
            return Arrangement.SIDES
        is_sure = is_random and by_chance >= _SOME_EVIDENCE
        return Arrangement.PARTS if is_sure else Arrangement.UNSURE
    if is_random or by_chance < _SOME_EVIDENCE:
        return Arrangement.PARTS
    is_sure = take_turns and by_chance >= _FULL_EVIDENCE
    return Arrangement.SIDES if is_sure else Arrangement.UNSURE


def find_copies(sounds: Sequence[Envelope]) -> set[int]:
    """Find the sounds that only repeat or mix others, if all start together.

    Of two that are the same, the later is the copy.
    """
    frames = max(len(sound.level) for sound in sounds)
    levels = [
        np.pad(sound.level, (0, frames - len(sound.level)), constant_values=SILENCE_DB)
        for sound in sounds
    ]
    powers = 10 ** (np.stack(levels).astype(np.float64) / 10)
    copies: set[int] = set()
    for number in reversed(range(len(sounds))):
        others = [n for n in range(len(sounds)) if n != number and n not in copies]
        if others and _is_mix(sounds[number], powers[number], powers[others]):
            copies.add(number)
    return copies


def _is_mix(sound: Envelope, power: np.ndarray, sources: np.ndarray) -> bool:
    """Tell whether a sound's power, in every frame, is a weighted sum of these (source, frame)."""
    weights, _ = nnls(sources.T, power)
    fitted, floor = weights @ sources, 10 ** (sound.floor / 10)
    tolerance = 10 ** (_COPY_TOLERANCE_DB / 10)
    missing = (power > floor) & (power > tolerance * fitted)
    added = (fitted > floor) & (fitted > tolerance * power)
    return bool(
        missing.sum() <= _MAX_MISSING_FRAMES and added.sum() <= _MAX_ADDED_SHARE * sound.talk.sum()
    )
