"""A tier of Praat or ELAN, and what its labels and their times show it to be."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from clinic.formats.document import split_words
from clinic.formats.headings import HEADINGS
from clinic.formats.speech_clues import CLUES, LAYOUT_LANGUAGE, OTHER_CLUES, TALK_WORDS
from clinic.formats.tiers.names import TierKind, TierName, parse_name

MOST = 0.8
"""The share of a tier's labels that must show something for the tier to show it."""
_SAMPLE_SIZE = 300  # Labels.
_PHONE_SECONDS = 0.15  # Most phones are shorter, and most words longer.
_FEWEST_PHONES = 5
_SAME_TIME_SECONDS = 0.02
_TALK_SHARE = 0.15  # Of the words. In conversation about half are among these.
_CONVERSATION_SHARE = 0.08
# The share of labels that hold one word in a word tier, with and without a name that says so.
_SINGLE_WORD_SHARE = {True: 0.7, False: 0.95}

_WORDS_TO_A_LISTENER = TALK_WORDS.union(
    CLUES.turn_words, LAYOUT_LANGUAGE.words.replies, LAYOUT_LANGUAGE.words.acknowledgements
)
_COMMONEST_WORDS = TALK_WORDS.union(
    LAYOUT_LANGUAGE.conversational, *(clues.spoken for clues in OTHER_CLUES)
)
_IDENTIFIER = re.compile(r"\S*\d")
_PHONE = re.compile(r"[A-Z]{1,2}[012]?|[^\W\d_][:ː]?|\S{0,2}[^\w\s'’.,?!-]\S{0,2}|[a-z][A-Z]")
_IPA = re.compile(r"[\u0250-\u02ba\u02c8\u02cc\u02d0ðθŋ]")


class Interval(NamedTuple):
    """A label with its times in seconds. One without a length is untimed, but lies here."""

    start: float
    end: float
    text: str


@dataclass(frozen=True, eq=False)
class Tier:
    name: str
    intervals: Sequence[Interval]
    """The intervals that have a label, in time order."""
    owner: str = ""
    """The speaker, where the format says so apart from the tier's name."""
    number: int = 0
    """Its place in the file, from 1. Messages give this, since a name may be a patient's."""
    parent: int | None = None
    """The number of the tier that this one depends on."""
    is_aligned: bool = True
    """False where its times are only its parent's."""
    has_vocabulary: bool = False
    """Its labels are chosen from a fixed list."""

    @property
    def place(self) -> str:
        return f"tier {self.number}"

    @cached_property
    def stated(self) -> TierName:
        return parse_name(self.name)

    @cached_property
    def word_count(self) -> int:
        return sum(len(split_words(each.text)) for each in self.intervals)

    @cached_property
    def is_talk(self) -> bool:
        """True if it has the language's commonest words, as no list of codes or phones has."""
        return self._share_of_words(_COMMONEST_WORDS) >= _TALK_SHARE

    @cached_property
    def is_conversation(self) -> bool:
        """True if it has words such as "I", "you" and "mhm", which a coder's remarks lack."""
        return self._share_of_words(_WORDS_TO_A_LISTENER) >= _CONVERSATION_SHARE

    @cached_property
    def has_single_words(self) -> bool:
        sizes = [len(words) for _, words in self._sample if words]
        share = _SINGLE_WORD_SHARE[self.stated.kind is TierKind.WORDS]
        return self.is_aligned and sizes.count(1) >= share * len(sizes)

    @cached_property
    def holds_identifiers(self) -> bool:
        return self._mostly(lambda label: bool(_IDENTIFIER.fullmatch(label.text)))

    @cached_property
    def holds_phones(self) -> bool:
        if sum(bool(_IPA.search(each.text)) for each, _ in self._sample) > len(self._sample) / 2:
            return not self.is_talk
        return (
            len(self._sample) >= _FEWEST_PHONES
            and median(each.end - each.start for each, _ in self._sample) < _PHONE_SECONDS
            and self._mostly(lambda label: bool(_PHONE.fullmatch(label.text)))
        )

    @cached_property
    def holds_codes(self) -> bool:
        return self.has_vocabulary or self._share_of_words(HEADINGS.tiers.codes) >= MOST

    @property
    def labels(self) -> set[str]:
        return {each.text.casefold() for each in self.intervals}

    def during(self, interval: Interval) -> list[Interval]:
        """Find this tier's intervals that overlap another interval."""
        first = bisect_right(self._latest_ends, interval.start)
        stop = bisect_left(self.intervals, interval.end, key=lambda each: each.start)
        return [each for each in self.intervals[first:stop] if each.end > interval.start]

    def runs_alongside(self, others: Sequence["Tier"]) -> bool:
        """Tell whether its labels lie mostly over those tiers' speech, and so take no turns."""

        def is_covered(label: Interval) -> bool:
            shared = sum(
                min(each.end, label.end) - max(each.start, label.start)
                for other in others
                for each in other.during(label)
            )
            return shared > 0 and shared >= (label.end - label.start) / 2

        return self._mostly(is_covered)

    def repeats(self, others: Sequence["Tier"]) -> bool:
        """Tell whether those tiers have its words at the same times."""
        found = 0
        for label, words in self._sample:
            theirs = set(_words(each.text for other in others for each in other.during(label)))
            found += sum(word in theirs for word in words)
        return found > 0 and found >= MOST * sum(len(words) for _, words in self._sample)

    def shares_boundaries(self, other: "Tier") -> bool:
        """Tell whether it has another tier's times, as a translation does and no speaker."""
        return self._mostly(
            lambda label: any(
                max(abs(each.start - label.start), abs(each.end - label.end)) < _SAME_TIME_SECONDS
                for each in other.during(label)
            )
        )

    @cached_property
    def _sample(self) -> list[tuple[Interval, list[str]]]:
        """Labels from all along the tier, with their words."""
        step = len(self.intervals) // _SAMPLE_SIZE + 1
        return [(each, _words([each.text])) for each in self.intervals[::step]]

    @cached_property
    def _latest_ends(self) -> list[float]:
        return list(accumulate((each.end for each in self.intervals), max))

    def _mostly(self, test: Callable[[Interval], bool]) -> bool:
        return sum(test(each) for each, _ in self._sample) >= MOST * len(self._sample)

    def _share_of_words(self, vocabulary: frozenset[str]) -> float:
        words = [word for _, own in self._sample for word in own]
        return sum(word in vocabulary for word in words) / max(len(words), 1)


def _words(texts: Iterable[str]) -> list[str]:
    return [LAYOUT_LANGUAGE.normalise(word) for text in texts for word in split_words(text)]
