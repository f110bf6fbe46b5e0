"""What marking knows of a language's words. Each table is loaded when a test first needs it."""

import gzip
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

import msgspec

from clinic.languages import Language
from clinic.system.files import MODELS


class WordClass(StrEnum):
    """A word's commonest use."""

    THING = "thing"
    """A noun for something that can be touched."""
    NOUN = "noun"
    PLURAL = "plural"
    NAME = "name"
    NUMBER = "number"
    ADJECTIVE = "adjective"
    ADVERB = "adverb"
    VERB = "verb"
    GERUND = "gerund"
    PAST = "past"
    OTHER = "other"
    UNKNOWN = "unknown"

    @property
    def is_noun(self) -> bool:
        return self in (WordClass.THING, WordClass.NOUN, WordClass.PLURAL)


class WordEntry(NamedTuple):
    """What is known of a word, or of a noun of two words. What doesn't apply is ""."""

    word_class: WordClass = WordClass.UNKNOWN
    is_common: bool = False
    singular: str = ""
    base: str = ""
    """The verb or adjective that it is an inflection of: "pay" for "paid"."""
    root: str = ""
    """What is left without any suffix: "love" for "lovers"."""

    def as_line(self) -> str:
        return "\t".join((self.word_class, str(int(self.is_common)), *self[2:]))

    @classmethod
    def from_line(cls, line: str) -> "WordEntry":
        word_class, is_common, *rest = line.split("\t")
        return cls(WordClass(word_class), is_common == "1", *rest)


class FixedPhrases(msgspec.Struct, frozen=True):
    """A language's fixed phrases, each explained in its phrases.toml."""

    links: frozenset[str]
    lead_ins: frozenset[str]
    descriptions: frozenset[str]
    retractions: frozenset[str]
    explanations: frozenset[str]
    examples: frozenset[str]
    stops: frozenset[str]
    not_stops: frozenset[str]
    cue_padding: frozenset[str]


class Vocabulary:
    """The tables of one language in models/categories."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.folder = MODELS / "categories" / language.code

    def read_table(self, name: str) -> bytes:
        return gzip.decompress((self.folder / f"{name}.gz").read_bytes())

    @cached_property
    def phrases(self) -> FixedPhrases:
        return msgspec.toml.decode((self.folder / "phrases.toml").read_bytes(), type=FixedPhrases)

    @cached_property
    def _lines(self) -> list[str]:
        """The sorted table of words. Searching it is far quicker than parsing all of it."""
        return self.read_table("words.tsv").decode().split("\n")

    def look_up(self, word: str) -> WordEntry:
        """Return the entry of a normalised word, which is an empty one if the word is unknown."""
        key = without_accents(word) + "\t"
        at = bisect_left(self._lines, key)
        entry = WordEntry()
        if at < len(self._lines) and self._lines[at].startswith(key):
            entry = WordEntry.from_line(self._lines[at].removeprefix(key))
        is_guess = entry.word_class in (WordClass.UNKNOWN, WordClass.NAME) and not entry.is_common
        return (is_guess and " " not in word and self._ask_lemmatiser(word)) or entry

    def _ask_lemmatiser(self, word: str) -> WordEntry | None:
        """Look a word up in the lemmatiser's dictionary, which has newer ones, such as "selfie"."""
        lemma = self._find_lemma(word)
        if lemma is None:
            return None
        if not lemma.islower():
            return WordEntry(WordClass.NAME)
        return WordEntry(WordClass.NOUN, base=lemma if lemma != word else "")

    @cached_property
    def _rare_words(self) -> bytes:
        return self.read_table("rare_words.txt")

    def is_rare_word(self, word: str) -> bool:
        """Say whether a large spelling dictionary has a word that the table of words lacks."""
        return f"\n{without_accents(word)}\n".encode() in self._rare_words

    def may_be_a_name(self, word: str) -> bool:
        """Say whether a rare noun is also a name, as "anna" is both a coin and Anna."""
        entry = self.look_up(word)
        if entry.is_common or entry.word_class is not WordClass.NOUN:
            return False
        return self._find_lemma(word.title()) == word.title()

    def _find_lemma(self, word: str) -> str | None:
        """Return a word's lemma with its capitals, or None if the lemmatiser doesn't know it."""
        import simplemma

        code = self.language.models.lemmatiser
        if not (word and code and simplemma.is_known(word, code, low_memory=True)):
            return None
        return simplemma.lemmatize(word, code, low_memory=True)

    def common_words(self, initial: str) -> dict[str, WordEntry]:
        """Return the common words and names with this initial."""
        first, stop = (bisect_left(self._lines, key) for key in (initial, initial + "\uffff"))
        rows = (line.split("\t", 1) for line in self._lines[first:stop])
        entries = {word: WordEntry.from_line(rest) for word, rest in rows if len(word) > 1}
        return {word: entry for word, entry in entries.items() if entry.is_common}

    @cached_property
    def contractions(self) -> dict[str, str]:
        """Contractions by their spellings without an apostrophe, unless those are other words."""
        small = self.language.words.function
        bare = {word.replace("'", ""): word for word in small if "'" in word}
        return {
            spelling: word
            for spelling, word in bare.items()
            if spelling not in small
            if not self.look_up(spelling).is_common
        }

    def singular(self, word: str) -> str:
        """Return the singular of a plural noun, and any other word as it is."""
        return self.look_up(word).singular or word


@cache
def vocabulary_of(language: Language) -> Vocabulary:
    return Vocabulary(language)


def without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def begins_with_any(words: Sequence[str], phrases: Iterable[str]) -> bool:
    text = " ".join(words) + " "
    return any(text.startswith(f"{phrase} ") for phrase in phrases)


def ends_with_any(words: Sequence[str], phrases: Iterable[str]) -> bool:
    text = " " + " ".join(words)
    return any(text.endswith(f" {phrase}") for phrase in phrases)


def contains_any(words: Sequence[str], phrases: Iterable[str]) -> bool:
    text = f" {' '.join(words)} "
    return any(f" {phrase} " in text for phrase in phrases)
