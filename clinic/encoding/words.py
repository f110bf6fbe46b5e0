"""The word branch: frozen pretrained vectors, and the sequence of tags, pauses and surprisal."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from clinic.encoding.recurrent import mean_state
from clinic.hub import load_pretrained

PIECE_WORDS = 40
"""The encoder reads so many at a time. It was trained on sentences, not on whole visits."""
TAG_WINDOW = 10
"""Words, as in Rohanian, Hough and Purver 2020."""
_PIECES_AT_ONCE = 32
_MAX_TOKENS = 256  # In a piece. Only words that are no words need more.
_TAG_GAIN = 1.0  # Most marks are 0 at most words, so each can have a whole unit of weight.


@lru_cache(maxsize=1)
def _encoder(name: str) -> tuple[Any, Any]:
    return load_pretrained(name, "AutoModel")


@torch.inference_mode()
def word_vectors(texts: Sequence[str], encoder: str) -> NDArray[np.float32]:
    """(word, dimension): the mean of each word's tokens, in the context of its piece."""
    model, tokeniser = _encoder(encoder)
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


def tag_block(marks: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of (word, mark) values: how often each is there, and what their order adds."""
    # Square roots even out the variance of rare marks and common ones.
    return np.concatenate([np.sqrt(marks.mean(axis=0)), mean_state(marks, TAG_WINDOW, _TAG_GAIN)])
