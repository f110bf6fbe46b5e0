"""Guesses which words a typist would give a capital, from the lower-case words alone.

The name recogniser was trained on news, and finds hardly any name that has no capital. This
logistic model restores them. models/names/README.md says how it was fitted.
"""

import gzip
import re
from collections.abc import Sequence
from functools import cache
from math import exp, log, log1p
from typing import NamedTuple

from msgspec import Struct

from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.languages import Language
from clinic.scoring.marking.vocabulary import WordClass, vocabulary_of
from clinic.system.files import MODELS

FOLDER = MODELS / "names"
SURNAME_SHARE = 0.04
"""An everyday word with a capital this often is someone's name now and then, as "brown" is."""
_CLITIC = re.compile(r"'(s|d|ll|ve)$")
_SMOOTHING = 0.3  # Conversations.


class Usage(NamedTuple):
    """In how many conversations a word, or a pair of words, was written with and without."""

    capital: int = 0
    lower: int = 0

    @property
    def share(self) -> float:
        """The share with a capital. It is a half for a word that was never seen."""
        return (self.capital + _SMOOTHING) / (self.capital + self.lower + 2 * _SMOOTHING)


class CapitalsTables(Struct):
    """The counts and the weights of one language."""

    usage: dict[str, Usage]
    """By word, and by pair of words with a space between. A pair counts if both have capitals."""
    weights: dict[str, float]


FORMAT = StoredFormat("table of capitals", CapitalsTables, version=1, error=ModelError)


def bare_word(text: str, language: Language) -> str:
    """Return a written word in its normalised form, without an ending such as "'s"."""
    word = language.normalise(text)
    return word if word in language.conversational else _CLITIC.sub("", word)


class Capitals:
    """One language's model of capitals."""

    def __init__(self, tables: CapitalsTables, language: Language) -> None:
        self.tables, self._language = tables, language
        self._look_up = cache(vocabulary_of(language).look_up)

    def usage(self, word: str) -> Usage:
        """Return a bare word's counts. An unseen compound has those of its most name-like part."""
        if word in self.tables.usage or "-" not in word.rstrip("-"):
            return self.tables.usage.get(word, Usage())
        return max(map(self.usage, word.split("-")), key=lambda usage: usage.share)

    def word_class(self, word: str) -> WordClass:
        return self._look_up(word).word_class

    def chances(self, words: Sequence[str]) -> list[float]:
        """Return the chance of a capital for each bare word of one turn."""
        weights, chances = self.tables.weights, [0.0] * len(words)
        for place, word in enumerate(words):
            if word not in self._language.conversational:
                features = self.describe(words, place).items()
                score = sum(weights.get(name, 0) * value for name, value in features)
                chances[place] = 1 / (1 + exp(-score))
        return chances

    def describe(self, words: Sequence[str], place: int) -> dict[str, float]:
        """Return the features of one word of a turn, with those of its two neighbours."""
        word, fillers = words[place], self._language.fillers
        before, after = (
            next((words[i] for i in side if words[i] not in fillers), "")
            for side in (range(place - 1, -1, -1), range(place + 1, len(words)))
        )
        usage, entry = self.usage(word), self._look_up(word)
        kind = "letter" if len(word) == 1 else "cut" if word.endswith("-") else entry.word_class
        rarity = 1 / (1 + usage.capital + usage.lower)
        features = {
            "bias": 1,
            "odds": log(usage.share / (1 - usage.share)),
            "capital": log1p(usage.capital),
            "never capital": float(not usage.capital),
            f"is {kind}": 1,
            f"is rare {kind}": rarity,
            "is rare but common in writing": rarity * entry.is_common,
        }
        for side, other, pair in (
            ("before", before, f"{before} {word}"),
            ("after", after, f"{word} {after}"),
        ):
            features[f"{side}: {other}"] = 1
            if other and other not in self._language.conversational:
                features[f"{side} has capital"] = self.usage(other).share
                features[f"{side} is name"] = float(self.word_class(other) is WordClass.NAME)
            if both := self.tables.usage.get(pair):
                features[f"{side} pair"] = both.share
                features[f"{side} pair of lower words"] = both.share * (1 - usage.share)
        return features


@cache
def capitals_of(language: Language) -> Capitals:
    data = gzip.decompress((FOLDER / f"{language.code}.json.gz").read_bytes())
    return Capitals(FORMAT.decode(data), language)
