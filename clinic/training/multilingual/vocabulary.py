"""A language's words, each described by the English words that behave most like it."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from clinic.languages import ENGLISH, Language
from clinic.tagging.features import vocabulary_entry
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import RecurrentNetwork
from clinic.training.multilingual.phrases import Phrases

Translations = Mapping[str, Mapping[str, float]]
"""For each word, the share that each of some English words has in it."""

_LARGEST_NUMBER = 100
_COMPARED_WORDS = 3000  # Only a language's commonest words are offered as neighbours.
_NEIGHBOURS = 8


def read_translations(language: Language, phrases: Phrases, lexicon: Path) -> Translations:
    """Translate function words by `phrases`, numbers by their value, and the rest by `lexicon`."""
    stated: dict[str, list[str]] = defaultdict(list)
    for entry in phrases.translations.strip().replace("\n", ";").split(";"):
        english, words = entry.split(":")
        for word in words.split():
            stated[vocabulary_entry(word, language)].append(english.strip())
    for digits in map(str, range(_LARGEST_NUMBER + 1)):
        english = ENGLISH.spell_numbers(digits).strip("_").split("_")[-(len(digits) > 2)]
        spelt = language.spell_numbers(digits).strip("_")
        for word in (digits, *([] if "_" in spelt else [spelt])):
            stated.setdefault(vocabulary_entry(word, language), [english])
    translations = {word: dict.fromkeys(own, 1 / len(own)) for word, own in stated.items()}
    for word, shares in json.loads(lexicon.read_text("utf-8")).items():
        translations.setdefault(vocabulary_entry(word, language), shares)
    return translations


class TranslatedVocabulary:
    """What the English tagger would read for each of another language's words."""

    def __init__(self, translations: Translations, english: TaggerModel) -> None:
        assert isinstance(english.network, RecurrentNetwork)
        self.words = list(translations)
        self._numbers = {word: number for number, word in enumerate(self.words)}
        places = [
            (row, english.featurise.number(word))
            for row, shares in enumerate(translations.values())
            for word in shares
        ]
        self._shares = torch.sparse_coo_tensor(
            torch.tensor(places).T,
            [share for shares in translations.values() for share in shares.values()],
            (len(self.words), len(english.vocabulary)),
            check_invariants=True,
        )
        self.unit_vectors = functional.normalize(self.mix(english.network.vectors))
        self.similar = cache(self._nearest)

    def mix(self, rows: Tensor) -> Tensor:
        """Turn a row for each English word into one for each of these words."""
        return self._shares @ rows

    def _nearest(self, word: str) -> list[str]:
        """Return the most similar words, nearest first; none for an unknown word."""
        if word not in self._numbers:
            return []
        likeness = self.unit_vectors[:_COMPARED_WORDS] @ self.unit_vectors[self._numbers[word]]
        nearest = likeness.topk(min(_NEIGHBOURS + 1, len(likeness))).indices.tolist()
        return [self.words[number] for number in nearest if self.words[number] != word]
