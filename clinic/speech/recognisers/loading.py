"""Loading whichever recogniser a model's folder holds."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from clinic.core.errors import InputError
from clinic.speech.recognisers.parakeet.recogniser import ParakeetNetwork, ParakeetRecogniser
from clinic.speech.recognisers.recogniser import Recogniser
from clinic.speech.recognisers.weights import is_parakeet
from clinic.speech.recognisers.whisper.engine import Engine
from clinic.speech.recognisers.whisper.recogniser import WhisperRecogniser
from clinic.speech.recognisers.whisper.weights import Weights


def load_recogniser(folder: Path, vocabulary: Sequence[str] = ()) -> Recogniser:
    """Load the recogniser in this folder, and have it favour the words of `vocabulary`."""
    network = _load_network(folder)
    if isinstance(network, ParakeetNetwork):
        return ParakeetRecogniser(network, vocabulary)
    if vocabulary:
        raise InputError("only the Parakeet recogniser can favour a list of words")
    return WhisperRecogniser(network)


@lru_cache(maxsize=1)
def _load_network(folder: Path) -> ParakeetNetwork | Engine:
    return ParakeetNetwork(folder) if is_parakeet(folder) else Engine(Weights.load(folder))
