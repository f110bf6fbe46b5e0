"""What the recall tests know of a language: its small words, and which words mean the same."""

import gzip
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Struct

from clinic.languages import Language
from clinic.languages.data import WordList, read_data
from clinic.system.files import MODELS

_FOLDER = MODELS / "meanings"


class SmallWords(Struct, frozen=True, forbid_unknown_fields=True):
    """The word lists of a file such as models/meanings/en.toml, which explains each one."""

    ignored: WordList
    negations: WordList
    endings: dict[str, str]
    general: WordList
    speaker: WordList
    possessives: WordList
    frames: WordList
    shared_view: tuple[str, ...]
    resumes: WordList
    third_person: WordList
    links: WordList
    guesses: tuple[str, ...]
    remarks: WordList
    list_nouns: WordList


class Entry(NamedTuple):
    synonyms: list[str]
    """The words that share its commonest sense."""
    related: list[str]
    """Looser synonyms, broader terms, and words that are derived from it."""


def is_supported(language: Language) -> bool:
    """Say whether recall can be marked in this language."""
    return (_FOLDER / f"{language.code}.toml").exists()


@cache
def small_words(language: Language) -> SmallWords:
    return read_data(_FOLDER / f"{language.code}.toml", SmallWords)


@cache
def _thesaurus(language: Language) -> list[str]:
    """Return its lines, which are sorted by their first word. A language may have none."""
    path = _FOLDER / f"{language.code}.tsv.gz"
    return gzip.decompress(path.read_bytes()).decode().splitlines() if path.exists() else []


@lru_cache(maxsize=1 << 12)
def look_up(lemma: str, language: Language) -> Entry:
    lines = _thesaurus(language)
    at = bisect_left(lines, f"{lemma}\t")
    if at == len(lines) or not lines[at].startswith(f"{lemma}\t"):
        return Entry([], [])
    _, synonyms, related = lines[at].split("\t")
    return Entry(synonyms.split(), related.split())


def are_related(first: str, second: str, language: Language) -> bool:
    """Say whether one lemma could stand for another in a retelling, as "boat" for "canoe"."""
    pairs = ((first, second), (second, first))
    return any(other in words for one, other in pairs for words in look_up(one, language))


def split_word(word: str, language: Language) -> list[str]:
    """Split a normalised word into plain parts: "she's" is "she", and "isn't" is "is not"."""
    for ending, meaning in small_words(language).endings.items():
        if word.endswith(ending) and word != ending:
            return [*split_word(word.removesuffix(ending), language), *meaning.split()]
    if word in language.conversational:
        return [word]
    return language.spell_numbers(word).replace("_", " ").replace("-", " ").split()


def split_text(text: str, language: Language) -> list[str]:
    """Split a typed phrase into the same plain parts that speech is split into."""
    words = map(language.normalise, language.tokens(text))
    return [part for word in words for part in split_word(word, language)]
