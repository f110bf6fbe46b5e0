"""The number formats and shortcuts that make a recogniser fast on this processor."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

_INT8_MAX, _UINT8_MAX = 127, 255
_QUANTISED_AT_ONCE = 256  # Rows of weights, which then fit the processor's cache.
_MIN_SCALE = 1e-8  # Keeps a row of zeros from dividing by zero.
# Arguments of oneDNN's kernels: a scale with its zero point, and floats without an activation.
_UNSCALED, _NO_BIAS = (1.0, 0), None
_OUTPUT: tuple[object, ...] = (*_UNSCALED, torch.float32, "none", [], "")


@cache
def has_usable_gpu() -> bool:
    """Try a small product on the GPU, as CUDA also reports GPUs that torch has no kernels for."""
    if not torch.cuda.is_available():
        return False
    try:
        ones = torch.ones(2, 2, dtype=torch.float16, device="cuda")
        return bool((ones @ ones).all())
    except RuntimeError:
        return False


def has_int8_kernels() -> bool:
    """Check for oneDNN's int8 kernels, which are for x86. Torch for Apple Silicon lacks them."""
    has_onednn: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return has_onednn and bool(torch.cpu.get_capabilities().get("avx2"))


class Int8Weights(NamedTuple):
    """A linear layer's weights as whole numbers, with a scale for each output."""

    values: Tensor
    """The int8 weights, as (output, input)."""
    scales: Tensor
    sums: Tensor
    """The sum of each output's scaled weights."""

    @classmethod
    def quantise(cls, weights: Sequence[Tensor]) -> "Int8Weights":
        """Round the weights of layers that read the same input, with their outputs side by side."""
        blocks, scales, sums = [], [], []
        for weight in weights:
            for block in torch.split(weight, _QUANTISED_AT_ONCE):
                scale = block.abs().amax(dim=1).clamp_(min=_MIN_SCALE) / _INT8_MAX
                whole = (block / scale[:, None]).round_()
                blocks.append(whole.to(torch.int8))
                scales.append(scale)
                sums.append(whole.sum(dim=1) * scale)
        return cls(torch.cat(blocks), torch.cat(scales), torch.cat(sums))


@dataclass(frozen=True)
class Precision:
    """The device, number formats and shortcuts with which a recogniser runs."""

    device: str = "cpu"
    floats: torch.dtype = torch.float32
    """The number format of attention over the audio, and of the decoder's cache."""
    int8: bool = False
    """Whether to quantise the linear layers."""
    merge_frames: bool = False
    """Whether the encoder may take neighbouring frames that are much alike as one."""

    @classmethod
    def fastest(cls) -> "Precision":
        if has_usable_gpu():
            return cls("cuda", torch.float16)
        # Where the processor lacks bfloat16, emulating it is slower than float32.
        native = torch.cpu.get_capabilities().get("avx512_bf16")
        floats = torch.bfloat16 if native else torch.float32
        return cls("cpu", floats, has_int8_kernels(), merge_frames=True)

    def linear(self, *layers: nn.Linear | nn.Embedding) -> Callable[[Tensor], Tensor]:
        """Fuse layers that read the same input into one function, with their outputs side by side.

        It takes any number format, and gives float32.
        """
        weights = [layer.weight for layer in layers]
        bias = torch.cat([_bias(layer) for layer in layers])
        if self.int8:
            return Int8Linear(Int8Weights.quantise(weights), bias)
        weight, bias = (each.to(self.device, self.floats) for each in (torch.cat(weights), bias))
        return lambda inputs: nn.functional.linear(inputs.to(self.floats), weight, bias).float()

    def quantised_linear(
        self, weights: Int8Weights, bias: Tensor, *, packed: bool
    ) -> Callable[[Tensor], Tensor]:
        """Build the function of a layer that is stored in int8. It gives float32."""
        if self.int8:
            return Int8Linear(weights, bias, packed=packed)
        values, scales, bias = (
            each.to(self.device, copy=True) for each in (weights.values, weights.scales, bias)
        )

        def multiply(inputs: Tensor) -> Tensor:
            # The weights are widened for each call, so that they take a quarter of the memory.
            weight = values.to(self.floats).mul_(scales[:, None])
            return nn.functional.linear(inputs.to(self.floats), weight) + bias

        return multiply

    def copy(self, layer: nn.Module) -> nn.Module:
        """Copy a layer to this device. The original would keep its whole mapped file in memory."""
        return deepcopy(layer).to(self.device)


