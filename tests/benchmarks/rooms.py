"""Held-out voices in new simulated rooms: the number of speakers, and the patient's counts.

Its argument is the folder that holds interviews/ and accents/. It takes about 25 minutes.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

import clinic
from clinic.core.analysis import Analysis
from clinic.core.transcript import Word
from clinic.speech.activity import FRAMES_PER_SECOND
from clinic.training.evaluation.speech import count_right_speakers
from models.speakers import rooms
from tests.speech.sound import save

VISITS_OF_EACH_KIND, SECONDS = 8, 100
FIRST_SEED = 1_000_000  # Beyond those of the rooms that the speaker model was fitted in.
COUNTS = {
    "fillers": ("filled_pauses",),
    "repairs": ("repairs",),
    "pauses": ("short_pauses", "long_pauses"),
}


@cache
def clean(path: Path, people: int) -> Analysis:
    return clinic.analyze(path, speakers=people)


def in_room(
    turns: Sequence[rooms.SpokenTurn], distance: float, random: np.random.Generator
) -> Analysis:
    with tempfile.TemporaryDirectory() as folder:
        sound = rooms.record_in_room(turns, distance, random)
        return clinic.analyze(save(Path(folder, "room.wav"), sound))


def words_with_the_right_speaker(turns: Sequence[rooms.SpokenTurn], words: Sequence[Word]) -> int:
    ends = np.cumsum([turn.frames for turn in turns]) / FRAMES_PER_SECOND
    middles = [((word.start or 0) + (word.end or 0)) / 2 for word in words]
    true = [turns[index].speaker for index in np.searchsorted(ends, middles)]
    return count_right_speakers(true, [word.speaker for word in words])


def speakers(cast: rooms.VoicePool) -> None:
    total = Counter[str]()
    kinds = product(range(VISITS_OF_EACH_KIND), (1, 2, 3), rooms.DISTANCES_METRES)
    for seed, (_, people, distance) in enumerate(kinds, FIRST_SEED):
        random = np.random.default_rng(seed)
        turns = cast.visit(people, SECONDS, random)
        analysis = in_room(turns, distance, random)
        is_right, words = len(analysis.speakers) == people, analysis.transcript.words
        total.update(
            visits=1,
            right_number=is_right,
            in_doubt=analysis.count_doubtful,
            wrong_and_not_in_doubt=not (is_right or analysis.in_doubt),
            words=len(words),
            right_speaker=words_with_the_right_speaker(turns, words),
        )
        if analysis.count_doubtful or not is_right:
            found = f"{len(analysis.speakers)} found{', in doubt' * analysis.count_doubtful}"
            print(f"{people} at {distance} m: {found}", flush=True)
    print(dict(total), flush=True)


def patient_total(analysis: Analysis, measures: Sequence[str]) -> int:
    patient = analysis.patient
    assert patient is not None
    return sum(int(patient.measures[name] or 0) for name in measures)


def counts(data: Path, cast: rooms.VoicePool) -> None:
    differences, totals = Counter[str](), Counter[str]()
    paths = [p for p in sorted(data.glob("interviews/*")) if p.suffix != ".txt"]
    paths = [path for path in paths if path.stem in rooms.HELD_OUT_INTERVIEWS]
    for seed, (path, turns) in enumerate(zip(paths, cast.interviews, strict=True), 2 * FIRST_SEED):
        far = in_room(turns, max(rooms.DISTANCES_METRES), np.random.default_rng(seed))
        for name, measures in COUNTS.items():
            before, after = (patient_total(each, measures) for each in (clean(path, 2), far))
            differences[name] += abs(after - before)
            totals[name] += before
            print(f"{path.stem}: {before} {name} close, {after} in the room", flush=True)
    print({name: f"{differences[name] / totals[name]:.1%}" for name in COUNTS}, flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    held_out = rooms.VoicePool.read(
        folder, lambda *each: clean(*each).transcript.words, held_out=True
    )
    counts(folder, held_out)
    speakers(held_out)
