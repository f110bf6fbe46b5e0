"""The words of a shared visit. Each stays, or one word stands in its place."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.core.lexicon import UNINTELLIGIBLE, is_fragment, is_unintelligible, is_word
from clinic.core.sharing import Identifier
from clinic.sharing.finding.search import Mention
from clinic.sharing.identifiers import Identifiers
from clinic.sharing.plain import is_plain

WITHHELD = "withheld"
"""Stands for a word that was left out, or is in a language without a name recogniser."""
_NOTE = "[note]"
_PUNCTUATION = ".,;:?!。，？！"
_ENDING = re.compile(r"(['’](?:s|d|ll|ve))?\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Wording:
    """What is shared of a visit's words and comment."""

    texts: tuple[str, ...]
    """One for each word of the transcript."""
    replaced: frozenset[int]
    """The positions of those that are not what was said."""
    comment: str = ""
    has_words: bool = True


def withhold_all(analysis: Analysis) -> Wording:
    texts = tuple(_withhold(word.text) for word in analysis.version.speech.words)
    return Wording(texts, frozenset(range(len(texts))), has_words=False)


def replace_identifiers(analysis: Analysis, found: Identifiers, names: Collection[str]) -> Wording:
    """Put a stand-in for each identifier, and withhold the words that were left out.

    A transcriber's note, such as "[coughs]", stays only if it is plain and has none of `names`.
    """
    count, texts = len(analysis.version.speech.words), list(found.texts)
    stand_ins = name_stand_ins(found.mentions)
    for mention in found.mentions:
        for place in mention.places:
            texts[place] = stand_ins[mention.phrase] + _ending(found.texts[place])
    for position, text in enumerate(found.texts[:count]):
        is_note = not (is_word(text) or is_unintelligible(text))
        if position in analysis.left_out or (is_note and not is_plain(text, names)):
            texts[position] = _withhold(text)
    replaced = frozenset(n for n in range(count) if texts[n] != found.texts[n]) | analysis.left_out
    in_order = iter(texts[count:])
    comment = re.sub(r"\S+", lambda _: next(in_order), analysis.version.comment)
    return Wording(tuple(texts[:count]), replaced, comment)


def name_stand_ins(mentions: Iterable[Mention]) -> dict[str, str]:
    """Give each phrase its stand-in, such as "Person1". A cut-off name has the whole one's."""
    kinds: dict[str, Identifier] = {}
    for mention in mentions:
        if kinds.get(mention.phrase, Identifier.NAME) is Identifier.NAME:
            kinds[mention.phrase] = mention.kind
    whole = [phrase for phrase in kinds if not phrase.endswith("-")]
    stand_ins: dict[str, str] = {}
    counts = Counter[Identifier]()
    for phrase in kinds:
        completions = (each for each in whole if each.startswith(phrase.rstrip("-")))
        own = phrase if phrase in whole else next(completions, phrase)
        if own not in stand_ins:
            counts[kinds[own]] += 1
            stand_ins[own] = f"{kinds[own].title()}{counts[kinds[own]]}"
        stand_ins[phrase] = stand_ins[own]
    return stand_ins


def _withhold(text: str) -> str:
    if is_unintelligible(text):
        return UNINTELLIGIBLE + _punctuation(text)
    if is_word(text):
        return WITHHELD + ("-" if is_fragment(text) else "") + _punctuation(text)
    return _NOTE if text.strip(_PUNCTUATION) else text


def _ending(text: str) -> str:
    """Return what a stand-in takes over: a cut-off's hyphen or an "'s", and the punctuation."""
    found = _ENDING.search(text)
    clitic = found[1] if found and found[1] else ""
    return ("-" if is_fragment(text) else clitic) + _punctuation(text)


def _punctuation(text: str) -> str:
    bare = text.rstrip("\"”’')")
    return bare[len(bare.rstrip(_PUNCTUATION)) :]
