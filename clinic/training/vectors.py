"""Pretrained word vectors, which tell the tagger that "lion" is like "tiger"."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from clinic.system.hub import load_pretrained
from clinic.tagging.features import UNKNOWN, vocabulary_entry
from clinic.training.corpora.labels import LabelledSide

# A masked language model puts words that fit the same gap close together.
_REPOSITORY = "distilbert/distilbert-base-uncased"
_NEIGHBOURS = 12
_STEM_LETTERS = 4  # Words that begin with the same letters are mostly forms of one word.
_SIZE_FOR_NEIGHBOURS = 256
_CONTENT_POS = frozenset({"NN", "NNS", "NNP", "CD", "JJ"})


def add_pretrained_words(vocabulary: Sequence[str]) -> list[str]:
    """Append the language model's other words, since a clinic's are seldom in telephone calls."""
    tokeniser = load_pretrained(_REPOSITORY, "AutoModel")[1]
    theirs = sorted(word for word in tokeniser.get_vocab() if word.isascii() and word.isalpha())
    return list(dict.fromkeys([*vocabulary, *map(vocabulary_entry, theirs)]))


@torch.no_grad()
def pretrained_vectors(vocabulary: Sequence[str], size: int) -> Tensor:
    """Return (words, size) unit vectors: principal components of the language model's embeddings.

    A word of several pieces gets their mean, and the unknown word gets zeros.
    """
    model, tokeniser = load_pretrained(_REPOSITORY, "AutoModel")
    table = functional.normalize(model.embeddings.word_embeddings.weight)
    return principal_components(centred_embeddings(vocabulary, table, tokeniser), size)


def centred_embeddings(words: Sequence[str], table: Tensor, tokeniser: Any) -> Tensor:
    """Return the mean of each word's pieces in a table of unit vectors, less the mean of all."""
    pieces = tokeniser(list(words), add_special_tokens=False)["input_ids"]
    rows = torch.stack([table[each or [tokeniser.unk_token_id]].mean(0) for each in pieces])
    rows = functional.normalize(rows)
    return rows - rows.mean(0)


def principal_components(rows: Tensor, size: int) -> Tensor:
    """Reduce a vocabulary's centred embeddings to unit vectors. The unknown word gets zeros."""
    components = torch.linalg.eigh(rows.T @ rows).eigenvectors[:, -size:]
    vectors = functional.normalize(rows @ components)
    vectors[UNKNOWN] = 0
    return vectors


class SimilarWords:
    """Finds words that could stand in a word's place: of its part of speech and near in meaning."""

    def __init__(self, sides: Sequence[LabelledSide]) -> None:
        tags: dict[str, Counter[str]] = defaultdict(Counter)
        for side in sides:
            for token, tag in zip(side.tokens, side.tags, strict=True):
                if vocabulary_entry(token.text).isalpha() and "'" not in token.text:
                    tags[vocabulary_entry(token.text)][tag.pos] += 1
        self._words = ["", *(word for word, counts in tags.items() if counts.total() > 1)]
        self._numbers = {word: number for number, word in enumerate(self._words)}
        self._vectors = pretrained_vectors(self._words, _SIZE_FOR_NEIGHBOURS).numpy()
        self._pos = np.array(["", *(_usual_pos(tags[word]) for word in self._words[1:])])
        self.of = lru_cache(maxsize=None)(self._nearest)

    def is_content(self, word: str) -> bool:
        """True for a word that is mostly a noun, a number or an adjective."""
        return self._pos[self._numbers.get(word, 0)] in _CONTENT_POS

    def _nearest(self, word: str) -> list[str]:
        """Return the most similar words, nearest first; none for a rare word."""
        if word not in self._numbers:
            return []
        number = self._numbers[word]
        candidates = np.flatnonzero(self._pos == self._pos[number])
        order = np.argsort(-self._vectors[candidates] @ self._vectors[number])
        nearest = (self._words[n] for n in candidates[order[: 2 * _NEIGHBOURS]])
        stem = word[:_STEM_LETTERS]
        return [other for other in nearest if other[:_STEM_LETTERS] != stem][:_NEIGHBOURS]


def _usual_pos(counts: Counter[str]) -> str:
    """Return a word's commonest part of speech. Words that never have one are mostly nouns."""
    return next((pos for pos, _ in counts.most_common() if pos), "NN")
