"""Tagging one speaker's words: one at a time as they come, or all at once with equal results."""

import math
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from clinic.core.errors import InputError
from clinic.core.options import DEFAULT_TAGGER
from clinic.core.transcript import TaggedTranscript, Tags, Transcript
from clinic.system.files import tagger_folder
from clinic.tagging.decodings import DECODINGS, DEFAULT_DECODING, PROPHECIES, WAITS
from clinic.tagging.features import Token, token_streams
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import RecurrentNetwork
from clinic.tagging.recurrent import RecurrentReader
from clinic.tagging.storage import load_model
from clinic.tagging.threads import single_threaded
from clinic.tagging.windowed import WindowReader, WindowScorer, make_window_scorer

_BLOCK = 1024  # Words per call of the reader.
_SNAPSHOTS = 256  # Words that a stream can take back without reading from the start again.


class StreamReader(Protocol):
    """Runs one kind of network over a stream of tokens.

    A `progress` is an immutable value of bounded size, with the number of `words` read and the
    prefix that is `settled`.
    """

    def begin(self) -> Any: ...

    def advance(self, progress: Any, tokens: Sequence[Token], stop: int) -> tuple[Any, list[Tags]]:
        """Reads on up to `tokens[:stop]`. Returns the tags that this settles."""

    def unsettled(self, progress: Any, tokens: Sequence[Token], *, final: bool) -> list[Tags]:
        """Return the tags to show for the open words. `final` means that no more will come."""

    def surprisal(self, progress: Any, following: Sequence[Token]) -> list[float]:
        """Return the surprisal in nats of the word after each one just read, or else nothing."""

    def next_words(self, progress: Any, count: int) -> list[tuple[str, float]]: ...


@dataclass(frozen=True)
class TagChange:
    """A word's new tags, or None where it was taken back or its tags are held back again."""

    position: int
    tags: Tags | None


class Tagger:
    """Tags disfluencies, utterance boundaries and parts of speech.

    `decoding` says how a transformer shows the newest words. Final tags don't depend on it.
    """

    def __init__(
        self,
        model: TaggerModel,
        decoding: str = DEFAULT_DECODING,
        *,
        window: WindowScorer | None = None,
    ) -> None:
        if decoding not in DECODINGS:
            raise InputError(f"decoding {decoding} is not one of {', '.join(DECODINGS)}")
        self.model = model
        self._reader: StreamReader
        if isinstance(model.network, RecurrentNetwork):
            if decoding != DEFAULT_DECODING:
                raise InputError(f"decoding {decoding} is for the transformer tagger")
            self._reader = RecurrentReader(model, model.network)
        elif decoding in PROPHECIES:
            from clinic.tagging.prophecy import Gpt2

            prophet = Gpt2(PROPHECIES[decoding])
            self._reader = WindowReader(model, window or make_window_scorer(model), prophet=prophet)
        else:
            self._reader = WindowReader(model, window or make_window_scorer(model), WAITS[decoding])

    @classmethod
    def load(cls, name: str | Path = DEFAULT_TAGGER, decoding: str = DEFAULT_DECODING) -> "Tagger":
        """Load a shipped tagger, or the one in a folder that `clinic train` wrote."""
        return cls(load_model(tagger_folder(name)), decoding)

    def stream(self) -> "TagStream":
        """Start a stream, to which one speaker's words are added as they come."""
        return TagStream(self._reader)

    @single_threaded()
    def tag(self, tokens: Sequence[Token]) -> list[Tags]:
        """Return the final tags of one speaker's tokens."""
        return [each for _, tags in self._tag_in_blocks(tokens) for each in tags]

    @single_threaded()
    def tag_with_surprisal(self, tokens: Sequence[Token]) -> tuple[list[Tags], list[float]]:
        """Return the tags, and the surprisal in nats of each word but the first.

        The second list is empty for a network that doesn't predict next words.
        """
        tags, nats = list[Tags](), list[float]()
        for progress, settled in self._tag_in_blocks(tokens):
            nats += self._reader.surprisal(progress, tokens[len(nats) + 1 : progress.words + 1])
            tags += settled
        return tags, nats

    def tag_transcript(
        self, transcript: Transcript, *, speakers: Collection[str] | None = None
    ) -> TaggedTranscript:
        """Tag each speaker's words as a stream of their own, or only those of some `speakers`."""
        if transcript.language is not self.model.language:
            names = self.model.language.name, transcript.language.name
            raise InputError("the tagger is for {}, and the speech is in {}".format(*names))
        tags = [Tags()] * len(transcript.words)
        bits: list[float | None] = [None] * len(tags)
        for speaker, tokens in token_streams(transcript).items():
            if speakers is not None and speaker not in speakers:
                continue
            stream, (found, nats) = transcript.streams[speaker], self.tag_with_surprisal(tokens)
            for position, tag in zip(stream, found, strict=True):
                tags[position] = tag
            for position, value in zip(stream[1:], nats, strict=False):
                bits[position] = round(value / math.log(2), 2)
        return replace(TaggedTranscript.of(transcript, tags), surprisal=tuple(bits))

    def _tag_in_blocks(self, tokens: Sequence[Token]) -> Iterator[tuple[Any, list[Tags]]]:
        progress = self._reader.begin()
        while progress.words < len(tokens):
            stop = min(progress.words + _BLOCK, len(tokens))
            progress, settled = self._reader.advance(progress, tokens, stop)
            if stop == len(tokens):
                settled += self._reader.unsettled(progress, tokens, final=True)
            yield progress, settled


