"""A trained network with its vocabulary, and the folder that stores them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from clinic.errors import ModelError
from clinic.files import write_files
from clinic.tagging.decoder import RULED_OUT, Floats, Viterbi, emissions
from clinic.tagging.features import Features, Featuriser
from clinic.tagging.network import Architecture, Memory, Network, Task
from clinic.tagging.scheme import ONSETS, Part
from clinic.tagging.step import Step

FORMAT_VERSION = 1
_SETTINGS, _WEIGHTS = "tagger.json", "weights.safetensors"
_ONSET = np.array([part in ONSETS for part in Part])


class Reading(NamedTuple):
    """The network's view at each step, (step, lag, ...): [s, k] describes word s - k."""

    emissions: Floats
    reach: Floats
    pos: NDArray[np.int64]

    def at(self, steps: int | slice) -> "Reading":
        return Reading(self.emissions[steps], self.reach[steps], self.pos[steps])

    def then(self, later: "Reading") -> "Reading":
        return Reading._make(np.concatenate([a, b]) for a, b in zip(self, later, strict=True))


@dataclass(frozen=True)
class Model:
    network: Network
    vocabulary: Sequence[str]
    """The unknown word, then words in order of frequency."""
    pos_tags: Sequence[str]
    onset_bias: float = 0.0
    """Added to the log-probability of repair onsets; chosen on development data."""
    delete_bias: float = 0.0
    """Added to that of a delete as well."""
    training: dict[str, Any] = field(default_factory=dict)
    """How the model was made."""

    @cached_property
    def featurise(self) -> Featuriser:
        return Featuriser(self.vocabulary)

    @cached_property
    def viterbi(self) -> Viterbi:
        transitions = self.network.part_transitions, self.network.boundary_transitions
        return Viterbi(*(matrix.detach().numpy() for matrix in transitions))

    @cached_property
    def _step(self) -> Step:
        return Step(self.network)

    @torch.inference_mode()
    def read(self, features: Features, memory: Memory) -> tuple[Reading, torch.Tensor, Memory]:
        """Runs the network over more words of one stream.

        Returns its reading, the state that predicts each next word, and its memory afterwards.
        """
        if len(features.words) == 1 and self._step.can_follow(memory):
            scores, states, memory = self._step(features, memory)
        else:
            inputs = (torch.from_numpy(array)[None] for array in features[:3])
            scores, states, memory = self.network(*inputs, memory)
        part = scores.part[0].log_softmax(2).numpy() + np.float32(self.onset_bias) * _ONSET
        part[..., Part.ONSET_DELETE] += self.delete_bias
        boundary = scores.boundary[0].log_softmax(2).numpy()
        # An untrained head must not steer the other: it prefers a fluent, unbroken stream.
        if Task.DISFLUENCY not in self.network.shape.tasks:
            part[:] = -RULED_OUT * (np.arange(part.shape[2]) > 0)
        if Task.UTTERANCE not in self.network.shape.tasks:
            boundary[:] = -1.0 * (np.arange(boundary.shape[2]) > 0)
        pos = scores.pos[0].argmax(2).numpy()
        return Reading(emissions(part, boundary), scores.reach[0].numpy(), pos), states[0], memory

    def save(self, folder: Path) -> None:
        settings = {
            "format_version": FORMAT_VERSION,
            "architecture": asdict(self.network.shape),
            "onset_bias": self.onset_bias,
            "delete_bias": self.delete_bias,
            "training": self.training,
            "pos_tags": self.pos_tags,
            "vocabulary": self.vocabulary,
        }
        weights = {name: tensor.half() for name, tensor in self.network.state_dict().items()}
        write_files(folder, {_SETTINGS: json.dumps(settings).encode(), _WEIGHTS: save(weights)})

    @classmethod
    def load(cls, folder: Path) -> "Model":
        try:
            settings = json.loads((folder / _SETTINGS).read_bytes())
            if settings["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{folder}: this tagger needs a newer version of clinic")
            shape = settings["architecture"]
            shape = Architecture(**{**shape, "tasks": tuple(map(Task, shape["tasks"]))})
            vocabulary, pos_tags = settings["vocabulary"], settings["pos_tags"]
            network = Network(shape, len(vocabulary), len(pos_tags))
            network.load_state_dict(load_file(folder / _WEIGHTS))
            biases = settings["onset_bias"], settings["delete_bias"]
            return cls(network.eval(), vocabulary, pos_tags, *biases, settings["training"])
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise ModelError(
                f"{folder}: not a tagger; it needs the {_SETTINGS} and {_WEIGHTS} "
                "that `clinic train` writes"
            ) from error
