"""Measure what a broadcast, music and a soft speaker do to real conversations.

    python -m tests.benchmarks.background DATA_DIR CACHE_DIR [--held-out]

The voices are real, and the rooms, the music and the mixing are synthetic. The true words are AMI's
own, and otherwise those that are recognised in the unmixed sound, which CACHE_DIR keeps.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from clinic.core.transcript import Word
from clinic.speech.activity import FRAME, FRAMES_PER_SECOND, Track, mask_of, true_runs
from clinic.speech.audio import FULL_SCALE, decode
from clinic.speech.channels import mix
from clinic.speech.pitch import Prosody
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.visit_sound import VisitSound
from clinic.training.corpora.recordings import read_reference
from models.recognised import recognised_words
from models.speakers import rooms
from tests.speech.mixtures import at_level, broadcast, in_room, music, recorded

SOFT_DB, BROADCAST_DB, MUSIC_DB = (-10, -18, -25), (-15, -20, -26), -12
EXCERPT_SECONDS, EXCERPTS_OF_AN_INTERVIEW = 80, 2
_PAUSE_FRAMES = FRAMES_PER_SECOND // 2
_WRONG_SEMITONES = 2

Signal = NDArray[np.float64]


@dataclass(frozen=True)
class Talk:
    """A conversation, with the sound of the speaker who may be turned down kept apart."""

    others: Signal
    chosen: Signal
    words: Sequence[WordTiming]

    @classmethod
    def of(cls, sound: Signal, words: Sequence[WordTiming], is_chosen: Sequence[bool]) -> "Talk":
        """Divide one microphone's sound. Speech over another speaker stays with the others."""
        frames = len(sound) // FRAME
        middles = [(word.start + word.end) / 2 for word in words]
        gaps = [(words[n].end + words[n + 1].start) / 2 for n in range(len(words) - 1)]
        cuts = np.maximum.accumulate(np.maximum(gaps, middles[:-1]))
        own = np.array(is_chosen)[np.searchsorted(cuts, np.arange(frames))]
        others = (w for w, chosen in zip(words, is_chosen, strict=True) if not chosen)
        own &= ~mask_of([(word.start, word.end) for word in others], frames)
        sound, share = at_level(sound[: frames * FRAME]), np.repeat(own, FRAME)
        return cls(sound * ~share, sound * share, words)

    @classmethod
    def of_turns(cls, turns: Sequence[rooms.SpokenTurn], speaker: str) -> "Talk":
        words, speakers = rooms.words_of(turns)
        sound = np.concatenate([turn.sound for turn in turns]) * FULL_SCALE
        return cls.of(sound, words, [each == speaker for each in speakers])

    def mixed(self, decibels: float = 0) -> Signal:
        """Mix the speakers, with the chosen one so much louder than they were."""
        return self.others + self.chosen * 10 ** (decibels / 20)


def read_calls(data: Path, cache: Path) -> Iterator[Talk]:
    for number, path in enumerate(sorted(data.glob("calls/*.flac"))):
        sides = [at_level(side) for side in decode(path)]
        words = list(map(WordTiming.of, recognised_words(path, cache)))
        yield Talk(sides[number % 2], sides[1 - number % 2], words)


def read_meetings(data: Path) -> Iterator[Talk]:
    """Read AMI's uncut clips, and choose the speaker with the second most words."""
    for path in sorted(data.glob("ami/*30s.flac")):
        words: list[Word] = read_reference(path).words
        chosen, _ = Counter(word.speaker for word in words).most_common(2)[-1]
        timings = list(map(WordTiming.of, words))
        sound = mix(decode(path)).astype(np.float64)
        yield Talk.of(sound, timings, [word.speaker == chosen for word in words])


def draw_interviews(pool: rooms.VoicePool, random: Generator) -> Iterator[tuple[Talk, Talk]]:
    """Draw excerpts with one side chosen, each also with a reader as the chosen relative."""
    for interview, side in product(pool.interviews, range(EXCERPTS_OF_AN_INTERVIEW)):
        turns = rooms.excerpt(interview, EXCERPT_SECONDS, random)
        reader = pool.readers[random.integers(len(pool.readers))]
        with_relative = rooms.insert_relative(turns, rooms.at_level_of(reader, turns), random)
        yield (
            Talk.of_turns(turns, interview[side % 2].speaker),
            Talk.of_turns(with_relative, reader[0].speaker),
        )


