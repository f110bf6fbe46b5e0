"""What a written word is: its comparable form, and whether it is a filler or a fragment."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from clinic.core.stuttering import REPEATED_SOUNDS, in_chat_notation

UNINTELLIGIBLE = "xxx"
"""What stands among the words for speech that could not be made out."""

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and another any are aren't as at be because been before
    being both but by can can't could couldn't did didn't do does doesn't doing don't down each
    either else even ever every for from had hadn't has hasn't have haven't having he he'd he'll
    he's her here here's hers herself him himself his how i i'd i'll i'm i've if in into is isn't
    it it'll it's its itself just let's like many may me might more most much must my myself
    neither no nor not now of off on only onto or other our ours out over really shall she she'd
    she'll she's should so some still such than that that'll that's the their theirs them then
    there there's these they they'd they'll they're they've this those though through to too up us
    very was wasn't we we'd we'll we're we've well were weren't what what's when where where's
    whether which while who who's whose why will with without won't would wouldn't yet you you'd
    you'll you're you've your yours yourself""".split()
)
"""The small words that hold a sentence together, and name nothing."""

_APOSTROPHES = str.maketrans("’‘`‐‑–—", "'''----")
_NOT_WORD = re.compile(r"[^\w'-]|_")
_NOTE = re.compile(r"(\[[^][]*]|<[^<>]*>|\{[^{}]*}|\([^()]*\)|xxx|yyy)[.,?!]*", re.IGNORECASE)
_UNINTELLIGIBLE = re.compile(r"(xxx|yyy)[.,?!]*", re.IGNORECASE)
_UH = re.compile(r"u+h+|e+r|e+h+|a+h+")
_UM = re.compile(r"u+h*m+|e+r+m+|ehm")


def strip_punctuation(text: str) -> str:
    """Remove a word's punctuation and repeated sounds, and keep its letter case."""
    plain = REPEATED_SOUNDS.sub("", unicodedata.normalize("NFKC", text))
    # A dash, unlike a hyphen, is punctuation: "well--" and "well—" are whole words.
    plain = re.sub(r"-{2,}|[–—]$", "", plain).translate(_APOSTROPHES)
    return _NOT_WORD.sub("", plain).lstrip("-'").rstrip("'")


@lru_cache(maxsize=1 << 16)
def normalise(text: str) -> str:
    """Lower case without punctuation. Apostrophes, inner hyphens and a cut-off's hyphen stay.

    Every spelling of a filled pause becomes "uh" or "um", and "b-b-bus" becomes "bus".
    Punctuation alone gives "".
    """
    plain = strip_punctuation(in_chat_notation(unicodedata.normalize("NFKC", text)))
    word = plain.lower()
    if plain == "ER":  # The emergency room.
        return word
    if _UM.fullmatch(word):
        return "um"
    return "uh" if _UH.fullmatch(word) else word


@lru_cache(maxsize=1 << 16)
def is_word(text: str) -> bool:
    """False for punctuation alone, and for a note such as "[cough]", "<sil>" or "xxx"."""
    return bool(normalise(text)) and not _NOTE.fullmatch(text)


def is_unintelligible(text: str) -> bool:
    """True for "xxx", which is speech but no word."""
    return bool(_UNINTELLIGIBLE.fullmatch(text))


def is_filled_pause(text: str) -> bool:
    """True for "uh", "um", "er", "erm" and the like, but not for "uh-huh" or "mm"."""
    return normalise(text) in ("uh", "um")


def is_fragment(text: str) -> bool:
    """True for a word that was cut off, written as in "sh-"."""
    return normalise(text).endswith("-")


@lru_cache(maxsize=1 << 16)
def repeats(first: str, second: str) -> bool:
    """True if `second` says `first` again, or completes it where it was cut off."""
    a, b = (normalise(text).replace("'", "") for text in (first, second))
    return b.startswith(a[:-1]) if a.endswith("-") else a == b


def counterparts(ours: Iterable[str], theirs: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Positions of the words that are equal, or stand in each other's place, in two versions."""
    versions = [[normalise(text).rstrip("-") for text in texts] for texts in (ours, theirs)]
    for step in Levenshtein.opcodes(*versions):
        if step.tag in ("equal", "replace"):
            yield from enumerate(range(step.dest_start, step.dest_end), step.src_start)


_IRREGULAR_PLURALS = {
    "geese": "goose",
    "lice": "louse",
    "mice": "mouse",
    "octopi": "octopus",
    "oxen": "ox",
}


def singulars(word: str) -> Iterator[str]:
    """What a normalised word may be the plural of, and then the word itself."""
    for plural, singular in _IRREGULAR_PLURALS.items():
        if word.endswith(plural):
            yield word.removesuffix(plural) + singular
    for ending, replacement in (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f")):
        if word.endswith(ending) and not word.endswith("ss"):
            yield word.removesuffix(ending) + replacement
    yield word


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A normalised word without its inflection, roughly: the same for "fish" and "fishing"."""
    # What is left must hold a vowel, so that "sing" and "shed" stay whole.
    plain = re.sub(
        r"(?<=[aeiouy])([^aeiouy]*?)(?:ing|(?<!e)ed|(?<=[sxh])es|(?<!s)'?s)$", r"\1", word
    )
    return plain if len(plain) > 1 else word
