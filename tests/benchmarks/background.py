"""Measure what a broadcast, music and a soft speaker do to real interviews.

    python -m tests.benchmarks.background DATA_DIR

The rules were chosen on each interview's first two minutes; this takes the next two. The words,
speakers and pitch that are recognised in the unmixed sound count as the truth.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import clinic
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Track, mask_of, true_runs
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.channels import mix
from clinic.speech.pitch import Prosody
from clinic.speech.visit_sound import VisitSound
from tests.speech.mixtures import at_level, broadcast, in_room, music, recorded
from tests.speech.sound import save

_EXCERPT = slice(120 * SAMPLE_RATE, 240 * SAMPLE_RATE)
_PAUSE_FRAMES = FRAMES_PER_SECOND // 2
_WRONG_SEMITONES = 2

Signal = NDArray[np.float64]
Stretches = Sequence[tuple[int, int]]


def find_words(samples: Signal) -> tuple[Stretches, NDArray[np.bool_]]:
    """Recognise each word's frames, and mark the samples of the patient's turns."""
    with tempfile.TemporaryDirectory() as folder:
        analysis = clinic.analyze(save(Path(folder, "a.wav"), samples), speakers=2)
    spans = [span for span in analysis.transcript.spans if span]
    is_patient = np.zeros(len(samples), dtype=bool)
    for before, span in pairwise(spans):
        middle = round((before.end + span.start) / 2 * SAMPLE_RATE)
        is_patient[middle:] = analysis.roles[span.speaker] == "patient"
    frames = FRAMES_PER_SECOND
    return [(round(span.start * frames), round(span.end * frames)) for span in spans], is_patient


def make_mixtures(
    samples: Signal,
    is_patient: NDArray[np.bool_],
    readers: Sequence[Path],
    random: np.random.Generator,
) -> Iterator[tuple[str, Signal]]:
    for is_soft, decibels in product((is_patient, ~is_patient), (-12, -18, -24)):
        uneven = samples * np.where(is_soft, 10 ** (decibels / 20), 1)
        yield "one speaker 12 to 24 dB down", uneven
        yield "the same in a room", in_room(uneven, random)
    news = broadcast(readers, len(samples), random)
    for decibels in (-15, -20, -26):
        yield f"a broadcast at {decibels} dB", samples + at_level(news, decibels)
    for decibels in (-8, -14, -20):
        uneven = samples * np.where(is_patient, 10 ** (decibels / 20), 1)
        yield f"a broadcast at -20 dB, the patient at {decibels}", uneven + at_level(news, -20)


def count_set_aside(sound: VisitSound, words: Stretches) -> Counter[str]:
    track = sound.mixed_track()
    silenced = track.gain == 0
    gaps = true_runs(~mask_of(words, len(track.speech)))
    pauses = [(start, end) for start, end in gaps if end - start >= _PAUSE_FRAMES]
    return Counter(
        recordings=1,
        set_aside=int(bool(sound.broadcast)),
        words=len(words),
        words_lost=sum(bool(silenced[start:end].all()) for start, end in words),
        pauses=len(pauses),
        pauses_kept=sum(
            any(to - at >= _PAUSE_FRAMES for at, to in true_runs(~track.speech[start:end]))
            for start, end in pauses
        ),
    )


def count_wrong_pitch(track: Track, clean: Track, words: Stretches) -> int:
    ours, true = Prosody(track), Prosody(clean)
    pairs = ((ours.of(*word)[0], true.of(*word)[0]) for word in words)
    return sum(bool(abs(12 * np.log2(a / b)) > _WRONG_SEMITONES) for a, b in pairs if a and b)


def main(data: Path) -> None:
    readers, random = sorted(data.glob("accents/*.opus")), np.random.default_rng(0)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(data.glob("interviews/*")):
        if path.suffix == ".txt":
            continue
        excerpt = mix(decode(path))[_EXCERPT]
        samples = at_level(excerpt[: len(excerpt) // FRAME * FRAME])
        words, is_patient = find_words(samples)
        for name, mixture in make_mixtures(samples, is_patient, readers, random):
            totals[name].update(count_set_aside(VisitSound(recorded(mixture, random)[None]), words))
        clean = Track.of(recorded(samples, random))
        mixed = recorded(samples + at_level(music(len(samples), random), -12), random)
        totals["music at -12 dB"].update(
            words=len(words),
            wrong_pitch=count_wrong_pitch(VisitSound(mixed[None]).mixed_track(), clean, words),
            without_removal=count_wrong_pitch(Track.of(mixed), clean, words),
        )
    for name, counts in totals.items():
        print(f"{name}: {dict(counts)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
