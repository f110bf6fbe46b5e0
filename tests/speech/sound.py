"""Making recordings for tests. Samples are 16-bit, at 16 kHz, as (channel, sample) or (sample,)."""

from functools import cache

import av
import numpy as np

from clinic.speech.audio import SAMPLE_RATE, decode
from tests.builders import CONSULTATION


@cache
def sample_sound():
    return decode(CONSULTATION)[0]


def cut(start, end):
    return sample_sound()[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]


def hiss(seconds, level):
    return np.random.default_rng(0).normal(0, level, round(seconds * SAMPLE_RATE))


def save(path, samples, codec="pcm_s16le", rate=SAMPLE_RATE, *, video=False, **options):
    channels = np.ascontiguousarray(np.atleast_2d(samples), dtype=np.int16)
    layout = ("mono", "stereo")[len(channels) - 1]
    with av.open(str(path), "w", options=options) as file:
        picture = video and file.add_stream("mpeg4", rate=1, width=16, height=16)
        sound = codec and file.add_stream(codec, rate=rate, layout=layout, bit_rate=64_000)
        if picture:
            file.mux([*picture.encode(av.VideoFrame(16, 16)), *picture.encode()])
        if sound:
            frame = av.AudioFrame.from_ndarray(channels, "s16p", layout)
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            file.mux([*sound.encode(frame), *sound.encode()])
    return path