def make_mixtures(
    data: Path, cache: Path, random: Generator, *, held_out: bool
) -> Iterator[tuple[str, Signal, Talk]]:
    pool = rooms.VoicePool.read(data, cache, held_out=held_out)
    interviews, relatives = zip(*draw_interviews(pool, random), strict=True)
    others = [*read_calls(data, cache), *read_meetings(data)][held_out::2]
    for talk, decibels in product([*interviews, *relatives, *others], SOFT_DB):
        yield "no broadcast, one speaker soft", talk.mixed(decibels), talk
        reverberant = in_room(talk.mixed(decibels), random, rt60=random.uniform(0.3, 0.9))
        yield "the same in a room", reverberant, talk

    readers = sorted(data.glob("accents/*.opus"))
    (meeting,) = decode(next(data.glob("ami/ES2002a*.flac")))
    for talk, with_relative in zip(interviews, relatives, strict=True):
        news = broadcast(readers, len(with_relative.others), random)
        yield "a relative as soft", with_relative.mixed(-20) + at_level(news, -20), with_relative
        news = news[: len(talk.others)]
        for decibels in BROADCAST_DB:
            yield f"news at {decibels} dB", talk.mixed() + at_level(news, decibels), talk
        for decibels in (-8, -14, -20):
            mixture = talk.mixed(decibels) + at_level(news, -20)
            yield f"news at -20 dB, one speaker at {decibels}", mixture, talk
        start = random.integers(len(meeting) - len(news))
        talk_show = in_room(meeting[start : start + len(news)], random)
        yield "a talk show at -20 dB", talk.mixed() + at_level(talk_show, -20), talk
        yield "music", talk.mixed() + at_level(music(len(news), random), MUSIC_DB), talk


def count_set_aside(sound: VisitSound, words: Sequence[WordTiming]) -> Counter[str]:
    track = sound.mixed_track()
    silenced, stretches = track.gain == 0, [(w.start, w.end) for w in words if w.end > w.start]
    gaps = true_runs(~mask_of(stretches, len(track.speech)))
    pauses = [(start, end) for start, end in gaps if end - start >= _PAUSE_FRAMES]
    lost = sum(bool(silenced[start:end].all()) for start, end in stretches)
    return Counter(
        recordings=1,
        set_aside=int(bool(sound.broadcast)),
        asked=int(sound.may_hide_speaker),
        words=len(stretches),
        lost=lost,
        lost_unasked=0 if sound.may_hide_speaker else lost,
        undetected=sum(not track.speech[start:end].any() for start, end in stretches) - lost,
        pauses=len(pauses),
        pauses_kept=sum(
            any(to - at >= _PAUSE_FRAMES for at, to in true_runs(~track.speech[start:end]))
            for start, end in pauses
        ),
    )


def count_wrong_pitch(track: Track, clean: Track, words: Sequence[WordTiming]) -> int:
    ours, true = Prosody(track), Prosody(clean)
    pairs = ((ours.of(w.start, w.end)[0], true.of(w.start, w.end)[0]) for w in words)
    return sum(bool(abs(12 * np.log2(a / b)) > _WRONG_SEMITONES) for a, b in pairs if a and b)


def main(data: Path, cache: Path, *, held_out: bool) -> None:
    random = np.random.default_rng(int(held_out))
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, mixture, talk in make_mixtures(data, cache, random, held_out=held_out):
        sound = VisitSound(recorded(mixture, random)[None])
        if name != "music":
            totals[name].update(count_set_aside(sound, talk.words))
            continue
        clean = Track.of(recorded(talk.mixed(), random))
        totals[name].update(
            words=len(talk.words),
            wrong_pitch=count_wrong_pitch(sound.mixed_track(), clean, talk.words),
            without_removal=count_wrong_pitch(Track.of(sound.mixed()), clean, talk.words),
        )
    for name, counts in totals.items():
        print(f"{name}: {dict(counts)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    main(arguments.data, arguments.cache, held_out=arguments.held_out)
