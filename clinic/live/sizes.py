"""Choosing the largest Whisper that keeps up on this machine, as busy as it is now."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from clinic.speech.engine import Engine
from clinic.speech.weights import LIVE_MODELS, Weights, locate

_FIRST = "base.en"
_PASSES = 15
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


class Sizes:
    """Holds the engine in use. A `chosen` model stays, however slow it is."""

    def __init__(self, chosen: str | None) -> None:
        self._fixed = chosen is not None
        self._load(chosen or _FIRST)

    def _load(self, model: str) -> None:
        self.name = Path(model).name
        self.engine = Engine(Weights.load(locate(model)), thin_padding=True)
        self._seconds = deque[float](maxlen=_PASSES)

    def adapt(self) -> None:
        """Call this after the engine has read a window."""
        self._seconds.append(self.engine.encoding_seconds)
        if self._fixed or len(self._seconds) < _PASSES:
            return
        if (wanted := keeping_up(self.name, self._seconds)) != self.name:
            self._load(wanted)
