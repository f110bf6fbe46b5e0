"""One vocabulary for several languages, in which words of like use have like vectors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch.nn import functional

from clinic.languages import ENGLISH, Language
from clinic.languages.fluency import fluency_words
from clinic.system.hub import load_pretrained
from clinic.tagging.features import vocabulary_entry
from clinic.training.batches import shared_entry
from clinic.training.corpora.labels import LabelledSide
from clinic.training.vectors import centred_embeddings, principal_components

_ENCODER = "FacebookAI/xlm-roberta-base"
_WORD_START = "▁"  # Its tokeniser's mark for a piece that begins a word.
_MOST_WORDS = 16_000  # Of each language.
_COMPARED_WORDS = 4000  # Only a language's commonest words are offered as neighbours.
_NEIGHBOURS = 8


class SharedVocabulary:
    """The words of some sides, most frequent first, and then the encoder's own in each language."""

    def __init__(self, sides: Sequence[LabelledSide], size: int) -> None:
        encoder, tokeniser = load_pretrained(_ENCODER, "AutoModel")
        table = functional.normalize(encoder.embeddings.word_embeddings.weight.detach())
        numbers = tokeniser.get_vocab()
        pieces = sorted(numbers, key=numbers.__getitem__)

        counts: dict[Language, Counter[str]] = defaultdict(Counter)
        for side in sides:
            texts = (vocabulary_entry(token.text, side.language) for token in side.tokens)
            counts[side.language].update(text for text in texts if not text.endswith("-"))
        self._words, self._embeddings = {}, {}
        entries, shares = ["<unknown>"], [1.0]
        for language, counted in counts.items():
            words = self._words[language] = _choose_words(counted, pieces, language)
            # Taking away each language's own mean is what brings translations together.
            self._embeddings[language] = centred_embeddings(words, table, tokeniser)
            entries += words if language is ENGLISH else [shared_entry(w, language) for w in words]
            shares += [counted[word] / counted.total() ** 0.5 for word in words]
        shares[0] = max(shares) + 1
        order = np.argsort(np.negative(shares), kind="stable")
        rows = torch.cat([table.new_zeros(1, table.shape[1]), *self._embeddings.values()])
        self.entries = [entries[number] for number in order]
        self.vectors = principal_components(rows[order], size)
        self.similar = cache(self._nearest)
        self._numbers = {
            language: {word: number for number, word in enumerate(words)}
            for language, words in self._words.items()
        }

    def _nearest(self, word: str, language: Language) -> list[str]:
        """Return the language's most similar words, nearest first; none for an unknown word."""
        if word not in self._numbers[language]:
            return []
        rows, words = self._embeddings[language], self._words[language]
        likeness = rows[:_COMPARED_WORDS] @ rows[self._numbers[language][word]]
        nearest = likeness.topk(min(_NEIGHBOURS + 1, len(likeness))).indices.tolist()
        return [words[number] for number in nearest if words[number] != word]


def _choose_words(counts: Counter[str], pieces: Sequence[str], language: Language) -> list[str]:
    said = [word for word, _ in counts.most_common()]
    if language is ENGLISH:
        return said[:_MOST_WORDS]
    words = dict.fromkeys([*said, *sorted(fluency_words(language).members)])
    has_spaces = not language.settings.spelling.characters
    for piece in pieces:
        word = piece.removeprefix(_WORD_START).lower()
        if len(words) >= _MOST_WORDS:
            break
        if has_spaces and not (piece.startswith(_WORD_START) and word[:1].isascii()):
            continue
        if word.isalpha() and word not in words and language.knows(word):
            words[word] = None
    return list(words)[:_MOST_WORDS]
