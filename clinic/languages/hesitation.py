"""Telling from a word's surroundings whether it is a filled pause, or an exact repeat.

These rules stand in for a tagger. They use the lists of a language's hesitation.toml.
"""

import re
from collections.abc import Iterator, Sequence

from clinic.core.lexicon import is_fragment
from clinic.languages.language import Language

_LONGEST_REPEAT = 4  # Words.
_DRAWN_OUT = re.compile(r"::|\.\.|…|[-—–]{2}|[—–~～]")
_SET_OFF = re.compile(r"[,，、;；.。!！?？…]\W*$")
_COMMA = re.compile(r"[,，、]\W*$")


def find_filled_pauses(texts: Sequence[str], language: Language) -> list[bool]:
    """Flag the filled pauses among the words of one turn."""
    lists, words = language.hesitation, [language.normalise(text) for text in texts]
    bare = language.words.acknowledgements | language.words.replies | lists.murmurs
    if len(words) == 1 and words[0] in lists.lone_replies:
        return [bool(_DRAWN_OUT.search(texts[0]))]
    flags = []
    for position, (text, word) in enumerate(zip(texts, words, strict=True)):
        if word in lists.murmurs:
            # Alone, or before "yes", it shows attention. Before speech it holds the floor.
            goes_on = any(each not in bare for each in words[position + 1 : position + 2])
            goes_on = goes_on and not language.ends_sentence(text)
            has_begun = not bare.issuperset(words[:position])
            is_long = bool(_DRAWN_OUT.search(text))
            flags.append(goes_on or (has_begun and is_long))
        elif word in lists.placeholders:
            flags.append(_is_placeholder(texts, position, language))
        else:
            flags.append(word in language.fillers)
    return flags


def _is_placeholder(texts: Sequence[str], position: int, language: Language) -> bool:
    """Say whether a word such as 那个 or "este" only fills time, and points at nothing."""
    text = texts[position]
    if _DRAWN_OUT.search(text):
        return True
    if position + 1 == len(texts) or language.ends_sentence(text):
        return False
    follows_break = position == 0 or _SET_OFF.search(texts[position - 1])
    is_reply = position == 0 and language.normalise(text) in language.words.answer_openers
    if follows_break and _COMMA.search(text) and not is_reply:
        return True
    return language.is_filled_pause(texts[position + 1]) and bool(follows_break)


def find_exact_repeats(texts: Sequence[str], language: Language) -> Iterator[tuple[int, int]]:
    """Yield each exact repeat in one sentence, as its first word's position and its length.

    `texts` has no filled pauses. A cut-off word is repeated by the word that completes it.
    """
    position = 0
    while position < len(texts):
        lengths = range(1, min(_LONGEST_REPEAT, (len(texts) - position) // 2) + 1)
        length = next((n for n in lengths if _is_repeated(texts, position, n, language)), 0)
        if length:
            yield position, length
        position += length or 1


def _is_repeated(texts: Sequence[str], start: int, length: int, language: Language) -> bool:
    first, second = texts[start : start + length], texts[start + length : start + 2 * length]
    if not all(map(language.repeats, first, second)):
        return False
    if is_fragment(first[-1]):
        return True
    lists, words = language.hesitation, {language.normalise(text) for text in first}
    if words <= lists.doubled | lists.murmurs | language.words.acknowledgements:
        return False
    if any(word.isdigit() for word in words):
        return False  # A telephone number may well have the same digit twice.
    follows_comma = start > 0 and _COMMA.search(texts[start - 1]) and not _COMMA.search(first[0])
    return not (length == 1 and follows_comma and words <= lists.doubled_after_comma)
