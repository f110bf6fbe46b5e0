"""How much words say, from their universal parts of speech: propositions and content words."""

from collections.abc import Sequence
from functools import cache

from clinic.languages import Language
from clinic.languages.parts_of_speech import PartOfSpeech

_PROPOSITION_TAGS = ("VERB", "ADJ", "ADV", "ADP", "CCONJ", "SCONJ", "DET", "NUM", "PART")
_PROPOSITION_FEATURES = ("Poss=Yes", "PronType=Int", "VerbType=Cop")
_LOOK_AHEAD_WORDS = 2  # From an auxiliary to its verb, as in "do you know".


TaggedWord = tuple[str, tuple[PartOfSpeech, ...]]
"""A normalised word and its part of speech. A contraction has several."""


def is_noun(part: PartOfSpeech) -> bool:
    return part.tag in ("NOUN", "PROPN")


def is_verb_or_modal(part: PartOfSpeech) -> bool:
    return part.tag == "VERB" or "VerbType=Mod" in part.features


def is_personal_pronoun(part: PartOfSpeech) -> bool:
    return "PronType=Prs" in part.features


def is_adjective(part: PartOfSpeech) -> bool:
    return part.tag == "ADJ"


def is_adverb(part: PartOfSpeech) -> bool:
    """Say whether it is an adverb, other than a question word such as "where"."""
    return part.tag == "ADV" and "PronType=Int" not in part.features


def count_propositions(words: Sequence[TaggedWord], language: Language) -> int:
    """Count verbs, adjectives, adverbs, prepositions, conjunctions and determiners, as CPIDR does.

    An article, the "to" of an infinitive, an auxiliary, and "be" before an adjective are none.
    """
    total = 0
    for number, (word, parts) in enumerate(words):
        if word not in language.words.articles:
            total += _count_proposition_parts(parts)
        if "PartType=Inf" in parts[0].features:
            total -= _next_main_tag(words, number) == "VERB"
        elif _may_be_auxiliary(word, parts, language):
            total -= _next_main_tag(words, number) in ("VERB", "ADJ")
    return total


def count_content_words(words: Sequence[TaggedWord], language: Language) -> int:
    """Count nouns, adjectives, adverbs other than "not", and verbs other than auxiliaries."""
    excluded = language.words.auxiliaries | language.words.negations
    return sum(_is_open_class(parts[0]) and word not in excluded for word, parts in words)


@cache
def _is_open_class(part: PartOfSpeech) -> bool:
    return is_noun(part) or part.tag == "VERB" or is_adjective(part) or is_adverb(part)


@cache
def _count_proposition_parts(parts: tuple[PartOfSpeech, ...]) -> int:
    return sum(map(_is_proposition, parts))


def _is_proposition(part: PartOfSpeech) -> bool:
    if "PartType=Vbp" in part.features:  # The "up" of "give up" is part of its verb.
        return False
    return part.tag in _PROPOSITION_TAGS or not part.features.isdisjoint(_PROPOSITION_FEATURES)


def _next_main_tag(words: Sequence[TaggedWord], number: int) -> str:
    """Return the tag of the next word that is no adverb or pronoun, or "" if none is near."""
    for _, (part, *_) in words[number + 1 : number + 1 + _LOOK_AHEAD_WORDS]:
        if not (is_adverb(part) or is_personal_pronoun(part)):
            return part.tag
    return ""


def _may_be_auxiliary(word: str, parts: tuple[PartOfSpeech, ...], language: Language) -> bool:
    if len(parts) > 1 and "'" in word and "VerbForm=Fin" in parts[-1].features:
        return True  # It is contracted, as in "I'm".
    return parts[0].tag == "VERB" and word in language.words.auxiliaries
