"""One speaker's share of a conversation: what the measures are computed from."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from clinic.core.lexicon import is_fragment
from clinic.core.transcript import Repair, TaggedTranscript
from clinic.languages import Language
from clinic.measures.content import TaggedWord
from clinic.measures.conversation import Conversation
from clinic.measures.silences import SilenceKind
from clinic.measures.turns import Turn

MATTR_WINDOW = 50


@dataclass(frozen=True)
class Sample:
    """The counted words, turns and silences of one speaker."""

    conversation: Conversation
    speaker: str

    @property
    def transcript(self) -> TaggedTranscript:
        return self.conversation.transcript

    @property
    def language(self) -> Language:
        return self.transcript.language

    @cached_property
    def words(self) -> list[int]:
        """The positions of everything said, fillers, fragments and retraced words included."""
        return self.conversation.streams.get(self.speaker, [])

    @cached_property
    def texts(self) -> list[str]:
        words = self.transcript.words
        return [words[i].text for i in self.words]

    @cached_property
    def text_counts(self) -> Counter[str]:
        return Counter(self.texts)

    def total(self, score: Callable[[str], int]) -> int:
        """Sum `score` over the words, working it out once for each distinct one."""
        return sum(times * score(text) for text, times in self.text_counts.items())

    def edit_terms(self, counts: Callable[[str], bool]) -> int:
        """Count the edit terms for which `counts` holds. An "uh" that a user rejected is none."""
        return sum(times for text, times in self._edit_term_counts.items() if counts(text))

    @cached_property
    def _edit_term_counts(self) -> Counter[str]:
        words, tags = self.transcript.words, self.transcript.tags
        return Counter([words[i].text for i in self.words if tags[i].edit_term])

    @cached_property
    def fluent(self) -> list[int]:
        """The positions of the words that are no edit terms, reparanda or fragments."""
        tags, taken_back = self.transcript.tags, self.transcript.reparandum_words
        fragments = set(filter(is_fragment, self.text_counts))
        return [
            i
            for i, text in zip(self.words, self.texts, strict=True)
            if not (tags[i].edit_term or i in taken_back or text in fragments)
        ]

    @cached_property
    def pos_counts(self) -> Counter[str]:
        """How many fluent words have each of the tagger's own part-of-speech tags."""
        tags = self.transcript.tags
        return Counter([tags[i].pos for i in self.fluent if tags[i].pos])

    @cached_property
    def tagged_words(self) -> list[TaggedWord]:
        """The fluent words that have a part of speech."""
        words, tags = self.transcript.words, self.transcript.tags
        normalise, parts_of_speech = self.language.normalise, self.language.parts_of_speech
        return [
            (normalise(words[i].text), parts_of_speech(tags[i].pos))
            for i in self.fluent
            if tags[i].pos
        ]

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
        types: dict[str, int] = {}
        normalise = self.language.normalise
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
