"""A tagged transcript as arrays with a value for each word, which are quick to count and cut."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinic.core.lexicon import is_fragment, is_word
from clinic.core.transcript import TaggedTranscript

Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class TextColumn:
    """A string for each word, held as the distinct strings and each word's index among them."""

    distinct: list[str]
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

    def extended(self, texts: Sequence[str]) -> "TextColumn":
        """Return the column with these strings added at its end."""
        both = TextColumn.of([*self.distinct, *texts])
        return TextColumn(both.distinct, np.append(self.codes, both.codes[len(self.distinct) :]))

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
    """The fields of a transcript's words and tags. Each column is made when it is first read."""

    transcript: TaggedTranscript

    @cached_property
    def texts(self) -> TextColumn:
        return TextColumn.of([word.text for word in self.transcript.words])

    @cached_property
    def normalised(self) -> TextColumn:
        return self.texts.converted(self.transcript.language.normalise)

    @cached_property
    def speakers(self) -> TextColumn:
        return TextColumn.of([word.speaker for word in self.transcript.words])

    @cached_property
    def pos(self) -> TextColumn:
        """The tagger's own part-of-speech tags; "" where a word has none."""
        return TextColumn.of([each.pos for each in self.transcript.tags])

    @cached_property
    def starts(self) -> NDArray[np.float64]:
        """Seconds; NaN where a word has no time."""
        return np.array([word.start for word in self.transcript.words], float)

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        """Seconds; NaN where a word has no time."""
        return np.array([word.end for word in self.transcript.words], float)

    @cached_property
    def is_word(self) -> Flags:
        return self.texts.flag(is_word)

    @cached_property
    def is_edit_term(self) -> Flags:
        return np.array([each.edit_term for each in self.transcript.tags], bool)

    @cached_property
    def ends_utterance(self) -> Flags:
        return np.array([each.ends_utterance for each in self.transcript.tags], bool)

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


def run_edges(values: NDArray[Any]) -> Positions:
    """Find where each run of equal values begins, and lastly where they end: aab gives 0, 2, 3."""
    is_edge = np.ones(len(values) + 1, bool)
    is_edge[1:-1] = values[1:] != values[:-1]
    return np.flatnonzero(is_edge)
