"""Simulated consulting rooms: close recordings as one phone on the desk would have heard them.

The voices are real. The rooms, the noise, and each visit's mix of people are synthetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest
from pathlib import Path

import numpy as np
import pyroomacoustics
from numpy.random import Generator
from scipy import signal

from clinic.core.transcript import Word
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Floats
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE, Samples, decode
from clinic.speech.channels import mix
from clinic.speech.recognisers.timing import WordTiming
from models.recognised import recognised_words

HELD_OUT_INTERVIEWS = ("CAR0001", "GAS0001", "MSK0001")
"""The interviews that are kept out of all tuning, as is every fourth reader."""
ACTORS = {
    "CAR0002": "AB",
    "GAS0002": "BA",
    "GAS0007": "CD",
    "CAR0001": "BE",
    "GAS0001": "FC",
    "MSK0001": "AB",
}
"""A letter for each interview's first and second speaker. The corpus doesn't name its actors, but
two speakers' mean voice embeddings have a cosine of either over 0.93 or under 0.87."""
DISTANCES_METRES = (0.7, 1.5)
_HELD_OUT_READER_STRIDE = 4

# The ranges from which a room is drawn.
_SMALLEST_METRES, _LARGEST_METRES = (3.6, 3.0, 2.4), (5.5, 4.5, 3.0)
_REVERBERATION_SECONDS = (0.3, 0.6)  # RT60.
_NOISE_UNDER_SPEECH_DB = (15, 25)
_DESK_METRES, _MOUTH_METRES, _WALL_CLEARANCE_METRES = 0.8, 1.2, 0.2
_MAX_REFLECTIONS = 30  # Later ones are fainter than the noise.
_FIDGET_METRES, _POSTURES = 0.08, 2  # People shift in their seats between turns.
_LEVEL_SPREAD_DB = 4  # Each speaker is up to this much louder or softer.
_SPEECH_RMS = 0.05
_LONE_WORD_FRAMES, _LIST_GAP_FRAMES = 19, (20, 75)
_NOISE_POLE = 0.7  # Ventilation and traffic are stronger at low frequencies.


@dataclass(frozen=True, eq=False)
class SpokenTurn:
    """What one person said in one go, close to a microphone."""

    speaker: str
    sound: Floats
    words: Sequence[WordTiming]
    """The word times, in frames from the start of `sound`."""

    @property
    def frames(self) -> int:
        return len(self.sound) // FRAME


@dataclass(frozen=True)
class VoicePool:
    """The recordings that visits are made of: either those for tuning, or those held out."""

    interviews: list[list[SpokenTurn]]
    readers: list[list[SpokenTurn]]
    """Each reader's sentences."""

    @classmethod
    def read(cls, data: Path, cache: Path, *, held_out: bool) -> "VoicePool":
        """Read the recordings. Their recognised words are kept in the folder `cache`."""
        interviews = [
            _read_interview(path, cache)
            for path in sorted((data / "interviews").iterdir())
            if path.suffix != ".txt" and (path.stem in HELD_OUT_INTERVIEWS) == held_out
        ]
        readers = [
            cut_into_turns(path, recognised_words(path, cache, 1), by_sentence=True)
            for number, path in enumerate(sorted((data / "accents").glob("*.opus")))
            if (number % _HELD_OUT_READER_STRIDE == 0) == held_out
        ]
        return cls(interviews, readers)

    def draw_talkers(
        self, interview: Sequence[SpokenTurn], words: int, random: Generator
    ) -> list[list[SpokenTurn]]:
        """Draw so many words of talk from each actor who isn't in this interview, in any order."""
        sides: dict[str, list[SpokenTurn]] = {}
        for other in self.interviews:
            for turn in other:
                sides.setdefault(turn.speaker, []).append(turn)
        absent = sorted(sides.keys() - {turn.speaker for turn in interview})
        talkers = []
        for speaker in random.permutation(absent):
            side = sides[speaker]
            first = random.integers(len(side))
            talkers.append(first_words([*side[first:], *side[:first]], words))
        return talkers


def _read_interview(path: Path, cache: Path) -> list[SpokenTurn]:
    turns = cut_into_turns(path, recognised_words(path, cache, 2))
    first, second = tuple(ACTORS[path.stem])
    return [
        replace(turn, speaker=f"actor {first if turn.speaker == turns[0].speaker else second}")
        for turn in turns
    ]


