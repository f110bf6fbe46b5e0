"""What a fusion model of release 0.2.0 needs to give its answers. Never improve it.

Such a model's blocks of sound and tags end in the mean state of an LSTM with fixed random weights,
and a small network of gates joins the blocks' scores. No new model has either.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from clinic.cohort.blocks.speech import SOUND, TAGS
from clinic.cohort.blocks.summaries import Floats, summarise
from clinic.cohort.fitting.samples import Array

_UNITS = 32  # In each direction.
_FRAME_WINDOW, _TAG_WINDOW = 20, 10
_EPSILON = 1e-6


def summarise_as_released(block: str, steps: Floats) -> Array:
    """Summarise a block's (step, feature) values as that release did."""
    parts: list[NDArray[np.floating]] = [summarise(block, steps)]
    if block == SOUND:
        movement = (steps - steps.mean(axis=0)) / (steps.std(axis=0) + _EPSILON)
        parts.append(_mean_state(movement, _FRAME_WINDOW, steps.shape[1] ** -0.5))
    elif block == TAGS:
        parts.append(_mean_state(steps, _TAG_WINDOW, 1.0))
    return np.concatenate(parts, dtype=float)


def _mean_state(steps: Floats, window: int, gain: float) -> Floats:
    """Return a random LSTM's mean state over separate windows. `gain` scales its input weights."""
    import torch

    # Unlike torch's and NumPy's newer generators, this one is promised never to change.
    random = np.random.RandomState(0)
    network = torch.nn.LSTM(steps.shape[1], _UNITS, batch_first=True, bidirectional=True)
    for name, weights in sorted(network.named_parameters()):
        spread = gain if name.startswith("weight_ih") else _UNITS**-0.5
        weights.data = torch.from_numpy(random.normal(0, spread, weights.shape).astype(np.float32))
    whole = len(steps) // window * window
    batches = [steps[:whole].reshape(-1, window, steps.shape[1]), steps[None, whole:]]
    with torch.inference_mode():
        states = [network(torch.from_numpy(each))[0].flatten(0, 1) for each in batches if each.size]
        return torch.cat(states).mean(dim=0).numpy()


def run_gates(weights: Mapping[str, Array], scores: Array) -> Array:
    """Join (row, block) scores through a gate for each block, and then highway layers."""
    x = scores * expit(np.abs(scores) @ weights["gate"] + weights["gate_bias"])
    layers = zip(weights["transform"], weights["transform_bias"], weights["hidden"], strict=True)
    for transform, transform_bias, hidden in layers:
        gate = expit(x @ transform + transform_bias)
        x = gate * np.tanh(x @ hidden) + (1 - gate) * x
    return np.asarray(np.exp(weights["log_gain"]) * x.sum(axis=1) + weights["bias"])
