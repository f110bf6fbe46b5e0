"""Each task's loss, and the paper's two ways of combining them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from clinic.tagging.network import RecurrentNetwork, TaggingTask
from clinic.tagging.scheme import ONSETS
from clinic.tagging.transformer import Transformer
from clinic.training.batches import TrainingBatch
from clinic.training.lessons import BOUNDARY, IN_REPARANDUM, PART, REACH
from clinic.training.targets import IGNORED

# The next-word softmax costs as much as the rest of the network, so it sees every fourth word.
_LANGUAGE_STRIDE = 4
_REACH_WEIGHT = 0.08  # About twice the share of words that are onsets.
_CHAIN_WEIGHT = 0.25
_LOWEST_LOG_PROBABILITY = -20  # Keeps products of a few probabilities within float32.
_REPARANDUM_WEIGHT = 0.5
_TEACHERS_SHARE = 0.6  # Of a word's loss, where it has a lesson. Its own label has the rest.
_TEMPERATURE = 2  # Softens both sides' probabilities, so that the teacher's doubts count.
_TAUGHT_REACH_WEIGHT = 1.5  # For each onset that the teacher expects, against 1 for each word.
_UNLIKELY_ONSET = 0.01


def crf_loss(emissions: Tensor, transitions: Tensor, accepted: Tensor) -> Tensor:
    """Compute a linear-chain CRF's negative log-likelihood per word.

    The likelihood is that of all the paths that keep to the accepted classes. `emissions` and
    `accepted` are (batch, step, class).
    """
    weights = emissions.clamp(min=_LOWEST_LOG_PROBABILITY).exp()
    every, true = _log_partition(torch.cat([weights, weights * accepted]), transitions).chunk(2)
    return (every - true).sum() / accepted.shape[:2].numel()


def _log_partition(weights: Tensor, transitions: Tensor) -> Tensor:
    """Compute the logarithm of the summed weights of all paths, for each example."""
    # That sum is a product of matrices, taken pairwise in log(steps) rounds.
    factors = transitions.exp() * weights[:, 1:, None, :]
    log_scale = torch.zeros(len(weights))
    while factors.shape[1] > 1:
        even = factors.shape[1] // 2 * 2
        factors = torch.cat([factors[:, 0:even:2] @ factors[:, 1:even:2], factors[:, even:]], dim=1)
        scale = factors.detach().amax(dim=(2, 3), keepdim=True)
        factors, log_scale = factors / scale, log_scale + scale.log().sum(dim=(1, 2, 3))
    return (weights[:, :1] @ factors[:, 0]).sum(dim=(1, 2)).log() + log_scale


def _at_each_lag(targets: Tensor, lags: int, before_start: float) -> Tensor:
    """Expand (batch, step, ...) to (batch, step, lag, ...), where [b, s, k] is for word s - k."""
    padding = torch.full_like(targets[:, :1], before_start).repeat_interleave(lags - 1, dim=1)
    padded, steps = torch.cat([padding, targets], dim=1), targets.shape[1]
    return torch.stack([padded[:, lags - 1 - k :][:, :steps] for k in range(lags)], dim=2)


def _class_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Compute cross-entropy at every lag, so that first guesses and revisions are calibrated."""
    lagged = _at_each_lag(targets, logits.shape[2], IGNORED)
    labelled = lagged != IGNORED
    loss = functional.cross_entropy(logits[labelled].float(), lagged[labelled], reduction="sum")
    return loss / labelled.sum().clamp(min=1)


def _tag_loss(logits: Tensor, transitions: Tensor, accepted: Tensor, lessons: Tensor) -> Tensor:
    """Mix the CRF's loss with the cross-entropy of the set of accepted classes at every lag.

    Where a word has `lessons`, the teacher's logits, those partly take its label's place.
    """
    lags = logits.shape[2]
    # With so few classes, the softmax is several times faster when they are not the last axis.
    by_class = logits.permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)
    lagged = _at_each_lag(accepted, lags, True).permute(0, 3, 1, 2)
    log_chances = by_class.log_softmax(1)
    each_word = -log_chances.masked_fill(~lagged, -torch.inf).logsumexp(1)
    taught = ~lessons[..., 0].isnan()
    if taught.any():
        share = _TEACHERS_SHARE * _at_each_lag(taught, lags, False)
        each_word = (1 - share) * each_word + share * _distillation_loss(by_class, lessons)
    final = log_chances[:, :, lags - 1 :, -1].mT
    chain = crf_loss(final, transitions, accepted[:, : final.shape[1]])
    return (1 - _CHAIN_WEIGHT) * each_word.mean() + _CHAIN_WEIGHT * chain