def cut_into_turns(
    path: Path, words: Sequence[Word], *, by_sentence: bool = False
) -> list[SpokenTurn]:
    """Cut a recording into turns, in the middle of the silence between each two."""
    sound = (mix(decode(path)) / FULL_SCALE).astype(np.float32)
    timings = [WordTiming.of(word) for word in words]
    starts = [
        n
        for n, (before, word) in enumerate(pairwise(words), 1)
        if before.speaker != word.speaker or (by_sentence and before.text[-1] in ".?!:")
    ]
    cuts = [0, *((timings[n - 1].end + timings[n].start) // 2 for n in starts), len(sound) // FRAME]
    return [
        SpokenTurn(
            f"{path.stem} {words[first].speaker}",
            sound[start * FRAME : end * FRAME],
            _shifted(timings[first:stop], -start),
        )
        for (first, stop), (start, end) in zip(
            pairwise([0, *starts, len(words)]), pairwise(cuts), strict=True
        )
    ]


def _shifted(words: Sequence[WordTiming], frames: int) -> list[WordTiming]:
    return [replace(word, start=word.start + frames, end=word.end + frames) for word in words]


def excerpt(turns: Sequence[SpokenTurn], seconds: float, random: Generator) -> list[SpokenTurn]:
    """Draw two or more turns in a row that last just over `seconds`, or all if too short."""
    starts = np.cumsum([0, *(turn.frames for turn in turns)]) / FRAMES_PER_SECOND
    first = int(random.integers(max(np.searchsorted(starts, starts[-1] - seconds) - 1, 1)))
    stop = int(np.searchsorted(starts, starts[first] + seconds))
    return list(turns[first : max(stop, first + 2)])


def first_words(turns: Sequence[SpokenTurn], count: int) -> list[SpokenTurn]:
    """Keep the turns up to this many words, and cut the last one off there."""
    kept = []
    for turn in turns:
        if len(turn.words) > count:
            cut = (turn.words[count - 1].end + turn.words[count].start) // 2
            turn = SpokenTurn(turn.speaker, turn.sound[: cut * FRAME], turn.words[:count])
        kept.append(turn)
        count -= len(turn.words)
        if not count:
            break
    return kept


def list_of_words(turns: Sequence[SpokenTurn], count: int, random: Generator) -> SpokenTurn:
    """Cut long words out of one person's turns, and space them like answers in a fluency test."""
    said = [(turn, word) for turn in turns for word in turn.words]
    long = [(turn, word) for turn, word in said if word.end - word.start >= _LONE_WORD_FRAMES]
    pieces, words, start = [], [], 0
    for number in random.permutation(len(long))[:count]:
        turn, word = long[number]
        frames, silence = word.end - word.start, int(random.integers(*_LIST_GAP_FRAMES))
        pieces.append(
            np.pad(turn.sound[word.start * FRAME : word.end * FRAME], (0, silence * FRAME))
        )
        text = word.text.rstrip(".,?!") + str(random.choice([",", "."]))
        words.append(WordTiming(text, start, start + frames, 0))
        start += frames + silence
    return SpokenTurn(turns[0].speaker, np.concatenate(pieces), words)


def insert_relative(
    turns: Sequence[SpokenTurn], remarks: Sequence[SpokenTurn], random: Generator
) -> list[SpokenTurn]:
    """Insert a relative's remarks between the turns, in their order."""
    places = np.sort(random.integers(1, len(turns) + 1, len(remarks)))
    joined = list(turns)
    for place, remark in zip(places[::-1], remarks[::-1], strict=True):
        joined.insert(place, remark)
    return joined


def at_level_of(turns: Sequence[SpokenTurn], others: Sequence[SpokenTurn]) -> list[SpokenTurn]:
    """Make the turns as loud as the others."""
    gain = _word_amplitude(others) / _word_amplitude(turns)
    return [replace(turn, sound=turn.sound * gain) for turn in turns]


def interleave_readers(readers: Sequence[Sequence[SpokenTurn]]) -> list[SpokenTurn]:
    """Take one sentence from each reader in turn."""
    return [turn for one_each in zip_longest(*readers) for turn in one_each if turn]


def change_speed(turn: SpokenTurn, percent: int) -> SpokenTurn:
    """Play the turn at this percentage of its speed, so that it sounds like someone else."""
    sound = signal.resample_poly(turn.sound, 100, percent).astype(np.float32)
    frames = len(sound) // FRAME
    words = (
        replace(w, start=w.start * 100 // percent, end=min(w.end * 100 // percent, frames))
        for w in turn.words
    )
    return SpokenTurn(turn.speaker, sound[: frames * FRAME], [w for w in words if w.end > w.start])


def words_of(turns: Sequence[SpokenTurn]) -> tuple[list[WordTiming], list[str]]:
    """Return the words, timed as `record_in_room` joins the turns, and who said each."""
    words, speakers, start = [], [], 0
    for turn in turns:
        words += _shifted(turn.words, start)
        speakers += [turn.speaker] * len(turn.words)
        start += turn.frames
    return words, speakers


def record_in_room(
    turns: Sequence[SpokenTurn], distance: float | None, random: Generator
) -> Samples:
    """Record the turns in a new room, `distance` metres from the microphone. None is no room."""
    by_speaker = groupby(sorted(turns, key=lambda turn: turn.speaker), lambda turn: turn.speaker)
    gains = {name: _gain(list(own), random) for name, own in by_speaker}
    responses = [[np.ones(1, np.float32)]] * len(gains)
    if distance:
        responses = _impulse_responses(len(gains), distance, random)
    postures = dict(zip(gains, responses, strict=True))

    sound, start = np.zeros(FRAME * sum(turn.frames for turn in turns), np.float32), 0
    for turn in turns:
        response = postures[turn.speaker][random.integers(len(postures[turn.speaker]))]
        heard = signal.oaconvolve(turn.sound * gains[turn.speaker], response)[: len(sound) - start]
        sound[start : start + len(heard)] += heard
        start += FRAME * turn.frames
    sound *= _SPEECH_RMS / sound.std()
    if distance:
        noise = signal.lfilter([1], [1, -_NOISE_POLE], random.standard_normal(len(sound)))
        level = _SPEECH_RMS * 10 ** (-random.uniform(*_NOISE_UNDER_SPEECH_DB) / 20)
        sound += noise * level / noise.std()
    return np.asarray(np.clip(sound, -1, 1) * (FULL_SCALE - 1), dtype=np.int16)


def _gain(turns: Sequence[SpokenTurn], random: Generator) -> float:
    """Draw a factor that brings one speaker to about the same level as any other."""
    decibels = random.uniform(-_LEVEL_SPREAD_DB, _LEVEL_SPREAD_DB)
    return float(10 ** (decibels / 20) / _word_amplitude(turns))


def _word_amplitude(turns: Sequence[SpokenTurn]) -> float:
    words = [turn.sound[w.start * FRAME : w.end * FRAME] for turn in turns for w in turn.words]
    return float(np.concatenate(words).std())


def _impulse_responses(people: int, distance: float, random: Generator) -> list[list[Floats]]:
    """Simulate the response from each person's postures to the microphone, less the delay."""
    size = random.uniform(_SMALLEST_METRES, _LARGEST_METRES)
    absorption, order = pyroomacoustics.inverse_sabine(
        random.uniform(*_REVERBERATION_SECONDS), size
    )
    room = pyroomacoustics.ShoeBox(
        size,
        SAMPLE_RATE,
        materials=pyroomacoustics.Material(absorption),
        max_order=min(order, _MAX_REFLECTIONS),
    )
    microphone = np.array([*(size[:2] * random.uniform(0.4, 0.6, 2)), _DESK_METRES])
    room.add_microphone(microphone)
    # In half of the rooms all speak from one seat, so that only their voices tell them apart.
    seats = people if random.random() < 0.5 else 1
    across = np.sqrt(distance**2 - (_MOUTH_METRES - _DESK_METRES) ** 2)
    for angle in random.uniform(0, 2 * np.pi, seats):
        seat = [
            *(microphone[:2] + across * np.array([np.cos(angle), np.sin(angle)])),
            _MOUTH_METRES,
        ]
        for shift in random.normal(0, _FIDGET_METRES, (_POSTURES, 3)):
            mouth = np.clip(seat + shift, _WALL_CLEARANCE_METRES, size - _WALL_CLEARANCE_METRES)
            room.add_source(mouth)
    room.compute_rir()
    delay = int(distance / room.c * SAMPLE_RATE)
    responses = [np.asarray(each[delay:], np.float32) for each in room.rir[0]]
    return [responses[n % seats * _POSTURES :][:_POSTURES] for n in range(people)]
