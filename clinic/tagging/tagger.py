"""Tagging one speaker's words: one at a time as they come, or all at once with equal results."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from clinic.errors import InputError
from clinic.files import DEFAULT_TAGGER, tagger_folder
from clinic.tagging.decoder import DELAY, FILLER_SCORES, Spoken, Utterance
from clinic.tagging.features import CONTEXT, Token, token_streams
from clinic.tagging.model import Model, Reading
from clinic.tagging.network import Memory, Task
from clinic.tagging.scheme import BEFORE_FIRST_WORD
from clinic.transcript import TaggedTranscript, Tags, Transcript

_BLOCK = 1024  # Words per call of the network.
_SNAPSHOTS = 256  # Words that a stream can take back without reading from the start again.


class _Progress(NamedTuple):
    """Everything that depends on the first `words` words. Its size is bounded."""

    words: int
    memory: Memory
    recent: Reading | None = None
    """The last `DELAY` steps."""
    language_states: torch.Tensor = torch.empty(0)
    """Those of the words that were read last; each predicts the word after it."""
    state: int = BEFORE_FIRST_WORD
    """That of the last settled word."""
    utterance: Utterance = Utterance()
    window: Reading | None = None
    """The best view of each unsettled word, (word, ...)."""


@dataclass(frozen=True)
class Change:
    """A word's new tags, or None where the word was taken back."""

    position: int
    tags: Tags | None


class Tagger:
    def __init__(self, model: Model) -> None:
        self.model = model
        shape = model.network.shape
        self._pos_tags = model.pos_tags if Task.POS in shape.tasks else [""] * len(model.pos_tags)
        # Word w of a window is DELAY - w words old, but the network revises only so far.
        self._lags = np.minimum(np.arange(DELAY, -1, -1), shape.lookahead)

    @classmethod
    def load(cls, name: str | Path = DEFAULT_TAGGER) -> "Tagger":
        """The shipped tagger, or the one in a folder that `clinic train` wrote."""
        return cls(Model.load(tagger_folder(name)))

    def stream(self) -> "Stream":
        return Stream(self)

    def tag(self, tokens: Sequence[Token]) -> list[Tags]:
        """The final tags of a whole stream."""
        return [each for _, tags in self._blocks(tokens) for each in tags]

    @torch.inference_mode()
    def tag_with_surprisal(self, tokens: Sequence[Token]) -> tuple[list[Tags], list[float]]:
        """Also each word but the first given those before it, in nats, if that was learnt."""
        network, tags, nats = self.model.network, list[Tags](), list[float]()
        for progress, settled in self._blocks(tokens):
            tags += settled
            following = tokens[len(nats) + 1 : progress.words + 1]
            if Task.LANGUAGE in network.shape.tasks and following:
                words = torch.tensor([self.model.featurise.number(t.text) for t in following])
                nats += network.surprisal(progress.language_states[: len(words)], words).tolist()
        return tags, nats

    def tag_transcript(self, transcript: Transcript) -> TaggedTranscript:
        """Tags each speaker's words as a stream of their own."""
        tags = [Tags()] * len(transcript.words)
        bits: list[float | None] = [None] * len(tags)
        for speaker, tokens in token_streams(transcript).items():
            stream, (found, nats) = transcript.streams[speaker], self.tag_with_surprisal(tokens)
            for position, tag in zip(stream, found, strict=True):
                tags[position] = tag
            for position, value in zip(stream[1:], nats, strict=False):
                bits[position] = round(value / math.log(2), 2)
        return replace(TaggedTranscript.of(transcript, tags), surprisal=tuple(bits))

    def _blocks(self, tokens: Sequence[Token]) -> Iterator[tuple[_Progress, list[Tags]]]:
        progress = self.begin()
        while progress.words < len(tokens):
            progress, settled = self.advance(progress, tokens, progress.words + _BLOCK)
            if progress.words == len(tokens):
                settled += self.unsettled(progress, tokens, final=True)
            yield progress, settled

    def begin(self) -> _Progress:
        return _Progress(0, self.model.network.blank_memory())

    def advance(
        self, progress: _Progress, tokens: Sequence[Token], stop: int
    ) -> tuple[_Progress, list[Tags]]:
        """Reads on up to `tokens[:stop]`. Returns the tags that this settles."""
        start, stop = progress.words, min(stop, len(tokens))
        # Fillers are also needed for the DELAY words before these, which are still open.
        first, open_from = max(start - CONTEXT, 0), max(start - DELAY, 0)
        features = self.model.featurise(tokens[first:stop])
        reading, states, memory = self.model.read(features.part(start - first), progress.memory)
        if progress.recent:
            reading = progress.recent.then(reading)
        fillers = features.fillers[open_from - first :]

        def view(words: np.ndarray, lags: np.ndarray) -> Reading:
            scores, reach, pos = (array[words + lags, lags] for array in reading)
            return Reading(scores + FILLER_SCORES * fillers[words, None], reach, pos)

        steps = stop - open_from
        due = max(steps - DELAY, 0)
        state, utterance, settled = progress.state, progress.utterance, list[Tags]()
        if due:
            windows = view(np.arange(DELAY + 1)[:, None] + np.arange(due), self._lags[:, None])
            path = self.model.viterbi.settle(state, windows.emissions)
            settled, utterance = self._spell(utterance, tokens, open_from, path, windows.at(0))
            state = path[-1]
        window = view(np.arange(due, steps), self._lags[due - steps :])
        recent = reading.at(slice(due, None))
        return _Progress(stop, memory, recent, states, state, utterance, window), settled

    def unsettled(self, progress: _Progress, tokens: Sequence[Token], *, final: bool) -> list[Tags]:
        """The tags of the open words; with `final`, given that no more will come."""
        if progress.window is None:
            return []
        path = self.model.viterbi.path(progress.state, progress.window.emissions, final=final)
        first = progress.words - len(path)
        return self._spell(progress.utterance, tokens, first, path, progress.window)[0]

    def _spell(
        self,
        utterance: Utterance,
        tokens: Sequence[Token],
        first: int,
        path: list[int],
        view: Reading,
    ) -> tuple[list[Tags], Utterance]:
        tags = []
        steps = zip(path, view.reach.tolist(), view.pos.tolist(), strict=True)
        for position, (state, reach, pos) in enumerate(steps, first):
            word = Spoken(position, tokens[position].text)
            tag, utterance = utterance.read(word, state, reach, self._pos_tags[pos])
            tags.append(tag)
        return tags, utterance


