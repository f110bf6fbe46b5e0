"""Many simulated visits from few simulated rooms.

Playing sound through a room and embedding it is slow. So each room hears an interview and several
other people once, and its visits are drawn from the turns that it heard.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from clinic.core.statements import MAX_SPEAKERS
from clinic.speech.activity import Floats, Track
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.speakers.diarisation import embed_phrases, split_phrases
from models.speakers import rooms
from models.speakers.rooms import SpokenTurn

PEOPLE_SHARES = (0.3, 0.35, 0.28, 0.07)
_ROOM_SECONDS, _SHORTEST_SECONDS = (100, 600), 12  # Of the interview.
_WHOLE_SHARE = 0.3  # Of a room's visits, which have all of its interview.
_READERS, _TALKERS = 4, 2
_RELATIVE_WORDS = (35, 70)
_READERS_ONLY_SHARE = 0.25
_LISTS, _LIST_WORDS = 2, (8, 24)
_LISTS_SHARE, _LISTS_ALONE_SHARE = 0.2, 0.1  # Of visits: beside the patient's talk, and without it.
_SPEED_PERCENTS = (90, 95, 100, 105, 110)


class Phrase(NamedTuple):
    speaker: str
    words: Sequence[WordTiming]
    embedding: Floats


@dataclass(frozen=True)
class Room:
    """The phrases that one microphone heard, turn by turn."""

    interview: list[SpokenTurn]
    readers: list[list[SpokenTurn]]
    talkers: list[list[SpokenTurn]]
    """The remarks of actors from other interviews, who talk where the readers read."""
    lists: list[SpokenTurn]
    """Lone words by one of the interview's speakers, as in a test."""
    embeddings: dict[SpokenTurn, Floats]
    """Those of each turn's phrases, as (phrase, dimension)."""

    def phrases_of(self, turns: Sequence[SpokenTurn]) -> list[Phrase]:
        """List the phrases of a visit that consists of these turns."""
        return [
            Phrase(speaker, words, embedding)
            for (speaker, words), embedding in zip(
                _split_turns(turns),
                np.concatenate([self.embeddings[turn] for turn in turns]),
                strict=True,
            )
        ]

    def draw_visit(self, random: Generator) -> list[Phrase]:
        """Draw a visit of one to four people."""
        people = int(random.choice(MAX_SPEAKERS, p=PEOPLE_SHARES)) + 1
        if random.random() < _READERS_ONLY_SHARE:
            readers = [self.readers[n] for n in random.permutation(len(self.readers))]
            return self.phrases_of(rooms.interleave_readers(readers[:people]))
        turns = self.interview
        if random.random() > _WHOLE_SHARE:
            seconds = _draw_log_uniform(_SHORTEST_SECONDS, _ROOM_SECONDS[1] / 2, random)
            turns = rooms.excerpt(turns, seconds, random)
        chance = random.random()
        if chance < _LISTS_ALONE_SHARE:
            turns = [turn for turn in turns if turn.speaker != self.lists[0].speaker]
        if chance < _LISTS_ALONE_SHARE + _LISTS_SHARE:
            turns = rooms.insert_relative(turns, self.lists, random)
        if people == 1:
            speaker = turns[random.integers(len(turns))].speaker
            turns = [turn for turn in turns if turn.speaker == speaker]
        relatives = [*self.readers[:_TALKERS], *self.talkers]
        for number in random.permutation(len(relatives))[: max(people - 2, 0)]:
            turns = rooms.insert_relative(turns, relatives[number], random)
        return self.phrases_of(turns)


def count_words(visit: Sequence[Phrase]) -> Counter[str]:
    return Counter(phrase.speaker for phrase in visit for _ in phrase.words)


def simulate_room(
    pool: rooms.VoicePool,
    interview: Sequence[SpokenTurn],
    readers: Sequence[list[SpokenTurn]],
    distance: float | None,
    random: Generator,
    *,
    retuned: bool = False,
) -> Room:
    """Play part of the interview, some of these readers and other actors through a new room.

    If `retuned`, each voice is played at a speed of its own, and so sounds like someone else.
    """
    words = int(random.integers(*_RELATIVE_WORDS))
    chosen = random.permutation(len(readers))[:_READERS]
    patient = interview[int(random.integers(2))].speaker
    side = [turn for turn in interview if turn.speaker == patient]
    cast = [
        rooms.excerpt(interview, _draw_log_uniform(*_ROOM_SECONDS, random), random),
        *(rooms.first_words(readers[n], int(random.integers(*_RELATIVE_WORDS))) for n in chosen),
        *pool.draw_talkers(interview, words, random)[:_TALKERS],
        [rooms.list_of_words(side, int(n), random) for n in random.integers(*_LIST_WORDS, _LISTS)],
    ]
    if retuned:
        names = sorted({turn.speaker for turn in chain(*cast)})
        percents = {name: int(random.choice(_SPEED_PERCENTS)) for name in names}
        cast = [[rooms.change_speed(turn, percents[turn.speaker]) for turn in own] for own in cast]
    turns = list(chain(*cast))
    track = replace(Track.empty(), samples=rooms.record_in_room(turns, distance, random))
    embeddings = embed_phrases(track, [(w[0].start, w[-1].end) for _, w in _split_turns(turns)])
    ends = list(accumulate(len(split_phrases(turn.words)) for turn in turns))
    by_turn = dict(zip(turns, np.split(embeddings, ends[:-1]), strict=True))
    return Room(cast[0], cast[1 : 1 + _READERS], cast[1 + _READERS : -1], cast[-1], by_turn)


def _split_turns(turns: Sequence[SpokenTurn]) -> Iterator[tuple[str, Sequence[WordTiming]]]:
    """Yield each phrase's speaker and words, timed as the turns follow one another."""
    words, _ = rooms.words_of(turns)
    first = 0
    for turn in turns:
        own = words[first : first + len(turn.words)]
        yield from ((turn.speaker, own[part]) for part in split_phrases(own))
        first += len(turn.words)


def _draw_log_uniform(low: float, high: float, random: Generator) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))
