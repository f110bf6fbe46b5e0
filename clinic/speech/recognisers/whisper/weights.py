"""Reading a Whisper model from the files that Hugging Face keeps it in."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch.overrides import TorchFunctionMode
from whisper.model import AudioEncoder, ModelDimensions, TextDecoder

from clinic.core.errors import ModelError
from clinic.speech.recognisers.weights import WHISPER_FILES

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
                f"{folder} is not a whole Whisper model; it needs {', '.join(WHISPER_FILES)}"
            ) from error

    @classmethod
    def _load(cls, folder: Path) -> "Weights":
        config, generation = (
            json.loads((folder / name).read_bytes()) for name in WHISPER_FILES[:2]
        )

        def sizes(side: str, inputs: str, length: str) -> list[int]:
            keys = (inputs, length, "d_model", f"{side}_attention_heads", f"{side}_layers")
            return [config[key] for key in keys]

        audio_sizes = sizes("encoder", "num_mel_bins", "max_source_positions")
        text_sizes = sizes("decoder", "vocab_size", "max_target_positions")
        with _Uninitialised():
            both = torch.nn.ModuleDict(
                {"encoder": AudioEncoder(*audio_sizes), "decoder": TextDecoder(*text_sizes)}
            )
        with safe_open(folder / WHISPER_FILES[2], "pt") as file:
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
