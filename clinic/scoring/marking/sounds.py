"""Comparing words by their sound, since a recogniser's spelling of a lone word is a guess."""

import re
from functools import lru_cache

from clinic.languages import Language

Sound = tuple[str, ...]

# Phones that a recogniser or an accent easily exchanges. The first stands for its group.
_ALIKE = ("IY IH", "EH EY AE", "AA AO AH OW", "UW UH", "P B", "T D", "K G", "F V TH", "S Z", "M N")
_FIRST_ALIKE = {phone: group.split()[0] for group in _ALIKE for phone in group.split()}
_VOWEL_LETTERS = "AEIOU"
# Spellings of one sound, which a typist or a recogniser chooses among for a word that is unknown.
_RESPELLINGS = {"ph": "f", "c(?=[eiy])": "s", "ck|c(?!h)|q": "k", "z": "s", r"(.)\1": r"\1"}


@lru_cache(maxsize=1 << 14)
def spell_by_sound(word: str) -> str:
    """Respell a word so that "efelant" and "elephant" have the same letters."""
    for pattern, replacement in _RESPELLINGS.items():
        word = re.sub(pattern, replacement, word)
    return word


def is_hum(word: str) -> bool:
    """Say whether a word has no vowel, as "mm-mm" and "shh" have none."""
    return re.fullmatch("[^aeiouy]+", word) is not None and word.isascii()


def exact_sounds(word: str, language: Language) -> list[Sound]:
    """Return a word's pronunciations, without their stress."""
    known = language.pronunciations(word)
    return [tuple(phone.rstrip("012") for phone in phones) for phones in known]


def rough_sounds(word: str, language: Language) -> list[Sound]:
    """Return a word's pronunciations so blurred that "well" is "whale", and "dark" is "dog"."""
    return [_blur(sound) for sound in exact_sounds(word, language)]


def sound_endings(word: str, language: Language) -> list[Sound]:
    """Return a word's pronunciations without the first phone, which is the most often misheard."""
    return [sound[1:] for sound in exact_sounds(word, language) if len(sound) > 2]


def _blur(sound: Sound) -> Sound:
    # Many accents have no R except before a vowel.
    following = [*sound[1:], " "]
    heard = (p for p, n in zip(sound, following, strict=True) if p != "R" or n[0] in _VOWEL_LETTERS)
    return tuple(_FIRST_ALIKE.get(phone, phone) for phone in heard)


def last_syllables(word: str, language: Language) -> Sound:
    """Return the phones from a word's last stressed vowel on, which rhyming words share."""
    for phones in language.pronunciations(word):
        stressed = [n for n, phone in enumerate(phones) if phone.endswith("1")]
        if stressed:
            return tuple(phones[stressed[-1] :])
    return ()
