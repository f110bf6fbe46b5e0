"""The speaker models' inputs, each against an independent way to compute it."""

import librosa
import numpy as np
import pytest

from clinic.speech.activity import FRAME
from clinic.speech.audio import SAMPLE_RATE
from clinic.speech.speakers.gmm_ubm import mfcc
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
