"""The teacher's network: a pretrained encoder of word pieces, with the taggers' cues added."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from clinic.languages import ENGLISH, Language
from clinic.system.hub import load_pretrained
from clinic.tagging.features import FEATURE_COUNT, SAME_CUES, SAME_PREFIX_CUES, Featuriser, Token
from clinic.tagging.network import KEY_SIZE, banded_products
from clinic.tagging.scheme import BOUNDARY_TAGS, MAX_REACH, Part
from clinic.tagging.transformer import EncoderShape, TransformerLayer
from clinic.training.pretrained import copy_encoder_layer

_MOST_PIECES = 4  # A longer word keeps its first ones.
_PREFIX_LETTERS = 2
_FAR = 24  # Attention's bias tells distances apart up to this many pieces.
_RELATIONS = 4
_BIAS_GAIN = 10  # Attention's biases must grow to several nats within a thousand small steps.
_LINKS = np.r_[SAME_CUES, SAME_PREFIX_CUES]
_LINK_DISTANCES = np.concatenate(
    [np.arange(1, cues.stop - cues.start + 1) for cues in (SAME_CUES, SAME_PREFIX_CUES)]
)


@dataclass(frozen=True)
class TeacherShape:
    """Which encoder the teacher is made from, and how much of it is used."""

    encoder: str = "FacebookAI/roberta-base"
    """Any BERT, RoBERTa or XLM-R model on Hugging Face."""
    layers: int = 10
    """How many of its layers are kept. The top ones serve mostly its own pretraining task."""
    frozen_layers: int = 2
    """How many of the lowest layers are not trained. The cues go in above them."""


class Pieces(NamedTuple):
    """The teacher's input. Each array has a row for each word piece."""

    numbers: Any
    starts_word: Any
    cues: Any
    """The cues of the piece's word and of the next word, and which later words copy it."""
    keys: Any
    """Checksums of the word, its first letters, and the words before and after it."""

    @classmethod
    def join(cls, streams: Sequence["Pieces"]) -> "Pieces":
        return cls._make(map(np.concatenate, zip(*streams, strict=True)))

    def word_positions(self) -> NDArray[np.int64]:
        """Return the position of each piece's word."""
        return np.asarray(np.cumsum(self.starts_word) - 1)

    def windows(self, rows: NDArray[np.int64]) -> "Pieces":
        """Return the pieces at these (batch, step) positions, as tensors."""
        return Pieces._make(torch.from_numpy(array[rows]) for array in self)


class TeacherLogits(NamedTuple):
    """Logits with a row for each word that starts in a batch, in the batch's order."""

    part: Tensor
    boundary: Tensor
    reach: Tensor
    in_reparandum: Tensor


