"""Choosing the largest Whisper that keeps up on this machine, as busy as it is now."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from clinic.speech.engine import Engine
from clinic.speech.weights import LIVE_MODELS, Weights, locate

_FIRST = "base.en"
# A size is judged on the latest passes that took this long, so a slow one is soon replaced.
_JUDGED_SECONDS = 7.5
_FEWEST_PASSES = 3  # One slow pass may be a hiccup.
_SHORTEST_PASS_SECONDS = 0.5  # A quicker pass is followed by a wait for new sound.
# Seconds to encode a window. A word's delay is about three times this.
_TOO_SLOW, _WELL_WITHIN = 0.7, 0.45


def keeping_up(model: str, encoding_seconds: Sequence[float]) -> str:
    """The size to go on with. The gap between the two limits keeps it from going to and fro."""
    unit = median(encoding_seconds) / LIVE_MODELS[model]
    fitting = (
        name
        for name, cost in reversed(LIVE_MODELS.items())
        if unit * cost <= (_WELL_WITHIN if cost > LIVE_MODELS[model] else _TOO_SLOW)
    )
    return next(fitting, next(iter(LIVE_MODELS)))


def _are_enough(passes: Sequence[float]) -> bool:
    took = sum(max(seconds, _SHORTEST_PASS_SECONDS) for seconds in passes)
    return len(passes) >= _FEWEST_PASSES and took >= _JUDGED_SECONDS


class Sizes:
    """Holds the engine in use. A `chosen` model stays, however slow it is."""

    def __init__(self, chosen: str | None) -> None:
        self._fixed = chosen is not None
        self._load(chosen or _FIRST)

    def _load(self, model: str) -> None:
        self.name = Path(model).name
        self.engine = Engine(Weights.load(locate(model)))
        self._seconds = deque[float]()

    def adapt(self) -> None:
        """Call this after the engine has read a window."""
        self._seconds.append(self.engine.encoding_seconds)
        while _are_enough(list(self._seconds)[1:]):
            self._seconds.popleft()
        if self._fixed or not _are_enough(self._seconds):
            return
        if (wanted := keeping_up(self.name, self._seconds)) != self.name:
            self._load(wanted)
