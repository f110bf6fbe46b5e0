"""The filters and the speaker models' parts, each against an independent way to compute it."""

import subprocess
import sys

import librosa
import numpy as np
import pytest
from scipy import signal
from sklearn.mixture import GaussianMixture

from clinic.speech.activity import FRAME, POWER_FLOOR, frame_levels
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE
from clinic.speech.filters import halve_rate, mel_filters
from clinic.speech.speakers.gmm_ubm import Mixture, mfcc
from clinic.speech.speakers.voices import mel_spectrogram
from tests.speech.sound import cut


@pytest.mark.parametrize("seconds", [0.02, 31], ids=["one frame", "two blocks"])
def test_each_frames_mfccs_come_from_that_frame_alone(seconds):
    samples = cut(1, 1 + seconds)
    # librosa centres the window in the FFT's length, so this margin puts it on each frame exactly.
    padded = np.pad(samples.astype(float), (512 - FRAME) // 2)
    framing = {"hop_length": FRAME, "win_length": FRAME, "window": np.hamming(FRAME)}
    power = librosa.feature.melspectrogram(
        y=padded, sr=SAMPLE_RATE, n_fft=512, center=False, n_mels=40, **framing
    )
    expected = librosa.feature.mfcc(S=np.log1p(power), n_mfcc=24).T
    np.testing.assert_allclose(mfcc(samples), expected, atol=1e-4)


def test_the_voice_encoders_spectrogram_is_librosas():
    samples = cut(0, 3).astype(np.float32)
    at_minus_30_db = samples * 10 ** (-30 / 20) / np.sqrt(np.mean(samples**2))
    expected = librosa.feature.melspectrogram(
        y=at_minus_30_db, sr=SAMPLE_RATE, n_fft=400, hop_length=160, n_mels=40
    )
    np.testing.assert_allclose(mel_spectrogram(samples), expected.T, rtol=1e-3, atol=1e-9)


@pytest.mark.parametrize(("fft_samples", "bands"), [(512, 128), (512, 40), (400, 40)])
def test_the_mel_filters_are_librosas(fft_samples, bands):
    expected = librosa.filters.mel(sr=SAMPLE_RATE, n_fft=fft_samples, n_mels=bands)
    np.testing.assert_allclose(mel_filters(fft_samples, bands), expected, atol=1e-8)


@pytest.mark.parametrize("seconds", [0.02, 61], ids=["one frame", "two blocks"])
def test_levels_are_those_behind_scipys_high_pass_filter(seconds):
    samples = np.resize(cut(1, 9), round(seconds * SAMPLE_RATE))
    high_pass = signal.butter(2, 120, "highpass", fs=SAMPLE_RATE, output="sos")
    power = np.square(signal.sosfilt(high_pass, samples / FULL_SCALE)).reshape(-1, FRAME)
    expected = 10 * np.log10(power.mean(axis=1) + POWER_FLOOR)
    np.testing.assert_allclose(frame_levels(samples), expected, atol=1e-4)


@pytest.mark.parametrize("length", [1, 320, 4001])
def test_halving_the_rate_is_scipys_resampling(length):
    samples = cut(1, 2)[:length].astype(np.float32)
    np.testing.assert_allclose(halve_rate(samples), signal.resample_poly(samples, 1, 2), atol=0.01)


def test_scikit_learn_cannot_improve_the_fitted_mixture():
    features = mfcc(cut(0, 30))
    ours = Mixture.fit(features, 8)
    start = {
        "weights_init": ours.weights / ours.weights.sum(dtype=float),
        "means_init": ours.means,
        "precisions_init": 1 / ours.variances,
    }
    theirs = GaussianMixture(8, covariance_type="diag", reg_covar=0.01, random_state=0, **start)
    densities = np.logaddexp.reduce(ours.log_densities(features), axis=1)
    score = densities.mean() - features.shape[1] / 2 * np.log(2 * np.pi)
    assert score == pytest.approx(theirs.fit(features).score(features), abs=0.1)


def test_a_mixture_of_identical_frames_stays_finite():
    features = np.full((300, 24), 50, np.float32)
    assert np.isfinite(Mixture.fit(features, 3).log_densities(features)).all()


@pytest.mark.slow
def test_the_speech_stage_imports_none_of_the_slow_libraries():
    code = "import sys, clinic.pipeline.recording, clinic.pipeline.second_hearing"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "sklearn", "scipy.signal"} & set(loaded)
