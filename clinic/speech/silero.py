"""Silero VAD's network (Silero Team, MIT), on the weights in the `silero-vad` package.

The package runs it only as TorchScript, which Python 3.14 can't load, or with a runtime that sends
telemetry. A test holds this one's answers equal to the package's own.
"""

from functools import cache
from importlib.metadata import distribution

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

CHUNK_SAMPLES = 512
"""The samples at 16 kHz for which the network gives one probability."""
_CONTEXT_SAMPLES = 64  # Read before each chunk, and mirrored after it.
_STFT_HOP_SAMPLES = 128
_STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}
_HIDDEN_SIZE = 128
_WEIGHTS = "silero_vad/data/silero_vad_16k.safetensors"


@cache
def _load_weights() -> tuple[dict[str, Tensor], nn.LSTM]:
    # Importing the package would leave torch with one thread.
    weights = load_file(str(distribution("silero-vad").locate_file(_WEIGHTS)))
    lstm = nn.LSTM(_HIDDEN_SIZE, _HIDDEN_SIZE, batch_first=True)
    lstm.load_state_dict(
        {name: weights[f"lstm_cell.{name.removesuffix('_l0')}"] for name in lstm.state_dict()}
    )
    return weights, lstm


@torch.inference_mode()
def speech_probabilities(samples: Tensor) -> Tensor:
    """Compute the probability of speech in each chunk of a signal between -1 and 1."""
    weights, lstm = _load_weights()
    padded = functional.pad(samples, (_CONTEXT_SAMPLES, -len(samples) % CHUNK_SAMPLES))
    chunks = padded.unfold(0, _CONTEXT_SAMPLES + CHUNK_SAMPLES, CHUNK_SAMPLES)[:, None]
    chunks = functional.pad(chunks, (0, _CONTEXT_SAMPLES), mode="reflect")
    spectrum = functional.conv1d(chunks, weights["stft_conv.weight"], stride=_STFT_HOP_SAMPLES)
    x = torch.hypot(*spectrum.chunk(2, dim=1))
    for name, stride in _STRIDES.items():
        kernel, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        x = functional.conv1d(x, kernel, bias, stride, padding=1).relu()
    states: Tensor = lstm(x.squeeze(2))[0].relu()
    return (states @ weights["final_conv.weight"].flatten() + weights["final_conv.bias"]).sigmoid()
