"""Whisper's encoder, made to spend its time where the sound changes.

Whisper always reads 30 s, and goes astray on less. So neighbouring frames that are much alike are
merged into one position, which gets the attention of them all ("proportional attention" in Bolya
et al. 2023, Token Merging). Silence and padding are merged from the start. Speech is merged only
once the first layers have heard it whole, and then only in pairs. In noise that would cost words,
so there only the padding is merged.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional
from whisper.audio import log_mel_spectrogram, pad_or_trim
from whisper.model import ResidualAttentionBlock

from clinic.speech.activity import Mask
from clinic.speech.recognisers.precision import Precision
from clinic.speech.recognisers.whisper.weights import Weights
from clinic.speech.windows import AudioWindow

_QUERY_BLOCK = 250  # Positions. A block's attention scores then fit the processor's cache.
_MLP_BLOCK = 384  # Positions. The allocator gives larger arrays back, to fault them in again.
_WHOLE_MARGIN_FRAMES = 2  # On each side of speech, where a soft consonant may lie.
_FRAMES_PER_SILENCE, _FRAMES_PER_PADDING = 4, 10  # How many become one position.
# After a third of the layers, the most similar pairs are merged: this share of the positions goes.
_MERGED_SHARE = 0.25
# As in `small`. The sizes below it drop repeated words unless only padding is merged, and gently.
_MIN_ROBUST_LAYERS = 12


class Encoding(NamedTuple):
    """One window's states, between the encoder's layers or after them."""

    states: Tensor
    """The hidden states, as (position, width)."""
    sizes: Tensor
    """The number of frames that each position stands for."""

    def merged(self, starts: Tensor) -> "Encoding":
        """Replace each run of positions by its mean. `starts` says which positions begin a run."""
        run_of = starts.cumsum(0) - 1
        sizes = self.sizes.new_zeros(int(run_of[-1]) + 1).index_add_(0, run_of, self.sizes)
        sums = self.states.new_zeros(len(sizes), self.states.shape[1])
        sums.index_add_(0, run_of, self.states * self.sizes[:, None])
        return Encoding(sums / sizes[:, None], sizes)


class _EncoderLayer:
    """One layer of the encoder, with its weights in the chosen number format."""

    def __init__(self, block: ResidualAttentionBlock, precision: Precision) -> None:
        self.attention_norm, self.mlp_norm = map(precision.copy, (block.attn_ln, block.mlp_ln))
        self.query_key_value = precision.linear(block.attn.query, block.attn.key, block.attn.value)
        self.attention_out = precision.linear(block.attn.out)
        self.mlp_in, self.mlp_out = precision.linear(block.mlp[0]), precision.linear(block.mlp[2])
        self._heads, self._floats = block.attn.n_head, precision.floats

    def update(self, encoding: Encoding) -> None:
        """Adds this layer's output to the states, in place."""
        x, bias = encoding.states, encoding.sizes.log()[None].to(self._floats)
        projected = self.query_key_value(self.attention_norm(x)).to(self._floats)
        heads = projected.view(len(x), 3, self._heads, -1).permute(1, 2, 0, 3)
        x += self.attention_out(_self_attention(heads.unbind(), bias))
        for rows in torch.split(x, _MLP_BLOCK):
            rows += self.mlp_out(functional.gelu(self.mlp_in(self.mlp_norm(rows))))


class Encoder:
    """Whisper's encoder. Without `Precision.merge_frames`, it computes what the original does."""

    def __init__(self, weights: Weights, precision: Precision) -> None:
        self._size, self._precision = weights.dimensions, precision
        encoder = weights.encoder
        self._convolutions = [
            precision.copy(layer).to(precision.floats) for layer in (encoder.conv1, encoder.conv2)
        ]
        self._positions = encoder.positional_embedding.to(precision.device, copy=True)
        self._blocks = [_EncoderLayer(block, precision) for block in encoder.blocks]
        self._norm = precision.copy(encoder.ln_post)

    def __call__(self, window: AudioWindow) -> Encoding:
        size, device, floats = self._size, self._precision.device, self._precision.floats
        mel = log_mel_spectrogram(pad_or_trim(torch.from_numpy(window.samples())), size.n_mels)
        x = mel[None].to(device, floats)
        for convolution in self._convolutions:
            x = functional.gelu(convolution(x))
        # Sums over layers stay in float32: some channels grow too large for 16 bits to add to.
        states = (x[0].T + self._positions).contiguous()
        encoding = Encoding(states, torch.ones(len(states), dtype=torch.long, device=device))
        layers = len(self._blocks)
        is_robust = layers >= _MIN_ROBUST_LAYERS
        merges_sound = self._precision.merge_frames and is_robust and window.is_clear
        if self._precision.merge_frames:
            per_padding = _FRAMES_PER_PADDING if is_robust else _FRAMES_PER_SILENCE
            whole = window.speech if merges_sound else np.ones_like(window.speech)
            starts = _starts_without_silence(whole, len(states), per_padding)
            encoding = encoding.merged(torch.from_numpy(starts).to(device))
        for layer, block in enumerate(self._blocks):
            if merges_sound and layer == layers // 3:
                encoding = encoding.merged(_starts_without_similar_pairs(encoding))
            block.update(encoding)
        return Encoding(self._norm(encoding.states), encoding.sizes)


def _starts_without_silence(speech: Mask, total: int, per_padding: int) -> Mask:
    """Whether each of `total` frames begins a position. Those beyond `speech` are padding."""
    padded = np.pad(speech, (0, total - len(speech)))
    whole = ndimage.maximum_filter1d(padded, 2 * _WHOLE_MARGIN_FRAMES + 1)
    frames = np.arange(total)
    stride = np.where(frames < len(speech), _FRAMES_PER_SILENCE, per_padding)
    return np.asarray(whole | np.roll(whole, 1) | (frames % stride == 0))


def _starts_without_similar_pairs(encoding: Encoding) -> Tensor:
    """Whether each position begins a new one, once the pairs that lose least have been merged."""
    paired = len(encoding.sizes) // 2 * 2
    centred = encoding.states - encoding.states.mean(dim=0)
    distances = 1 - functional.cosine_similarity(centred[:paired:2], centred[1:paired:2])
    first, second = encoding.sizes[:paired:2], encoding.sizes[1:paired:2]
    losses = distances * first * second / (first + second)  # Ward's criterion.
    starts = torch.ones_like(encoding.sizes, dtype=torch.bool)
    starts[2 * losses.argsort()[: int(_MERGED_SHARE * len(starts))] + 1] = False
    return starts


def _self_attention(heads: Sequence[Tensor], bias: Tensor) -> Tensor:
    """Compute attention, as (position, width), from three (head, position, size) inputs."""
    queries, keys, values = heads
    if queries.dtype != torch.bfloat16:
        q, k, v = (each.contiguous()[None] for each in heads)
        return functional.scaled_dot_product_attention(q, k, v, bias)[0].transpose(0, 1).flatten(1)

    # On the CPU, torch's fused attention takes twice as long as plain bfloat16 products.
    queries = (queries * queries.shape[-1] ** -0.5).contiguous()
    outputs = []
    for query, key, value in zip(queries, keys.mT.contiguous(), values.contiguous(), strict=True):
        weights = (bias.addmm(block, key).softmax(dim=1) for block in query.split(_QUERY_BLOCK))
        outputs.append(torch.cat([each @ value for each in weights]))
    return torch.cat(outputs, dim=1)
