"""Parakeet's encoder, a FastConformer (Rekesh et al. 2023), for one window at a time.

It computes what `transformers.ParakeetEncoder` does, which takes seconds to import.
"""

import torch
from torch import Tensor
from torch.nn import functional

from clinic.speech.activity import Floats
from clinic.speech.filters import mel_filters
from clinic.speech.recognisers.parakeet.weights import ParakeetWeights
from clinic.speech.windows import MAX_FRAMES

FRAMES_PER_STEP = 4
"""The encoder gives one state, or step, for each 80 ms."""

_MAX_STEPS = MAX_FRAMES // FRAMES_PER_STEP + 1
# The spectrogram that the model was trained on. Lengths are in samples.
_FFT, _WINDOW, _HOP = 512, 400, 160
_PRE_EMPHASIS, _POWER_FLOOR, _EPSILON = 0.97, 2**-24, 1e-5
_CHANNEL_BLOCK = 32
_LONGEST_WAVELENGTH = 10_000  # In the sinusoids that encode a distance, in steps over 2 pi.


def log_mel_spectrogram(samples: Floats, bands: int) -> Tensor:
    """Compute (time, band) features, with each band standardised over the window."""
    sound = torch.from_numpy(samples)
    sound = torch.cat([sound[:1], sound[1:] - _PRE_EMPHASIS * sound[:-1]])
    window = torch.hann_window(_WINDOW, periodic=False)
    spectrum = torch.stft(
        sound, _FFT, _HOP, _WINDOW, window, pad_mode="constant", return_complex=True
    )[:, : len(sound) // _HOP]
    power = spectrum.real.square() + spectrum.imag.square()
    levels = (torch.from_numpy(mel_filters(_FFT, bands)) @ power + _POWER_FLOOR).log().T
    return (levels - levels.mean(dim=0)) / (levels.std(dim=0) + _EPSILON)


class _Norm:
    def __init__(self, weights: ParakeetWeights, name: str) -> None:
        self._weight, self._bias = weights.tensor(f"{name}.weight"), weights.tensor(f"{name}.bias")

    def __call__(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self._weight.shape, self._weight, self._bias)


class _FeedForward:
    def __init__(self, weights: ParakeetWeights, layer: str, number: int) -> None:
        self._norm = _Norm(weights, f"{layer}.norm_feed_forward{number}")
        self._widen = weights.linear(f"{layer}.feed_forward{number}.linear1.weight")
        self._narrow = weights.linear(f"{layer}.feed_forward{number}.linear2.weight")

    def __call__(self, x: Tensor) -> Tensor:
        return self._narrow(functional.silu(self._widen(self._norm(x)), inplace=True))


class _Attention:
    """Self-attention that scores content and distance apart (Dai et al. 2019, Transformer-XL)."""

    def __init__(self, weights: ParakeetWeights, layer: str, distances: Tensor) -> None:
        name, self._floats = f"{layer}.self_attn", weights.precision.floats
        self._norm = _Norm(weights, f"{layer}.norm_self_att")
        self._projections = [weights.linear(f"{name}.{part}_proj.weight") for part in "qkv"]
        self._out = weights.linear(f"{name}.o_proj.weight")
        self._content_bias = weights.tensor(f"{name}.bias_u")[:, None]
        self._distance_bias = weights.tensor(f"{name}.bias_v")[:, None]
        # The keys of the distances are the same for any sound. They are (head, size, distance).
        keys = weights.linear(f"{name}.relative_k_proj.weight")(distances).to(self._floats)
        self._distance_keys = keys.T.contiguous().view(len(self._content_bias), -1, len(keys))

    def __call__(self, x: Tensor) -> Tensor:
        steps, (heads, size, _), floats = len(x), self._distance_keys.shape, self._floats
        x = self._norm(x)
        queries, keys, values = (
            project(x).view(steps, heads, size).transpose(0, 1) for project in self._projections
        )
        distance_keys = self._distance_keys[..., _MAX_STEPS - steps : _MAX_STEPS + steps - 1]
        by_distance = (queries + self._distance_bias).to(floats) @ distance_keys
        # Query i finds key j in column `steps - 1 - i + j`, so each row starts one column earlier.
        by_key = by_distance.as_strided(
            (heads, steps, steps), (by_distance.stride(0), 2 * steps - 2, 1), steps - 1
        )
        scores = (queries + self._content_bias).to(floats) @ keys.to(floats).mT
        weights = scores.add_(by_key).mul_(size**-0.5).softmax(dim=-1)
        return self._out((weights @ values.to(floats)).transpose(0, 1).flatten(1))


class _Convolution:
    def __init__(self, weights: ParakeetWeights, layer: str) -> None:
        name = f"{layer}.conv"
        self._norm = _Norm(weights, f"{layer}.norm_conv")
        self._gated = weights.linear(f"{name}.pointwise_conv1.weight")
        self._out = weights.linear(f"{name}.pointwise_conv2.weight")
        # The batch normalisation that follows the kernel is folded into it.
        gain, shift, mean, variance = (
            weights.tensor(f"{name}.norm.{part}")
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / (variance + _EPSILON).sqrt()
        kernel = weights.tensor(f"{name}.depthwise_conv.weight") * scale[:, None, None]
        self._kernel, self._bias = kernel[:, :, None], shift - mean * scale

    def __call__(self, x: Tensor) -> Tensor:
        # As an image of one row with its channels innermost, the states need no transposing.
        image = functional.glu(self._gated(self._norm(x)))[None, None].permute(0, 3, 1, 2)
        padding = (0, self._kernel.shape[-1] // 2)
        image = functional.conv2d(image, self._kernel, self._bias, 1, padding, groups=x.shape[1])
        return self._out(functional.silu(image[0, :, 0].T, inplace=True))


class _ConformerLayer:
    def __init__(self, weights: ParakeetWeights, layer: str, distances: Tensor) -> None:
        self._first, self._last = (_FeedForward(weights, layer, number) for number in (1, 2))
        self._attention = _Attention(weights, layer, distances)
        self._convolution = _Convolution(weights, layer)
        self._norm = _Norm(weights, f"{layer}.norm_out")

    def __call__(self, x: Tensor) -> Tensor:
        x.add_(self._first(x), alpha=0.5)
        x.add_(self._attention(x))
        x.add_(self._convolution(x))
        x.add_(self._last(x), alpha=0.5)
        return self._norm(x)


class _Subsampling:
    """Three strided convolutions, which turn eight columns of the spectrogram into one step."""

    def __init__(self, weights: ParakeetWeights) -> None:
        name, self._floats = "encoder.subsampling", weights.precision.floats
        self._convolutions = [
            [
                weights.tensor(f"{name}.layers.{n}.{part}").to(self._floats)
                for part in ("weight", "bias")
            ]
            for n in (0, 2, 3, 5, 6)  # The layers between these are activations.
        ]
        self._out = weights.affine(f"{name}.linear")

    def __call__(self, features: Tensor) -> Tensor:
        image = features[None, :, :, None].to(self._floats).permute(0, 3, 1, 2)
        first, depthwise, pointwise, last_depthwise, last_pointwise = self._convolutions
        # The first two treat each channel alone. In blocks, their states fit the processor's cache.
        blocks = zip(
            *(torch.split(each, _CHANNEL_BLOCK) for each in (*first, *depthwise)), strict=True
        )
        x = torch.cat(
            [_convolve(_convolve(image, *block[:2]).relu_(), *block[2:]) for block in blocks], dim=1
        )
        x = _convolve(x, *pointwise).relu_()
        x = _convolve(_convolve(x, *last_depthwise), *last_pointwise).relu_()
        return self._out(x[0].transpose(0, 1).flatten(1))


def _convolve(image: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """Apply a convolution. One that is wider than a point halves the image's height and width."""
    size, groups = kernel.shape[-1], image.shape[1] // kernel.shape[1]
    kernel = kernel.to(memory_format=torch.channels_last)
    return functional.conv2d(image, kernel, bias, 2 if size > 1 else 1, size // 2, groups=groups)


class ConformerEncoder:
    """Turns a window's sound into the (step, width) states that the transducer reads."""

    def __init__(self, weights: ParakeetWeights) -> None:
        config, self._device = weights.config["encoder_config"], weights.precision.device
        self._bands = config["num_mel_bins"]
        self._subsampling = _Subsampling(weights)
        distances = _encode_distances(config["hidden_size"]).to(self._device)
        self._layers = [
            _ConformerLayer(weights, f"encoder.layers.{n}", distances)
            for n in range(config["num_hidden_layers"])
        ]
        self._out = weights.affine("encoder_projector")

    def __call__(self, samples: Floats) -> Tensor:
        x = self._subsampling(log_mel_spectrogram(samples, self._bands).to(self._device))
        for layer in self._layers:
            x = layer(x)
        return self._out(x)


def _encode_distances(width: int) -> Tensor:
    """Encode each signed distance between two steps as sinusoids, in falling order."""
    distances = torch.arange(_MAX_STEPS - 1, -_MAX_STEPS, -1)
    angles = distances[:, None] / _LONGEST_WAVELENGTH ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
