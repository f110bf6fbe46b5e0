"""A bidirectional LSTM whose weights are random and stay so.

A cohort of tens of people can't train a recurrent network, but an untrained one already turns
order into numbers that a linear read-out can use (Wieting and Kiela 2019).
"""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

UNITS = 32
"""The LSTM's hidden size in each direction."""


@cache
def _random_lstm(inputs: int, gain: float) -> torch.nn.LSTM:
    # Unlike torch's and NumPy's newer generators, this one is promised never to change.
    random = np.random.RandomState(0)
    network = torch.nn.LSTM(inputs, UNITS, batch_first=True, bidirectional=True)
    for name, weights in sorted(network.named_parameters()):
        spread = gain if name.startswith("weight_ih") else UNITS**-0.5
        weights.data = torch.from_numpy(random.normal(0, spread, weights.shape).astype(np.float32))
    return network.eval()


@torch.inference_mode()
def mean_state(steps: NDArray[np.float32], window: int, gain: float) -> NDArray[np.float32]:
    """Return the LSTM's mean hidden state, (2 * UNITS,), over (step, input) values.

    The steps are read in separate windows of `window` steps. `gain` scales the input weights.
    """
    network, whole = _random_lstm(steps.shape[1], gain), len(steps) // window * window
    batches = [steps[:whole].reshape(-1, window, steps.shape[1]), steps[None, whole:]]
    states = [network(torch.from_numpy(batch))[0].flatten(0, 1) for batch in batches if batch.size]
    return torch.cat(states).mean(dim=0).numpy()
