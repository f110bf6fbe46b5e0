"""Others' pretrained models, fetched once from Hugging Face."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError

from clinic.core.errors import ModelError

_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_PATIENCE = 6  # Times the hub's usual timeout, which makes a minute.

REVISIONS = {
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-tiny.en": "87c7102498dcde7456f24cfd30239ca606ed9063",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""Each model's commit, so that two clinics get the same weights. Any other model is the newest."""


def load_pretrained(repository: str, loader: str) -> tuple[Any, Any]:
    """A text model, as `transformers`' class `loader` reads it, and its tokeniser."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = fetch(repository, _FILES)
    model = getattr(transformers, loader).from_pretrained(folder)
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder)


def fetch(repository: str, files: tuple[str, ...], **options: Any) -> Path:
    """The folder that holds these files. With all of them there, nothing is asked of the hub."""
    revision = REVISIONS.get(repository)
    cached = [try_to_load_from_cache(repository, name, revision=revision) for name in files]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[-1])).parent
    # Otherwise each request would say which other software this machine has.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        # The hub's client would wait on a silent server for over six minutes. An HTTP error is an
        # answer, and is left to it.
        with suppress(HfHubHTTPError):
            url = hf_hub_url(
                repository, files[0], revision=revision, endpoint=options.get("endpoint")
            )
            get_hf_file_metadata(
                url, token=False, timeout=_PATIENCE * constants.HF_HUB_ETAG_TIMEOUT
            )
        paths = [
            hf_hub_download(repository, name, revision=revision, token=False, **options)
            for name in files
        ]
    except Exception as error:  # The hub's client raises its HTTP library's errors too.
        raise ModelError(
            f"can't fetch the model {repository}, which needs the internet once: {_cause(error)}"
        ) from error
    return Path(paths[-1]).parent


def _cause(error: BaseException) -> str:
    """The hub's client words a refused certificate, a proxy's error and no network all alike."""
    while error.__cause__:
        error = error.__cause__
    return str(error).strip().partition("\n")[0] or type(error).__name__