class Stream:
    """One speaker's words as they come. Each call returns the tags that it changed."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self.reset()

    def reset(self) -> None:
        """Forgets every word."""
        self.tokens: list[Token] = []
        self.tags: list[Tags] = []
        self._snapshots = deque([self._tagger.begin()], maxlen=_SNAPSHOTS + 1)

    @property
    def settled(self) -> int:
        """How many words' tags no added word can change."""
        return max(len(self.tokens) - DELAY, 0)

    def add(
        self, word: str, start: float | None = None, end: float | None = None, others: int = 0
    ) -> list[Change]:
        """Adds a word. `others` counts other speakers' words since this speaker's last one."""
        first = self.settled
        self.tokens.append(Token(word, start, end, others))
        progress, settled = self._tagger.advance(self._snapshots[-1], self.tokens, len(self.tokens))
        self._snapshots.append(progress)
        return self._show(first, settled + self._open_tags(final=False))

    def rollback(self, count: int) -> list[Change]:
        """Takes back the last `count` words, as if they had never been added."""
        if not 0 <= count <= len(self.tokens):
            raise InputError(f"can't take back {count} words of {len(self.tokens)}")
        keep = len(self.tokens) - count
        removed = [Change(position, None) for position in reversed(range(keep, keep + count))]
        del self.tokens[keep:], self.tags[keep:]
        while self._snapshots and self._snapshots[-1].words > keep:
            self._snapshots.pop()
        if not self._snapshots:
            self._snapshots.append(self._tagger.begin())
            for stop in range(1, keep + 1):
                self._snapshots.append(
                    self._tagger.advance(self._snapshots[-1], self.tokens, stop)[0]
                )
        return removed + self._show(self.settled, self._open_tags(final=False))

    def finish(self) -> list[Change]:
        """Closes the last utterance and any repair in it. Adding a word opens them again."""
        return self._show(self.settled, self._open_tags(final=True))

    @torch.inference_mode()
    def next_words(self, count: int = 5) -> list[tuple[str, float]]:
        """The likeliest next words with their probabilities; none before the first word."""
        model, states = self._tagger.model, self._snapshots[-1].language_states
        if not len(states) or Task.LANGUAGE not in model.network.shape.tasks:
            return []
        known = model.network.language(states[-1]).softmax(0)[1:]
        chances, numbers = known.topk(min(count, len(known)))
        words = (model.vocabulary[number + 1] for number in numbers.tolist())
        return list(zip(words, chances.tolist(), strict=True))

    def _open_tags(self, *, final: bool) -> list[Tags]:
        return self._tagger.unsettled(self._snapshots[-1], self.tokens, final=final)

    def _show(self, first: int, tags: list[Tags]) -> list[Change]:
        changes = [
            Change(position, tag)
            for position, tag in enumerate(tags, first)
            if position >= len(self.tags) or self.tags[position] != tag
        ]
        self.tags[first:] = tags
        return changes
