"""Who holds the floor when."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from clinic.core.lexicon import is_unintelligible
from clinic.core.transcript import Span, Word
from clinic.dialogue.columns import Positions, TextColumn, WordColumns, run_edges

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


class Turn(Struct, gc=False):
    """The words that one speaker says while holding the floor."""

    speaker: str
    words: list[int]


@dataclass(frozen=True)
class Timeline:
    """One unbroken stretch of a conversation. Without times it has only turns."""

    turns: list[Turn]
    sounds: list[Sound] = field(default_factory=list)
    stretches: list[Sound] = field(default_factory=list)
    """Each speaker's speech, joined across gaps too short to be silences."""
    overlaps: int = 0

    @property
    def seconds(self) -> float:
        return max(s.end for s in self.stretches) - self.stretches[0].start if self.stretches else 0


@dataclass(frozen=True)
class _Pieces:
    """The words and the unintelligible speech of a stretch, in time order."""

    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    speakers: TextColumn
    positions: Positions


def build_timeline(columns: WordColumns, positions: Positions) -> Timeline:
    """Lay out in time the words at `positions`, which follow one another in the transcript."""
    if columns.transcript.has_word_times:
        pieces = _list_pieces(columns, positions)
        sounds = _find_sounds(pieces) if pieces else []
    else:
        sounds = _list_passages(columns, positions) if columns.transcript.has_turn_times else []
    if not sounds:
        speakers, words = columns.speakers.at(positions), positions.tolist()
        edges = run_edges(speakers.codes)
        runs = zip(speakers.at(edges[:-1]).strings(), pairwise(edges.tolist()), strict=True)
        return Timeline([Turn(speaker, words[first:stop]) for speaker, (first, stop) in runs])

    stretches = _join_sounds(sounds)
    floor: list[Sound] = []
    overlaps, latest = 0, Sound(0, 0, "", [])
    for each in stretches:
        if each.start < latest.end and each.speaker != latest.speaker:
            shared = min(each.end, latest.end) - max(each.start, latest.start)
            overlaps += shared >= _OVERLAP_SECONDS
        if each.end > latest.end:  # What is said wholly during another's speech takes no turn.
            floor.append(each)
            latest = each
    return Timeline(_join_turns(each for each in floor if each.words), sounds, stretches, overlaps)


def _join_turns(stretches: Iterable[Sound]) -> list[Turn]:
    turns: list[Turn] = []
    for stretch in stretches:
        if not turns or turns[-1].speaker != stretch.speaker:
            turns.append(Turn(stretch.speaker, []))
        turns[-1].words += stretch.words
    return turns


def _find_sounds(pieces: _Pieces) -> list[Sound]:
    """Join words into sounds, in time order. An hour has 10,000 words, but few sounds."""
    starts, ends, speakers = pieces.starts, pieces.ends, pieces.speakers.codes
    is_word = pieces.positions != _NO_WORD
    follows = (speakers[1:] == speakers[:-1]) & (starts[1:] - ends[:-1] < _SURELY_NO_SILENCE)
    goes_on = follows & (ends[1:] >= ends[:-1]) & is_word[1:] & is_word[:-1]
    edges = np.flatnonzero(np.concatenate([[True], ~goes_on, [True]]))
    positions = pieces.positions.tolist()
    return [
        Sound(start, end, speaker, [] if positions[first] == _NO_WORD else positions[first:stop])
        for start, end, speaker, (first, stop) in zip(
            starts[edges[:-1]].tolist(),
            ends[edges[1:] - 1].tolist(),
            pieces.speakers.at(edges[:-1]).strings(),
            pairwise(edges.tolist()),
            strict=True,
        )
    ]


def _list_passages(columns: WordColumns, positions: Positions) -> list[Sound]:
    """Make a sound of each timed turn or caption, for words that have no times of their own."""
    words, sounds = columns.transcript.words, list[Sound]()

    def times(position: int) -> tuple[float, float] | None:
        span = words[position].around
        return (span.start, span.end) if span else None

    for span, run in groupby(positions.tolist(), times):
        if span is None:
            # Speech without times fills the time up to the next passage, which is then no gap.
            span = (sounds[-1].end, np.nan) if sounds else (np.nan, np.nan)
        inside, (start, end) = list(run), span
        # Two speakers in one caption spoke one after the other, so they share its time.
        seconds_per_word = (end - start) / len(inside)
        for speaker, own in groupby(inside, lambda position: words[position].speaker):
            said = list(own)
            stop = end if said[-1] == inside[-1] else start + seconds_per_word * len(said)
            sounds.append(Sound(start, stop, speaker, said))
            start = stop
    timed = [sound for sound in sounds if not np.isnan(sound.end)]
    if not timed:
        return []
    following = max(sound.end for sound in timed)
    for sound in reversed(sounds):
        if np.isnan(sound.end):
            sound.start = following if np.isnan(sound.start) else sound.start
            sound.end = max(following, sound.start)
        following = sound.start
    whole = Span(sounds[0].start, max(sound.end for sound in timed))
    wordless = [*columns.transcript.unintelligible]
    for word in words[positions[0] : positions[-1]]:
        if word.around and is_unintelligible(word.text):
            wordless.append(Span(word.around.start, word.around.end, word.speaker))
    sounds += [Sound(s.start, s.end, s.speaker, []) for s in wordless if s.overlap(whole) > 0]
    return sorted(sounds, key=lambda sound: sound.start)


def _list_pieces(columns: WordColumns, positions: Positions) -> _Pieces | None:
    """Sort the words and the unintelligible speech by time. Return None if no word is timed."""
    timed = positions[~np.isnan(columns.starts[positions] + columns.ends[positions])]
    if not len(timed):
        return None
    starts, ends = columns.starts[timed], columns.ends[timed]
    whole = Span(float(starts.min()), float(ends.max()))
    inside = [span for span in columns.transcript.unintelligible if span.overlap(whole) > 0]
    others = [*_place_untimed(columns, positions, timed), *((span, _NO_WORD) for span in inside)]
    others.sort(key=lambda other: (other[0].end, other[0].speaker))  # For those that start at once.
    spans = [span for span, _ in others]
    starts = np.append(starts, [span.start for span in spans])
    ends = np.append(ends, [span.end for span in spans])
    speakers = columns.speakers.at(timed).extended([span.speaker for span in spans])
    places = np.append(timed, np.array([position for _, position in others], np.intp))
    order = np.lexsort((places, starts))
    return _Pieces(starts[order], ends[order], speakers.at(order), places[order])


def _place_untimed(
    columns: WordColumns, positions: Positions, timed: Positions
) -> Iterator[tuple[Span, int]]:
    """Yield a span and a position for each untimed word or "xxx" between two timed words.

    It fills the time between those, which is then no silence.
    """
    words = columns.transcript.words
    for gap in np.flatnonzero(np.diff(timed) > 1):
        before, after = timed[gap : gap + 2]
        end, start = float(columns.ends[before]), float(columns.starts[after])
        for i in range(before + 1, after):
            is_chosen = positions[positions.searchsorted(i)] == i
            if is_chosen or (is_unintelligible(words[i].text) and not words[i].span):
                span = _place_in(Span(min(end, start), start), words[i])
                yield Span(span.start, span.end, words[i].speaker), i if is_chosen else _NO_WORD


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


def _join_sounds(sounds: Sequence[Sound]) -> list[Sound]:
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
    return stretches
