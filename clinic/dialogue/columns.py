"""A tagged transcript as arrays with a value for each word, which are quick to count and cut."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinic.core.lexicon import is_fragment, is_word
from clinic.core.transcript import TaggedTranscript, Tags, Word

Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class TextColumn:
    """A string for each word, held as the distinct strings and each word's index among them."""

    distinct: list[str]
    """Some of them may be no word's, as after `at`."""
    codes: Positions

    @classmethod
    def of(cls, texts: Sequence[str]) -> "TextColumn":
        code_of: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(code_of.__getitem__, texts), np.intp, len(texts))
        return cls(list(code_of), codes)

    def at(self, positions: Positions) -> "TextColumn":
        """Select the words at these positions."""
        return TextColumn(self.distinct, self.codes[positions])

    def map(self, function: Callable[[str], int]) -> NDArray[np.int_]:
        """Return a function's value for each word, calling it once for each distinct string."""
        return np.array([function(text) for text in self.distinct], int)[self.codes]

    def flag(self, test: Callable[[str], bool]) -> Flags:
        """Flag the words whose strings pass a test."""
        return self.map(test).astype(bool)

    def converted(self, function: Callable[[str], str]) -> "TextColumn":
        """Return the column of what a function makes of each string."""
        results = TextColumn.of([function(text) for text in self.distinct])
        return TextColumn(results.distinct, results.codes[self.codes])

    def spliced(self, old: slice, new: "TextColumn") -> "TextColumn":
        """Copy the column with a slice of it replaced by another column."""
        both = TextColumn.of([*self.distinct, *new.distinct])
        new_codes = both.codes[len(self.distinct) :][new.codes]
        return TextColumn(both.distinct, _splice(self.codes, old, new_codes))

    def extended(self, texts: Sequence[str]) -> "TextColumn":
        """Copy the column with these strings added at its end."""
        return self.spliced(slice(len(self.codes), len(self.codes)), TextColumn.of(texts))

    def counts(self) -> Counter[str]:
        """Count how often each string occurs."""
        times = np.bincount(self.codes, minlength=len(self.distinct)).tolist()
        return Counter({text: n for text, n in zip(self.distinct, times, strict=True) if n})

    def strings(self) -> list[str]:
        """List each word's string."""
        strings: list[str] = np.array(self.distinct, object)[self.codes].tolist()
        return strings


@dataclass(frozen=True)
class WordColumns:
    """The fields of a transcript's words and tags. Each column is made when it is first read.

    After a correction, only the words that changed are read again. Never change a column in place.
    """

    transcript: TaggedTranscript

    @cached_property
    def texts(self) -> TextColumn:
        return self._read_strings(self.transcript.words, "text")

    @cached_property
    def normalised(self) -> TextColumn:
        return self.texts.converted(self.transcript.language.normalise)

    @cached_property
    def speakers(self) -> TextColumn:
        return self._read_strings(self.transcript.words, "speaker")

    @cached_property
    def pos(self) -> TextColumn:
        """The tagger's own part-of-speech tags; "" where a word has none."""
        return self._read_strings(self.transcript.tags, "pos")

    @cached_property
    def starts(self) -> NDArray[np.float64]:
        """Seconds; NaN where a word has no time."""
        return self._read_array(self.transcript.words, "start", float)

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        """Seconds; NaN where a word has no time."""
        return self._read_array(self.transcript.words, "end", float)

    @cached_property
    def is_word(self) -> Flags:
        return self.texts.flag(is_word)

    @cached_property
    def is_edit_term(self) -> Flags:
        return self._read_array(self.transcript.tags, "edit_term", bool)

    @cached_property
    def ends_utterance(self) -> Flags:
        return self._read_array(self.transcript.tags, "ends_utterance", bool)

    @cached_property
    def is_fluent(self) -> Flags:
        """True for what is no edit term, reparandum or fragment."""
        taken_back = self.flag_at(self.transcript.reparandum_words)
        return ~(self.is_edit_term | taken_back | self.texts.flag(is_fragment))

    def flag_at(self, positions: Collection[int]) -> Flags:
        """Make a column that is true at these positions alone."""
        flags = np.zeros(len(self.transcript.words), bool)
        flags[np.fromiter(positions, np.intp, len(positions))] = True
        return flags

    def is_said_by(self, speaker: str) -> Flags:
        return self.is_word & self.speakers.flag(lambda name: name == speaker)

    def _read_strings(self, items: Sequence[Word | Tags], field: str) -> TextColumn:
        def make(part: Sequence[Word | Tags]) -> TextColumn:
            return TextColumn.of(list(map(attrgetter(field), part)))

        return self.transcript.memo.column(field, items, make, TextColumn.spliced)

    def _read_array(self, items: Sequence[Word | Tags], field: str, dtype: type) -> NDArray[Any]:
        def make(part: Sequence[Word | Tags]) -> NDArray[Any]:
            return np.array(list(map(attrgetter(field), part)), dtype)

        return self.transcript.memo.column(field, items, make, _splice)


def _splice(values: NDArray[Any], old: slice, new: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([values[: old.start], new, values[old.stop :]])


def run_edges(values: NDArray[Any]) -> Positions:
    """Find where each run of equal values begins, and lastly where they end: aab gives 0, 2, 3."""
    is_edge = np.ones(len(values) + 1, bool)
    is_edge[1:-1] = values[1:] != values[:-1]
    return np.flatnonzero(is_edge)
