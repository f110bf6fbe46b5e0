"""Windows and word times on tracks that are made by hand. No model is needed."""

from itertools import pairwise

import numpy as np
import pytest

from clinic.languages import ENGLISH
from clinic.speech.activity import FRAME, Track, mask_of
from clinic.speech.recognisers.parakeet.placement import place_words
from clinic.speech.recognisers.recogniser import find_wordless_speech
from clinic.speech.recognisers.timing import DecodedTokens, max_frames, time_words
from clinic.speech.windows import MAX_FRAMES, AudioWindow, pack_windows


def track_of(phrases, breaths=()):
    """Phrases are at -20 dB and plainly speech. Breaths are at -50 dB, and doubtful."""
    frames = max(end for _, end in (*phrases, *breaths)) + 50
    loud, faint = mask_of(phrases, frames), mask_of(breaths, frames)
    level = np.select([loud, faint], [-20, -50], -80).astype("f4")
    probability = np.select([loud, faint], [1, 0.5], 0).astype("f4")
    samples, gain = np.zeros(frames * FRAME, "i2"), np.ones(frames, "f4")
    return Track(samples, level, gain, probability, loud | faint)


def test_a_slow_list_has_a_window_of_its_own_with_more_of_its_silences():
    answers = [(400 + 150 * n, 425 + 150 * n) for n in range(6)]
    track = track_of([(0, 300), *answers, (1400, 1600)])
    windows = list(pack_windows(track, track.speech))
    assert [window.speech.sum() for window in windows] == [300, 6 * 25, 200]
    assert len(windows[1].frames) == 6 * 75


@pytest.mark.parametrize("seed", range(5))
def test_windows_hold_all_the_speech_once_and_in_order(seed):
    lengths = np.random.default_rng(seed).choice([20, 30, 40, 60, 400], 200)
    track = track_of(np.cumsum(lengths).reshape(-1, 2).tolist())
    windows = list(pack_windows(track, track.speech))
    frames = np.concatenate([window.frames for window in windows])
    assert (np.diff(frames) > 0).all()
    assert track.speech[frames].sum() == track.speech.sum()
    assert all(0 < len(window.frames) <= MAX_FRAMES for window in windows)


def test_a_word_that_is_written_late_is_not_laid_on_the_next_speakers_breath():
    track = track_of([(10, 50), (110, 140)], breaths=[(76, 90)])
    window = AudioWindow(track, np.arange(len(track.speech)))
    spans = place_words(window, ["been", "sick", "lately?", "Okay."], [10, 28, 54, 110], ENGLISH)
    starts = [start for start, _ in spans]
    assert (starts[0], starts[3]) == (10, 110)
    assert all(first + 5 <= second for first, second in pairwise([*starts[:3], 50]))


def test_a_breath_is_no_missed_speech_but_a_loud_scrap_is():
    track = track_of([(10, 50), (110, 125)], breaths=[(76, 90)])
    assert find_wordless_speech(track, []) == [(10, 50), (110, 125)]


@pytest.mark.parametrize(("tail_frames", "is_missed"), [(15, False), (40, True)])
def test_a_short_tail_belongs_to_its_word_and_is_no_missed_speech(tail_frames, is_missed):
    longest = max_frames("dog", ENGLISH)
    track = track_of([(10, 10 + longest + tail_frames)])
    window = AudioWindow(track, np.arange(len(track.speech)))
    attention = mask_of([(9, 9 + longest)], len(track.speech)).astype("f4")
    decoded = DecodedTokens(tokens=[0], log_probabilities=[0], attention=[attention])
    words = time_words(window, decoded, [("dog", [0])], ENGLISH)
    assert bool(find_wordless_speech(track, words)) == is_missed