def _bias(layer: nn.Linear | nn.Embedding) -> Tensor:
    bias: Tensor | None = getattr(layer, "bias", None)
    return torch.zeros(len(layer.weight)) if bias is None else bias


def batched_matmul(left: Tensor, right: Tensor) -> Tensor:
    """Compute `left @ right` for two stacks of matrices, quickly where `left`'s have one row.

    In bfloat16, `@` copies all of `right` into another layout first. One row's product is only a
    weighted sum of `right`'s rows, which `embedding_bag` takes in place, three times as fast.
    """
    if right.dtype != torch.bfloat16 or left.shape[-2] != 1 or not right.is_contiguous():
        return left @ right
    rows = right.flatten(0, -2)
    bags = torch.arange(len(rows), dtype=torch.int32).view(-1, right.shape[-2])
    weights = left.reshape(bags.shape)
    sums = nn.functional.embedding_bag(bags, rows, mode="sum", per_sample_weights=weights)
    return sums.view(*left.shape[:-1], -1)


class Int8Linear(nn.Module):
    """A linear layer with int8 weights, whose inputs are quantised on each call.

    Each row of the weights and of the input has its own scale, so that one row's outlier doesn't
    coarsen the others.
    """

    def __init__(self, weights: Int8Weights, bias: Tensor, *, packed: bool = True) -> None:
        """Unless `packed`, the weights are used where they lie, if the processor allows that.

        Packing takes as long as multiplying 1,400 rows, and pays only where calls have few rows.
        """
        super().__init__()
        self._sums, self._bias = weights.sums.clone(), bias
        capabilities = torch.cpu.get_capabilities()
        has_vnni = capabilities.get("avx512_vnni") or capabilities.get("avx_vnni")
        # Without VNNI, x86 sums products in 16 bits, which overflow unless inputs have 7.
        self._steps = _UINT8_MAX if has_vnni else _INT8_MAX
        kernel = _matrix_product if has_vnni else _pointwise_convolution
        if not packed and capabilities.get("avx512_vnni"):
            kernel = _unpacked_product
        self._multiply = kernel(weights.values, weights.scales.clone())

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.float().reshape(-1, inputs.shape[-1])
        low = rows.amin(dim=1, keepdim=True)
        step = (rows.amax(dim=1, keepdim=True) - low).div_(self._steps).clamp_(min=_MIN_SCALE)
        # A cast cuts off fractions, so half a step is added. By way of 16 bits it is quicker.
        levels = (rows * step.reciprocal()).add_(0.5 - low / step).short().to(torch.uint8)
        products = self._multiply(levels)
        # A row is `low + step * levels`, so its product with the weights has two parts.
        outputs = torch.addcmul(self._bias, products, step, out=products)
        return outputs.addcmul_(low, self._sums).view(*inputs.shape[:-1], -1)


def _unpacked_product(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """Build the same function as `_matrix_product`, without copying the weights.

    Torch has a fast kernel for this only with AVX-512 VNNI.
    """
    return lambda rows: torch._int_mm(rows, weight.T).float().mul_(scales)


def _matrix_product(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """Build a function that multiplies uint8 rows by an int8 `weight` with per-output scales."""
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    weights = (packed, scales, torch.zeros(len(weight), dtype=torch.long), _NO_BIAS)

    def multiply(rows: Tensor) -> Tensor:
        products: Tensor = torch.ops.onednn.qlinear_pointwise(rows, *_UNSCALED, *weights, *_OUTPUT)
        return products

    return multiply


def _pointwise_convolution(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """Build the same function as `_matrix_product`, with each row as a pixel of an image.

    Without VNNI, oneDNN's matrix product packs its weights again on every call. For the decoder's
    few rows, that takes twice as long as this.
    """
    geometry = ([1, 1], [0, 0], [1, 1], 1)  # Stride, padding, dilation and groups.
    packed = torch.ops.onednn.qconv_prepack(weight[:, :, None, None], scales, *_UNSCALED, *geometry)
    weights = (packed, scales, torch.zeros(len(weight), dtype=torch.long), _NO_BIAS)

    def multiply(rows: Tensor) -> Tensor:
        image = rows[None, None].permute(0, 3, 1, 2)
        products: Tensor = torch.ops.onednn.qconv_pointwise(
            image, *_UNSCALED, *weights, *geometry, *_OUTPUT
        )
        return products[0, :, 0].T

    return multiply
