"""`RecurrentNetwork.forward` for a single word, in NumPy.

On one word torch spends its time on calls, not on arithmetic, and takes twice as long. The
tests hold the two to the same results.
"""

from typing import Any

import numpy as np
import torch
from scipy.special import expit

from clinic.tagging.decoder import Floats
from clinic.tagging.features import UNKNOWN, Features
from clinic.tagging.network import KEY_SIZE, RecurrentNetwork, RecurrentState, TagLogits
from clinic.tagging.scheme import MAX_REACH


class SingleWordForward:
    def __init__(self, network: RecurrentNetwork) -> None:
        self._shape, self._used_cues = network.shape, network.used_cues.numpy()
        self._edges = np.cumsum(network.head_sizes[:-1])
        self._weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}

    def can_follow(self, memory: RecurrentState) -> bool:
        return self._shape.cell == "lstm" and memory.cells[0] is not None

    def __call__(
        self, word: Features, memory: Any
    ) -> tuple[TagLogits, torch.Tensor, RecurrentState]:
        number, table = word.words[0], self._weights["words.weight"]
        embedded = table[number if number < len(table) else UNKNOWN]
        if self._shape.copy_features:
            embedded = embedded + self._weights["affixes.weight"][word.affixes[0]].mean(axis=0)
        cues, recent_vectors = word.cues[0] * self._used_cues, None
        if self._shape.vector_size:
            vector = self._weights["vectors"][number]
            embedded = embedded + self._linear("from_vectors", vector)
            likeness, recent_vectors = _banded_products(vector[None], vector, memory.vectors)
            cues = np.concatenate([cues, likeness[0]])

        state, cells, keys = embedded, [], []
        for layer in range(self._shape.layers):
            inputs, kept = [state, cues], None
            if self._shape.copy_features:
                projected = self._linear(f"similarities.{layer}", state).reshape(-1, KEY_SIZE)
                alike, kept = _banded_products(projected[1:], projected[0], memory.keys[layer])
                inputs.append(np.tanh(alike).ravel())
            output, cell = self._lstm(layer, np.concatenate(inputs), memory.cells[layer])
            state = output + state if layer else output
            cells.append((_tensor(output), _tensor(cell)))
            keys.append(kept)

        drafts = [np.tanh(self._linear("first_draft", np.concatenate([state, embedded])))]
        for lag, last in enumerate(memory.drafts):
            own = last.numpy()[0, 0]
            hidden = self._linear(f"revisions.{lag}.0", np.concatenate([own, drafts[-1]]))
            drafts.append(own + self._linear(f"revisions.{lag}.2", np.maximum(hidden, 0)))

        logits = np.stack([self._linear(f"heads.{n}", draft) for n, draft in enumerate(drafts)])
        part, boundary, reach, pos, queries = np.split(logits, self._edges, axis=1)
        pointer, kept = _banded_products(
            queries, self._linear("pointer_keys", drafts[0]), memory.keys[-1]
        )
        for lag, row in enumerate(pointer):
            reach[lag] += row[lag : lag + MAX_REACH]
        last_drafts = tuple(map(_tensor, drafts[:-1]))
        after = RecurrentState(tuple(cells), (*keys, kept), last_drafts, recent_vectors)
        return TagLogits(*map(_tensor, (part, boundary, reach, pos))), _tensor(state), after

    def _linear(self, name: str, inputs: Floats, ending: str = "") -> Floats:
        weight, bias = (self._weights[f"{name}.{kind}{ending}"] for kind in ("weight", "bias"))
        return np.asarray(weight @ inputs + bias)

    def _lstm(self, layer: int, inputs: Floats, before: Any) -> tuple[Floats, Floats]:
        hidden, cell = (tensor.numpy()[0, 0] for tensor in before)
        name = f"cells.{layer}"
        gates = self._linear(name, inputs, "_ih_l0") + self._linear(name, hidden, "_hh_l0")
        input_gate, forget_gate, candidate, output_gate = gates.reshape(4, -1)
        cell = expit(forget_gate) * cell + expit(input_gate) * np.tanh(candidate)
        return expit(output_gate) * np.tanh(cell), cell


def _tensor(array: Floats) -> torch.Tensor:
    """Wrap the array as a tensor for one step of a batch of one."""
    return torch.from_numpy(array[None, None])


def _banded_products(
    queries: Floats, key: Floats, past: torch.Tensor
) -> tuple[Floats, torch.Tensor]:
    """Compute `network.band` for one step."""
    earlier = past.numpy()[0]
    kept = np.concatenate([earlier[1:], key[None]])
    return (queries @ earlier.T)[:, ::-1] / len(key) ** 0.5, torch.from_numpy(kept[None])
