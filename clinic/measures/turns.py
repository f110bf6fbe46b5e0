"""Who holds the floor when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

from msgspec import Struct

from clinic.core.lexicon import is_unintelligible
from clinic.core.transcript import Span, TaggedTranscript, Word

SILENCE_SECONDS = 0.5
_SURELY_NO_SILENCE = SILENCE_SECONDS - 0.001  # Whatever the rounding.
_NO_WORD = -1  # The position of speech without words.
_OVERLAP_SECONDS = 0.1  # Less is within the error of word times.


class Sound(Struct, gc=False):
    """One speaker's words, one after another without a silence; or speech without words."""

    start: float
    end: float
    speaker: str
    words: list[int]


@dataclass
class Turn:
    """The words that one speaker says while holding the floor."""

    speaker: str
    words: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Timeline:
    """One unbroken stretch of a conversation. Without word times it has only turns."""

    turns: list[Turn]
    sounds: list[Sound] = field(default_factory=list)
    stretches: list[Span] = field(default_factory=list)
    """Each speaker's speech, joined across gaps too short to be silences."""
    overlaps: int = 0

    @property
    def seconds(self) -> float:
        return max(s.end for s in self.stretches) - self.stretches[0].start if self.stretches else 0


def build_timeline(transcript: TaggedTranscript, positions: Sequence[int]) -> Timeline:
    """Lay out in time the words at `positions`, which follow one another in the transcript."""
    sounds = _find_sounds(transcript, positions) if transcript.has_word_times else []
    if not sounds:
        return Timeline(_join_turns((transcript.words[i].speaker, [i]) for i in positions))

    stretches = _join_sounds(sounds)
    floor: list[tuple[Span, list[int]]] = []
    overlaps, latest = 0, Span(0, 0)
    for span, words in stretches:
        if span.speaker != latest.speaker and span.overlap(latest) >= _OVERLAP_SECONDS:
            overlaps += 1
        if span.end > latest.end:  # What is said wholly during another's speech takes no turn.
            floor.append((span, words))
            latest = span
    turns = _join_turns((span.speaker, words) for span, words in floor if words)
    return Timeline(turns, sounds, [span for span, _ in stretches], overlaps)


def _join_turns(pieces: Iterator[tuple[str, list[int]]]) -> list[Turn]:
    turns: list[Turn] = []
    for speaker, words in pieces:
        if not turns or turns[-1].speaker != speaker:
            turns.append(Turn(speaker))
        turns[-1].words += words
    return turns


def _find_sounds(transcript: TaggedTranscript, positions: Sequence[int]) -> list[Sound]:
    """Join words into sounds, in time order. An hour has 10,000 words, but few sounds."""
    sounds: list[Sound] = []
    last = Sound(-inf, -inf, "", [])
    for start, position, end, speaker in _list_pieces(transcript, positions):
        follows = speaker == last.speaker and start - last.end < _SURELY_NO_SILENCE
        if position == _NO_WORD:
            last = Sound(start, end, speaker, [])
            sounds.append(last)
        elif follows and end >= last.end and last.words:
            last.end = end
            last.words.append(position)
        else:
            last = Sound(start, end, speaker, [position])
            sounds.append(last)
    return sounds


def _list_pieces(
    transcript: TaggedTranscript, positions: Sequence[int]
) -> list[tuple[float, int, float, str]]:
    """List the start, position, end and speaker of each word and each unintelligible stretch.

    An untimed word or "xxx" fills the time between its timed neighbours, which is then no silence.
    """
    words = transcript.words
    timed = [
        (word.start, position, word.end, word.speaker)
        for position in positions
        if (word := words[position]).start is not None and word.end is not None
    ]
    others = []
    if timed and len(timed) < positions[-1] - positions[0] + 1:  # Something has no time.
        chosen = set(positions)
        for (_, before, end, _), (start, after, _, _) in pairwise(timed):
            for i in range(before + 1, after):
                if i in chosen or (is_unintelligible(words[i].text) and not words[i].span):
                    span = _place_in(Span(min(end, start), start), words[i])
                    position = i if i in chosen else _NO_WORD
                    others.append((span.start, position, span.end, words[i].speaker))
    if timed and transcript.unintelligible:
        whole = Span(min(start for start, *_ in timed), max(end for _, _, end, _ in timed))
        inside = (span for span in transcript.unintelligible if span.overlap(whole) > 0)
        others += [(span.start, _NO_WORD, span.end, span.speaker) for span in inside]
    return sorted(timed + others)


def _place_in(gap: Span, word: Word) -> Span:
    """Give an untimed word the whole gap, unless it is known to lie in a part of it."""
    known = word.around
    return known if known and gap.start <= known.start and known.end <= gap.end else gap


def gap_between(end: float, start: float) -> float:
    return start - end + 1e-6  # So that 2.3 - 1.8 reaches a threshold of 0.5.


def _goes_on(own: Sound, start: float, newest: Sound) -> bool:
    """Say whether a stretch goes on at `start`. Another's quick "no" in between ends it."""
    if (
        newest is not own
        and min(gap_between(own.end, newest.start), gap_between(newest.end, start)) >= 0
    ):
        return False
    return gap_between(own.end, start) < SILENCE_SECONDS


def _join_sounds(sounds: Sequence[Sound]) -> list[tuple[Span, list[int]]]:
    """Join each speaker's sounds into stretches, across whatever others say meanwhile."""
    stretches: list[Sound] = []
    last: dict[str, Sound] = {}
    for sound in sounds:
        own = last.get(sound.speaker)
        if own is None or not _goes_on(own, sound.start, stretches[-1]):
            own = last[sound.speaker] = Sound(sound.start, sound.end, sound.speaker, [])
            stretches.append(own)
        own.end = max(own.end, sound.end)
        own.words += sound.words
    return [(Span(each.start, each.end, each.speaker), each.words) for each in stretches]
