"""Proposing a typed transcript's language, with a probability.

Aphasic jargon, a dialect or a list of drugs can look like any language to an identifier. So a text
counts as English unless its small words, its script, a dictionary or whole sentences say otherwise.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clinic.core.errors import InputError
from clinic.core.lexicon import is_fragment, normalise
from clinic.core.transcript import Transcript
from clinic.languages.identification import is_hindustani, rank_languages
from clinic.languages.language import ENGLISH, Language, find_language, get_language, language_codes

SURE_PROBABILITY = 0.7
"""Under this, the user is asked."""
_FUNCTION_WORD_SHARE = 0.25  # About half of any talk is its own language's function words.
_FEWEST_FUNCTION_WORDS = 2  # Different ones that English lacks, so that a syllable is not enough.
_CLEAR_LEAD = 1.5  # English's share over any other's, at which no identifier need be asked.
_PIECE_WORDS, _MOST_PIECES = 40, 50
_LONG_WORD_LETTERS, _FEWEST_LISTED_WORDS, _DICTIONARY_SHARE = 3, 3, 0.8
_MOST_ENGLISH_SHARE = 0.6  # Of a foreign list's words. "Tiger" and "Zebra" are English too.
_LAST_LATIN_LETTER = "\u02ff"
_SAME_AS = {"wuu": "zh", "yue": "zh", "nb": "no", "jv": "jw", "arz": "ar", "ary": "ar"}
# How much likelier a clinic is to meet one of our own languages than a relative, such as Galician.
_OWN_LANGUAGE_ODDS = 10


class Proposal(NamedTuple):
    language: Language
    probability: float | None = None
    """The share of the text that is expected to be in it. None where no identifier was asked."""

    @property
    def is_sure(self) -> bool:
        return self.probability is None or self.probability >= SURE_PROBABILITY


def propose_language(
    transcript: Transcript, find_not_english: Callable[[], frozenset[int]]
) -> Proposal:
    """Propose the language of most of a transcript. Refuse one that can't be analysed.

    `find_not_english` gives the positions of the sentences that are surely not English.
    """
    positions = sorted(i for stream in transcript.streams.values() for i in stream)
    texts = [transcript.words[i].text for i in positions]
    words = [normalise(text) for text in texts if not is_fragment(text)]
    own = [get_language(code) for code in language_codes() if code != ENGLISH.code]
    english = ENGLISH.words.function.count_in(words)
    likeliest = max(own, key=lambda language: language.words.function.count_in(words))
    other = likeliest.words.function.count_in(words)
    telling = likeliest.words.function.intersection(words) - ENGLISH.words.function

    has_small_words = other > max(english, _FUNCTION_WORD_SHARE * len(words))
    has_small_words = has_small_words and len(telling) >= _FEWEST_FUNCTION_WORDS
    has_other_script = 2 * sum(word[0] > _LAST_LATIN_LETTER for word in words) > len(words)
    begins_in_english = _is_english_talk(transcript, next(iter(transcript.streams.values())), own)
    if (has_small_words or has_other_script) and not begins_in_english:
        return _identify(words)
    foreign = find_not_english()
    if 2 * len(foreign) > len(positions):
        if begins_in_english and len(foreign) < len(positions) and len(transcript.streams) > 1:
            # An English interview that the patient answers in their own language may be either.
            return Proposal(ENGLISH, 1 - len(foreign) / len(positions))
        proposal = _identify([normalise(transcript.words[i].text) for i in sorted(foreign)])
        share = (proposal.probability or 0) * len(foreign) / len(positions)
        return proposal._replace(probability=share)
    if _is_english_talk(transcript, positions, own):
        return Proposal(ENGLISH)
    if has_small_words or has_other_script:
        return Proposal(ENGLISH, english / (english + other or 1))
    return _identify_list(words, own)


def _is_english_talk(
    transcript: Transcript, positions: Sequence[int], rivals: Sequence[Language]
) -> bool:
    """Say whether these words have English's function words, and far fewer of any rival's."""
    words = [normalise(transcript.words[i].text) for i in positions]
    other = max(language.words.function.count_in(words) for language in rivals)
    enough = max(_FUNCTION_WORD_SHARE * len(words), _CLEAR_LEAD * other)
    return ENGLISH.words.function.count_in(words) >= enough


def _identify(words: Sequence[str]) -> Proposal:
    """Name the language that most pieces of a text are in."""
    if is_hindustani(words):
        return Proposal(get_language("hi"), 0.5)  # In our letters it may as well be Urdu.
    pieces = np.array_split(np.array(words), math.ceil(len(words) / _PIECE_WORDS))
    pieces = pieces[:: math.ceil(len(pieces) / _MOST_PIECES)]
    shares = Counter[str]()
    for piece in pieces:
        shares.update(_probabilities(piece.tolist()))
    code, total = shares.most_common(1)[0]
    if language := find_language(code):
        return Proposal(language, total / len(pieces))
    raise InputError(
        f"it seems to be in a language that can't be analysed (its code is {code}); if that is "
        "wrong, state its language"
    )


def _probabilities(words: Sequence[str]) -> dict[str, float]:
    """Turn the identifier's scores into probabilities, at the temperature that its makers use."""
    ranked, own = rank_languages(words), language_codes()
    temperature = math.sqrt(len(" ".join(words).encode()))
    weights = Counter[str]()
    for label, score in ranked:
        code = _SAME_AS.get(label, label)
        odds = _OWN_LANGUAGE_ODDS if label in own else 1
        weights.update({code: odds * math.exp((score - ranked[0][1]) / temperature)})
    return {code: weight / weights.total() for code, weight in weights.items()}


def _identify_list(words: Sequence[str], languages: Sequence[Language]) -> Proposal:
    """Judge a text without sentences, such as a list of animals, by whose dictionary has it."""
    listed = {word for word in words if len(word) >= _LONG_WORD_LETTERS and word.isalpha()}
    in_english = sum(map(ENGLISH.knows, listed))
    if len(listed) < _FEWEST_LISTED_WORDS or in_english > _MOST_ENGLISH_SHARE * len(listed):
        return Proposal(ENGLISH)
    chances = _probabilities(sorted(listed))
    language = max(languages, key=lambda each: chances.get(each.code, 0))
    if sum(map(language.knows, listed)) < _DICTIONARY_SHARE * len(listed):
        return Proposal(ENGLISH)
    total = sum(chances.get(each.code, 0) for each in languages)
    return Proposal(language, chances.get(language.code, 0) / total)
