"""Whisper's weights: fetched once from the makers' Hugging Face repositories, or from a folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch.overrides import TorchFunctionMode
from tqdm import tqdm
from whisper.model import AudioEncoder, ModelDimensions, TextDecoder

from clinic.core.errors import ModelError
from clinic.core.progress import Progress, silent
from clinic.languages import ENGLISH, Language
from clinic.speech.recognisers.precision import has_usable_gpu
from clinic.system.hub import fetch

MODEL_NAMES = (
    *(f"{size}{only}" for size in ("tiny", "base", "small", "medium") for only in (".en", "")),
    *("large-v2", "large-v3", "large-v3-turbo"),
)
LIVE_MODELS = {"tiny.en": 1.0, "base.en": 2.2, "small.en": 7.5}
"""The sizes for live use, with each one's time to encode a window, relative to the first."""
_FILES = ("config.json", "generation_config.json", "model.safetensors")

# Hugging Face's tensor names, and openai-whisper's for the same tensors.
_RENAMES = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"\.self_attn_layer_norm": ".attn_ln",
    r"\.encoder_attn_layer_norm": ".cross_attn_ln",
    r"\.final_layer_norm": ".mlp_ln",
    r"\.self_attn\.": ".attn.",
    r"\.encoder_attn\.": ".cross_attn.",
    r"\.q_proj": ".query",
    r"\.k_proj": ".key",
    r"\.v_proj": ".value",
    r"\.out_proj": ".out",
    r"\.fc1": ".mlp.0",
    r"\.fc2": ".mlp.2",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
}


def default_model(language: Language = ENGLISH) -> str:
    return language.models.gpu_recogniser if has_usable_gpu() else language.models.recogniser


def locate(model: str, progress: Progress = silent) -> Path:
    """The folder of a model, given its name or the folder. Only a missing file is fetched."""
    if model not in MODEL_NAMES:
        if not Path(model).is_dir():
            raise ModelError(
                f"speech model {model} is neither a folder nor one of {', '.join(MODEL_NAMES)}"
            )
        return Path(model)

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total:
                progress(f"Downloading Whisper {model}", min(self.n / self.total, 1))

    return fetch(f"openai/whisper-{model}", _FILES, tqdm_class=Reporter)


class _Uninitialised(TorchFunctionMode):
    """Skips the initialisation of new layers' weights.

    Random weights would take seconds to make, and so would loading the "meta" device.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", "") == "torch.nn.init":
            return kwargs["tensor"]
        return func(*args, **kwargs or {})


@dataclass(frozen=True)
class Weights:
    """openai-whisper's own modules, in float32."""

    dimensions: ModelDimensions
    encoder: AudioEncoder
    decoder: TextDecoder
    alignment_heads: list[tuple[int, int]]
    """The (layer, head) pairs whose attention follows the audio in time."""

    @classmethod
    def load(cls, folder: Path) -> "Weights":
        try:
            return cls._load(folder)
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise ModelError(
                f"{folder} is not a whole Whisper model; it needs {', '.join(_FILES)}"
            ) from error

    @classmethod
    def _load(cls, folder: Path) -> "Weights":
        config, generation = (json.loads((folder / name).read_bytes()) for name in _FILES[:2])

        def sizes(side: str, inputs: str, length: str) -> list[int]:
            keys = (inputs, length, "d_model", f"{side}_attention_heads", f"{side}_layers")
            return [config[key] for key in keys]

        audio_sizes = sizes("encoder", "num_mel_bins", "max_source_positions")
        text_sizes = sizes("decoder", "vocab_size", "max_target_positions")
        with _Uninitialised():
            both = torch.nn.ModuleDict(
                {"encoder": AudioEncoder(*audio_sizes), "decoder": TextDecoder(*text_sizes)}
            )
        with safe_open(folder / _FILES[2], "pt") as file:
            names = [name for name in file.keys() if name.startswith("model.")]  # noqa: SIM118
            # A view would keep the file mapped even after its data is replaced, so detach.
            both.load_state_dict(
                {_renamed(n): file.get_tensor(n).float().detach() for n in names}, assign=True
            )
        both.requires_grad_(False)
        heads = [(layer, head) for layer, head in generation["alignment_heads"]]
        return cls(
            ModelDimensions(*audio_sizes, *text_sizes), both["encoder"], both["decoder"], heads
        )


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name