class TeacherNetwork(nn.Module):
    def __init__(self, shape: TeacherShape) -> None:
        super().__init__()
        self.shape = shape
        encoder, self._tokeniser = load_pretrained(shape.encoder, "AutoModel")
        config, size = encoder.config, encoder.config.hidden_size
        self._featuriser = cache(partial(Featuriser, [""]))
        self._spell = lru_cache(maxsize=1 << 17)(self._spelling)

        sizes = EncoderShape(
            hidden_size=size, inner_size=config.intermediate_size, heads=config.num_attention_heads
        )
        layers = [TransformerLayer(sizes) for _ in range(shape.layers)]
        for ours, theirs in zip(layers, encoder.encoder.layer, strict=False):
            copy_encoder_layer(theirs, ours)
        self.embeddings = encoder.embeddings.requires_grad_(False)
        self.frozen = nn.ModuleList(layers[: shape.frozen_layers]).requires_grad_(False)
        self.layers = nn.ModuleList(layers[shape.frozen_layers :])

        # What is added to the encoder starts at zero, so that it begins as it was pretrained.
        self.cues_in = nn.Linear(2 * FEATURE_COUNT + len(_LINKS), size)
        self.cues_out = nn.Linear(size, size, bias=False)
        nn.init.zeros_(self.cues_out.weight)
        heads = len(self.layers), sizes.heads
        self.by_distance = nn.Parameter(torch.zeros(*heads, 2 * _FAR + 1))
        self.by_relation = nn.Parameter(torch.zeros(*heads, _RELATIONS))
        self._head_sizes = [len(Part), BOUNDARY_TAGS, MAX_REACH, KEY_SIZE, KEY_SIZE, 1]
        self.head = nn.Linear(size, sum(self._head_sizes))

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def split(self, tokens: Sequence[Token], language: Language = ENGLISH) -> Pieces:
        """Split one speaker's words into the encoder's pieces, each with its word's cues."""
        spelt = (self._spell(token.text, language) for token in tokens)
        spellings, words, prefixes = zip(*spelt, strict=True)
        cues, count = self._featuriser(language)(tokens).cues, len(tokens)
        padded = np.pad(cues, ((0, _LINK_DISTANCES.max()), (0, 0)))
        copied_later = padded[np.arange(count)[:, None] + _LINK_DISTANCES, _LINKS]
        cues = np.concatenate([cues, padded[1 : count + 1], copied_later], axis=1)
        keys = np.stack([words, prefixes, np.roll(words, 1), np.roll(words, -1)], axis=1)
        owners = np.repeat(np.arange(count), list(map(len, spellings)))
        numbers = np.array([number for spelling in spellings for number in spelling])
        return Pieces(numbers, np.diff(owners, prepend=-1) > 0, cues[owners], keys[owners])

    def _spelling(self, text: str, language: Language) -> tuple[list[int], int, int]:
        """Return a word's pieces, and checksums of the word and of its first letters."""
        word = language.normalise(text)
        numbers = self._tokeniser(" " + word, add_special_tokens=False)["input_ids"]
        letters = word.replace("'", "")
        return (
            numbers[:_MOST_PIECES] or [self._tokeniser.unk_token_id],
            zlib.crc32(letters.encode()),
            zlib.crc32(letters[:_PREFIX_LETTERS].encode()),
        )

    def forward(self, pieces: Pieces) -> TeacherLogits:
        """Read (batch, step) windows of pieces."""
        numbers = functional.pad(pieces.numbers, (1, 0), value=self._tokeniser.cls_token_id)
        numbers = functional.pad(numbers, (0, 1), value=self._tokeniser.sep_token_id)
        added = self.cues_out(functional.gelu(self.cues_in(pieces.cues)))
        # Under autocast this keeps the state in bfloat16 too, which halves the memory traffic.
        state = self.embeddings(input_ids=numbers).to(added.dtype)
        for layer in self.frozen:
            state = layer(state, state.new_zeros(()))
        state = state + functional.pad(added, (0, 0, 1, 1))

        keys, places = pieces.keys.mT, torch.arange(numbers.shape[1])
        is_another = ~torch.eye(keys.shape[2], dtype=torch.bool)
        relations = (keys[..., None] == keys[:, :, None]) & is_another
        relations = functional.pad(relations.to(state.dtype), (1, 1, 1, 1)).flatten(2)
        distances = (places[:, None] - places).clamp(-_FAR, _FAR) + _FAR
        for layer, near, related in zip(
            self.layers, _BIAS_GAIN * self.by_distance, _BIAS_GAIN * self.by_relation, strict=True
        ):
            bias = (related.expand(len(state), -1, -1) @ relations).unflatten(2, distances.shape)
            state = layer(state, bias + near[:, distances].to(state.dtype))

        # A word is described at its first piece. Those move to the front of each window.
        logits = self.head(state[:, 1:-1]).float()
        is_word, order = pieces.starts_word.sort(dim=1, descending=True, stable=True)
        logits = logits.gather(1, order[..., None].expand_as(logits))
        part, boundary, reach, queries, keys, repaired = logits.split(self._head_sizes, dim=2)
        pointer = banded_products(queries[:, :, None], keys, None, MAX_REACH)[0][:, :, 0]
        return TeacherLogits(
            part[is_word], boundary[is_word], (reach + pointer)[is_word], repaired[is_word][:, 0]
        )
