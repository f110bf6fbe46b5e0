"""Distil a pretrained sentence encoder into one small, fixed vector for each word."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 96
BATCH = 64


def encode_texts(texts: Sequence[str], teacher: str = TEACHER) -> NDArray[np.float32]:
    """Return the teacher's mean-pooled vector for each text."""
    tokenizer, model = AutoTokenizer.from_pretrained(teacher), AutoModel.from_pretrained(teacher)
    lengths = [len(ids) for ids in tokenizer(list(texts), truncation=True)["input_ids"]]
    order = np.argsort(lengths, kind="stable")  # Like lengths in a batch need little padding.
    vectors = np.zeros((len(texts), model.config.hidden_size), dtype=np.float32)
    with torch.inference_mode():
        for first in range(0, len(texts), BATCH):
            rows = order[first : first + BATCH]
            batch = tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt"
            )
            mask = batch["attention_mask"][..., None]
            vectors[rows] = ((model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)).numpy()
    return vectors


def distil_vectors(words: Iterable[str], cache: Path) -> tuple[list[str], NDArray[np.float32]]:
    """Return these words, commonest first, and then the teacher's own, with a unit vector each.

    The teacher reads each word alone, and its principal components are kept. `cache` is a file
    that keeps the teacher's output between runs.
    """
    own = AutoTokenizer.from_pretrained(TEACHER).get_vocab()
    vocabulary = [word for word, _ in Counter(words).most_common()]
    vocabulary += sorted({w for w in own if w.isascii() and w.isalpha()}.difference(vocabulary))
    known = {}
    if cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if missing := [word for word in vocabulary if word not in known]:
        known.update(zip(missing, encode_texts(missing), strict=True))
        np.savez(cache, words=list(known), vectors=np.array(list(known.values())))
    full = np.array([known[word] for word in vocabulary])
    full /= np.linalg.norm(full, axis=1, keepdims=True)
    full -= full.mean(axis=0)
    _, axes = np.linalg.eigh(full.T @ full)
    small = full @ axes[:, -DIMENSIONS:]
    return vocabulary, small / np.linalg.norm(small, axis=1, keepdims=True)
