"""The network that joins the blocks' scores: a gate for each, then highway layers.

A gate is the share of a block's score that is let through, and may depend on how sure each block
is of that person. A highway layer gives y = T * H(x) + (1 - T) * x, with a sigmoid T whose bias
starts negative (Srivastava, Greff and Schmidhuber 2015). Every weight has a normal prior, so with
few people the network stays near a weighted sum, and with many it can learn more.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from clinic.cohort.fitting.samples import Array

HIGHWAY_LAYERS = 3
_STEPS = 40  # The most iterations of L-BFGS.
_TRANSFORM_BIAS = -2.0
# The standard deviations of the priors.
_WEIGHT_SD, _GATE_BIAS_SD, _LOG_GAIN_SD = 0.2, 2.0, 0.7
# These undo what half-open gates and three layers take away. Log-odds are twice a score of ±1.
_REGRESSION_GAIN, _CLASS_GAIN = 3.0, 6.0


class GateOutput(NamedTuple):
    """The network's joined score for each row, and how the gates treated each block."""

    scores: Array
    gates: Array
    """Each gate's opening as (row, block), from 0 for shut to 1 for open."""
    passed: Array
    """Each block's score times its gate, as (row, block)."""


def _forward(weights: Mapping[str, Tensor], scores: Tensor) -> tuple[Tensor, Tensor]:
    gates = torch.sigmoid(scores.abs() @ weights["gate"] + weights["gate_bias"])
    x = gates * scores
    for layer in range(HIGHWAY_LAYERS):
        transform = torch.sigmoid(
            x @ weights["transform"][layer] + weights["transform_bias"][layer]
        )
        x = transform * torch.tanh(x @ weights["hidden"][layer]) + (1 - transform) * x
    return weights["log_gain"].exp() * x.sum(dim=1) + weights["bias"], gates


def run(weights: Mapping[str, Array], scores: Array) -> GateOutput:
    """Join the blocks' (row, block) scores into one score for each row."""
    tensors = {name: torch.from_numpy(values) for name, values in weights.items()}
    joined, gates = (each.numpy() for each in _forward(tensors, torch.from_numpy(scores)))
    return GateOutput(joined, gates, gates * scores)


def _priors(blocks: int, gain: float) -> dict[str, tuple[Array, float]]:
    """Return the prior mean and standard deviation of each weight. Fitting starts at the mean."""
    layers = np.zeros((HIGHWAY_LAYERS, blocks, blocks))
    return {
        "gate": (np.zeros((blocks, blocks)), _WEIGHT_SD),
        "gate_bias": (np.zeros(blocks), _GATE_BIAS_SD),
        "transform": (layers, _WEIGHT_SD),
        "transform_bias": (np.full((HIGHWAY_LAYERS, blocks), _TRANSFORM_BIAS), _WEIGHT_SD),
        "hidden": (layers, _WEIGHT_SD),
        "log_gain": (np.log([gain]), _LOG_GAIN_SD),
        "bias": (np.zeros(1), _WEIGHT_SD),
    }


def fit(scores: Array, target: Array, row_weights: Array, *, regression: bool) -> dict[str, Array]:
    """Find the maximum a posteriori weights, from held-out scores and a standardised target."""
    priors = _priors(scores.shape[1], _REGRESSION_GAIN if regression else _CLASS_GAIN)
    # Counted in standard deviations from their means, the weights are all of one scale.
    deviations = {
        name: torch.zeros(mean.shape, dtype=torch.float64, requires_grad=True)
        for name, (mean, _) in priors.items()
    }
    inputs, wanted, counts = map(torch.from_numpy, (scores, target, row_weights))
    optimiser = torch.optim.LBFGS(
        list(deviations.values()),
        max_iter=_STEPS,
        tolerance_change=1e-5,
        line_search_fn="strong_wolfe",
    )

    def weights() -> dict[str, Tensor]:
        return {n: torch.from_numpy(mean) + sd * deviations[n] for n, (mean, sd) in priors.items()}

    def loss() -> Tensor:
        optimiser.zero_grad()
        joined = _forward(weights(), inputs)[0]
        errors = (joined - wanted) ** 2 / 2 if regression else functional.softplus(-wanted * joined)
        total = errors @ counts + sum(each.square().sum() for each in deviations.values()) / 2
        total.backward()  # type: ignore[no-untyped-call]
        return total

    with torch.enable_grad():
        optimiser.step(loss)  # type: ignore[no-untyped-call]
    return {name: values.detach().numpy() for name, values in weights().items()}
