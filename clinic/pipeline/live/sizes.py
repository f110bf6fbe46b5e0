"""Choosing the largest Whisper that keeps up on this machine, as busy as it is now."""

from collections import deque
from collections.abc import Sequence
from statistics import median

from clinic.speech.recognisers.weights import LIVE_MODELS, locate
from clinic.speech.recognisers.whisper.engine import Engine
from clinic.speech.recognisers.whisper.weights import Weights

FIRST_SIZE = "base.en"
# A size is judged on the latest passes that took this long, so a slow one is soon replaced.
_JUDGED_SECONDS = 7.5
_FEWEST_PASSES = 3  # One slow pass may be a hiccup.
_SHORTEST_PASS_SECONDS = 0.5  # A quicker pass is followed by a wait for new sound.
# Seconds to encode a window. A word's delay is about three times this.
_TOO_SLOW, _WELL_WITHIN = 0.7, 0.45


def choose_size(model: str, encoding_seconds: Sequence[float]) -> str:
    """Choose the largest Whisper that keeps up, given how long `model` took to encode windows.

    The limit for moving up is stricter than that for staying, so that the choice doesn't flap.
    """
    seconds_per_cost = median(encoding_seconds) / LIVE_MODELS[model]
    for name, cost in reversed(LIVE_MODELS.items()):
        limit = _WELL_WITHIN if cost > LIVE_MODELS[model] else _TOO_SLOW
        if seconds_per_cost * cost <= limit:
            return name
    return next(iter(LIVE_MODELS))  # None keeps up, so the smallest must do.


def _are_enough_passes(passes: Sequence[float]) -> bool:
    took = sum(max(seconds, _SHORTEST_PASS_SECONDS) for seconds in passes)
    return len(passes) >= _FEWEST_PASSES and took >= _JUDGED_SECONDS


class EngineSelector:
    """Holds the Whisper engine in use."""

    def __init__(self) -> None:
        self._load(FIRST_SIZE)

    def _load(self, model: str) -> None:
        self.name = model
        self.engine = Engine(Weights.load(locate(model)))
        self._seconds = deque[float]()

    def adapt(self) -> None:
        """Record how long the last window took, and load another size if that suits better."""
        self._seconds.append(self.engine.encoding_seconds)
        while _are_enough_passes(list(self._seconds)[1:]):
            self._seconds.popleft()
        if not _are_enough_passes(self._seconds):
            return
        if (wanted := choose_size(self.name, self._seconds)) != self.name:
            self._load(wanted)
