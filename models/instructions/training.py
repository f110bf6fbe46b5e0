"""Fit the network as a conditional random field, to turns that may have any of several states."""

from collections.abc import Sequence
from copy import deepcopy
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from clinic.scoring.finding.chain import (
    IMPOSSIBLE,
    MOVES,
    OUTSIDE,
    STATE_COUNT,
    Floats,
    rule_out_states,
    state_probabilities,
)
from clinic.scoring.finding.features import NetworkInput, describe_words
from clinic.scoring.finding.network import InstructionNetwork
from clinic.scoring.finding.turns import RoleTurn
from clinic.scoring.finding.vocabulary import WordVectors
from models.instructions.examples import UNKNOWN, WORDING, Passage, join_turns

BATCH_VISITS = 16
WEIGHT_DECAY, MAX_GRADIENT = 0.05, 5.0
BEGINNING_WEIGHT = 0.3  # Where an instruction begins within its turn changes no score.


class Example(NamedTuple):
    features: NetworkInput
    possible: Floats
    """(turn, state): `IMPOSSIBLE` where no visit could have that state, and else 0."""
    labelled: Floats
    """The same, with what the labels rule out as well."""
    is_delayed: Tensor
    is_cue: Tensor
    begins: Tensor


def make_example(lines: Passage, vectors: WordVectors) -> Example:
    lines = join_turns(lines)
    turns = [RoleTurn(line.role, line.words, [], line.silence_before_s) for line in lines]
    possible = rule_out_states(turns)
    labelled = np.full_like(possible, IMPOSSIBLE)
    begins = []
    for row, line in zip(labelled, lines, strict=True):
        row[list(line.states)] = 0
        for number in range(len(line.words)):
            begins.append(UNKNOWN if line.beginning is None else int(number == line.beginning))
    return Example(
        describe_words(turns, vectors, WORDING.letters),
        possible,
        np.minimum(possible, labelled),
        torch.tensor([line.is_delayed for line in lines]),
        torch.tensor([label for line in lines for label in line.cue_labels]),
        torch.tensor(begins),
    )


def train_network(
    network: InstructionNetwork,
    examples: Sequence[Example],
    vectors: WordVectors,
    *,
    epochs: int,
    learning_rate: float,
) -> InstructionNetwork:
    """Return a copy of the network that is trained further on these examples."""
    torch.manual_seed(0)
    random = Random(0)
    network = deepcopy(network).train()
    batches = [batch for _ in range(epochs) for batch in _draw_batches(examples, random)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, learning_rate, total_steps=len(batches), pct_start=0.1
    )
    for batch in tqdm(batches, mininterval=5):
        outputs = network([example.features for example in batch], vectors)
        loss = (
            (outputs.states * _chain_gradient(outputs.states, batch)).sum()
            + _label_loss(outputs.is_delayed, [example.is_delayed for example in batch])
            + _label_loss(outputs.is_cue, [example.is_cue for example in batch])
            + _label_loss(outputs.begins, [example.begins for example in batch]) * BEGINNING_WEIGHT
        )
        optimiser.zero_grad()
        (loss / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT)
        optimiser.step()
        schedule.step()
    return network.eval()


def _draw_batches(examples: Sequence[Example], random: Random) -> list[list[Example]]:
    """Shuffle the visits into batches of roughly like length, which need fewer steps."""
    ordered = sorted(examples, key=lambda each: len(each.possible) * random.uniform(0.6, 1.4))
    batches = [ordered[n : n + BATCH_VISITS] for n in range(0, len(ordered), BATCH_VISITS)]
    random.shuffle(batches)
    return batches


def _chain_gradient(scores: Tensor, batch: Sequence[Example]) -> Tensor:
    """Return the gradient of the labels' negative log-likelihood with respect to the scores.

    It is each state's probability without the labels, less its probability given them.
    """
    counts = [len(example.possible) for example in batch]
    padded = np.full((max(counts), len(batch), 2, STATE_COUNT), IMPOSSIBLE)
    padded[..., OUTSIDE] = 0
    own_scores = np.split(scores.detach().numpy(), np.cumsum(counts)[:-1])
    for number, (own, example) in enumerate(zip(own_scores, batch, strict=True)):
        padded[: len(own), number, 0] = own + example.possible
        padded[: len(own), number, 1] = own + example.labelled
    probabilities = state_probabilities(padded, MOVES, MOVES[OUTSIDE])
    difference = probabilities[:, :, 0] - probabilities[:, :, 1]
    rows = np.concatenate([difference[:count, number] for number, count in enumerate(counts)])
    return torch.from_numpy(rows.round(8)).float()  # Denormal numbers would slow all that follows.


def _label_loss(logits: Tensor, labels: list[Tensor]) -> Tensor:
    targets = torch.cat(labels)
    known = targets != UNKNOWN
    return functional.binary_cross_entropy_with_logits(
        logits[known], targets[known].float(), reduction="sum"
    )
