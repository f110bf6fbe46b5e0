"""Score real people's animal lists from sound, as synthetic voices say them across a room.

    pip install piper-tts
    python -m tests.benchmarks.spoken_lists DATA_DIR CACHE_DIR [--held-out]

Each list's first minute is spoken at its real times, after an examiner's instruction. Its score
from sound is compared with that of the typed list. CACHE_DIR keeps the recordings and their
analyses; delete the analyses after a change. Each half takes about two minutes of one core.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal

import clinic
from clinic.core.administrations import Mark
from clinic.core.scores import ScoredTest
from clinic.results import analysis_json
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats
from clinic.speech.audio import SAMPLE_RATE
from clinic.speech.recognisers.timing import WordTiming
from models.speakers import rooms
from sample_data import make_consultation as piper
from tests.benchmarks.fluency_lists import mark_lists
from tests.speech.sound import save

FIRST_SEED = 4_000_000  # Beyond those of the other benchmarks' rooms.
MINUTE_S, BETWEEN_TURNS_S = 60, 0.6
VOICES = list(piper.VOICES.values())
OPENING = (
    ("examiner", "How has your memory been?"),
    ("patient", "Not too bad, but I forget where I put my keys."),
    ("examiner", "Now name as many animals as you can. You have one minute."),
)
CLOSING = "Thank you, stop there."
SILENT_SHARE = 0.02  # Of a clip's peak. Piper's clips begin and end with sound fainter than this.

TimedList = list[tuple[float, str]]
"""Each answer, after the seconds from the start of the minute to its own start."""


def read_first_minutes(data: Path) -> dict[str, TimedList]:
    """Return the first minute of each person's animals, in the order of their codes."""
    lists: dict[str, TimedList] = defaultdict(list)
    with (data / "fluency" / "nour2023.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["category"] == "animals" and float(row["seconds"]) < MINUTE_S:
                lists[row["id"]].append((float(row["seconds"]), row["item"]))
    return dict(sorted(lists.items()))


load_voice = cache(piper.load_voice)


def synthesise(voice: str, text: str) -> Floats:
    sound = signal.resample_poly(piper.speak(load_voice(voice), text), SAMPLE_RATE, piper.RATE)
    audible = np.flatnonzero(np.abs(sound) > SILENT_SHARE * np.abs(sound).max())
    return np.asarray(sound[max(audible[0] - FRAME, 0) : audible[-1] + FRAME], np.float32)


synthesise_once = cache(synthesise)


def make_turn(speaker: str, sound: Floats, seconds: float = 0) -> rooms.SpokenTurn:
    """Make a turn of a sound, with silence after it if it is to last longer."""
    spoken = len(sound) // FRAME + 1
    frames = max(spoken, round(seconds * FRAMES_PER_SECOND))
    padded = np.pad(sound, (0, frames * FRAME - len(sound)))
    return rooms.SpokenTurn(speaker, padded, [WordTiming("", 0, spoken, 0)])


def record_list(number: int, answers: TimedList, path: Path) -> None:
    """Record one visit. An answer that would overlap the one before it waits for its end."""
    voices = {
        "patient": VOICES[number % len(VOICES)],
        "examiner": VOICES[(number + 1) % len(VOICES)],
    }
    turns = []
    for speaker, text in OPENING:
        sound = synthesise_once(voices[speaker], text)
        gap_s = answers[0][0] if text == OPENING[-1][1] else BETWEEN_TURNS_S
        turns.append(make_turn(speaker, sound, len(sound) / SAMPLE_RATE + gap_s))
    clock_s = answers[0][0]
    following = [*(seconds for seconds, _ in answers[1:]), MINUTE_S + 1]
    for (_, answer), next_s in zip(answers, following, strict=True):
        sound = synthesise(voices["patient"], f"{answer.capitalize()}.")
        turns.append(make_turn("patient", sound, next_s - clock_s))
        clock_s += turns[-1].frames / FRAMES_PER_SECOND
    turns.append(make_turn("examiner", synthesise_once(voices["examiner"], CLOSING), 3))
    distance = rooms.DISTANCES_METRES[number // 2 % len(rooms.DISTANCES_METRES)]
    save(path, rooms.record_in_room(turns, distance, np.random.default_rng(FIRST_SEED + number)))


def score_recording(path: Path) -> ScoredTest | None:
    """Return the animal test that clinic finds in a recording with its default settings."""
    kept = path.with_suffix(".json")
    if not kept.exists():
        kept.write_bytes(analysis_json.dumps(clinic.analyze(path)))
    scores = analysis_json.loads(kept.read_bytes()).scores
    return next((score for score in scores if score.test.cue == "animals"), None)


def print_totals(pairs: Sequence[tuple[int, ScoredTest | None]]) -> None:
    """Compare each typed list's score with the test that was found in its recording."""
    found = [(right, score) for right, score in pairs if score]
    misses = [abs(s.provisional - right) for right, s in found if s.provisional is not None]
    given = [abs(s.correct - right) for right, s in found if s.correct is not None]
    print(f"{len(pairs)} lists, with {sum(right for right, _ in pairs)} correct answers")
    for label, own in (("Marked", misses), ("Scored without a question", given)):
        print(f"{label}: {len(own)}; exact {own.count(0)}, within one {sum(n <= 1 for n in own)}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score real animal lists from synthetic sound.")
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--held-out", action="store_true", help="the half that is not for tuning")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    pairs = []
    for number, (person, answers) in enumerate(read_first_minutes(arguments.data).items()):
        if number % 2 != arguments.held_out:
            continue
        path = arguments.cache / f"{person}.wav"
        if not path.exists():
            record_list(number, answers, path)
        typed = mark_lists({person: [answer for _, answer in answers]}, "animals")
        pairs.append((sum(each.mark is Mark.CORRECT for each in typed), score_recording(path)))
    print_totals(pairs)


if __name__ == "__main__":
    main()
