"""Parakeet's decoder, a token-and-duration transducer (Xu et al. 2023).

At each step of the sound it writes a token or a blank, and says how many steps to move on.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from clinic.speech.activity import Floats
from clinic.speech.recognisers.parakeet.weights import ParakeetWeights


class Emission(NamedTuple):
    """A token that the transducer wrote."""

    token: int
    step: int
    duration: int
    """The steps by which it then moved on, from 0 to 4."""
    log_probability: float


class Transducer:
    """The prediction network, which reads the tokens so far, and the joint network."""

    def __init__(self, weights: ParakeetWeights) -> None:
        config, self._device = weights.config, weights.precision.device
        self.blank: int = config["blank_token_id"]
        self.durations = torch.tensor(config["durations"], device=self._device)
        self._max_tokens_per_step: int = config["max_symbols_per_step"]
        self._embeddings = weights.tensor("decoder.embedding.weight")
        self._lstm = [
            [
                weights.linear(f"decoder.lstm.weight_{part}", bias=f"decoder.lstm.bias_{part}")
                for part in (f"ih_l{layer}", f"hh_l{layer}")
            ]
            for layer in range(config["num_decoder_layers"])
        ]
        self._project = weights.affine("decoder.decoder_projector")
        self._head = weights.affine("joint.head")

    def decode(
        self, encodings: Sequence[Tensor], penalties: Tensor, blank_penalties: Sequence[Tensor] = ()
    ) -> list[list[Emission]]:
        """Decode several windows' states at once, greedily.

        `penalties` are added to the log-probabilities of the tokens before one is chosen, and so
        is a window's `blank_penalties`, which has a value for each step, to that of the blank.
        """
        sound = pad_sequence(list(encodings), batch_first=True)
        lengths = torch.tensor([len(each) for each in encodings], device=self._device)
        steps, written_here = torch.zeros_like(lengths), torch.zeros_like(lengths)
        predictions, memory = self.predict(torch.full_like(lengths, self.blank), None)
        penalties = penalties.to(self._device)
        on_blank = sound.new_zeros(sound.shape[:2])
        for row, own in enumerate(blank_penalties):
            on_blank[row, : len(own)] = own
        emissions: list[list[Emission]] = [[] for _ in encodings]
        while len(rows := (steps < lengths).nonzero()[:, 0]):
            token_scores, duration_scores = self.join(sound[rows, steps[rows]], predictions[rows])
            biased = token_scores + penalties
            biased[:, self.blank] += on_blank[rows, steps[rows]]
            tokens = biased.argmax(dim=1)
            durations = self.durations[duration_scores.argmax(dim=1)]
            is_written = tokens != self.blank
            must_move = ~is_written | (written_here[rows] + 1 >= self._max_tokens_per_step)
            durations = durations.maximum(must_move.long())
            if len(writers := rows[is_written]):
                scores = token_scores.gather(1, tokens[:, None])[:, 0]
                columns = (rows, tokens, steps[rows], durations, scores)
                for row, *fields in zip(*(c[is_written].tolist() for c in columns), strict=True):
                    emissions[row].append(Emission(*fields))
                predictions[writers], memory[:, :, writers] = self.predict(
                    tokens[is_written], memory[:, :, writers]
                )
            written_here[rows] = (written_here[rows] + 1) * (durations == 0)
            steps[rows] += durations
        return emissions

    def score(
        self, sound: Tensor, before: Sequence[int], candidates: Sequence[Sequence[int]]
    ) -> list[float]:
        """Compute the log-probability that these steps hold just each candidate's tokens.

        `before` are the tokens that precede them. All the ways to place the tokens are summed.
        """
        rows = [torch.tensor([self.blank, *before, *each]) for each in candidates]
        tokens = pad_sequence(rows, batch_first=True).to(self._device)
        predictions, memory = [], None
        for column in tokens.T:
            prediction, memory = self.predict(column, memory)
            predictions.append(prediction)
        after_each = torch.stack(predictions[len(before) :], dim=1)
        scores = []
        for candidate, own in zip(candidates, after_each, strict=True):
            token_scores, durations = self.join(sound[:, None], own[None, : len(candidate) + 1])
            wanted = token_scores[:, range(len(candidate)), candidate]
            lattice = (wanted, token_scores[..., self.blank], durations)
            scores.append(self._sum_paths(*(each.cpu().numpy() for each in lattice)))
        return scores

    def _sum_paths(self, wanted: Floats, blanks: Floats, durations: Floats) -> float:
        """Run the forward algorithm. Each array is by step, and then by the tokens so far."""
        steps, length = wanted.shape
        moves = self.durations.tolist()
        reached = np.full((steps + max(moves), length + 1), -np.inf)
        reached[0, 0] = 0
        for step in range(steps):
            here = reached[step]
            for n in range(length):  # The first duration is zero, which only a token can have.
                here[n + 1] = np.logaddexp(
                    here[n + 1], here[n] + wanted[step, n] + durations[step, n, 0]
                )
            for index, move in enumerate(moves[1:], 1):
                leaving, there = here + durations[step, :, index], reached[step + move]
                there[:] = np.logaddexp(there, leaving + blanks[step])
                there[1:] = np.logaddexp(there[1:], leaving[:-1] + wanted[step])
        return float(np.logaddexp.reduce(reached[steps:, length]))

    def predict(self, tokens: Tensor, memory: Tensor | None) -> tuple[Tensor, Tensor]:
        """Read one more token in each row. The memory is (layer, output or cell, row, size)."""
        x = self._embeddings[tokens]
        if memory is None:
            memory = x.new_zeros(len(self._lstm), 2, *x.shape)
        updated = []
        for (from_input, from_output), (output, cell) in zip(self._lstm, memory, strict=True):
            admit, keep, new, show = (from_input(x) + from_output(output)).chunk(4, dim=1)
            cell = keep.sigmoid() * cell + admit.sigmoid() * new.tanh()
            x = show.sigmoid() * cell.tanh()
            updated.append(torch.stack([x, cell]))
        return self._project(x), torch.stack(updated)

    def join(self, sound: Tensor, predictions: Tensor) -> tuple[Tensor, Tensor]:
        """Compute the log-probabilities of the tokens, with the blank, and of the durations."""
        logits = self._head((sound + predictions).relu_())
        tokens, durations = logits[..., : self.blank + 1], logits[..., self.blank + 1 :]
        return tokens.log_softmax(dim=-1), durations.log_softmax(dim=-1)
