"""What holds for a written word in any language: its bare form, and whether it is a word at all.

Fillers, and stuttering that is typed in ordinary letters, depend on the `Language`.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from clinic.core.stuttering import REPEATED_SOUNDS

UNINTELLIGIBLE = "xxx"
"""What stands among the words for speech that could not be made out."""

_APOSTROPHES = str.maketrans("’‘`‐‑–—", "'''----")
# The vowel signs of India's scripts are parts of a word, though they are no letters to `\w`.
_NOT_WORD = re.compile(r"[^\w'\u0900-\u0963\u0966-\u0dff-]|_")
_NOTE = re.compile(r"(\[[^][]*]|<[^<>]*>|\{[^{}]*}|\([^()]*\)|xxx|yyy)[.,?!]*", re.IGNORECASE)
_UNINTELLIGIBLE = re.compile(r"(xxx|yyy)[.,?!]*", re.IGNORECASE)


def strip_punctuation(text: str) -> str:
    """Remove a word's punctuation and repeated sounds, and keep its letter case."""
    plain = REPEATED_SOUNDS.sub("", unicodedata.normalize("NFKC", text))
    # A dash, unlike a hyphen, is punctuation: "well--" and "well—" are whole words.
    plain = re.sub(r"-{2,}|[–—]$", "", plain).translate(_APOSTROPHES)
    return _NOT_WORD.sub("", plain).lstrip("-'").rstrip("'")


@lru_cache(maxsize=1 << 16)
def normalise(text: str) -> str:
    """Return a word in lower case without punctuation, or "" for punctuation alone.

    Apostrophes, inner hyphens and a cut-off's hyphen stay. `Language.normalise` does more.
    """
    return strip_punctuation(text).lower()


@lru_cache(maxsize=1 << 16)
def is_word(text: str) -> bool:
    """Say whether it is a word, and no punctuation or note such as "[cough]" or "xxx"."""
    return bool(normalise(text)) and not _NOTE.fullmatch(text)


def is_unintelligible(text: str) -> bool:
    """Say whether it is "xxx", which is speech but no word."""
    return bool(_UNINTELLIGIBLE.fullmatch(text))


def ends_question(text: str) -> bool:
    """Say whether a text ends with a question mark, in any script."""
    return text.endswith(("?", "？", "؟"))


def is_fragment(text: str) -> bool:
    """Say whether a word was cut off, written as in "sh-"."""
    return normalise(text).endswith("-")


@lru_cache(maxsize=1 << 16)
def repeats(first: str, second: str) -> bool:
    """Say whether `second` says `first` again, or completes it where it was cut off."""
    a, b = (normalise(text).replace("'", "") for text in (first, second))
    return b.startswith(a[:-1]) if a.endswith("-") else a == b


def counterparts(ours: Iterable[str], theirs: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Pair the positions of two versions' words that are equal, or stand in each other's place."""
    versions = [[normalise(text).rstrip("-") for text in texts] for texts in (ours, theirs)]
    for step in Levenshtein.opcodes(*versions):
        if step.tag in ("equal", "replace"):
            yield from enumerate(range(step.dest_start, step.dest_end), step.src_start)
