"""Live tags for a language without a tagger: its filled pauses and exact repeats, by rule."""

from collections.abc import Sequence
from typing import NamedTuple

from clinic.core.transcript import Tags, Transcript, Word
from clinic.languages import Language
from clinic.pipeline.plain_tags import tag_plainly
from clinic.tagging.features import Token
from clinic.tagging.tagger import TagStream


class _Settled(NamedTuple):
    words: int = 0


class _Progress(NamedTuple):
    words: int = 0
    settled: _Settled = _Settled()


class PlainTagger:
    """Stands in for a `Tagger`, and is its streams' `StreamReader`. A sentence settles at once."""

    def __init__(self, language: Language) -> None:
        self._language = language

    def stream(self) -> TagStream:
        return TagStream(self)

    def begin(self) -> _Progress:
        return _Progress()

    def advance(
        self, progress: _Progress, tokens: Sequence[Token], stop: int
    ) -> tuple[_Progress, list[Tags]]:
        first, newest = progress.settled.words, stop - 1
        is_new = newest > first and (
            tokens[newest].others or self._language.ends_sentence(tokens[newest - 1].text)
        )
        if not is_new:
            return progress._replace(words=stop), []
        return _Progress(stop, _Settled(newest)), self._tag(tokens[first:newest])

    def unsettled(self, progress: _Progress, tokens: Sequence[Token], *, final: bool) -> list[Tags]:
        return self._tag(tokens[progress.settled.words : progress.words])

    def surprisal(self, progress: _Progress, following: Sequence[Token]) -> list[float]:
        return []

    def next_words(self, progress: _Progress, count: int) -> list[tuple[str, float]]:
        return []

    def _tag(self, tokens: Sequence[Token]) -> list[Tags]:
        words = tuple(Word(token.text) for token in tokens)
        return list(tag_plainly(Transcript(words, language=self._language)).tags)
