"""The gated fusion network of Rohanian, Hough and Purver 2020, at a size for small cohorts.

Each branch is a bidirectional LSTM that reads short windows of a speaker's sound or words. The
branches' mean states are concatenated, and pass through highway layers to one score.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from clinic.cohort.blocks.speech import SOUND, TAGS, WORDS
from clinic.cohort.fitting import design
from clinic.cohort.fitting.samples import Array, Numbers, Random, Sequences
from clinic.cohort.plan import BRANCHES

_TRANSFORM_BIAS = -2.0  # A highway layer starts by carrying its input through nearly unchanged.
_ROWS_AT_ONCE = 50  # Bounds the memory of scoring.


class Track(NamedTuple):
    """One branch's input for some rows, whose steps lie end to end."""

    steps: Tensor
    """As (step, input)."""
    lengths: Numbers
    """The number of steps in each row."""
    window: int

    def windows(self, rows: Numbers, places: Array) -> Tensor:
        """Cut one window from each of these rows, at a place from 0 for its start to 1 for its end.

        Returns (window, step, input). A row that is shorter than a window is repeated.
        """
        lengths, offsets = self.lengths[rows], (np.cumsum(self.lengths) - self.lengths)[rows]
        starts = np.rint(places * np.maximum(lengths - self.window, 0)).astype(int)
        within = (starts[:, None] + np.arange(self.window)) % lengths[:, None]
        return self.steps[torch.from_numpy(offsets[:, None] + within)]


class Highway(nn.Module):
    """A layer that gives T * H(x) + (1 - T) * x (Srivastava, Greff and Schmidhuber 2015)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.transform = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        gate = torch.sigmoid(self.transform(x) + _TRANSFORM_BIAS)
        return torch.lerp(x, torch.relu(self.hidden(x)), gate)


class Projection(nn.Module):
    """Centres a block's steps and maps them to an LSTM's inputs. It is not trained by gradient."""

    centre: Tensor
    matrix: Tensor

    def __init__(self, centre: Tensor, matrix: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", centre.float())
        self.register_buffer("matrix", matrix.float())

    def forward(self, steps: Tensor) -> Tensor:
        return (steps - self.centre) @ self.matrix


class Network(nn.Module):
    """Scores rows from the steps of those blocks that it has a projection for."""

    def __init__(self, projections: Mapping[str, Projection]) -> None:
        super().__init__()
        self.projections, self.branches = nn.ModuleDict(projections), nn.ModuleDict()
        for name, blocks in BRANCHES.items():
            own = [projections[block] for block in blocks if block in projections]
            if inputs := sum(each.matrix.shape[1] for each in own):
                self.branches[name] = nn.LSTM(
                    inputs, design.UNITS, design.LAYERS, batch_first=True, bidirectional=True
                )
        width = 2 * design.UNITS * len(self.branches)
        self.highway = nn.Sequential(*(Highway(width) for _ in range(design.HIGHWAY_LAYERS)))
        self.output = nn.Linear(width, 1)

    def dumps(self) -> bytes:
        """Store the network as a safetensors file, with its trained weights at half precision."""
        weights = {name: each.detach().half() for name, each in self.named_parameters()}
        buffers = {name: each.contiguous() for name, each in self.named_buffers()}
        return safetensors.torch.save(weights | buffers)

    @classmethod
    def loads(cls, data: bytes) -> "Network":
        """Read what `dumps` stored. Raises `ValueError` if it is damaged."""
        try:
            tensors = safetensors.torch.load(data)
            projections = {
                block: Projection(tensors[centre], tensors[f"projections.{block}.matrix"])
                for block in (SOUND, WORDS, TAGS)
                if (centre := f"projections.{block}.centre") in tensors
            }
            network = cls(projections)
            network.load_state_dict(tensors)
        except (safetensors.SafetensorError, RuntimeError) as error:
            raise ValueError("the network's weights are damaged") from error
        return network

    def initialise(self, random: Random) -> None:
        """Draw the weights from `random`, since torch's own generator is shared by all threads."""
        for weights in self.parameters():
            spread = weights.shape[1] ** -0.5 if weights.ndim == 2 else 0.0
            weights.data = torch.from_numpy(random.normal(0, spread, weights.shape)).float()
        nn.init.zeros_(self.output.weight)

    def tracks(self, sequences: Sequences) -> dict[str, Track]:
        """Project the rows' steps, and return each branch's input."""
        tracks = {}
        for name in self.branches:
            blocks = [block for block in BRANCHES[name] if block in self.projections]
            # A row's blocks differ in length where one has been replaced, to see what it does.
            lengths = np.max([list(map(len, sequences[block])) for block in blocks], axis=0)
            parts = []
            for block in blocks:
                project = self.projections[block]
                rows = [project(torch.from_numpy(steps).float()) for steps in sequences[block]]
                rows = [
                    row if len(row) == length else row[torch.arange(length) % len(row)]
                    for row, length in zip(rows, lengths, strict=True)
                ]
                parts.append(torch.cat(rows))
            tracks[name] = Track(torch.hstack(parts), lengths, design.WINDOWS[name])
        return tracks

    def read(self, branch: str, windows: Tensor) -> Tensor:
        """Return a branch's mean state in each window, as (window, unit)."""
        states: Tensor = self.branches[branch](windows)[0]
        return states.mean(dim=1)

    def forward(self, states: list[Tensor]) -> Tensor:
        """Join each branch's (row, unit) states into one score for each row."""
        scores: Tensor = self.output(self.highway(torch.hstack(states)))
        return scores[:, 0]

    @torch.no_grad()
    def score(self, sequences: Sequences) -> Array:
        """Score each row from the mean state in windows that cover all its steps."""
        scores = []
        for start in range(0, len(next(iter(sequences.values()))), _ROWS_AT_ONCE):
            some = {name: rows[start : start + _ROWS_AT_ONCE] for name, rows in sequences.items()}
            states = []
            for name, track in self.tracks(some).items():
                counts = np.ceil(track.lengths / track.window).astype(int)
                rows = np.repeat(np.arange(len(counts)), counts)
                places = np.concatenate([np.linspace(0, 1, count) for count in counts])
                by_row = torch.split(self.read(name, track.windows(rows, places)), counts.tolist())
                states.append(torch.stack([own.mean(dim=0) for own in by_row]))
            scores.append(self(states))
        return torch.cat(scores).double().numpy()
