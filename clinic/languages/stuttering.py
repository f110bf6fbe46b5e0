"""Recognising stuttering that is typed in ordinary letters, as in "b-b-bus" and "ssseven"."""

import re

from clinic.core.stuttering import REPEATED_SOUNDS
from clinic.languages.data import Spelling

_HYPHENATED = re.compile(r"(\W*)([^\W\d_]+(?:[-‐‑][^\W\d_]+)+)(.*)", re.DOTALL)
_HYPHEN = re.compile(r"[-‐‑]")
_SAME_LETTERS = re.compile(r"(.)\1+")
_LONGEST_WORD = 100  # Characters. More is no stuttered word, and would only be slow to examine.


def in_chat_notation(text: str, spelling: Spelling) -> str:
    """Rewrite "b-b-bus" as "↫b-b↫bus". Any other word stays as it is."""
    found = _HYPHENATED.fullmatch(text) if len(text) <= _LONGEST_WORD else None
    if not found or "↫" in text or not spelling.vowel:
        return text
    before, pieces, after = found[1], _HYPHEN.split(found[2]), found[3]
    for count in reversed(range(1, len(pieces))):
        sounds = [piece.lower() for piece in pieces[:count]]
        # The rest matters in "I-I-I'm".
        word = pieces[count] + (after if count == len(pieces) - 1 else "")
        if _are_attempts(sounds, word.lower().rstrip(".,?!;:\"”'’)-"), spelling):
            return f"{before}↫{'-'.join(pieces[:count])}↫{'-'.join(pieces[count:])}{after}"
    return text


def count_typed_prolongations(text: str, spelling: Spelling) -> int:
    """Count the drawn-out sounds of "ssseven" or "Sssunday". "AAA" and "ummm" have none."""
    word = REPEATED_SOUNDS.sub("", text).strip(".,?!;:\"“”'’()-…")
    runs = len(spelling.typed_prolongation.regex.findall(word.lower()))
    if not runs or word.isupper() or "." in word:
        return 0
    return 0 if spelling.long_sound.is_all_of(_collapse_runs(word.lower())) else runs


def _are_attempts(sounds: list[str], word: str, spelling: Spelling) -> bool:
    """Say whether sounds are attempts at the word's beginning, and no parts of a compound."""
    for sound in sounds:
        if len(sound) >= len(word) or _collapse_runs(sound) == _collapse_runs(word):
            return False
    first = sounds[0]
    if len(sounds) == 1:
        if first in spelling.prefixes or f"{first}-{word}" in spelling.letter_compounds:
            return False
    elif len(set(sounds)) == 1 and not spelling.vowel.is_in(first) and spelling.vowel.is_in(word):
        return True  # The sound was spelt by ear, as in "k-k-cat".
    return all(word.startswith(sound) for sound in sounds)


def _collapse_runs(letters: str) -> str:
    return _SAME_LETTERS.sub(r"\1", letters)
