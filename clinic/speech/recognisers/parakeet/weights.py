"""Parakeet's weights in int8: a quarter of the size, converted once and kept on disk."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from clinic.core.errors import ModelError
from clinic.core.progress import Progress, silent
from clinic.core.recipe import CHECKSUM_DIGITS
from clinic.speech.recognisers.precision import Int8Weights, Precision
from clinic.speech.recognisers.weights import PARAKEET_FILES
from clinic.system.files import remove_abandoned, staged, writing_to
from clinic.system.hub import shared_folder, user_folder

FORMAT_VERSION = 1
"""The version of the converted file, which is in its name. Raise it when `_convert` changes."""

_ORIGINAL = "model.safetensors"
_SAMPLED_BLOCKS, _BLOCK_BYTES = 256, 4096
_KEPT_IN_FLOATS = ("embedding", "depthwise", "subsampling.layers")


class ParakeetWeights:
    """A Parakeet's sizes and converted tensors, under the names that `transformers` gives them."""

    def __init__(self, folder: Path, precision: Precision) -> None:
        self.precision = precision
        self.config = json.loads((folder / "config.json").read_bytes())
        self._tensors = load_file(convert_once(folder))

    def tensor(self, name: str) -> Tensor:
        """Copy a tensor to the device. The original would keep the whole mapped file in memory."""
        return self._tensors[name].to(self.precision.device, copy=True)

    def linear(self, name: str, bias: str = "") -> Callable[[Tensor], Tensor]:
        """Build a linear layer from the weight of this name, and a bias if it has one."""
        weights = Int8Weights(*(self._tensors[f"{name}.{field}"] for field in Int8Weights._fields))
        offsets = self.tensor(bias) if bias else torch.zeros(len(weights.scales))
        has_few_rows = not name.startswith("encoder")
        return self.precision.quantised_linear(weights, offsets, packed=has_few_rows)

    def affine(self, name: str) -> Callable[[Tensor], Tensor]:
        """Build the linear layer of this name, which has a weight and a bias."""
        return self.linear(f"{name}.weight", bias=f"{name}.bias")


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Turn a missing or damaged file of the model into a `ModelError`."""
    try:
        yield
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"{folder} is not a whole Parakeet model; it needs {', '.join(PARAKEET_FILES)}"
        ) from error


def weights_checksum(folder: Path) -> str:
    """Compute a checksum of the original weights from their size and evenly spaced blocks.

    Reading all 2.5 GB would take longer than recognising a short recording. Any further training
    changes nearly every block.
    """
    with reading_model(folder), (folder / _ORIGINAL).open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        for block in range(_SAMPLED_BLOCKS):
            file.seek(size * block // _SAMPLED_BLOCKS)
            digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()[:CHECKSUM_DIGITS]


def convert_once(folder: Path, progress: Progress = silent) -> Path:
    """Return the converted file of the model in `folder`, making it if it is missing or damaged.

    It is kept in the site's shared folder if this user may write there, or else in their own.
    """
    name = f"parakeet-{weights_checksum(folder)}-int8-v{FORMAT_VERSION}.safetensors"
    shared = shared_folder()
    for place in (shared, user_folder()):
        if place and _is_whole(place / name):
            return place / name
    place = shared if shared and os.access(shared, os.W_OK) else user_folder()
    with reading_model(folder):
        converted = _convert(folder / _ORIGINAL, progress)
    _write_whole(converted, place / name)
    return place / name


def _write_whole(tensors: dict[str, Tensor], path: Path) -> None:
    """Write the file aside and move it into place, without a second copy of it in memory."""
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned(path.parent)
        with staged(path.parent, {path.name: b""}) as aside:
            draft = aside / path.name
            usual_mode = draft.stat().st_mode  # A site's other users must be able to read it.
            try:
                save_file(tensors, draft)
            except SafetensorError as error:
                raise ModelError(f"Parakeet can't be saved in {path.parent}: {error}") from error
            draft.chmod(usual_mode)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)


def _is_whole(path: Path) -> bool:
    try:
        with safe_open(path, "pt"):  # This checks the file's length against its header.
            return True
    except (OSError, SafetensorError):
        return False


def _convert(original: Path, progress: Progress) -> dict[str, Tensor]:
    """Quantise each linear layer's weights, and keep the other tensors as they are."""
    with safe_open(original, "pt") as file:
        names = file.keys()
    converted = {}
    for number, name in enumerate(names):
        progress("Preparing Parakeet", number / len(names))
        # Opened afresh for each tensor, since all that was read of an open file stays in memory.
        with safe_open(original, "pt") as file:
            tensor = file.get_tensor(name).float()
        is_matrix = "weight" in name and tensor.ndim > 1
        if is_matrix and not any(part in name for part in _KEPT_IN_FLOATS):
            for field, part in Int8Weights.quantise([tensor.flatten(1)])._asdict().items():
                converted[f"{name}.{field}"] = part
        else:
            converted[name] = tensor.clone()
    return converted
