"""The three filters that every recording passes through.

librosa and `scipy.signal` have them too, but importing those takes half as long as recognising a
short recording. Tests hold each of these equal to the library's.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from clinic.speech.audio import SAMPLE_RATE

# Slaney's mel scale is linear up to the knee, and logarithmic above it.
_KNEE_HZ, _KNEE_MELS, _MELS_PER_LOG_HZ = 1000, 15, 27 / np.log(6.4)

_HUM_CUTOFF_HZ = 120  # Mains hum is at 50 or 60 Hz.
HUM_MEMORY_SAMPLES = 1024
"""The hum filter has forgotten a sample after so many more."""
_HUM_FFT_SAMPLES = 8192

_LOW_PASS = np.sinc(np.arange(-20, 21) / 2) * np.kaiser(41, 5)  # It keeps the lower half band.


@cache
def mel_filters(fft_samples: int, bands: int) -> NDArray[np.float32]:
    """Build triangular filters of equal area, evenly spaced in mels, as (band, frequency)."""
    highest = _KNEE_MELS + _MELS_PER_LOG_HZ * np.log(SAMPLE_RATE / 2 / _KNEE_HZ)
    mels = np.linspace(0, highest, bands + 2)
    above_knee = np.exp((mels - _KNEE_MELS) / _MELS_PER_LOG_HZ)
    corners = _KNEE_HZ * np.where(mels < _KNEE_MELS, mels / _KNEE_MELS, above_knee)
    hertz = fft.rfftfreq(fft_samples, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, each, (0, 1, 0)) for each in sliding_window_view(corners, 3)]
    areas = (corners[2:] - corners[:-2]) / 2
    return np.asarray(np.array(triangles, np.float32) / areas[:, None], dtype=np.float32)


def remove_hum(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """Apply a Butterworth high-pass filter of the second order, by overlap-save convolution."""
    hop = _HUM_FFT_SAMPLES - HUM_MEMORY_SAMPLES
    padded = np.pad(signal, (HUM_MEMORY_SAMPLES, hop))
    spectra = fft.rfft(sliding_window_view(padded, _HUM_FFT_SAMPLES)[::hop])
    # The bilinear transform turns each frequency into the analogue filter's complex one.
    warped = np.tan(np.pi * fft.rfftfreq(_HUM_FFT_SAMPLES))
    s = 1j * warped / np.tan(np.pi * _HUM_CUTOFF_HZ / SAMPLE_RATE)
    spectra *= s**2 / (s**2 + np.sqrt(2) * s + 1)
    return np.asarray(fft.irfft(spectra)[:, HUM_MEMORY_SAMPLES:].ravel()[: len(signal)])


def halve_rate(signal: NDArray[np.float32]) -> NDArray[np.float32]:
    """Resample a signal to half of its rate."""
    kernel, delay = (_LOW_PASS / _LOW_PASS.sum()).astype(np.float32), len(_LOW_PASS) // 2
    return np.convolve(signal, kernel)[delay : delay + len(signal) : 2]
