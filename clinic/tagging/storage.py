"""A tagger's folder: its settings in JSON, and its weights in safetensors."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from clinic.core.errors import ModelError
from clinic.core.remedies import Remedy
from clinic.core.stored import NewerFormatError, StoredFormat
from clinic.languages import ENGLISH, get_language
from clinic.system.files import write_files
from clinic.tagging.features import FEATURE_COUNT, TIMING_CUES
from clinic.tagging.model import Calibration, TaggerModel
from clinic.tagging.network import Architecture, RecurrentNetwork
from clinic.tagging.threads import single_threaded
from clinic.tagging.transformer import EncoderShape, Transformer

_SETTINGS, _WEIGHTS = "tagger.json", "weights.safetensors"
_SCALE = ":scale"
_SMALL = 1 << 14  # Numbers in a tensor that is not worth rounding to bytes.
_LARGEST_BYTE = 127

Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class _StoredTagger:
    kind: Literal["multitask", "transformer"]
    architecture: dict[str, Any]
    onset_bias: float
    delete_bias: float
    training: dict[str, Any]
    pos_tags: Sequence[str]
    vocabulary: Sequence[str]
    calibration: Calibration | None = None
    cues: int = FEATURE_COUNT
    """How many of the input's cues the stored weights are for."""
    language: str = ENGLISH.code


def _upgrade_version_1(data: bytes) -> _StoredTagger:
    """Read version 1, which has no calibration, pretrained vectors or punctuation cues."""
    settings = msgspec.json.decode(data, type=_StoredTagger)
    absent = {"punctuation": False, "vector_size": 0, "learnt_words": None}
    if settings.kind == "multitask":
        settings = replace(settings, architecture=settings.architecture | absent)
    return replace(settings, cues=TIMING_CUES.stop)


def _upgrade_version_2(data: bytes) -> _StoredTagger:
    """Read version 2, which names no language and is English."""
    return msgspec.json.decode(data, type=_StoredTagger)


_UPGRADES = {1: _upgrade_version_1, 2: _upgrade_version_2}
_FORMAT = StoredFormat("tagger", _StoredTagger, 3, _UPGRADES, ModelError)


def save_model(model: TaggerModel, folder: Path) -> None:
    is_transformer = isinstance(model.network, Transformer)
    settings = _StoredTagger(
        "transformer" if is_transformer else "multitask",
        asdict(model.network.shape),
        model.onset_bias,
        model.delete_bias,
        model.training,
        model.pos_tags,
        model.vocabulary,
        model.calibration,
        language=model.language.code,
    )
    # A byte for each weight keeps the large transformer and the many languages' taggers small.
    in_bytes = is_transformer or model.language is not ENGLISH
    weights = _pack_weights(model.network.state_dict(), in_bytes=in_bytes)
    write_files(folder, {_SETTINGS: _FORMAT.encode(settings), _WEIGHTS: save(weights)})


@single_threaded()
def load_model(folder: Path) -> TaggerModel:
    try:
        settings = _FORMAT.read(folder / _SETTINGS)
        sizes = len(settings.vocabulary), len(settings.pos_tags)
        network: RecurrentNetwork | Transformer
        if settings.kind == "transformer":
            network = Transformer(msgspec.convert(settings.architecture, EncoderShape), *sizes)
        else:
            network = RecurrentNetwork(msgspec.convert(settings.architecture, Architecture), *sizes)
        weights = _unpack_weights(load_file(folder / _WEIGHTS))
        network.load_state_dict(_pad_missing_cues(weights, network, settings.cues))
    except NewerFormatError as error:
        raise ModelError(str(error)) from error
    except (ModelError, OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"{folder}: not a tagger, which needs a {_SETTINGS} and a {_WEIGHTS}",
            Remedy.TRAIN_TAGGER,
        ) from error
    return TaggerModel(
        network.eval(),
        settings.vocabulary,
        settings.pos_tags,
        settings.onset_bias,
        settings.delete_bias,
        settings.calibration,
        settings.training,
        get_language(settings.language),
    )


def _pad_missing_cues(
    weights: Tensors, network: RecurrentNetwork | Transformer, stored: int
) -> Tensors:
    """Add zero weights for the cues that a stored network never had, so that it ignores them."""
    if isinstance(network, Transformer):
        # It reads a word's own cues, and then the next word's.
        first_columns = [("cues_in.weight", 0), ("cues_in.weight", FEATURE_COUNT)]
    else:
        shape = network.shape
        states = [shape.embedding_size] + [shape.hidden_size] * (shape.layers - 1)
        first_columns = [(f"cells.{n}.weight_ih_l0", size) for n, size in enumerate(states)]
    widened = dict(weights)
    for name, first in first_columns:
        matrix, end = widened[name], first + stored
        zeros = matrix.new_zeros(len(matrix), FEATURE_COUNT - stored)
        widened[name] = torch.cat([matrix[:, :end], zeros, matrix[:, end:]], dim=1)
    return widened


def _pack_weights(weights: Tensors, *, in_bytes: bool) -> Tensors:
    """Store weights in half precision, or with `in_bytes` large ones as int8 with row scales."""
    packed: Tensors = {}
    for name, tensor in weights.items():
        if in_bytes and tensor.dim() == 2 and tensor.numel() > _SMALL:
            scale = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / _LARGEST_BYTE
            packed |= {name: (tensor / scale).round().to(torch.int8), name + _SCALE: scale}
        else:
            packed[name] = tensor.half()
    return packed


def _unpack_weights(packed: Tensors) -> Tensors:
    return {
        name: tensor.float() * packed.get(name + _SCALE, 1)
        for name, tensor in packed.items()
        if not name.endswith(_SCALE)
    }
