"""Encode a speaker's words as pretrained vectors."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from clinic.system.hub import load_pretrained

PIECE_WORDS = 40
"""The words that the encoder reads at a time. It was trained on sentences, not whole visits."""
_PIECES_AT_ONCE = 32
_MAX_TOKENS = 256  # The limit for one piece, which only garbled text reaches.


@lru_cache(maxsize=1)
def _load_encoder(name: str) -> tuple[Any, Any]:
    return load_pretrained(name, "AutoModel")


@torch.inference_mode()
def word_vectors(texts: Sequence[str], encoder: str) -> NDArray[np.float32]:
    """Embed each word as the mean of its tokens' states in context. Returns (word, dimension).

    A word without tokens, such as a lone control character, has no row.
    """
    model, tokeniser = _load_encoder(encoder)
    pieces = [list(texts[at : at + PIECE_WORDS]) for at in range(0, len(texts), PIECE_WORDS)]
    vectors = []
    for start in range(0, len(pieces), _PIECES_AT_ONCE):
        tokens = tokeniser(
            pieces[start : start + _PIECES_AT_ONCE],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_tensors="pt",
        )
        for number, states in enumerate(model(**tokens).last_hidden_state.numpy()):
            owners = np.array([-1 if word is None else word for word in tokens.word_ids(number)])
            belongs = (np.unique(owners[owners >= 0])[:, None] == owners).astype(np.float32)
            vectors.append(belongs @ states / belongs.sum(axis=1, keepdims=True))
    return np.concatenate(vectors)
