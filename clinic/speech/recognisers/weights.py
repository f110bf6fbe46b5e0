"""The recognisers' names and files: fetched once from their makers, or in a user's folder."""

import json
from pathlib import Path
from typing import Any

from tqdm import tqdm

from clinic.core.errors import InputError, ModelError
from clinic.core.progress import Progress, silent
from clinic.languages import ENGLISH, Language
from clinic.system.hub import fetch

PARAKEET = "parakeet"
WHISPER = "whisper"
"""Stands for the size of Whisper that suits a language."""
_PARAKEET_REPOSITORY = "nvidia/parakeet-tdt-0.6b-v3"
MODEL_NAMES = (
    PARAKEET,
    *(f"{size}{only}" for size in ("tiny", "base", "small", "medium") for only in (".en", "")),
    *("large-v2", "large-v3", "large-v3-turbo"),
)
LIVE_MODELS = {"tiny.en": 1.0, "base.en": 2.2, "small.en": 7.5}
"""Whisper's sizes for live use, with each one's time to encode a window, relative to the first."""
MULTILINGUAL_WHISPER = "small"
WHISPER_FILES = ("config.json", "generation_config.json", "model.safetensors")
PARAKEET_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def choose_model(asked: str | Path | None, language: Language = ENGLISH) -> str:
    """Name the recogniser for a language, given the one that was asked for, if any."""
    names = language.models
    if asked == WHISPER:
        asked = "small.en" if language is ENGLISH else MULTILINGUAL_WHISPER
    model = str(asked or names.recogniser)
    if not names.recogniser:
        raise InputError(f"clinic can't recognise {language.name}; give a transcript")
    if names.recogniser != PARAKEET and uses_parakeet(model):
        raise InputError(f"{language.name} can't be recognised with this speech model")
    return model


def uses_parakeet(model: str) -> bool:
    """Say whether a model's name or folder is a Parakeet's."""
    return model == PARAKEET or is_parakeet(Path(model))


def locate(model: str, progress: Progress = silent) -> Path:
    """Return a model's folder, given its name or the folder. Only a missing file is fetched."""
    if model not in MODEL_NAMES:
        if not Path(model).is_dir():
            raise ModelError(
                f"speech model {model} is neither a folder nor one of {', '.join(MODEL_NAMES)}"
            )
        return Path(model)

    title = "Parakeet" if model == PARAKEET else f"Whisper {model}"

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total:
                progress(f"Downloading {title}", min(self.n / self.total, 1))

    if model == PARAKEET:
        return fetch(_PARAKEET_REPOSITORY, PARAKEET_FILES, tqdm_class=Reporter)
    return fetch(f"openai/whisper-{model}", WHISPER_FILES, tqdm_class=Reporter)


def is_parakeet(folder: Path) -> bool:
    """Tell a Parakeet's folder from a Whisper's. One that can't be read counts as the latter."""
    try:
        return bool(
            json.loads((folder / "config.json").read_bytes())["model_type"] == "parakeet_tdt"
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False
