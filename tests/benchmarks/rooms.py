"""Held-out voices at 1.5 m in new simulated rooms: how many speak, and who said each word.

    python -m tests.benchmarks.rooms DATA_DIR CACHE_DIR

Each room hears a whole interview with the remarks of several relatives, and is recognised once.
A visit is the interview, or its opening, with the words of one relative or of none. CACHE_DIR
keeps the recognised words.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clinic.core.analysis import Analysis
from clinic.speech.activity import FRAMES_PER_SECOND, Track
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.speakers.diarisation import assign_speakers
from clinic.training.evaluation.speech import count_right_speakers
from models.recognised import recognised_words
from models.speakers import rooms
from tests.speech.sound import save

ROOMS, READERS_IN_A_ROOM, RELATIVE_WORDS = 3, 6, 50
DISTANCE_METRES, OPENING_SECONDS = 1.5, 150
FIRST_SEED = 1_000_000  # Beyond those of the rooms that the speaker model was fitted in.
COUNTS = {
    "fillers": ("filled_pauses",),
    "repairs": ("repairs",),
    "pauses": ("short_pauses", "long_pauses"),
}


class HeardRoom(NamedTuple):
    track: Track
    words: list[WordTiming]
    speakers: list[str]
    """Who truly said each word."""
    relatives: list[str]


def patient_total(analysis: Analysis, measures: Sequence[str]) -> int:
    patient = analysis.patient
    assert patient is not None
    return sum(int(patient.measures[name] or 0) for name in measures)


def hear_room(pool: rooms.VoicePool, number: int, cache: Path) -> HeardRoom:
    random = np.random.default_rng(FIRST_SEED + number)
    turns = pool.interviews[number % len(pool.interviews)]
    readers = pool.readers[number * READERS_IN_A_ROOM :][:READERS_IN_A_ROOM]
    relatives = [rooms.first_words(reader, RELATIVE_WORDS) for reader in readers]
    relatives += pool.draw_talkers(turns, RELATIVE_WORDS, random)
    for remarks in relatives:
        turns = rooms.insert_relative(turns, remarks, random)
    sound = rooms.record_in_room(turns, DISTANCE_METRES, random)
    heard = recognised_words(save(cache / f"room{number}.wav", sound), cache, 1)
    words = list(map(WordTiming.of, heard))
    ends = np.cumsum([turn.frames for turn in turns])
    speakers = [turns[n].speaker for n in np.searchsorted(ends, [w.start + 1 for w in words])]
    names = [remarks[0].speaker for remarks in relatives]
    return HeardRoom(replace(Track.empty(), samples=sound), words, speakers, names)


def draw_visits(room: HeardRoom) -> Iterator[tuple[str, str | None, list[int]]]:
    """Yield each visit's kind, its relative if it has one, and the positions of its words."""
    said = list(enumerate(room.speakers))
    whole = [n for n, speaker in said if speaker not in room.relatives]
    opening = [n for n in whole if room.words[n].start < OPENING_SECONDS * FRAMES_PER_SECOND]
    for length, interview in (("whole", whole), ("opening", opening)):
        yield f"{length}, two people", None, interview
        for relative in room.relatives:
            kind = "talks" if relative.startswith("actor") else "reads"
            remarks = [n for n, speaker in said if speaker == relative]
            yield f"{length}, a relative who {kind}", relative, sorted(interview + remarks)


def score_visit(room: HeardRoom, relative: str | None, positions: Sequence[int]) -> Counter[str]:
    true = np.array([room.speakers[n] for n in positions])
    labels, doubtful, _ = assign_speakers(room.track, [room.words[n] for n in positions])
    is_right = len(set(labels)) == len(set(true))
    if relative:  # They have a speaker of their own if each holds most of the other's words.
        usual = labels == np.bincount(labels[true == relative]).argmax()
        shared = (usual & (true == relative)).sum()
        is_right = 2 * shared > max(usual.sum(), (true == relative).sum())
    return Counter(
        visits=1,
        right=int(is_right),
        asked=int(doubtful),
        wrong_and_not_asked=int(not (is_right or doubtful)),
        words=len(positions),
        right_speaker=count_right_speakers(true.tolist(), labels.tolist()),
    )


def main(data: Path, cache: Path) -> None:
    pool = rooms.VoicePool.read(data, cache, held_out=True)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for number in range(ROOMS):
        room = hear_room(pool, number, cache)
        for kind, relative, positions in draw_visits(room):
            totals[kind].update(score_visit(room, relative, positions))
    for kind, counts in totals.items():
        print(f"{kind}: {dict(counts)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
