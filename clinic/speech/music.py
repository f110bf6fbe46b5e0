"""Removing music, whose notes would be taken for the speakers' pitch and voices.

A note is a narrow line in the spectrum that stays in its place, while a voice's harmonics glide.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy import ndimage

from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats, Mask, Track
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE, Samples

_FFT_SAMPLES = 2048  # 128 ms, which tells neighbouring notes apart.
_WINDOW = torch.hann_window(_FFT_SAMPLES)
_BINS = slice(8, 4000 * _FFT_SAMPLES // SAMPLE_RATE)  # From 60 Hz to 4 kHz.
_BLOCK_FRAMES, _CONTEXT_FRAMES = 30 * FRAMES_PER_SECOND, FRAMES_PER_SECOND
_NOTE_FRAMES = 11  # A line must last this long to be a note.
_LINE_BINS, _LINE_RATIO = 15, 3.0  # A line is this many times as strong as the bins around it.
_AWAY_FROM_SPEECH_FRAMES = 6
_MIN_SILENT_FRAMES = FRAMES_PER_SECOND
_LOUD_PERCENTILE, _HARMLESS_DB = 90, 25.0  # Music this far under the speech does no harm.
_MIN_TONAL_SHARE = 0.25  # Of the power between the words.
_HEARD_PERCENTILE = 98
_OVER_SUBTRACTION, _MIN_GAIN = 5.0, 0.05


def remove_music(track: Track) -> Track | None:
    """Return the track without its music, or None if none is heard between words."""
    if not track.speech.any():
        return None
    harmless = np.percentile(track.level[track.speech], _LOUD_PERCENTILE) - _HARMLESS_DB
    wordless = ~ndimage.maximum_filter1d(track.speech, 2 * _AWAY_FROM_SPEECH_FRAMES + 1)
    wordless &= track.level > harmless
    cleaned, music_level = None, np.full(len(wordless), -np.inf)
    for start in range(0, len(wordless), _BLOCK_FRAMES):
        end = min(start + _BLOCK_FRAMES, len(wordless))
        first = max(min(start - _CONTEXT_FRAMES, end - _BLOCK_FRAMES), 0)
        last = min(end + _CONTEXT_FRAMES, len(wordless))
        if wordless[first:last].sum() < _MIN_SILENT_FRAMES:
            continue
        block = _clean_block(track.samples[first * FRAME : last * FRAME], wordless[first:last])
        if block is not None:
            cleaned = track.samples.copy() if cleaned is None else cleaned
            own = block[(start - first) * FRAME : (end - first) * FRAME]
            cleaned[start * FRAME : end * FRAME] = own
            between_words = track.level[first:last][wordless[first:last]]
            music_level[start:end] = np.percentile(between_words, _LOUD_PERCENTILE)
    if cleaned is None:
        return None
    # What is left of a note can still give its pitch to a frame that is no louder than the music.
    track = Track.of(cleaned)
    return replace(track, obscured=track.level < music_level)


def _clean_block(samples: Samples, wordless: Mask) -> Samples | None:
    """Turn down the notes in some whole frames, if their `wordless` ones hold music."""
    signal = torch.from_numpy(samples.astype(np.float32))
    spectrum = torch.stft(signal, _FFT_SAMPLES, FRAME, window=_WINDOW, return_complex=True)
    magnitude = spectrum[_BINS, :-1].abs().numpy()
    notes = _find_notes(magnitude)
    shares = np.sum(notes**2, axis=0) / (np.sum(magnitude**2, axis=0) + 1)
    if np.median(shares[wordless]) < _MIN_TONAL_SHARE:
        return None
    # A drawn-out "um" is a steady line too, so no more is removed than is heard between the words.
    heard = np.percentile(magnitude[:, wordless], _HEARD_PERCENTILE, axis=1, keepdims=True)
    music = np.minimum(ndimage.maximum_filter(notes, (3, 7)), heard)
    gain = np.maximum(1 - _OVER_SUBTRACTION * (music / (magnitude + 1)) ** 2, _MIN_GAIN)
    spectrum[_BINS, :-1] *= torch.from_numpy(gain.astype(np.float32))
    signal = torch.istft(spectrum, _FFT_SAMPLES, FRAME, window=_WINDOW, length=len(samples))
    return signal.clamp(-FULL_SCALE, FULL_SCALE - 1).numpy().astype(np.int16)


def _find_notes(magnitude: Floats) -> Floats:
    """Keep only the lasting, narrow lines of a (bin, frame) spectrogram."""
    lasting = ndimage.grey_opening(magnitude, (1, _NOTE_FRAMES))
    broad = ndimage.grey_opening(ndimage.uniform_filter1d(magnitude, _NOTE_FRAMES), (_LINE_BINS, 1))
    return np.asarray(np.where(lasting > _LINE_RATIO * broad, lasting, 0))
