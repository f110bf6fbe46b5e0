"""A teacher's folder: its settings in JSON, and the weights that were trained."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.system.files import write_files
from clinic.training.teacher.network import TeacherNetwork, TeacherShape

_SETTINGS, WEIGHTS = "teacher.json", "weights.safetensors"


@dataclass(frozen=True)
class _StoredTeacher:
    shape: TeacherShape
    training: dict[str, Any]


_FORMAT = StoredFormat("teacher", _StoredTeacher, 1, error=ModelError)


def is_teacher(folder: Path) -> bool:
    return (folder / _SETTINGS).is_file()


def save_teacher(network: TeacherNetwork, training: dict[str, Any], folder: Path) -> None:
    """Save the trained weights. The frozen ones come from the pretrained encoder again."""
    weights = {name: each.detach().half() for name, each in network.trained_weights().items()}
    settings = _FORMAT.encode(_StoredTeacher(network.shape, training))
    write_files(folder, {_SETTINGS: settings, WEIGHTS: save(weights)})


def load_teacher(folder: Path) -> tuple[TeacherNetwork, dict[str, Any]]:
    """Return a teacher's network, and the record of how it was trained."""
    not_one = ModelError(f"{folder}: not a teacher; `clinic train --tagger teacher` writes one")
    if not is_teacher(folder):
        raise not_one
    settings = _FORMAT.read(folder / _SETTINGS)
    network = TeacherNetwork(settings.shape)
    try:
        weights = load_file(folder / WEIGHTS)
        if weights.keys() != network.trained_weights().keys():
            raise not_one
        network.load_state_dict(weights, strict=False)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise not_one from error
    return network.eval(), settings.training