def _distillation_loss(by_class: Tensor, lessons: Tensor) -> Tensor:
    """Compute each word's divergence from the teacher (Hinton et al. 2015) at every lag.

    `by_class` is (batch, class, step, lag), and the result is (batch, step, lag).
    """
    softened = (lessons.nan_to_num().mT / _TEMPERATURE).log_softmax(1).mT
    theirs = _at_each_lag(softened, by_class.shape[3], 0).permute(0, 3, 1, 2).contiguous()
    ours = (by_class / _TEMPERATURE).log_softmax(1)
    return _TEMPERATURE**2 * (theirs.exp() * (theirs - ours)).sum(1)


def _taught_reach_loss(logits: Tensor, lessons: Tensor) -> Tensor:
    """Compute the cross-entropy with the teacher's reach, weighted by its belief in an onset."""
    lags = logits.shape[2]
    onset = lessons[..., PART].softmax(2)[..., sorted(ONSETS)].sum(2).nan_to_num()
    onset = _at_each_lag(onset, lags, 0)
    likely = onset > _UNLIKELY_ONSET
    theirs = _at_each_lag(lessons[..., REACH], lags, 0)[likely].softmax(1)
    each = -(theirs * logits[likely].float().log_softmax(1)).sum(1)
    return (onset[likely] * each).sum() / onset.numel()


def _reparandum_loss(logits: Tensor, labels: Tensor, lessons: Tensor) -> Tensor:
    """Compute the loss of saying which words are in a reparandum."""
    taught, labelled = ~lessons.isnan(), labels != IGNORED
    share = _TEACHERS_SHARE * taught
    loss = functional.binary_cross_entropy_with_logits
    own = loss(logits, (labels == 1).float(), weight=(1 - share) * labelled)
    return own + loss(logits, lessons.nan_to_num().sigmoid(), weight=share)


def task_losses(
    network: RecurrentNetwork | Transformer, batch: TrainingBatch, *, bfloat16: bool
) -> Tensor:
    """Compute the loss of each of the network's tasks, in their order."""
    tasks, losses = network.shape.tasks, {}
    inputs, extent = batch[:3], torch.zeros(())
    lessons = batch.lessons.float()
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        if isinstance(network, Transformer):
            scores, repaired = network(*inputs)
            extent = _reparandum_loss(
                repaired.float(), batch.in_reparandum, lessons[..., IN_REPARANDUM]
            )
        else:
            scores, states, _ = network(*inputs, network.blank_memory())
            if TaggingTask.LANGUAGE in tasks:
                before = states[:, :-1:_LANGUAGE_STRIDE].flatten(0, 1)
                following = batch.true_words[:, 1::_LANGUAGE_STRIDE].flatten()
                losses[TaggingTask.LANGUAGE] = network.surprisal(before, following).mean()
    if TaggingTask.DISFLUENCY in tasks:
        losses[TaggingTask.DISFLUENCY] = (
            _tag_loss(scores.part, network.part_transitions, batch.part, lessons[..., PART])
            + _TAUGHT_REACH_WEIGHT * _taught_reach_loss(scores.reach, lessons)
            + _REACH_WEIGHT * _class_loss(scores.reach, batch.reach)
            + _REPARANDUM_WEIGHT * extent
        )
    if TaggingTask.UTTERANCE in tasks:
        losses[TaggingTask.UTTERANCE] = _tag_loss(
            scores.boundary, network.boundary_transitions, batch.boundary, lessons[..., BOUNDARY]
        )
    if TaggingTask.POS in tasks:
        losses[TaggingTask.POS] = _class_loss(scores.pos, batch.pos)
    return torch.stack([losses[task] for task in tasks])


class NaiveLoss(nn.Module):
    """The plain sum, with the `minor` tasks' losses scaled by `alpha` (the paper's equation 8)."""

    def __init__(
        self,
        tasks: tuple[TaggingTask, ...],
        alpha: float,
        minor: tuple[TaggingTask, ...] = (TaggingTask.LANGUAGE,),
    ) -> None:
        super().__init__()
        self.weights = torch.tensor([alpha if task in minor else 1.0 for task in tasks])

    def forward(self, losses: Tensor) -> Tensor:
        return losses @ self.weights


class UncertaintyLoss(nn.Module):
    """The sum of `loss / sigma**2 + log(sigma)`, with a learnt sigma per task (equation 9)."""

    def __init__(self, tasks: tuple[TaggingTask, ...]) -> None:
        super().__init__()
        self.log_sigma = nn.Parameter(torch.zeros(len(tasks)))

    def forward(self, losses: Tensor) -> Tensor:
        return (losses * (-2 * self.log_sigma).exp() + self.log_sigma).sum()
