"""Reading a stream with the transformer, which has no memory and sees a window at a time.

Words settle in blocks at fixed places, each once `AFTER` more words have come. So a stream ends
with the tags that the whole text gets, however its unsettled words were shown on the way.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from clinic.core.transcript import Tags
from clinic.tagging.decoder import FILLER_SCORES, SettledPrefix
from clinic.tagging.features import CONTEXT, Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import TagLogits

# A window holds a block of words to settle, with this many words of context on each side.
BEFORE, BLOCK, AFTER = 20, 16, 12

NextWordGuesser = Callable[[Sequence[str]], list[str]]
"""A function that gives the words that are likely to follow some words."""
WindowScorer = Callable[[tuple[Token, ...], int, int], TagLogits]
"""A function of (tokens, index of the first to score, number of guessed tokens at the end)."""


def make_window_scorer(model: TaggerModel, remembered: int = 1) -> WindowScorer:
    """Build a `WindowScorer` that caches its last `remembered` results."""

    @lru_cache(maxsize=remembered)
    @torch.inference_mode()
    def read(tokens: tuple[Token, ...], first: int, foretold: int) -> TagLogits:
        features = model.featurise(tokens, foretold).part(first)
        inputs = (torch.from_numpy(array)[None] for array in features[:3])
        scores: TagLogits = model.network(*inputs)[0]
        return scores

    return read


class _WindowProgress(NamedTuple):
    words: int
    settled: SettledPrefix


class WindowReader:
    """The `StreamReader` for the transformer.

    It holds back the tags of the newest `wait` words, or tags them with the help of the words that
    `prophet` guesses will follow.
    """

    def __init__(
        self,
        model: TaggerModel,
        window: WindowScorer,
        wait: int = 0,
        prophet: NextWordGuesser | None = None,
    ) -> None:
        self._model, self._window, self._wait, self._prophet = model, window, wait, prophet

    def begin(self) -> _WindowProgress:
        return _WindowProgress(0, SettledPrefix())

    def advance(
        self, progress: _WindowProgress, tokens: Sequence[Token], stop: int
    ) -> tuple[_WindowProgress, list[Tags]]:
        settled, tags = progress.settled, list[Tags]()
        while (end := settled.words + BLOCK + AFTER) <= stop:
            block, settled = self._decode(settled, tokens, end, BLOCK)
            tags += block
        return _WindowProgress(stop, settled), tags

    def unsettled(
        self, progress: _WindowProgress, tokens: Sequence[Token], *, final: bool
    ) -> list[Tags]:
        stop, settled = progress
        count = stop - settled.words - (0 if final else self._wait)
        if count <= 0:
            return []
        foretold = []
        if self._prophet and not final:
            foretold = self._prophet(
                [t.text for t in tokens[max(settled.words - BEFORE, 0) : stop]]
            )
        return self._decode(settled, tokens, stop, count, foretold, final=final)[0]

    def surprisal(self, progress: _WindowProgress, following: Sequence[Token]) -> list[float]:
        """Return nothing, because an encoder that looks both ways predicts no next word."""
        return []

    def next_words(self, progress: _WindowProgress, count: int) -> list[tuple[str, float]]:
        return []

    def _decode(
        self,
        settled: SettledPrefix,
        tokens: Sequence[Token],
        stop: int,
        count: int,
        foretold: Sequence[str] = (),
        *,
        final: bool = False,
    ) -> tuple[list[Tags], SettledPrefix]:
        """Tags the `count` words after the settled ones, from the window that ends at `stop`."""
        model, first = self._model, max(settled.words - BEFORE, 0)
        known = max(first - CONTEXT, 0)
        window = (*tokens[known:stop], *map(Token, foretold))
        scores = self._window(window, first - known, len(foretold))
        # Foretold words inform the network, but take no part in the path: nobody said them.
        reading = model.word_scores(scores).at((slice(settled.words - first, stop - first), 0))
        fillers = np.array(
            [model.language.is_filled_pause(token.text) for token in tokens[settled.words : stop]]
        )
        emissions = reading.emissions + model.biases + FILLER_SCORES * fillers[:, None]
        path = model.viterbi.path(settled.state, emissions, final=final)
        return settled.to_tags(
            tokens, path[:count], reading.at(slice(count)), model.pos_names, model.language
        )
