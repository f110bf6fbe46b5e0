"""Each task's loss, and the paper's two ways of combining them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from clinic.tagging.network import Network, Task
from clinic.tagging.transformer import Transformer
from clinic.training.batches import IGNORED, Batch

# The next-word softmax costs as much as the rest of the network, so it sees every third word.
_LANGUAGE_STRIDE = 3
_REACH_WEIGHT = 0.04  # About the share of words that are onsets.
_REPARANDUM_WEIGHT = 0.5


def crf_loss(emissions: Tensor, transitions: Tensor, targets: Tensor) -> Tensor:
    """Negative log-likelihood per word of (batch, step) targets under a linear-chain CRF."""
    true = emissions.gather(2, targets[..., None]).sum()
    true = true + transitions[targets[:, :-1], targets[:, 1:]].sum()
    # The sum over all paths is a product of matrices, taken pairwise in log(steps) rounds.
    factors = (transitions + emissions[:, 1:, None, :]).exp()
    log_scale = torch.zeros(())
    while factors.shape[1] > 1:
        even = factors.shape[1] // 2 * 2
        factors = torch.cat([factors[:, 0:even:2] @ factors[:, 1:even:2], factors[:, even:]], dim=1)
        scale = factors.detach().amax(dim=(2, 3), keepdim=True)
        factors, log_scale = factors / scale, log_scale + scale.log().sum()
    total = (emissions[:, :1].exp() @ factors[:, 0]).sum(dim=(1, 2)).log().sum() + log_scale
    return (total - true) / targets.numel()


def _lagged_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy at every lag, so that first guesses and revisions are both calibrated."""
    steps, lags = logits.shape[1:3]
    padded = functional.pad(targets, (lags - 1, 0), value=IGNORED)
    shifted = torch.stack([padded[:, lags - 1 - k :][:, :steps] for k in range(lags)], dim=2)
    # With so few classes, the softmax is several times faster when they are not the last axis.
    by_class = logits.permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)
    loss = functional.cross_entropy(by_class, shifted, reduction="sum")
    return loss / (shifted != IGNORED).sum().clamp(min=1)


def _tag_loss(logits: Tensor, transitions: Tensor, targets: Tensor) -> Tensor:
    lag = logits.shape[2] - 1
    final = logits[:, lag:, lag].float().log_softmax(2)
    chain = crf_loss(final, transitions, targets[:, : targets.shape[1] - lag])
    return 0.75 * _lagged_loss(logits, targets) + 0.25 * chain


def task_losses(network: Network | Transformer, batch: Batch, *, bfloat16: bool) -> Tensor:
    """The loss of each of the network's tasks, in their order."""
    tasks, losses = network.shape.tasks, {}
    inputs, extent = batch[:3], torch.zeros(())
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        if isinstance(network, Transformer):
            scores, repaired = network(*inputs)
            extent = functional.binary_cross_entropy_with_logits(
                repaired.float(), batch.in_reparandum.float()
            )
        else:
            scores, states, _ = network(*inputs, network.blank_memory())
            if Task.LANGUAGE in tasks:
                before = states[:, :-1:_LANGUAGE_STRIDE].flatten(0, 1)
                following = batch.true_words[:, 1::_LANGUAGE_STRIDE].flatten()
                losses[Task.LANGUAGE] = network.surprisal(before, following).mean()
    if Task.DISFLUENCY in tasks:
        losses[Task.DISFLUENCY] = (
            _tag_loss(scores.part, network.part_transitions, batch.part)
            + _REACH_WEIGHT * _lagged_loss(scores.reach, batch.reach)
            + _REPARANDUM_WEIGHT * extent
        )
    if Task.UTTERANCE in tasks:
        losses[Task.UTTERANCE] = _tag_loss(
            scores.boundary, network.boundary_transitions, batch.boundary
        )
    if Task.POS in tasks:
        losses[Task.POS] = _lagged_loss(scores.pos, batch.pos)
    return torch.stack([losses[task] for task in tasks])


class NaiveLoss(nn.Module):
    """The plain sum, with the `minor` tasks' losses scaled by `alpha` (the paper's equation 8)."""

    def __init__(
        self, tasks: tuple[Task, ...], alpha: float, minor: tuple[Task, ...] = (Task.LANGUAGE,)
    ) -> None:
        super().__init__()
        self.weights = torch.tensor([alpha if task in minor else 1.0 for task in tasks])

    def forward(self, losses: Tensor) -> Tensor:
        return losses @ self.weights


class UncertaintyLoss(nn.Module):
    """The sum of `loss / sigma**2 + log(sigma)`, with a learnt sigma per task (equation 9)."""

    def __init__(self, tasks: tuple[Task, ...]) -> None:
        super().__init__()
        self.log_sigma = nn.Parameter(torch.zeros(len(tasks)))

    def forward(self, losses: Tensor) -> Tensor:
        return (losses * (-2 * self.log_sigma).exp() + self.log_sigma).sum()
