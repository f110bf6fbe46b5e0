"""Fine-tune the teacher: seeded, and resumable after each tenth of an epoch."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from clinic.training.checkpoints import CHECKPOINT, read_checkpoint, write_checkpoint
from clinic.training.corpora.labels import LabelledSide
from clinic.training.mixture import Corpus, Mixture, count_words
from clinic.training.precision import has_bfloat16
from clinic.training.targets import IGNORED, Targets, targets_of
from clinic.training.teacher.network import Pieces, TeacherLogits, TeacherNetwork, TeacherShape
from clinic.training.teacher.storage import save_teacher
from clinic.training.variation import augment

_ROUNDS_PER_EPOCH = 10
_WINDOW = 78  # Pieces. With the encoder's two marks, a multiple of the processor's vectors.
_WINDOWS_PER_BATCH = 16
_WARM_UP_STEPS = 60
_FALLING_SHARE = 0.7  # The learning rate falls to zero over this last share of a run.
_NEW_WEIGHTS_PACE = 10  # Their learning rate, as a multiple of the encoder's.
_BOUNDARY_WEIGHT, _REPARANDUM_WEIGHT = 0.35, 0.7


@dataclass(frozen=True)
class TeacherSettings:
    shape: TeacherShape = field(default_factory=TeacherShape)
    epochs: int = 1
    learning_rate: float = 9e-5
    seed: int = 1


def train_teacher(
    corpora: Sequence[Corpus],
    settings: TeacherSettings,
    out: Path,
    report: Callable[[str], None] = lambda line: None,
    answers: Sequence[LabelledSide] = (),
) -> None:
    """Train a teacher into `out`, going on from the checkpoint there if a run was cut short.

    `answers` are the synthetic answers, without which there are no splices.
    """
    torch.set_flush_denormal(True)  # Tiny gradients would otherwise slow the processor.
    torch.manual_seed(settings.seed)
    network, mixture = TeacherNetwork(settings.shape), Mixture(corpora, answers)
    record = json.loads(json.dumps(asdict(settings) | {"words": count_words(corpora)}))
    optimiser = _build_optimiser(network)
    done, rounds = 0, settings.epochs * _ROUNDS_PER_EPOCH
    if state := read_checkpoint(out, record):
        network.load_state_dict(state["weights"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        done = state["rounds"]
        report(f"resuming after round {done}")

    for number in range(done, rounds):
        # Seeding each round afresh makes a resumed run equal an unbroken one.
        random = np.random.default_rng([settings.seed, number])
        part = number % _ROUNDS_PER_EPOCH, _ROUNDS_PER_EPOCH
        streams = list(mixture.epoch(Random(int(random.integers(1 << 31))), part))
        if not streams:
            continue
        batches, losses = list(_batches(network, streams, random)), []
        for step, (pieces, targets) in enumerate(batches):
            left = 1 - (number + step / len(batches)) / rounds
            warmth = (number * len(batches) + step + 1) / _WARM_UP_STEPS
            rate = min(warmth, left / _FALLING_SHARE, 1) * settings.learning_rate
            losses.append(_take_step(network, optimiser, rate, pieces, targets))
        state = {"weights": network.trained_weights(), "optimiser": optimiser.state_dict()}
        write_checkpoint(out, record, state | {"rounds": number + 1})
        report(f"round {number + 1} of {rounds}: loss {np.mean(losses):.3f}")
    save_teacher(network, record, out)
    (out / CHECKPOINT).unlink()


def _build_optimiser(network: TeacherNetwork) -> torch.optim.Optimizer:
    pretrained, new = [], []
    for name, weights in network.trained_weights().items():
        if name.startswith("layers"):
            pretrained.append(weights)
        else:
            new.append(weights)
    groups = [{"params": pretrained, "pace": 1}, {"params": new, "pace": _NEW_WEIGHTS_PACE}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)


def _take_step(
    network: TeacherNetwork,
    optimiser: torch.optim.Optimizer,
    learning_rate: float,
    pieces: Pieces,
    targets: Targets,
) -> float:
    """Learn from one batch, and return its loss."""
    for group in optimiser.param_groups:
        group["lr"] = group["pace"] * learning_rate
    optimiser.zero_grad()
    with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
        logits = network(pieces)
    loss = _loss(logits, targets)
    loss.backward()  # type: ignore[no-untyped-call]
    torch.nn.utils.clip_grad_norm_(network.trained_weights().values(), 1.0)
    optimiser.step()
    return loss.item()


def _batches(
    network: TeacherNetwork,
    streams: Sequence[tuple[LabelledSide, float]],
    random: np.random.Generator,
) -> Iterator[tuple[Pieces, Targets]]:
    """Cut the streams into windows that neither overlap nor need padding, and shuffle those."""
    pieces = Pieces.join(
        [network.split(augment(side, share, random), side.language) for side, share in streams]
    )
    by_stream = (targets_of(side, {}) for side, _ in streams)
    targets = Targets._make(map(np.concatenate, zip(*by_stream, strict=True)))
    owners = pieces.word_positions()
    window = min(_WINDOW, len(owners))
    windows = random.permutation(len(owners) // window)[:, None] * window + np.arange(window)
    for rows in np.array_split(windows, math.ceil(len(windows) / _WINDOWS_PER_BATCH)):
        words = owners[rows][pieces.starts_word[rows]]
        yield pieces.windows(rows), Targets._make(each[words] for each in targets)


def _loss(logits: TeacherLogits, targets: Targets) -> Tensor:
    part, boundary, reach, _, in_reparandum, _ = map(torch.from_numpy, targets)
    extent = functional.binary_cross_entropy_with_logits(
        logits.in_reparandum, (in_reparandum == 1).float(), (in_reparandum != IGNORED).float()
    )
    return (
        _accepted_loss(logits.part, part)
        + functional.cross_entropy(logits.reach, reach, reduction="none").mean()
        + _REPARANDUM_WEIGHT * extent
        + _BOUNDARY_WEIGHT * _accepted_loss(logits.boundary, boundary)
    )


def _accepted_loss(logits: Tensor, accepted: Tensor) -> Tensor:
    """Compute the cross-entropy of each word's set of accepted classes."""
    return -logits.log_softmax(1).masked_fill(~accepted, -torch.inf).logsumexp(1).mean()
