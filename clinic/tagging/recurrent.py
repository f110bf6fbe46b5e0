"""Reading a stream with the multi-task network, which carries a memory from word to word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from clinic.core.transcript import Tags
from clinic.tagging.decoder import FILLER_SCORES, SettledPrefix, WordScores
from clinic.tagging.features import CONTEXT, Features, Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import RecurrentNetwork, RecurrentState, TaggingTask
from clinic.tagging.step import SingleWordForward

_SHORTEST_DELAY = 4  # Words. Viterbi gains from waiting even where the network revises nothing.


class _RecurrentProgress(NamedTuple):
    """Everything that depends on the first `words` words. Its size is bounded."""

    words: int
    settled: SettledPrefix
    memory: RecurrentState
    recent: WordScores | None = None
    """The steps of the unsettled words, (step, lag, ...): [s, k] describes word s - k."""
    language_states: torch.Tensor = torch.empty(0)
    """The hidden states of the words that were read last; each predicts the word after it."""
    window: WordScores | None = None
    """The latest scores of each unsettled word, as (word, ...)."""


class RecurrentReader:
    """The `StreamReader` for the multi-task network."""

    def __init__(self, model: TaggerModel, network: RecurrentNetwork) -> None:
        self._model, self._network, self._step = model, network, SingleWordForward(network)
        self._delay = max(network.shape.lookahead, _SHORTEST_DELAY)
        # Word w of a window is delay - w words old, but the network revises only so far.
        self._lags = np.minimum(np.arange(self._delay, -1, -1), network.shape.lookahead)

    def begin(self) -> _RecurrentProgress:
        return _RecurrentProgress(0, SettledPrefix(), self._network.blank_memory())

    def advance(
        self, progress: _RecurrentProgress, tokens: Sequence[Token], stop: int
    ) -> tuple[_RecurrentProgress, list[Tags]]:
        start, model = progress.words, self._model
        # Fillers are also needed for the words before these that are still open.
        first, open_from = max(start - CONTEXT, 0), progress.settled.words
        features = model.featurise(tokens[first:stop])
        reading, states, memory = self._run_network(features.part(start - first), progress.memory)
        if progress.recent:
            reading = progress.recent.followed_by(reading)
        fillers = features.fillers[open_from - first :]

        def view(words: np.ndarray, lags: np.ndarray) -> WordScores:
            seen = reading.at((words + lags, lags))
            added = model.biases + FILLER_SCORES * fillers[words, None]
            return seen._replace(emissions=seen.emissions + added)

        steps = stop - open_from
        due = max(steps - self._delay, 0)
        settled, tags = progress.settled, list[Tags]()
        if due:
            positions = np.arange(self._delay + 1)[:, None] + np.arange(due)
            windows = view(positions, self._lags[:, None])
            path = model.viterbi.settle(settled.state, windows.emissions)
            tags, settled = settled.to_tags(
                tokens, path, windows.at(0), model.pos_names, model.language
            )
        window = view(np.arange(due, steps), self._lags[due - steps :])
        return _RecurrentProgress(
            stop, settled, memory, reading.at(slice(due, None)), states, window
        ), tags

    def unsettled(
        self, progress: _RecurrentProgress, tokens: Sequence[Token], *, final: bool
    ) -> list[Tags]:
        if progress.window is None:
            return []
        settled, model = progress.settled, self._model
        path = model.viterbi.path(settled.state, progress.window.emissions, final=final)
        return settled.to_tags(tokens, path, progress.window, model.pos_names, model.language)[0]

    @torch.inference_mode()
    def surprisal(self, progress: _RecurrentProgress, following: Sequence[Token]) -> list[float]:
        if TaggingTask.LANGUAGE not in self._network.shape.tasks or not following:
            return []
        words = torch.tensor([self._model.featurise.number(token.text) for token in following])
        return self._network.surprisal(progress.language_states[: len(words)], words).tolist()

    @torch.inference_mode()
    def next_words(self, progress: _RecurrentProgress, count: int) -> list[tuple[str, float]]:
        if not progress.words or TaggingTask.LANGUAGE not in self._network.shape.tasks:
            return []
        known = self._network.language(progress.language_states[-1]).softmax(0)[1:]
        chances, numbers = known.topk(min(count, len(known)))
        words = (self._model.vocabulary[number + 1] for number in numbers.tolist())
        return list(zip(words, chances.tolist(), strict=True))

    @torch.inference_mode()
    def _run_network(
        self, features: Features, memory: RecurrentState
    ) -> tuple[WordScores, torch.Tensor, RecurrentState]:
        """Read more words. Returns their scores, their hidden states and the new memory."""
        if len(features.words) == 1 and self._step.can_follow(memory):
            scores, states, memory = self._step(features, memory)
        else:
            inputs = (torch.from_numpy(array)[None] for array in features[:3])
            scores, states, memory = self._network(*inputs, memory)
        return self._model.word_scores(scores), states[0], memory
