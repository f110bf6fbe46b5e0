"""Mixing real speech with synthetic rooms, broadcasts and music. Samples are floats at 16 kHz."""

import numpy as np
from scipy import ndimage, signal

from clinic.speech.activity import FRAME, fill_gaps, frame_levels
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE, decode

USUAL_AMPLITUDE = 1500


def loud_frames(samples):
    level = frame_levels(samples)
    return level > np.percentile(level, 99) - 25


def at_level(samples, decibels=0):
    """Scale a sound so that its loud frames lie this many dB over the usual level."""
    power = np.mean(10 ** (frame_levels(samples)[loud_frames(samples)] / 10))
    return samples / (np.sqrt(power) * FULL_SCALE) * USUAL_AMPLITUDE * 10 ** (decibels / 20)


def recorded(samples, random, noise_db=-50):
    """Add steady noise, and round to 16 bits."""
    noise = random.normal(0, USUAL_AMPLITUDE * 10 ** (noise_db / 20), len(samples))
    return np.clip(samples + noise, -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def in_room(samples, random, rt60=0.5):
    """Add reverberation that is nearly as strong as the direct sound."""
    times = np.arange(round(rt60 * SAMPLE_RATE)) / SAMPLE_RATE
    response = random.normal(size=len(times)) * 10 ** (-3 * times / rt60)
    response *= 0.8 / np.linalg.norm(response)
    response[0] = 1
    return signal.oaconvolve(samples, response)[: len(samples)]


def broadcast(readers, length, random):
    """String random readers' recordings together like a news programme, with short pauses only."""
    pieces = []
    while sum(map(len, pieces)) < length:
        samples = decode(readers[random.integers(len(readers))])[0]
        kept = ndimage.maximum_filter1d(fill_gaps(loud_frames(samples), 20), 9)
        pieces.append(at_level(samples[: len(kept) * FRAME].reshape(-1, FRAME)[kept].ravel()))
    return in_room(np.concatenate(pieces)[:length], random, rt60=0.4)


def music(length, random):
    """Synthesise a melody over chords, in notes with overtones that die away."""
    samples = np.zeros(length)
    beat = random.uniform(0.35, 0.6)
    scale = np.array([0, 2, 4, 5, 7, 9, 11]) + random.integers(6)
    for lowest_hz, seconds, voices in ((262, beat, 1), (110, 4 * beat, 3)):
        times = np.arange(round(1.5 * seconds * SAMPLE_RATE)) / SAMPLE_RATE
        shape = np.minimum(times / 0.01, 1) * np.exp(-2.5 * times / seconds)
        for start in range(0, length, round(seconds * SAMPLE_RATE)):
            for hertz in lowest_hz * 2 ** (random.choice(scale, voices, replace=False) / 12):
                note = sum(np.sin(2 * np.pi * n * hertz * times) / n**1.5 for n in range(1, 6))
                samples[start : start + len(times)] += (note * shape)[: length - start] / voices
    return in_room(samples * USUAL_AMPLITUDE, random, rt60=0.4)
