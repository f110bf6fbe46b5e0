"""Tells the texts that can name nobody, such as "picture description", from all others."""

import re
from collections.abc import Collection
from functools import cache

from clinic.formats.headings import ROLES
from clinic.languages import ENGLISH
from clinic.scoring.marking.vocabulary import WordClass, vocabulary_of
from clinic.sharing.finding.capitals import SURNAME_SHARE, capitals_of
from clinic.sharing.finding.cues import cues_of

_MOST_DIGITS = 3
_ABBREVIATION_LETTERS = 4
_WORD = re.compile(r"[^\W\d_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_INITIALS = re.compile(r"\b[^\W\d_]\. ?[^\W\d_]\b|@")


def is_role_word(word: str) -> bool:
    """Say whether a lower-case word is one such as "doctor", "wife" or "speaker"."""
    lists = (ROLES.patients, ROLES.clinicians, ROLES.companions, ROLES.speakers, ROLES.qualifiers)
    return any(word in words for words in lists)


@cache
def is_plain_word(word: str) -> bool:
    """Say whether a lower-case word is known to be English, and is hardly ever a name."""
    cues = cues_of(ENGLISH)
    if word in cues.small_names or word in cues.months:
        return False
    if len(word) == 1:
        return word.isascii()
    if word in cues.label_words or word in ENGLISH.conversational:
        return True
    usage, vocabulary = capitals_of(ENGLISH).usage(word), vocabulary_of(ENGLISH)
    if usage.capital:
        return usage.share < SURNAME_SHARE or (is_role_word(word) and word != "pat")
    is_known = vocabulary.look_up(word).word_class not in (WordClass.UNKNOWN, WordClass.NAME)
    return is_role_word(word) or (is_known and not vocabulary.may_be_a_name(word))


def is_plain(text: str, names: Collection[str] = (), *, abbreviations: bool = False) -> bool:
    """Say whether a label has only plain words, small numbers and none of these `names`.

    With `abbreviations`, a few letters that spell no known name pass too, as "NPI" does.
    """
    if sum(map(str.isdigit, text)) > _MOST_DIGITS or _INITIALS.search(text):
        return False
    written = _WORD.findall(_POSSESSIVE.sub("", text))
    words = [word.casefold() for word in written]
    # In "Talk with Hope", the small letter of "with" shows that the capital is a name's.
    has_inner_name = any(word.islower() for word in written) and any(
        word.istitle() and len(word) > 1 and word.casefold() not in cues_of(ENGLISH).label_words
        for word in written[1:]
    )
    if has_inner_name or not cues_of(ENGLISH).titles.isdisjoint(words[:-1]):
        return False
    return all(
        word not in names and (is_plain_word(word) or (abbreviations and _is_abbreviation(word)))
        for word in words
    )


def _is_abbreviation(word: str) -> bool:
    capitals = capitals_of(ENGLISH)
    is_name = capitals.usage(word).capital or capitals.word_class(word) is WordClass.NAME
    return word.isascii() and len(word) <= _ABBREVIATION_LETTERS and not is_name
