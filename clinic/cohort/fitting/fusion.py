"""Training the gated fusion network on a cohort.

A network soon learns its own few people by heart, so its scores for them say nothing of how sure
it may be. Each of three networks therefore leaves out a third of the people. Their scores for those
people calibrate the mean of all three.
"""

import numpy as np
import torch
from torch.nn import functional

from clinic.cohort.blocks.speech import SOUND, WORDS
from clinic.cohort.fitting import design
from clinic.cohort.fitting.models import FittedModel, NetworkModel, Scaling, standardise_target
from clinic.cohort.fitting.network import Network, Projection
from clinic.cohort.fitting.samples import Array, Cohort, Random
from clinic.cohort.fitting.stacking import stack

_NETWORK = "network"


def fit_fusion(cohort: Cohort, random: Random) -> FittedModel:
    """Train the networks on the cohort's sequences. Any other block gets a ridge read-out."""
    if not cohort.sequences:
        return stack(cohort, {})[0]
    row_means = {
        name: np.array([steps.mean(axis=0, dtype=np.float32) for steps in rows], dtype=float)
        for name, rows in cohort.sequences.items()
    }
    target, networks, held_out = standardise_target(cohort)[0], [], np.zeros(len(cohort.person))
    for training, test in cohort.folds(design.NETWORKS, random):
        part = cohort[training]
        network = Network(
            {name: _fit_projection(name, own[training], part) for name, own in row_means.items()}
        )
        _train(network, part, target[training], random)
        held_out[test] = network.score(cohort[test].sequences)
        if not cohort.is_regression:
            # Training leaves an offset, which would move the threshold. Only strangers show it:
            # the network's own people lie far out on both sides, wherever the others fall.
            middle = float(np.average(held_out[test], weights=cohort.weights()[test]))
            network.output.bias.data -= middle
            held_out[test] -= middle
        networks.append(network.dumps())
    # Near zero, half the log-odds estimate a target of ±1.
    scale = 1.0 if cohort.is_regression else 0.5
    rest, weights = stack(cohort, {_NETWORK: scale * held_out})
    return NetworkModel(
        rest.weights,
        rest.bias,
        networks,
        scale * weights[_NETWORK],
        {name: own.mean(axis=0) for name, own in row_means.items()},
        scaling=rest.scaling,
        slope=rest.slope,
        shift=rest.shift,
        limits=rest.limits,
    )


def _fit_projection(block: str, row_means: Array, cohort: Cohort) -> Projection:
    """Choose an LSTM's inputs from a block, given each row's mean step.

    Word vectors are reduced to the principal components in which the rows differ. Of the acoustic
    statistics, those are kept that correlate most with the target.
    """
    scaling = Scaling.of(row_means)
    z_scores, matrix = scaling.z_scores(row_means), np.diag(1 / scaling.scale)
    if block == WORDS:
        components = np.linalg.svd(z_scores, full_matrices=False)[2]
        matrix = matrix @ components[: min(design.INPUTS, len(z_scores) - 1)].T
    elif block == SOUND:
        correlations = (cohort.weights() * standardise_target(cohort)[0]) @ z_scores
        matrix = matrix[:, np.argsort(-np.abs(correlations), kind="stable")[: design.INPUTS]]
    # Single steps vary far more than their means, and would saturate the LSTM.
    some = np.concatenate([steps[:: len(steps) // 20 + 1] for steps in cohort.sequences[block]])
    spread = float(((some - scaling.mean) @ matrix).std()) or 1.0
    return Projection(torch.from_numpy(scaling.mean), torch.from_numpy(matrix / spread))


@torch.enable_grad()
def _train(network: Network, cohort: Cohort, standardised: Array, random: Random) -> None:
    """Train every weight with Adam, by squared error or by cross-entropy."""
    network.initialise(random)
    tracks, chances = network.tracks(cohort.sequences), cohort.weights()
    if cohort.is_regression:
        wanted, loss = torch.from_numpy(standardised).float(), functional.mse_loss
    else:
        wanted = torch.from_numpy(cohort.target).float()
        loss = functional.binary_cross_entropy_with_logits  # type: ignore[assignment]
    optimiser = torch.optim.Adam(network.parameters(), design.LEARNING_RATE, fused=True)
    updates = min(max(cohort.people // 2, design.FEWEST_UPDATES), design.MOST_UPDATES)
    for update in range(updates):
        # The rate falls to zero through the second half.
        optimiser.param_groups[0]["lr"] = design.LEARNING_RATE * min(1, 2 * (1 - update / updates))
        batch = random.choice(len(chances), design.BATCH_ROWS, p=chances / chances.sum())
        states = []
        for branch, track in tracks.items():
            rows = np.repeat(batch, design.STEPS_PER_ROW // track.window)
            by_window = network.read(branch, track.windows(rows, random.random(len(rows))))
            states.append(torch.unflatten(by_window, 0, (len(batch), -1)).mean(dim=1))
        optimiser.zero_grad()
        loss(network(states), wanted[batch]).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
