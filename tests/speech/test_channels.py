"""A loudspeaker's echo in the other speaker's channel."""

import numpy as np
import pytest
from scipy import signal

from clinic.speech.activity import frame_levels
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.channels import separate
from clinic.speech.echo import find_echoes
from tests.builders import CASES


def echo_of(samples, seconds, decibels):
    """Play the samples through a small loudspeaker in a room, some seconds late."""
    times = np.arange(SAMPLE_RATE // 3) / SAMPLE_RATE
    response = np.random.default_rng(0).normal(0, 0.03, len(times)) * 10 ** (-3 * times / 0.4)
    response[0] = 1
    thin = signal.sosfilt(signal.butter(1, 300, "highpass", fs=SAMPLE_RATE, output="sos"), samples)
    heard = np.pad(signal.oaconvolve(thin, response), (round(seconds * SAMPLE_RATE), 0))
    return heard[: len(samples)] * samples.std() / heard.std() * 10 ** (decibels / 20)


def assert_same_speech(channels, clean):
    """Check that each channel's speech is nearly what it is without the echo."""
    for found, wanted in zip(separate(channels), separate(clean), strict=True):
        mostly_echo = found.level > wanted.level + 3
        assert (found.speech & ~wanted.speech & mostly_echo).sum() < 0.08 * wanted.speech.sum()
        assert (wanted.speech & ~found.speech).sum() < 0.08 * wanted.speech.sum()


def test_the_echo_is_not_the_other_channels_speech():
    sound = CASES / "sound"
    assert_same_speech(decode(sound / "echo.opus"), decode(sound / "two_tracks.mkv"))


@pytest.mark.parametrize(
    ("seconds", "decibels"), [(0.06, -6), (0.25, -12), (0.6, -20), (0.15, -30)]
)
def test_an_echo_is_removed_from_real_calls(data, seconds, decibels):
    for path in sorted(data.glob("calls/*.flac")):
        agent, caller = clean = decode(path) // 2
        echoing = np.stack([agent, caller + echo_of(agent, seconds, decibels)]).astype(np.int16)
        assert_same_speech(echoing, clean)


def test_real_calls_have_no_echo(data):
    for path in sorted(data.glob("calls/*.flac")):
        assert not find_echoes(np.stack([frame_levels(each) for each in decode(path)])).any()