class TagStream:
    """One speaker's words as they come. Each call returns the tags that it changed."""

    def __init__(self, reader: StreamReader) -> None:
        self._reader = reader
        self.reset()

    def reset(self) -> None:
        """Forgets every word."""
        self.tokens: list[Token] = []
        self.tags: list[Tags] = []
        """One for each token, but for the newest ones while a decoding waits."""
        self._snapshots = deque([self._reader.begin()], maxlen=_SNAPSHOTS + 1)

    @property
    def settled(self) -> int:
        """How many words' tags no added word can change."""
        return int(self._snapshots[-1].settled.words)

    def add(
        self, word: str, start: float | None = None, end: float | None = None, others: int = 0
    ) -> list[TagChange]:
        """Adds a word. `others` counts other speakers' words since this speaker's last one."""
        return self.revise(len(self.tokens), [Token(word, start, end, others)])

    def rollback(self, count: int) -> list[TagChange]:
        """Takes back the last `count` words, as if they had never been added."""
        if not 0 <= count <= len(self.tokens):
            raise InputError(f"can't take back {count} words of {len(self.tokens)}")
        return self.revise(len(self.tokens) - count, [])

    @single_threaded()
    def revise(self, keep: int, tokens: Sequence[Token]) -> list[TagChange]:
        """Takes back all but the first `keep` words and adds these, as one change."""
        self.tokens[keep:] = tokens
        while self._snapshots and self._snapshots[-1].words > keep:
            self._snapshots.pop()
        if not self._snapshots:
            self._snapshots.append(self._reader.begin())
        first, tags = self.settled, list[Tags]()
        for stop in range(self._snapshots[-1].words + 1, len(self.tokens) + 1):
            progress, settled = self._reader.advance(self._snapshots[-1], self.tokens, stop)
            self._snapshots.append(progress)
            tags += settled
        return self._replace_tags(first, tags + self._open_tags(final=False))

    @single_threaded()
    def finish(self) -> list[TagChange]:
        """Closes the last utterance and any repair in it. Adding a word opens them again."""
        return self._replace_tags(self.settled, self._open_tags(final=True))

    @single_threaded()
    def next_words(self, count: int = 5) -> list[tuple[str, float]]:
        """Return the likeliest next words with their probabilities; none before the first word."""
        return self._reader.next_words(self._snapshots[-1], count)

    def _open_tags(self, *, final: bool) -> list[Tags]:
        return self._reader.unsettled(self._snapshots[-1], self.tokens, final=final)

    def _replace_tags(self, first: int, tags: list[Tags]) -> list[TagChange]:
        """Replace the tags from position `first` on, and return what changed."""
        removed = reversed(range(first + len(tags), len(self.tags)))
        changes = [TagChange(position, None) for position in removed]
        for position, tag in enumerate(tags, first):
            if position >= len(self.tags) or self.tags[position] != tag:
                changes.append(TagChange(position, tag))
        self.tags[first:] = tags
        return changes
