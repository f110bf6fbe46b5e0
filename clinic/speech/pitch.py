"""Each word's pitch and loudness.

The pitch is found by autocorrelation, after Boersma (1993), whose method Praat uses.
A frame alone can't tell its pitch from a multiple of it or from a formant. So each frame offers
several candidates, and the path through them that is strongest and jumps least is taken.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from clinic.core.viterbi import best_path
from clinic.speech.activity import FRAME, Floats, Track
from clinic.speech.audio import SAMPLE_RATE
from clinic.speech.filters import halve_rate

STEPS_PER_FRAME = 2
"""Pitch is taken every 10 ms."""

_RATE = SAMPLE_RATE // 2  # Hz. Enough for pitch, at half the work.
_MIN_HZ, _MAX_HZ = 60, 450  # The range of adults' speaking voices.
# In samples at `_RATE`.
_HOP = FRAME * _RATE // SAMPLE_RATE // STEPS_PER_FRAME
_WINDOW = np.hanning(3 * _RATE // _MIN_HZ).astype(np.float32)  # Three of the longest periods.
_FFT_SIZE = 640  # Room for the window and the longest lag, so that none wraps round.
_UPSAMPLING = 2  # The lags are upsampled, or a peak between two samples would seem lower.
_LAGS = np.arange(_UPSAMPLING * _RATE // _MAX_HZ, _UPSAMPLING * _RATE // _MIN_HZ + 1)
_CANDIDATES = 6
_EPSILON = 1e-12  # Keeps silence from dividing by zero.

# Praat's standard values, in units of autocorrelation.
_VOICING_THRESHOLD = 0.45
_SILENCE_THRESHOLD = 0.03  # As a share of the sound's peak.
_OCTAVE_COST = 0.01
_OCTAVE_JUMP_COST, _VOICING_CHANGE_COST = 0.35, 0.14

_BLOCK_FRAMES = 1500
_MIN_VOICED_STEPS = 6


class Prosody:
    """A track's pitch and level, frame by frame."""

    def __init__(self, track: Track) -> None:
        self._level = track.level
        starts = range(0, len(track.level), _BLOCK_FRAMES)
        blocks = (track.samples[at * FRAME : (at + _BLOCK_FRAMES) * FRAME] for at in starts)
        self._f0 = np.concatenate([fundamental_frequency(b.astype(np.float32)) for b in blocks])
        if track.obscured is not None:
            self._f0[np.repeat(track.obscured, STEPS_PER_FRAME)] = 0

    def of(self, start: int, end: int) -> tuple[float | None, float]:
        """Return these frames' median pitch in Hz (None if too few are voiced) and level in dB."""
        f0 = self._f0[start * STEPS_PER_FRAME : end * STEPS_PER_FRAME]
        voiced = f0[f0 > 0]
        pitch = round(float(np.median(voiced)), 1) if len(voiced) >= _MIN_VOICED_STEPS else None
        mean_power = np.mean(10 ** (self._level[start:end] / 10))
        return pitch, round(float(10 * np.log10(mean_power)), 1)


def fundamental_frequency(samples: Floats) -> Floats:
    """Estimate the pitch in Hz for every 10 ms of these whole frames, or 0 where unvoiced."""
    steps = len(samples) // FRAME * STEPS_PER_FRAME
    margin = (len(_WINDOW) - _HOP) // 2
    signal = np.pad(halve_rate(samples), (margin, len(_WINDOW)))
    frames = sliding_window_view(signal, len(_WINDOW))[::_HOP][:steps]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * _WINDOW
    hertz, strengths = _voiced_candidates(frames)

    peaks = np.abs(frames).max(axis=1)
    loudness = peaks / (peaks.max() + _EPSILON) / _SILENCE_THRESHOLD * (1 + _VOICING_THRESHOLD)
    unvoiced = _VOICING_THRESHOLD + np.maximum(2 - loudness, 0)
    hertz = np.column_stack([np.zeros(len(frames)), hertz])
    return _smoothest_contour(hertz, np.column_stack([unvoiced, strengths]))


def _autocorrelation(frames: Floats) -> Floats:
    power = np.abs(fft.rfft(frames, _FFT_SIZE)) ** 2
    values: Floats = fft.irfft(power, _UPSAMPLING * _FFT_SIZE)[..., : _LAGS[-1] + 2]
    return values / (values[..., :1] + _EPSILON)


def _voiced_candidates(frames: Floats) -> tuple[Floats, Floats]:
    """Find each frame's highest autocorrelation peaks. Returns their Hz and their strengths."""
    # Dividing by the window's own autocorrelation undoes its taper.
    correlation = _autocorrelation(frames) / _autocorrelation(_WINDOW)
    before, at, after = (correlation[:, _LAGS + step] for step in (-1, 0, 1))
    is_peak = (at > before) & (at >= after)
    # The top of a parabola through the three values.
    shift = np.where(is_peak, (after - before) / (2 * (2 * at - before - after) + _EPSILON), 0)
    heights = at + (after - before) * shift / 4
    hertz = (_UPSAMPLING * _RATE / (_LAGS + shift)).astype(np.float32)
    # A height over 1 comes from a change of level within the window, and is no better a match.
    heights = np.minimum(heights, 1 / np.maximum(heights, _EPSILON))
    strengths = np.where(is_peak, heights - _OCTAVE_COST * np.log2(_MAX_HZ / hertz), -np.inf)
    best = np.argpartition(-strengths, _CANDIDATES, axis=1)[:, :_CANDIDATES]
    return np.take_along_axis(hertz, best, 1), np.take_along_axis(strengths, best, 1)


def _smoothest_contour(hertz: Floats, strengths: Floats) -> Floats:
    """Choose each step's pitch among its (step, candidate) values. Candidate 0 is unvoiced."""
    octaves = np.log2(np.maximum(hertz, 1))
    # As (step, earlier candidate, later candidate).
    costs = _OCTAVE_JUMP_COST * np.abs(octaves[1:, None, :] - octaves[:-1, :, None])
    costs[:, 0, 1:] = costs[:, 1:, 0] = _VOICING_CHANGE_COST
    return hertz[np.arange(len(hertz)), best_path(strengths, -costs)].astype(np.float32)
