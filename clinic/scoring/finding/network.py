"""The network: convolutions encode each turn's words, and a GRU reads the turns both ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from clinic.scoring.finding.chain import KINDS, STATE_COUNT, Phase
from clinic.scoring.finding.features import FEATURE_COUNT, NetworkInput
from clinic.scoring.finding.vocabulary import WordVectors
from clinic.tagging.threads import single_threaded

NETWORK_COUNT = 2
WORD_WIDTH, TURN_WIDTH, HEAD_WIDTH = 96, 128, 32
COMMON_WORDS = 1200
"""So many of the vocabulary's first words also get a vector that is learnt for this task."""
DILATIONS = (1, 2, 3)
VECTOR_SCALE = 6.0  # Brings a unit vector's components near the size of the other features.
WORD_DROPOUT, VECTOR_NOISE, TURN_DROPOUT = 0.06, 0.15, 0.1
LEARNT_DROPOUT = 0.25  # Keeps the network reading meanings, which carry over to rarer words.


class Outputs(NamedTuple):
    """Logits for all the turns and words of a batch of visits, end to end."""

    states: Tensor
    """(turn, state)."""
    is_delayed: Tensor
    """(turn,): whether it asks for a list or a story that was given earlier."""
    is_cue: Tensor
    """(word,): whether it names the letter or the category that is asked for."""
    begins: Tensor
    """(word,): whether the instruction begins at it."""


class InstructionNetwork(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.project = nn.Linear(dimensions + FEATURE_COUNT, WORD_WIDTH)
        self.common = nn.Embedding(COMMON_WORDS + 1, WORD_WIDTH, padding_idx=COMMON_WORDS)
        nn.init.zeros_(self.common.weight)
        self.convolutions = nn.ModuleList(nn.Linear(3 * WORD_WIDTH, WORD_WIDTH) for _ in DILATIONS)
        self.pool = nn.Sequential(
            nn.Dropout(TURN_DROPOUT),
            nn.Linear(4 * WORD_WIDTH, TURN_WIDTH),
            nn.LayerNorm(TURN_WIDTH),
            nn.ReLU(),
        )
        self.neighbours = nn.Linear(3 * TURN_WIDTH, TURN_WIDTH)
        self.context = nn.GRU(TURN_WIDTH, TURN_WIDTH // 2, bidirectional=True)
        self.turn_head = nn.Sequential(
            nn.Dropout(TURN_DROPOUT),
            nn.Linear(2 * TURN_WIDTH, STATE_COUNT + len(KINDS) + len(Phase) + 1),
        )
        self.word_hidden = nn.Linear(WORD_WIDTH, HEAD_WIDTH)
        self.word_context = nn.Linear(2 * TURN_WIDTH, HEAD_WIDTH)
        self.word_head = nn.Linear(HEAD_WIDTH, 2)

    def forward(self, visits: Sequence[NetworkInput], vectors: WordVectors) -> Outputs:
        lengths = torch.tensor([length for visit in visits for length in visit.turn_lengths])
        turn_of = torch.repeat_interleave(lengths)
        words = self._encode_words(visits, vectors, turn_of)
        turns = self.pool(_pool_turns(words, lengths))
        turn_counts = [len(visit.turn_lengths) for visit in visits]
        visit_of = torch.repeat_interleave(torch.tensor(turn_counts))
        turns = turns + self.neighbours(_with_neighbours(turns, visit_of, 1)).relu()
        packed = nn.utils.rnn.pack_sequence(list(turns.split(turn_counts)), enforce_sorted=False)
        context = nn.utils.rnn.unpack_sequence(self.context(packed)[0])
        turns = torch.cat([turns, torch.cat(context)], dim=1)

        # What is learnt of a kind holds for all its phases, and of a phase for all kinds.
        own, kinds, phases, is_delayed = self.turn_head(turns).split(
            [STATE_COUNT, len(KINDS), len(Phase), 1], dim=1
        )
        shared = (kinds[:, :, None] + phases[:, None, :]).flatten(1)
        hidden = self.word_hidden(words) + self.word_context(turns).index_select(0, turn_of)
        is_cue, begins = self.word_head(hidden.relu()).unbind(1)
        return Outputs(own + functional.pad(shared, (1, 0)), is_delayed[:, 0], is_cue, begins)

    def _encode_words(
        self, visits: Sequence[NetworkInput], vectors: WordVectors, turn_of: Tensor
    ) -> Tensor:
        rows = np.concatenate([visit.rows for visit in visits])
        meanings = VECTOR_SCALE * torch.from_numpy(vectors.matrix[rows])
        learnt = self.common(torch.from_numpy(rows).clamp(max=COMMON_WORDS))
        if self.training:
            learnt = learnt * (torch.rand(len(rows), 1) > LEARNT_DROPOUT)
            meanings += VECTOR_NOISE * torch.randn_like(meanings)
            is_kept = torch.rand(len(rows), 1) > WORD_DROPOUT
            meanings, learnt = meanings * is_kept, learnt * is_kept
        values = torch.from_numpy(np.concatenate([visit.values for visit in visits]))
        words: Tensor = (self.project(torch.cat([meanings, values], dim=1)) + learnt).relu()
        for convolution, dilation in zip(self.convolutions, DILATIONS, strict=True):
            words = words + convolution(_with_neighbours(words, turn_of, dilation)).relu()
        return words


@dataclass(frozen=True)
class Ensemble:
    """Networks that were trained apart, and so seldom make the same mistake."""

    networks: Sequence[InstructionNetwork]

    @classmethod
    def load(cls, path: Path, dimensions: int) -> "Ensemble":
        """Read the weights of networks whose word vectors have so many dimensions."""
        networks = [InstructionNetwork(dimensions).eval() for _ in range(NETWORK_COUNT)]
        nn.ModuleList(networks).load_state_dict(load_file(path))
        return cls(networks)

    def to_bytes(self) -> bytes:
        state = nn.ModuleList(self.networks).state_dict()
        return save({name: tensor.half() for name, tensor in state.items()})

    def mean_outputs(self, visit: NetworkInput, vectors: WordVectors) -> Outputs:
        with single_threaded(), torch.inference_mode():
            each = [network([visit], vectors) for network in self.networks]
        return Outputs(*(torch.stack(own).mean(dim=0) for own in zip(*each, strict=True)))


def _with_neighbours(rows: Tensor, groups: Tensor, distance: int) -> Tensor:
    """Put beside each row the rows that far before and after it, or zeros outside its group."""
    padded = functional.pad(rows, (0, 0, distance, distance))
    others = functional.pad(groups, (distance, distance), value=-1)
    before = padded[: len(rows)] * (others[: len(rows)] == groups)[:, None]
    after = padded[2 * distance :] * (others[2 * distance :] == groups)[:, None]
    return torch.cat([before, rows, after], dim=1)


def _pool_turns(words: Tensor, lengths: Tensor) -> Tensor:
    """Return each turn's maximum, mean, first word and last word, side by side."""
    stops = lengths.cumsum(0)
    starts, every = stops - lengths, torch.arange(len(words))
    pooled = [functional.embedding_bag(every, words, starts, mode=mode) for mode in ("max", "mean")]
    return torch.cat([*pooled, words[starts], words[stops - 1]], dim=1)
