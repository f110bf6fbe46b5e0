"""Which words and speakers of one coding are which of another."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from clinic.core.lexicon import is_word
from clinic.core.transcript import Transcript

MIN_SHARED = 0.4
"""The share of the shorter coding's words that both must have to count as one recording."""
_DECIMALS = 3  # Exports keep times to the millisecond.

AlignedPositions = tuple[int | None, int | None]
"""A word's position in each coding; None where that one lacks it."""


@dataclass(frozen=True)
class Pairing:
    """The words of codings A and B, side by side."""

    a: Transcript
    b: Transcript
    words: list[AlignedPositions]

    @classmethod
    def of(
        cls,
        a: Transcript,
        b: Transcript,
        hints: tuple[Sequence[Hashable], Sequence[Hashable]] | None = None,
    ) -> "Pairing":
        """Pair the words by the fewest changes of spelling.

        Where that leaves a choice, as when one of "I, I" is gone, the words' times decide, and
        the `hints`, which have a value for each word of each coding.
        """
        are_timed = all(any(word.around for word in each.words) for each in (a, b))
        sorts_ties = are_timed and a.streams.keys() == b.streams.keys()
        ours, theirs = (_spoken(each, sorts_ties=sorts_ties) for each in (a, b))
        plain = cls(a, b, list(_align(a, ours, b, theirs)))
        if all(None not in pair for pair in plain.words):
            return plain
        keys = [
            [(_spelling(each, i), _start(each, i), own[i] if own else None) for i in spoken]
            for each, spoken, own in zip((a, b), (ours, theirs), hints or ((), ()), strict=True)
        ]
        words: list[AlignedPositions] = []
        for is_equal, group in groupby(LCSseq.opcodes(*keys), lambda run: run.tag == "equal"):
            runs = list(group)
            in_a = ours[runs[0].src_start : runs[-1].src_end]
            in_b = theirs[runs[0].dest_start : runs[-1].dest_end]
            words += zip(in_a, in_b, strict=True) if is_equal else _align(a, in_a, b, in_b)
        hinted = cls(a, b, words)
        return hinted if hinted.changes <= plain.changes else plain

    def spellings(self, pair: AlignedPositions) -> tuple[str, str]:
        """Return a pair's two words without case or punctuation, and "" for one that is absent."""
        return _spelling(self.a, pair[0]), _spelling(self.b, pair[1])

    @cached_property
    def changes(self) -> int:
        """How many words the two spell differently, or only one has."""
        return sum(ours != theirs for ours, theirs in map(self.spellings, self.words))

    @property
    def is_one_recording(self) -> bool:
        shorter = min(sum(map(len, each.streams.values())) for each in (self.a, self.b))
        return len(self.words) - self.changes >= MIN_SHARED * shorter

    @cached_property
    def in_b(self) -> dict[int, int]:
        """The position in B of each word of A that B has too."""
        return {i: j for i, j in self.words if i is not None and j is not None}

    @cached_property
    def in_a(self) -> dict[int, int]:
        """The position in A of each word of B that A has too."""
        return {j: i for i, j in self.in_b.items()}

    def to_a(self, positions: Sequence[int]) -> tuple[int, ...]:
        """Return the positions in A of these words of B, skipping any that A lacks."""
        return tuple(self.in_a[j] for j in positions if j in self.in_a)

    @cached_property
    def speakers(self) -> dict[str, str]:
        """For each speaker of A, the speaker of B who shares most words with them."""
        from scipy.optimize import linear_sum_assignment

        ours, theirs = (list(each.streams) for each in (self.a, self.b))
        shared = np.zeros((len(ours), len(theirs)))
        for i, j in self.in_b.items():
            shared[ours.index(self.a.words[i].speaker), theirs.index(self.b.words[j].speaker)] += 1
        matched = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        return {ours[row]: theirs[column] for row, column in matched if shared[row, column]}


def _spelling(transcript: Transcript, position: int | None) -> str:
    if position is None:
        return ""
    return transcript.language.normalise(transcript.words[position].text)


def _start(transcript: Transcript, position: int) -> float | None:
    start = transcript.words[position].start
    return None if start is None else round(start, _DECIMALS)


def _spoken(transcript: Transcript, *, sorts_ties: bool) -> list[int]:
    """List the words' positions. Two speakers who start at once may come in either order."""
    words = transcript.words
    spoken = [i for i, word in enumerate(words) if is_word(word.text)]
    if not sorts_ties:
        return spoken

    def start(position: int) -> object:
        span = words[position].around
        return round(span.start, _DECIMALS) if span else object()

    ties = (run for _, run in groupby(spoken, start))
    return [i for run in ties for i in sorted(run, key=lambda i: words[i].speaker)]


def _align(
    a: Transcript, ours: Sequence[int], b: Transcript, theirs: Sequence[int]
) -> Iterator[AlignedPositions]:
    texts = [_spelling(a, i) for i in ours], [_spelling(b, j) for j in theirs]
    for kind, start, end, their_start, their_end in Levenshtein.opcodes(*texts).as_list():
        if kind == "delete":
            yield from ((i, None) for i in ours[start:end])
        elif kind == "insert":
            yield from ((None, j) for j in theirs[their_start:their_end])
        else:
            yield from zip(ours[start:end], theirs[their_start:their_end], strict=True)
