"""Whisper against Parakeet on the interviews, close to the microphone and at 1.5 m.

Its arguments are the folder that holds interviews/, and a folder in which to keep the simulated
rooms and the analyses. Empty that after a change. It takes about 30 minutes of one core.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

import clinic
from clinic.core.analysis import Analysis
from clinic.core.lexicon import is_fragment, is_word
from clinic.core.transcript import Word
from clinic.languages import ENGLISH
from clinic.results import analysis_json
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.channels import mix
from clinic.training.corpora.recordings import read_reference
from clinic.training.evaluation.speech import SpeechScore, _normalise_words, score_speech
from models.speakers import rooms
from tests.benchmarks.rooms import COUNTS, patient_total
from tests.speech.sound import save

MODELS = ("small.en", "parakeet")
DEVELOPMENT = ("CAR0002", "GAS0002", "GAS0007")
FIRST_SEED = 3_000_000  # Beyond those of the other benchmarks' rooms.
ROOMS, SEEDS_PER_ROOM = 3, 100
DISTANCE_METRES, OPENING_SECONDS, LONGEST_REPEAT = 1.5, 150, 3


def analyse(path: Path, model: str, cache: Path) -> Analysis:
    kept = cache / f"{model}-{path.stem}.json"
    if not kept.exists():
        kept.write_bytes(analysis_json.dumps(clinic.analyze(path, asr_model=model)))
    return analysis_json.loads(kept.read_bytes())


def move_to_room(path: Path, room: int, cache: Path) -> Path:
    far = cache / f"{path.stem}far{room}.wav"
    if not far.exists():
        seed = FIRST_SEED + SEEDS_PER_ROOM * room
        seed += (*DEVELOPMENT, *rooms.HELD_OUT_INTERVIEWS).index(path.stem)
        turns = rooms.cut_into_turns(path, analyse(path, MODELS[0], cache).transcript.words)
        save(far, rooms.record_in_room(turns, DISTANCE_METRES, np.random.default_rng(seed)))
    return far


def cut_opening(path: Path, cache: Path) -> Path:
    opening = cache / f"{path.stem}opening.wav"
    if not opening.exists():
        save(opening, mix(decode(path))[: OPENING_SECONDS * SAMPLE_RATE])
    return opening


def list_fluent_words(words: Sequence[Word]) -> list[str]:
    """Leave out fillers, cut-off words and exact repeats, which typists often pass over."""
    whole = [word for word in words if is_word(word.text) and not is_fragment(word.text)]
    fluent: list[str] = []
    for word in _normalise_words(whole):
        if not ENGLISH.is_filled_pause(word.text):
            fluent.append(word.text)
        for length in range(1, LONGEST_REPEAT + 1):
            if fluent[-length:] == fluent[-2 * length : -length]:
                del fluent[-length:]
    return fluent


def print_accuracy(title: str, paths: Sequence[Path], analyses: Sequence[Analysis]) -> None:
    score, fluent_errors, fluent_words = SpeechScore(), 0, 0
    for path, analysis in zip(paths, analyses, strict=True):
        reference = read_reference(path)
        score += score_speech(reference, analysis.transcript)
        true, found = map(list_fluent_words, (reference.words, analysis.transcript.words))
        fluent_errors += Levenshtein.distance(true, found)
        fluent_words += len(true)
    marks = sum(len(analysis.transcript.unintelligible) for analysis in analyses)
    print(
        f"{title}: WER {score.errors / score.words:.3f}, fluent {fluent_errors / fluent_words:.3f};"
        f" words found {score.matched / score.words:.1%};"
        f" fillers {score.fillers.hits} of {score.fillers.true} ({score.fillers.found} written);"
        f" right speaker {score.right_speaker / score.matched:.1%}; {marks} unintelligible;"
        f" speakers {[len(analysis.speakers) for analysis in analyses]},"
        f" {sum(analysis.count_doubtful for analysis in analyses)} in doubt"
    )


def print_drift(title: str, close: Sequence[Analysis], far: Sequence[Analysis]) -> None:
    """Print the summed absolute differences of the patients' counts, over their close counts."""
    differences, totals = Counter[str](), Counter[str]()
    for pair in zip(close, far, strict=True):
        for name, measures in COUNTS.items():
            before, after = (patient_total(each, measures) for each in pair)
            differences[name] += abs(after - before)
            totals[name] += before
    shares = (f"{name} {differences[name] / totals[name]:.1%} of {totals[name]}" for name in COUNTS)
    print(f"{title}: {', '.join(shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--openings", action="store_true", help="also the first 150 s alone")
    parser.add_argument("--models", nargs="+", default=MODELS)
    arguments = parser.parse_args()
    cache = arguments.cache
    cache.mkdir(parents=True, exist_ok=True)
    names = rooms.HELD_OUT_INTERVIEWS if arguments.held_out else DEVELOPMENT
    files = sorted(arguments.data.glob("interviews/*"))
    paths = [path for path in files if path.stem in names and path.suffix != ".txt"]
    moved = [move_to_room(path, room, cache) for room in range(ROOMS) for path in paths]
    places = (paths * ROOMS, moved)
    for model in arguments.models:
        close, far = ([analyse(path, model, cache) for path in own] for own in places)
        print_accuracy(f"{model}, close", paths, close[: len(paths)])
        print_accuracy(f"{model}, far", paths * ROOMS, far)
        print_drift(f"{model}, drift", close, far)
        if arguments.openings:
            openings = ([cut_opening(path, cache) for path in own] for own in places)
            close, far = ([analyse(path, model, cache) for path in own] for own in openings)
            print_drift(f"{model}, drift in the openings", close, far)


if __name__ == "__main__":
    main()
