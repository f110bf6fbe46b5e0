"""Stuttering as people write it within a word: in CHAT's notation, or as "b-b-bus".

The marks stay in a word's text, so they are shown, corrected and exported with it.
"""

import re
from functools import lru_cache
from typing import NamedTuple

REPEATED_SOUNDS = re.compile(r"↫([^↫]*)↫")
"""As in CHAT's ↫b-b↫bus."""

# One colon at a word's end, or before a capital, is punctuation.
_PROLONGED = re.compile(r"(?<=[^\W\d_])(?::{2,}|:(?=[a-z'’^↫-]))")
_BROKEN = re.compile(r"(?<=[^\W\d_]|:)\^+(?=[^\W\d_])")
_BLOCK = re.compile(r"≠+(?=[^\W\d_]|↫)")
_HYPHENATED = re.compile(r"(\W*)([^\W\d_]+(?:[-‐‑][^\W\d_]+)+)(.*)", re.DOTALL)
_HYPHEN = re.compile(r"[-‐‑]")
_VOWEL = re.compile(r"[aeiouy]")
_SAME_LETTERS = re.compile(r"(.)\1+")
_THREE_SAME_LETTERS = re.compile(r"([a-z])\1{2,}")  # No English word is spelt so.
_LONGEST_WORD = 100  # Characters. More is no stuttered word, and would only be slow to examine.
# With each run of a letter as one: sounds that are long by nature, such as "hmmm" and "shhh".
_DRAWN_OUT_SOUND = re.compile(
    r".|[aeou]h?|[ae]w|[eu][hr]?m|er|m?-?hm|(?:uh-?)?huh|sh|br|gr|phew|pst|[au]r?gh"
)
# "Re-read" and "D-dimer" only look like stuttering.
_PREFIXES = frozenset("re de co pre un in non sub ex bi".split())
_LETTER_COMPOUNDS = frozenset(
    "b-blocker b-blockers c-clamp c-collar d-day d-dimer s-shaped t-test t-tests t-tube".split()
)


class Stuttering(NamedTuple):
    """How much of each kind one word has."""

    part_word_repetitions: int = 0
    part_word_repetition_units: int = 0
    """The extra times that a sound was said: two in "b-b-bus"."""
    prolongations: int = 0
    blocks: int = 0
    broken_words: int = 0


def count_marks(marked: str) -> Stuttering:
    """Count each kind of stuttering in a word that is in CHAT's notation."""
    repetitions = REPEATED_SOUNDS.findall(marked)
    return Stuttering(
        part_word_repetitions=len(repetitions),
        part_word_repetition_units=sum(len(each.strip("-").split("-")) for each in repetitions),
        prolongations=len(_PROLONGED.findall(marked)),
        blocks=len(_BLOCK.findall(marked)),
        broken_words=len(_BROKEN.findall(marked)),
    )


def remove_marks(marked: str) -> str:
    """Remove CHAT's marks of stuttering from a word: "bus" for "↫b-b↫bu:s"."""
    for mark in (REPEATED_SOUNDS, _BLOCK, _BROKEN, _PROLONGED):
        marked = mark.sub("", marked)
    return marked


@lru_cache(maxsize=1 << 16)
def stuttering(text: str) -> Stuttering:
    marked = in_chat_notation(text)
    repetitions = REPEATED_SOUNDS.findall(marked)
    units = sum(len(sounds.strip("-").split("-")) for sounds in repetitions)
    prolongations = len(_PROLONGED.findall(marked)) + _typed_prolongations(marked)
    blocks, broken = len(_BLOCK.findall(marked)), len(_BROKEN.findall(marked))
    return Stuttering(len(repetitions), units, prolongations, blocks, broken)


def without_repeated_sounds(text: str) -> str:
    """ "bus" for "b-b-bus" and for "↫b-b↫bus"."""
    return REPEATED_SOUNDS.sub("", in_chat_notation(text))


def without_stuttering(text: str) -> str:
    """The word that was meant. "Ssseven" stays, since its spelling doesn't show which that is."""
    plain = without_repeated_sounds(text)
    for mark in (_BLOCK, _BROKEN, _PROLONGED):
        plain = mark.sub("", plain)
    return plain


def in_chat_notation(text: str) -> str:
    """ "↫b-b↫bus" for "b-b-bus". Any other word stays as it is."""
    found = _HYPHENATED.fullmatch(text) if len(text) <= _LONGEST_WORD else None
    if not found or "↫" in text:
        return text
    before, pieces, after = found[1], _HYPHEN.split(found[2]), found[3]
    for count in reversed(range(1, len(pieces))):
        sounds = [piece.lower() for piece in pieces[:count]]
        # The rest matters in "I-I-I'm".
        word = pieces[count] + (after if count == len(pieces) - 1 else "")
        if _are_attempts(sounds, word.lower().rstrip(".,?!;:\"”'’)-")):
            return f"{before}↫{'-'.join(pieces[:count])}↫{'-'.join(pieces[count:])}{after}"
    return text


def _are_attempts(sounds: list[str], word: str) -> bool:
    """Whether these are attempts at the word's beginning, and no parts of a compound."""
    if any(len(sound) >= len(word) or _shortened(sound) == _shortened(word) for sound in sounds):
        return False
    if len(sounds) == 1 and (sounds[0] in _PREFIXES or f"{sounds[0]}-{word}" in _LETTER_COMPOUNDS):
        return False
    is_by_ear = len(sounds) > 1 and len(set(sounds)) == 1 and not _VOWEL.search(sounds[0])
    if is_by_ear and _VOWEL.search(word):  # As in "k-k-cat".
        return True
    return all(word.startswith(sound) for sound in sounds)


def _typed_prolongations(text: str) -> int:
    """As in "ssseven" and "Sssunday", but not in "AAA" or "ummm"."""
    word = REPEATED_SOUNDS.sub("", text).strip(".,?!;:\"“”'’()-…")
    runs = len(_THREE_SAME_LETTERS.findall(word.lower()))
    if not runs or word.isupper() or "." in word:
        return 0
    return 0 if _DRAWN_OUT_SOUND.fullmatch(_shortened(word.lower())) else runs


def _shortened(letters: str) -> str:
    return _SAME_LETTERS.sub(r"\1", letters)
