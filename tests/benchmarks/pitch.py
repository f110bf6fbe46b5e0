"""How often a word's pitch is within a semitone of Praat's, over the same range of pitch."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import parselmouth
from numpy.typing import NDArray

import clinic
from clinic.core.transcript import Word
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE, Samples, decode
from clinic.speech.channels import mix


def semitones_from_praat(words: Sequence[Word], samples: Samples) -> NDArray[np.float64]:
    """Return our pitch minus Praat's, in semitones, for each word that both find voiced."""
    sound = parselmouth.Sound(samples / FULL_SCALE, SAMPLE_RATE)
    pitch = sound.to_pitch(pitch_floor=60, pitch_ceiling=450)
    times, hertz = pitch.xs(), pitch.selected_array["frequency"]
    differences = []
    for word in words:
        voiced = hertz[(times >= word.start) & (times < word.end) & (hertz > 0)]
        if word.pitch_hz and len(voiced):
            differences.append(12 * np.log2(word.pitch_hz / np.median(voiced)))
    return np.array(differences)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        differences = semitones_from_praat(clinic.analyze(path).transcript.words, mix(decode(path)))
        print(f"{path.name}: {np.mean(np.abs(differences) <= 1):.1%} of {len(differences)} words")
