"""Runs a pretrained name recogniser on short stretches of words."""

from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import NamedTuple

import torch
from torch import nn

from clinic.speech.recognisers.precision import Int8Linear, Int8Weights, has_int8_kernels
from clinic.system.hub import load_pretrained

Window = tuple[str, ...]
"""Words that follow one another, as they are shown to the model."""

_BATCH_WORDS = 400
_REMEMBERED_WINDOWS = 20_000


class NameChances(NamedTuple):
    """The chance that a word is part of each kind of name."""

    person: float = 0
    place: float = 0
    organisation: float = 0
    other: float = 0
    """A nationality, a language, a product or a title, none of which identifies anyone."""

    @property
    def identifying(self) -> float:
        return self.person + self.place + self.organisation


_LABELS = ("PER", "LOC", "ORG", "MISC")  # CoNLL's, in the order of `NameChances`.
_UNREAD = NameChances(person=1)  # A word past the model's 512 pieces is not taken to be safe.


class NameRecogniser:
    """A BERT model with CoNLL's labels."""

    def __init__(self, repository: str) -> None:
        self._model, self._tokeniser = load_pretrained(
            repository, "AutoModelForTokenClassification"
        )
        labels = self._model.config.id2label
        self._label_sums = torch.tensor(
            [[float(labels[n].endswith(kind)) for kind in _LABELS] for n in range(len(labels))]
        )
        if has_int8_kernels():
            _quantise(self._model.base_model.encoder)
        # After a correction in Review, only the window that holds it is read again.
        self._remembered: dict[Window, list[NameChances]] = {}
        self._lock = Lock()

    def read(self, windows: Sequence[Window]) -> list[list[NameChances]]:
        """Return the chances of every word of each window."""
        with self._lock:
            if len(self._remembered) > _REMEMBERED_WINDOWS:
                self._remembered.clear()
            new = sorted(set(windows) - self._remembered.keys(), key=lambda own: (len(own), own))
            while new:
                count = max(_BATCH_WORDS // len(new[-1]), 1)
                batch, new = new[-count:], new[:-count]
                self._remembered.update(zip(batch, self._read_batch(batch), strict=True))
            return [self._remembered[window] for window in windows]

    @torch.inference_mode()
    def _read_batch(self, windows: Sequence[Window]) -> list[list[NameChances]]:
        pieces = self._tokeniser(
            list(map(list, windows)),
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=self._model.config.max_position_embeddings,
            return_tensors="pt",
        )
        chances = (self._model(**pieces).logits.softmax(-1) @ self._label_sums).tolist()
        results = []
        for row, window in enumerate(windows):
            by_word: dict[int, list[NameChances]] = {}
            for word, own in zip(pieces.word_ids(row), chances[row], strict=True):
                by_word.setdefault(word, []).append(NameChances(*own))
            # Any piece may hold the name, as the second does in "ex-Boeing".
            results.append(
                [
                    max(by_word.get(word, [_UNREAD]), key=lambda each: each.identifying)
                    for word in range(len(window))
                ]
            )
        return results


def _quantise(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            weights = Int8Weights.quantise([child.weight.detach()])
            setattr(module, name, Int8Linear(weights, child.bias.detach()))
        else:
            _quantise(child)


@cache
def load_recogniser(repository: str) -> NameRecogniser:
    return NameRecogniser(repository)
