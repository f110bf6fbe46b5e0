"""Say what an instruction asks for: which letter, which category, or which trial."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import exp
from typing import NamedTuple

import numpy as np

from clinic.core.administrations import TestKind
from clinic.languages import Language
from clinic.scoring.finding.features import list_followed_letters, share_initials
from clinic.scoring.finding.model import InstructionModel
from clinic.scoring.finding.stretches import TestStretch
from clinic.scoring.marking.categories import category_named

DELAYED, IMMEDIATE = "delayed", "immediate"

_UNSAID_LETTER = 0.0005  # The weight of a letter that the examiner wasn't heard to say.
_MIN_SAID_LETTER = 0.1  # With less, the model doesn't take a word for the letter at all.
_MAX_CONFIRMING_ANSWERS = 8
_ANSWERS_ALONE = 0.7  # The most that a cue can have if only the answers suggest it.
_MIN_SHARED_ITEMS = 2
_MIN_CUE_WORD = 0.3
_MIN_PARAPHRASE_WORDS = 3  # Two words, as in "zoo animals", more often narrow a category.
_MIN_PARAPHRASE_COSINE = 0.78
_CONFIRMED = 0.2  # The least probability by the answers alone that confirms a named category.
_DOUBT_LEFT = 0.2  # Of the doubt that the examiner named it, once the answers confirm it.
_STRAY_PHRASE = 0.05  # Beside such a category, the weight of a phrase that names no known one.
_NARROWING_WORDS = 6
_CATEGORY_SHARPNESS = 20.0  # Turns the answers' cosines with each category into logits.


@dataclass(frozen=True)
class CueReader:
    model: InstructionModel
    language: Language

    def weigh_cues(self, stretch: TestStretch, kind: TestKind, trial: int) -> dict[str, float]:
        """Return the probability of each cue that a stretch may have, if it is of that kind.

        They may add up to less than 1. `trial` is its number, should it be a word list's trial.
        """
        if kind is TestKind.LETTER:
            return self._weigh_letters(stretch)
        if kind is TestKind.CATEGORY:
            return self._weigh_categories(stretch)
        if kind in (TestKind.WORD_LIST, TestKind.STORY) and stretch.instruction:
            is_delayed = stretch.instruction[0].is_delayed
            at_once = IMMEDIATE if kind is TestKind.STORY else f"trial {trial}"
            return {at_once: 1 - is_delayed, DELAYED: is_delayed}
        return {"": 1.0}

    def number_trials(self, stretches: Sequence[TestStretch]) -> list[int]:
        """Return each stretch's number in a run of word lists that read out the same words."""
        numbers = [1] * len(stretches)
        for number, (earlier, later) in enumerate(pairwise(stretches), 1):
            shared = set(earlier.instructed_words) & set(later.instructed_words)
            is_same_list = len(shared - self.language.conversational) >= _MIN_SHARED_ITEMS
            if earlier.kind is TestKind.WORD_LIST and is_same_list:
                numbers[number] = numbers[number - 1] + 1
        return numbers

    def name_category(self, text: str) -> str | None:
        """Return the usual cue for a way of saying a known category: "vegetables" for "Veg"."""
        said = " ".join(map(self.language.normalise, text.split()))
        for category in self.model.categories:
            if said == category.cue or said in category.wordings:
                return category.cue
        return category_named(text, self.language)

    def names_a_category(self, stretch: TestStretch) -> bool:
        """Say whether any of the examiner's words may name a category."""
        return any(_find_cue_phrases(stretch))

    def is_mostly_unknown(self, words: Sequence[str]) -> bool:
        """Say whether the model has no vector for most of these words."""
        vectors = self.model.vectors
        return 2 * int((vectors.rows(words) == len(vectors.words)).sum()) > len(words)

    def _weigh_letters(self, stretch: TestStretch) -> dict[str, float]:
        """Weigh each letter by whether the examiner asked for it, and the answers begin with it."""
        said = dict.fromkeys(self.model.wording.letter_spellings, _UNSAID_LETTER)
        for each in stretch.examiners_turns:
            for word, is_cue in zip(each.turn.words, each.is_cue.tolist(), strict=True):
                if letter := self.model.wording.letters.get(word):
                    said[letter] = max(said[letter], is_cue)
        turns = [each.turn for each in (*stretch.instruction[-1:], *stretch.answers)]
        followed = set[str]().union(*list_followed_letters(turns, self.model.wording.letters))
        if max(said.values()) < _MIN_SAID_LETTER:  # As where the letter C was heard as "see".
            said |= dict.fromkeys(followed, _MIN_SAID_LETTER)
        shares = share_initials(stretch.answered_words)
        answers = min(len(set(stretch.answered_words)), _MAX_CONFIRMING_ANSWERS)
        weights = {
            letter: weight * exp(2 * answers * shares.get(letter, 0) ** 1.5)
            for letter, weight in said.items()
        }
        total = sum(weights.values())
        asked = {letter for letter, weight in said.items() if weight >= _MIN_SAID_LETTER}
        if asked and followed - asked:
            total *= 2  # The examiner said another letter and was followed: it may be two tests.
        return {
            letter: weight / total * (1 if letter in asked else _ANSWERS_ALONE)
            for letter, weight in weights.items()
        }

    def _weigh_categories(self, stretch: TestStretch) -> dict[str, float]:
        """Weigh the categories that the examiner named, and give what is left to the answers'."""
        named: dict[str, float] = {}
        suggested = self._suggest_categories(stretch)
        phrases = list(_find_cue_phrases(stretch))
        cues_said = [
            self.name_category(phrase.text) or self._find_paraphrased(phrase.text, suggested)
            for phrase in phrases
        ]
        confirmed_until = [
            phrase.positions[-1]
            for phrase, cue in zip(phrases, cues_said, strict=True)
            if suggested.get(cue or "", 0) >= _CONFIRMED
        ]
        for phrase, cue in zip(phrases, cues_said, strict=True):
            probability = phrase.probability
            # What closely follows a category may narrow it, as in "animals that live in a zoo".
            may_narrow = any(
                0 < phrase.positions[0] - at <= _NARROWING_WORDS for at in confirmed_until
            )
            if phrase.positions[-1] in confirmed_until:
                probability = 1 - (1 - probability) * _DOUBT_LEFT
            elif confirmed_until and not cue and not may_narrow:
                probability *= _STRAY_PHRASE
            named[cue or phrase.text] = max(named.get(cue or phrase.text, 0), probability)
        total = max(sum(named.values()), 1)
        cues = {cue: probability / total for cue, probability in named.items()}
        left = 1 - sum(cues.values())
        return {
            cue: cues.get(cue, 0) + left * _ANSWERS_ALONE * suggested.get(cue, 0)
            for cue in cues | suggested
        }

    def _find_paraphrased(self, text: str, suggested: dict[str, float]) -> str | None:
        """Return the answers' likeliest category, if the examiner's phrase means the same."""
        words, encode = text.split(), self.model.vectors.encode
        likeliest = max(self.model.categories, key=lambda category: suggested[category.cue])
        likeness = max(encode(words) @ encode(wording.split()) for wording in likeliest.wordings)
        if len(words) >= _MIN_PARAPHRASE_WORDS and likeness >= _MIN_PARAPHRASE_COSINE:
            return likeliest.cue
        return None

    def _suggest_categories(self, stretch: TestStretch) -> dict[str, float]:
        """Return how likely each known category is, by the meaning of the answers alone."""
        encode, categories = self.model.vectors.encode, self.model.categories
        answers = encode(set(stretch.answered_words) - self.language.conversational)
        cosines = np.array([encode(category.members) @ answers for category in categories])
        weights = np.exp(_CATEGORY_SHARPNESS * cosines) * [each.weight for each in categories]
        shares = (weights / weights.sum()).tolist()
        return {category.cue: share for category, share in zip(categories, shares, strict=True)}


class _CuePhrase(NamedTuple):
    text: str
    positions: Sequence[int]
    probability: float


def _find_cue_phrases(stretch: TestStretch) -> Iterator[_CuePhrase]:
    """Yield each run of the examiner's words that may name the category."""
    for each in stretch.examiners_turns:
        words = zip(each.turn.words, each.turn.positions, each.is_cue.tolist(), strict=True)
        for is_cue, run in groupby(words, key=lambda word: word[2] >= _MIN_CUE_WORD):
            if is_cue:
                said, positions, probabilities = zip(*run, strict=True)
                yield _CuePhrase(" ".join(said), positions, float(np.mean(probabilities)))
