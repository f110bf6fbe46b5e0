"""Whisper's decoder for a batch of windows, with its cache of keys and values."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from whisper.model import ResidualAttentionBlock

from clinic.speech.recognisers.precision import Precision, batched_matmul
from clinic.speech.recognisers.whisper.encoder import Encoding
from clinic.speech.recognisers.whisper.weights import Weights

# For all rows' keys and values of the audio, were no frames merged. This sets the batch size.
_CACHE_BYTES = 900e6
_MIN_BATCH, _MAX_BATCH = 2, 8  # Windows.


class _DecoderLayer:
    """One layer of the decoder, with its weights in the chosen number format."""

    def __init__(self, block: ResidualAttentionBlock, precision: Precision) -> None:
        norms = (block.attn_ln, block.cross_attn_ln, block.mlp_ln)
        self.text_norm, self.audio_norm, self.mlp_norm = map(precision.copy, norms)
        text, audio = block.attn, block.cross_attn
        self.text_query_key_value = precision.linear(text.query, text.key, text.value)
        self.text_out = precision.linear(text.out)
        self.audio_query = precision.linear(audio.query)
        self.audio_key_value = precision.linear(audio.key, audio.value)
        self.audio_out = precision.linear(audio.out)
        self.mlp_in, self.mlp_out = precision.linear(block.mlp[0]), precision.linear(block.mlp[2])


class Decoder:
    """Holds one batch at a time: `begin` fills its rows, and each `step` adds tokens to them."""

    def __init__(self, weights: Weights, precision: Precision) -> None:
        size, decoder, device = weights.dimensions, weights.decoder, precision.device
        self._size, self._precision = size, precision
        self._blocks = [_DecoderLayer(block, precision) for block in decoder.blocks]
        self._norm = precision.copy(decoder.ln)
        # Only a row at a time is read, and the makers trained these in 16 bits.
        self._embeddings = decoder.token_embedding.weight.to(device, torch.float16, copy=True)
        self._positions = decoder.positional_embedding.to(device, copy=True)
        self.logits = precision.linear(decoder.token_embedding)
        self._alignment_heads = [
            [head for at, head in weights.alignment_heads if at == layer]
            for layer in range(size.n_text_layer)
        ]

        row_floats = 2 * size.n_text_layer * size.n_audio_ctx * size.n_text_state
        rows = _CACHE_BYTES // (row_floats * precision.floats.itemsize)
        self.batch_size = int(np.clip(rows, _MIN_BATCH, _MAX_BATCH))
        # Both caches are (layer, key or value, row, head, position, size), and serve all batches.
        self._shape = (size.n_text_layer, 2, self.batch_size, size.n_text_head)
        self._head_size = size.n_text_state // size.n_text_head
        options = {"dtype": precision.floats, "device": device}
        self._text = torch.empty(*self._shape, size.n_text_ctx, self._head_size, **options)  # type: ignore[call-overload]
        self._audio_memory = torch.empty(self.batch_size * row_floats, **options)  # type: ignore[call-overload]
        self._audio_keys = self._audio_values = self._audio_bias = torch.empty(0)
        self._length = 0

    def begin(self, encodings: Sequence[Encoding]) -> None:
        """Start a batch, with one row for each window's encoding."""
        longest = max(len(each.sizes) for each in encodings)
        used = len(self._audio_memory) // self._size.n_audio_ctx * longest
        keys, values = self._audio_memory[:used].view(*self._shape, -1).unbind(dim=1)
        # One query reads the keys faster with positions innermost, and in float32 the values too.
        self._audio_keys = keys.unflatten(-1, (self._head_size, longest)).mT
        if self._precision.floats == torch.float32:
            self._audio_values = values.unflatten(-1, (self._head_size, longest)).mT
        else:
            self._audio_values = values.unflatten(-1, (longest, self._head_size))
        # A position's attention is in proportion to its size, so a shorter row's filling gets none.
        sizes = torch.zeros(len(encodings), 1, 1, longest, device=self._precision.device)
        for row, encoding in enumerate(encodings):
            length = len(encoding.sizes)
            sizes[row, ..., :length] = encoding.sizes
            self._audio_keys[:, row, :, length:] = self._audio_values[:, row, :, length:] = 0
            for layer, block in enumerate(self._blocks):
                keys, values = self._split_heads(block.audio_key_value(encoding.states)[None])[:, 0]
                self._audio_keys[layer, row, :, :length] = keys
                self._audio_values[layer, row, :, :length] = values
        self._audio_bias, self._length = sizes.log(), 0

    def move(self, source: int, target: int) -> None:
        """Copies one row over another."""
        for cache in (self._audio_keys, self._audio_values):
            cache[:, target] = cache[:, source]
        self._audio_bias[target] = self._audio_bias[source]
        text = self._text[..., : self._length, :]
        text[:, :, target] = text[:, :, source]

    def step(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Adds (row, count) tokens to the first rows.

        Returns their states, and the alignment heads' mean attention as (row, count, position).
        """
        rows, count = tokens.shape
        start, end = self._length, self._length + count
        self._length = end
        causal_mask = torch.full((count, end), -torch.inf, device=tokens.device).triu(start + 1)
        x = self._embeddings[tokens] + self._positions[start:end]
        alignment = []
        for layer, block in enumerate(self._blocks):
            heads = self._split_heads(block.text_query_key_value(block.text_norm(x)))
            text = self._text[layer, :, :rows, :, :end]
            text[..., start:, :] = heads[1:]
            x += block.text_out(_attend(heads[0], text[0], text[1], causal_mask)[0])

            (queries,) = self._split_heads(block.audio_query(block.audio_norm(x)))
            keys, values = self._audio_keys[layer, :rows], self._audio_values[layer, :rows]
            attended, weights = _attend(queries, keys, values, self._audio_bias[:rows])
            alignment.append(weights[:, self._alignment_heads[layer]])
            x += block.audio_out(attended)
            x += block.mlp_out(functional.gelu(block.mlp_in(block.mlp_norm(x))))
        return self._norm(x), torch.cat(alignment, dim=1).float().mean(dim=1)

    def _split_heads(self, projected: Tensor) -> Tensor:
        """Reshapes (row, position, parts * width) to (part, row, head, position, size)."""
        shape = (*projected.shape[:2], -1, self._size.n_text_head, self._head_size)
        return projected.view(shape).permute(2, 0, 3, 1, 4)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Compute scaled dot-product attention. Returns the joined heads' outputs and their weights."""
    scores = batched_matmul((queries * queries.shape[-1] ** -0.5).to(keys.dtype), keys.mT)
    weights = (scores + mask).softmax(dim=-1)
    return batched_matmul(weights.to(values.dtype), values).transpose(1, 2).flatten(2), weights
