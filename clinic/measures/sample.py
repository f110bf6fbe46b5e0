"""One speaker's share of a conversation: what the measures are computed from."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np

from clinic.core.lexicon import is_fragment, normalise
from clinic.core.transcript import Repair, TaggedTranscript
from clinic.measures.content import TaggedWord
from clinic.measures.conversation import Conversation
from clinic.measures.silences import SilenceKind
from clinic.measures.turns import Turn

MATTR_WINDOW = 50


@dataclass(frozen=True)
class Sample:
    conversation: Conversation
    speaker: str

    @property
    def transcript(self) -> TaggedTranscript:
        return self.conversation.transcript

    @cached_property
    def words(self) -> list[int]:
        """Everything said, fillers, fragments and retraced words included."""
        return self.conversation.streams.get(self.speaker, [])

    @cached_property
    def texts(self) -> list[str]:
        words = self.transcript.words
        return [words[i].text for i in self.words]

    @cached_property
    def text_counts(self) -> Counter[str]:
        return Counter(self.texts)

    def total(self, score: Callable[[str], int]) -> int:
        """The sum of `score` over the words, worked out once for each distinct one."""
        return sum(times * score(text) for text, times in self.text_counts.items())

    def edit_terms(self, counts: Callable[[str], bool]) -> int:
        """How many of its edit terms are such words. An "uh" that a user rejected is none."""
        return sum(times for text, times in self._edit_term_counts.items() if counts(text))

    @cached_property
    def _edit_term_counts(self) -> Counter[str]:
        words, tags = self.transcript.words, self.transcript.tags
        return Counter([words[i].text for i in self.words if tags[i].edit_term])

    @cached_property
    def fluent(self) -> list[int]:
        """Without edit terms, reparanda and fragments."""
        tags, taken_back = self.transcript.tags, self.transcript.reparandum_words
        fragments = set(filter(is_fragment, self.text_counts))
        return [
            i
            for i, text in zip(self.words, self.texts, strict=True)
            if not (tags[i].edit_term or i in taken_back or text in fragments)
        ]

    @cached_property
    def pos_counts(self) -> Counter[str]:
        """Of the fluent words that have a POS tag."""
        tags = self.transcript.tags
        return Counter([tags[i].pos for i in self.fluent if tags[i].pos])

    @cached_property
    def tagged_words(self) -> list[TaggedWord]:
        """The fluent words that have a POS tag."""
        words, tags = self.transcript.words, self.transcript.tags
        return [(normalise(words[i].text), tags[i].pos) for i in self.fluent if tags[i].pos]

    @cached_property
    def repairs(self) -> list[Repair]:
        own = set(self.words)
        return [repair for repair in self.transcript.repairs if repair.onset in own]

    @cached_property
    def utterances(self) -> int:
        own = set(self.words)
        return sum(not own.isdisjoint(utterance) for utterance in self.transcript.utterances)

    @cached_property
    def edit_runs(self) -> list[int]:
        """The length of each run of edit terms: "you know" is one of 2."""
        tags = self.transcript.tags
        runs = groupby([tags[i].edit_term for i in self.words])
        return [len(list(run)) for edit, run in runs if edit]

    @cached_property
    def turns(self) -> list[Turn]:
        return [
            t
            for each in self.conversation.timelines
            for t in each.turns
            if t.speaker == self.speaker
        ]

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
        """The moving-average type-token ratio of the fluent words."""
        runs = len(self.fluent) - MATTR_WINDOW + 1
        if runs <= 0:
            return None
        types: dict[str, int] = {}
        type_of = {text: types.setdefault(normalise(text), len(types)) for text in self.text_counts}
        all_words = self.transcript.words
        words = np.array([type_of[all_words[i].text] for i in self.fluent])
        # A word is new in each run that holds it and begins after the word's last occurrence.
        by_type, earlier = words.argsort(kind="stable"), np.full(len(words), -1)
        is_repeat = words[by_type[1:]] == words[by_type[:-1]]
        earlier[by_type[1:][is_repeat]] = by_type[:-1][is_repeat]
        places = np.arange(len(words))
        first_runs = np.maximum(earlier, places - MATTR_WINDOW) + 1
        distinct = np.maximum(np.minimum(places, runs - 1) - first_runs + 1, 0).sum()
        return int(distinct) / runs / MATTR_WINDOW


@lru_cache(maxsize=1 << 14)
def syllables(text: str) -> int:
    """Estimated from spelling: groups of vowels, less silent endings. A digit counts as 1.5."""
    total = 0
    for part in normalise(text).replace("'", "").split("-"):
        sounded = re.sub(
            r"(?<=[^aeiouy])(?<![^aeiouyl]l)e$|(?<![aeioutd])ed$|(?<![aeiouscxzgh])es$", "", part
        )
        count = len(re.findall(r"[aeiouy]+", sounded)) + len(
            re.findall(r"[aeiouy]ing|[^tsc]i[ao]|[^aeiou]les$", part)
        )
        total += max(count + 3 * sum(map(str.isdigit, part)) // 2, 1) if part else 0
    return total
