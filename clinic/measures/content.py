"""How much words say, from their universal parts of speech: propositions and content words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clinic.dialogue.columns import Flags, TextColumn
from clinic.languages import Language
from clinic.languages.parts_of_speech import PartOfSpeech

_PROPOSITION_TAGS = ("VERB", "ADJ", "ADV", "ADP", "CCONJ", "SCONJ", "DET", "NUM", "PART")
_PROPOSITION_FEATURES = ("Poss=Yes", "PronType=Int", "VerbType=Cop")


@dataclass(frozen=True)
class TaggedWords:
    """Normalised words in the order spoken, with the tagger's own part-of-speech tags."""

    words: TextColumn
    pos: TextColumn
    language: Language

    def __len__(self) -> int:
        return len(self.words.codes)

    def are(self, is_wanted: Callable[[PartOfSpeech], bool]) -> Flags:
        """Test each word's part of speech. A contraction counts as its first part."""
        return self.map_parts(lambda parts: bool(parts) and is_wanted(parts[0])) > 0

    def map_parts(self, score: Callable[[tuple[PartOfSpeech, ...]], int]) -> NDArray[np.int_]:
        """Score each word by its parts of speech, of which a contraction has several."""
        return self.pos.map(lambda tag: score(self.language.parts_of_speech(tag)))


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


def count_propositions(tagged: TaggedWords) -> int:
    """Count verbs, adjectives, adverbs, prepositions, conjunctions and determiners, as CPIDR does.

    An article, the "to" of an infinitive, an auxiliary, and "be" before an adjective are none.
    """
    is_article = tagged.words.flag(tagged.language.words.articles.__contains__)
    propositions = tagged.map_parts(lambda parts: sum(map(_is_proposition, parts)))
    is_to = tagged.are(lambda part: "PartType=Inf" in part.features)
    before_verb = _comes_before(tagged, "VERB")
    may_be_auxiliary = _may_be_auxiliary(tagged) & ~is_to
    is_auxiliary = may_be_auxiliary & (before_verb | _comes_before(tagged, "ADJ"))
    return int(propositions[~is_article].sum() - (is_to & before_verb).sum() - is_auxiliary.sum())


def count_content_words(tagged: TaggedWords) -> int:
    """Count nouns, adjectives, adverbs other than "not", and verbs other than auxiliaries."""
    excluded = tagged.language.words.auxiliaries | tagged.language.words.negations
    return int((tagged.are(_is_open_class) & ~tagged.words.flag(excluded.__contains__)).sum())


def _is_open_class(part: PartOfSpeech) -> bool:
    return is_noun(part) or part.tag == "VERB" or is_adjective(part) or is_adverb(part)


def _is_proposition(part: PartOfSpeech) -> bool:
    if "PartType=Vbp" in part.features:  # The "up" of "give up" is part of its verb.
        return False
    return part.tag in _PROPOSITION_TAGS or not part.features.isdisjoint(_PROPOSITION_FEATURES)


def _comes_before(tagged: TaggedWords, tag: str) -> Flags:
    """Flag the words that are followed by one with this universal tag.

    One adverb or pronoun may stand between them, as between "do" and "know" in "do you know".
    """
    is_skipped = tagged.are(lambda part: is_adverb(part) or is_personal_pronoun(part))
    has_tag = tagged.are(lambda part: part.tag == tag) & ~is_skipped
    return _of_next_word(has_tag | (is_skipped & _of_next_word(has_tag)))


def _of_next_word(flags: Flags) -> Flags:
    return np.append(flags, False)[1:]


def _may_be_auxiliary(tagged: TaggedWords) -> Flags:
    """Flag the verbs that can be auxiliaries, whole or contracted as in "I'm"."""
    ends_in_verb = tagged.map_parts(
        lambda parts: len(parts) > 1 and "VerbForm=Fin" in parts[-1].features
    )
    is_contracted = (ends_in_verb > 0) & tagged.words.flag(lambda word: "'" in word)
    is_listed = tagged.words.flag(tagged.language.words.auxiliaries.__contains__)
    return is_contracted | (is_listed & tagged.are(lambda part: part.tag == "VERB"))
