"""Loading whichever recogniser a model's folder holds."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.core.errors import InputError
from clinic.languages import ENGLISH, Language
from clinic.speech.recognisers.parakeet.recogniser import ParakeetNetwork, ParakeetRecogniser
from clinic.speech.recognisers.recogniser import Recogniser
from clinic.speech.recognisers.weights import is_parakeet
from clinic.speech.recognisers.whisper.language import load_whisper

if TYPE_CHECKING:
    from clinic.speech.recognisers.whisper.engine import Engine


def load_recogniser(
    folder: Path, vocabulary: Sequence[str] = (), language: Language = ENGLISH
) -> Recogniser:
    """Load the recogniser in this folder, and have it favour the words of `vocabulary`."""
    network = load_network(folder)
    if isinstance(network, ParakeetNetwork):
        return ParakeetRecogniser(network, vocabulary, language)
    if vocabulary:
        raise InputError("only the Parakeet recogniser can favour a list of words")
    from clinic.speech.recognisers.whisper.recogniser import WhisperRecogniser  # Slow to import.

    return WhisperRecogniser(network, language)


@lru_cache(maxsize=1)
def load_network(folder: Path) -> "ParakeetNetwork | Engine":
    """Load the model in this folder. The last one stays in memory."""
    return ParakeetNetwork(folder) if is_parakeet(folder) else load_whisper(folder)
