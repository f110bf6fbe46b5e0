"""A bidirectional LSTM whose weights are random and stay so.

A cohort of tens of people can't train a recurrent network, but an untrained one already turns
order into numbers that a linear read-out can use (Wieting and Kiela 2019).
"""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

UNITS = 32
"""In each direction."""


@cache
def _network(inputs: int, gain: float) -> torch.nn.LSTM:
    # Unlike torch's and NumPy's newer generators, this one is promised never to change.
    random = np.random.RandomState(0)
    network = torch.nn.LSTM(inputs, UNITS, batch_first=True, bidirectional=True)
    for name, weights in sorted(network.named_parameters()):
        spread = gain if name.startswith("weight_ih") else UNITS**-0.5
        weights.data = torch.from_numpy(random.normal(0, spread, weights.shape).astype(np.float32))
    return network.eval()


@torch.inference_mode()
def mean_state(steps: NDArray[np.float32], window: int, gain: float) -> NDArray[np.float32]:
    """Of (step, input) values, read in windows of so many steps. `gain` scales the inputs."""
    network, whole = _network(steps.shape[1], gain), len(steps) // window * window
    batches = [steps[:whole].reshape(-1, window, steps.shape[1]), steps[None, whole:]]
    states = [network(torch.from_numpy(batch))[0].flatten(0, 1) for batch in batches if batch.size]
    return torch.cat(states).mean(dim=0).numpy()
