"""One speaker's share of a conversation: what the measures are computed from."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clinic.core.transcript import Repair, TaggedTranscript
from clinic.dialogue.columns import Flags, Positions, WordColumns, run_edges
from clinic.languages import Language
from clinic.measures.content import TaggedWords
from clinic.measures.conversation import Conversation
from clinic.measures.silences import SilenceKind
from clinic.measures.turns import Turn

MATTR_WINDOW = 50


@dataclass(frozen=True)
class Sample:
    """The counted words, turns and silences of one speaker."""

    conversation: Conversation
    speaker: str
    _totals: dict[Callable[[str], int], int] = field(default_factory=dict, init=False, repr=False)

    @property
    def transcript(self) -> TaggedTranscript:
        return self.conversation.transcript

    @property
    def language(self) -> Language:
        return self.transcript.language

    @property
    def _columns(self) -> WordColumns:
        return self.conversation.dialogue.columns

    @cached_property
    def _is_own(self) -> Flags:
        return self.conversation.is_counted & self._columns.is_said_by(self.speaker)

    @cached_property
    def _positions(self) -> Positions:
        return np.flatnonzero(self._is_own)

    @cached_property
    def words(self) -> list[int]:
        """The positions of everything said, fillers, fragments and retraced words included."""
        return self.conversation.streams.get(self.speaker, [])

    @cached_property
    def texts(self) -> list[str]:
        return self._columns.texts.at(self._positions).strings()

    @cached_property
    def text_counts(self) -> Counter[str]:
        return self._columns.texts.at(self._positions).counts()

    def total(self, score: Callable[[str], int]) -> int:
        """Sum `score` over the words, working it out once for each distinct one."""
        if score not in self._totals:  # A count, its rate and the screen all ask for the same.
            counts = self.text_counts.items()
            self._totals[score] = sum(times * score(text) for text, times in counts)
        return self._totals[score]

    def edit_terms(self, counts: Callable[[str], bool]) -> int:
        """Count the edit terms for which `counts` holds. An "uh" that a user rejected is none."""
        return sum(times for text, times in self._edit_term_counts.items() if counts(text))

    @cached_property
    def _edit_term_counts(self) -> Counter[str]:
        columns = self._columns
        return columns.texts.at(np.flatnonzero(self._is_own & columns.is_edit_term)).counts()

    @cached_property
    def fluent(self) -> Positions:
        """The positions of the words that are no edit terms, reparanda or fragments."""
        return np.flatnonzero(self._is_own & self._columns.is_fluent)

    @cached_property
    def tagged_words(self) -> TaggedWords:
        """The fluent words that have a part of speech."""
        columns = self._columns
        tagged = self.fluent[columns.pos.at(self.fluent).flag(bool)]
        return TaggedWords(columns.normalised.at(tagged), columns.pos.at(tagged), self.language)

    @cached_property
    def repairs(self) -> list[Repair]:
        is_own = self._is_own
        return [repair for repair in self.transcript.repairs if is_own[repair.onset]]

    @cached_property
    def utterances(self) -> int:
        """How many of the speaker's utterances have a counted word."""
        columns = self._columns
        ends = np.flatnonzero(columns.ends_utterance & columns.is_said_by(self.speaker))
        return len(run_edges(ends.searchsorted(self._positions))) - 1

    @cached_property
    def edit_runs(self) -> list[int]:
        """The length of each run of edit terms: "you know" is one of 2."""
        is_edit_term = self._columns.is_edit_term[self._positions]
        edges = run_edges(is_edit_term)
        lengths: list[int] = np.diff(edges)[is_edit_term[edges[:-1]]].tolist()
        return lengths

    @cached_property
    def turns(self) -> list[Turn]:
        turns = (turn for timeline in self.conversation.timelines for turn in timeline.turns)
        return [turn for turn in turns if turn.speaker == self.speaker]

    def lengths(self, *kinds: SilenceKind) -> list[float]:
        return self.conversation.lengths(*kinds, speaker=self.speaker)

    @cached_property
    def speaking_seconds(self) -> float:
        return self.conversation.speaking_seconds(self.speaker)

    @cached_property
    def pauses(self) -> list[float]:
        return self.lengths(SilenceKind.SHORT_PAUSE, SilenceKind.LONG_PAUSE)

    @property
    def seconds_with_pauses(self) -> float:
        return self.speaking_seconds + sum(self.pauses)

    def mattr(self) -> float | None:
        """Compute the moving-average type-token ratio of the fluent words."""
        runs = len(self.fluent) - MATTR_WINDOW + 1
        if runs <= 0:
            return None
        words = self._columns.normalised.codes[self.fluent]
        # A word is new in each run that holds it and begins after the word's last occurrence.
        by_type, earlier = words.argsort(kind="stable"), np.full(len(words), -1)
        is_repeat = words[by_type[1:]] == words[by_type[:-1]]
        earlier[by_type[1:][is_repeat]] = by_type[:-1][is_repeat]
        places = np.arange(len(words))
        first_runs = np.maximum(earlier, places - MATTR_WINDOW) + 1
        distinct = np.maximum(np.minimum(places, runs - 1) - first_runs + 1, 0).sum()
        return int(distinct) / runs / MATTR_WINDOW
