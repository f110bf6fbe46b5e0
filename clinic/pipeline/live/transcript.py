"""A conversation whose latest words keep changing, with their tags and each speaker's counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from clinic.core.reference import COUNTS, PLAIN_COUNTS
from clinic.core.transcript import Tags, Word, mark_classes
from clinic.languages import ENGLISH, Language
from clinic.pipeline.live.plain_stream import PlainTagger
from clinic.pipeline.tagger_choice import choose_tagger
from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger, TagStream


@dataclass(frozen=True)
class LiveWord:
    word: Word
    tags: Tags | None
    """None while a decoding waits for more words."""
    marks: tuple[str, ...]
    """Any of "edit", "reparandum", "interregnum" and "repair"; at an onset, also its kind."""


def load_stream_tagger(
    language: Language, tagger: str | Path, decoding: str
) -> Tagger | PlainTagger:
    """Load the chosen tagger, or else the language's own. A language without one gets rules."""
    chosen = choose_tagger(tagger, language)
    return Tagger.load(chosen, decoding) if chosen else PlainTagger(language)


class RunningTranscript:
    """The tagged words so far. A revision's cost depends only on how far back it reaches."""

    def __init__(self, tagger: Tagger | PlainTagger, language: Language = ENGLISH) -> None:
        self._tagger, self._language = tagger, language
        self._counted: Sequence[str] = PLAIN_COUNTS if isinstance(tagger, PlainTagger) else COUNTS
        if not language.fillers:
            self._counted = ()
        self.words: list[Word] = []
        self._shown: dict[int, LiveWord] = {}
        self._streams: dict[str, TagStream] = {}
        self._positions: dict[str, list[int]] = {}
        self._counts: dict[str, Counter[str]] = {}

    def revise(
        self, first: int, words: Sequence[Word], *, final: bool = False
    ) -> dict[int, LiveWord | None]:
        """Puts `words` in place of those from `first` on. Returns what changed, by position."""
        pairs = zip(self.words[first:], words, strict=False)
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        first, words, before = first + same, words[same:], len(self.words)
        self.words[first:] = words

        changes: dict[int, LiveWord | None] = dict.fromkeys(range(len(self.words), before))
        for speaker in (word.speaker for word in words if word.speaker not in self._streams):
            self._streams[speaker], self._positions[speaker] = self._tagger.stream(), []
        for speaker in self._streams:
            changes |= self._retag(speaker, first, final)
        changes = {p: changes[p] for p in sorted(changes) if changes[p] != self._shown.get(p)}
        for position, new in changes.items():
            if old := self._shown.pop(position, None):
                self._counts[old.word.speaker].subtract(_count_names(old, self._language))
            if new:
                self._shown[position] = new
                self._counts.setdefault(new.word.speaker, Counter()).update(
                    _count_names(new, self._language)
                )
        return changes

    def rates(self) -> dict[str, dict[str, float]]:
        """Return each speaker's number of `words`, and each of the `COUNTS` also per 100 words.

        A count that the language doesn't have is left out.
        """
        counted = self._counted
        return {
            speaker: {"words": counts["words"]}
            | {name: counts[name] for name in counted}
            | {f"{n}_per_100_words": round(100 * counts[n] / counts["words"], 4) for n in counted}
            for speaker, counts in sorted(self._counts.items())
            if counts["words"]
        }

    def _retag(self, speaker: str, first: int, final: bool) -> dict[int, LiveWord]:
        stream, positions = self._streams[speaker], self._positions[speaker]
        while positions and positions[-1] >= first:
            positions.pop()
        keep, tokens = len(positions), []
        for position, word in enumerate(self.words[first:], first):
            if word.speaker == speaker:
                others = position - positions[-1] - 1 if positions else 0
                tokens.append(Token(word.text, word.start, word.end, others))
                positions.append(position)
        if not (tokens or keep < len(stream.tokens) or final):
            return {}
        changes = stream.revise(keep, tokens)
        if final:
            changes += stream.finish()

        # A changed tag can mark earlier words, but none before its utterance.
        start = max(min([keep, len(stream.tags), *(c.position for c in changes)]) - 1, 0)
        while start and not stream.tags[start].starts_utterance:
            start -= 1
        tags = stream.tags[start:]
        marks = mark_classes(tags, [range(len(tags))])
        shown = {}
        for n, position in enumerate(positions[start:]):
            if n < len(tags):
                shown[position] = LiveWord(self.words[position], tags[n], tuple(marks[n].split()))
            else:
                shown[position] = LiveWord(self.words[position], None, ())
        return shown


def _count_names(live: LiveWord, language: Language) -> list[str]:
    """Return the names of the counts that this word adds one to."""
    tags = live.tags or Tags()
    names = ["words"]
    text = live.word.text
    if language.is_filled_pause(text) or (tags.edit_term and language.may_be_filled_pause(text)):
        names.append("filled_pauses")
    if tags.edit_term:
        names.append("edit_terms")
    if tags.closes:
        names += ["repairs", f"{tags.closes}s"]
    return names
