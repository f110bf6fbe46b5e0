"""Downloads others' pretrained models from Hugging Face, once, and finds them again offline."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    get_session,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from platformdirs import user_cache_path

from clinic.core.errors import ModelError
from clinic.core.remedies import Remedy

FOLDER_VARIABLE = "CLINIC_MODELS"
"""The environment variable that names a folder of models which all of a site's users share."""
_TEXT_MODEL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_OWN_FILES = {
    "dslim/bert-base-NER": (
        "config.json",
        "vocab.txt",
        "tokenizer_config.json",
        "model.safetensors",
    )
}
_PATIENCE = 2  # Times the hub client's usual timeout, which makes 20 s.

REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "nvidia/parakeet-tdt-0.6b-v3": "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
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
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
"""Each model's commit, so that two clinics get the same weights. Any other model is the newest."""
_RECOGNISERS = ("nvidia/parakeet", "openai/whisper")
_TEACHERS = ("FacebookAI/",)  # Large, and only for training a tagger.
TEXT_MODELS = tuple(name for name in REVISIONS if not name.startswith(_RECOGNISERS + _TEACHERS))


def load_pretrained(repository: str, loader: str) -> tuple[Any, Any]:
    """Load a text model with the `transformers` class `loader`. Return it and its tokeniser."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = fetch_text_model(repository)
    model = getattr(transformers, loader).from_pretrained(folder)
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder)


def fetch_text_model(repository: str) -> Path:
    """Return the folder of a text model, downloading it if it is missing."""
    return fetch(repository, _OWN_FILES.get(repository, _TEXT_MODEL_FILES))


def shared_folder() -> Path | None:
    """Return the folder of models that an administrator has named, if there is one."""
    folder = os.environ.get(FOLDER_VARIABLE)
    return Path(folder) if folder else None


def user_folder() -> Path:
    """Return this user's own folder for weights that the hub's cache doesn't hold."""
    # Only Windows uses the author's name. By default it would put this inside the workspace.
    return user_cache_path("clinic", appauthor="clinic-models")


def fetch(repository: str, files: tuple[str, ...], **options: Any) -> Path:
    """Return the folder that holds these files of a model, downloading any that are missing.

    `options` are passed to `hf_hub_download`. With all the files there, no request is made.
    """
    revision = REVISIONS.get(repository)
    if shared := shared_folder():
        # Plain files can be copied to an offline machine. The hub's own cache is made of links.
        folder = shared / repository / (revision or "main")
        if all((folder / name).is_file() for name in files):
            return folder
        make_download_folder(folder)
        options["local_dir"] = folder
    else:
        cached = [try_to_load_from_cache(repository, name, revision=revision) for name in files]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent

    # Otherwise each request would say which other software this machine has.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # The Xet client has connections of its own, and tries a blocked host again for minutes.
    constants.HF_HUB_DISABLE_XET = True
    for name in files:
        path = _download(repository, name, revision, options)
    return path.parent


def make_download_folder(folder: Path) -> None:
    """Create the folder for a missing model, or say that this user can't."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(
            f"a model is missing from {folder}, and can't be saved there: {error.strerror}",
            Remedy.FETCH_MODELS,
        ) from error


def _download(repository: str, name: str, revision: str | None, options: dict[str, Any]) -> Path:
    """Download one file, after a single quick try of each host that is needed for it.

    The hub's client would keep trying a blocked host for minutes, and then not name it.
    """
    timeout = _PATIENCE * constants.HF_HUB_ETAG_TIMEOUT
    url = hf_hub_url(repository, name, revision=revision, endpoint=options.get("endpoint"))
    with _naming_host(repository, url):
        storage_url = get_hf_file_metadata(url, token=False, timeout=timeout).location
    with _naming_host(repository, storage_url):
        if urlsplit(storage_url).netloc != urlsplit(url).netloc:
            with get_session().stream("GET", storage_url, timeout=timeout) as response:
                response.raise_for_status()
        return Path(hf_hub_download(repository, name, revision=revision, token=False, **options))


@contextmanager
def _naming_host(repository: str, url: str) -> Iterator[None]:
    """Turn any failure of a download into a `ModelError` that names the host."""
    try:
        yield
    except Exception as error:  # The hub's client raises its HTTP library's errors too.
        raise ModelError(
            f"can't fetch the model {repository} from {urlsplit(url).hostname}: {_cause(error)}. "
            "It is needed once; if a firewall blocks that host, ask your administrator"
        ) from error


def _cause(error: BaseException) -> str:
    """Return the first line of the innermost error.

    The hub's client words a refused certificate, a proxy's error and no network all alike.
    """
    while error.__cause__:
        error = error.__cause__
    # A refusal goes on to quote the file's address, whose signature fills a screen.
    line = str(error).strip().partition("\n")[0].partition(" for url")[0]
    return line or type(error).__name__
