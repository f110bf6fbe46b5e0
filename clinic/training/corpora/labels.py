"""Turn a labelled conversation into each speaker's tokens and true tags."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntFlag, auto

from clinic.core.lexicon import is_fragment, is_word
from clinic.core.marks import Marked, MarkedSide, tags_of
from clinic.core.transcript import Repair, Tags, Transcript, Word, find_repairs
from clinic.languages import ENGLISH, Language
from clinic.tagging.features import Punctuation, Token, punctuation, token_streams
from clinic.training.lessons import Lessons

_TITLES = frozenset({"dr", "mr", "mrs", "ms", "st"})  # Their full stop ends no sentence.
_CONJUNCTIONS = frozenset({"and", "but", "so", "or", "because"})
_LONGER_REPAIR = 2  # Words by which a repair may well be longer than its reparandum.


class Unlabelled(IntFlag):
    """The labels that a corpus doesn't give for a word. Training accepts any answer for them."""

    NOTHING = 0
    EDIT_TERM = auto()
    """Whether it is an edit term."""
    REPAIR_END = auto()
    """Whether the last repair reaches as far as this word, or further."""
    REACH = auto()
    """Where the reparandum before this onset starts."""
    DISFLUENCY = auto()
    """Any part of its disfluency tag."""
    UTTERANCE_END = auto()
    """Whether an utterance ends with it."""


@dataclass(frozen=True)
class LabelledSide:
    """One speaker's side of a conversation: their tokens, with the true tags."""

    name: str
    tokens: list[Token]
    tags: list[Tags]
    unlabelled: list[Unlabelled]
    """The parts of each word's tags that are only placeholders."""
    lessons: Lessons | None = field(default=None, compare=False)
    language: Language = ENGLISH

    @classmethod
    def of(
        cls, name: str, tokens: list[Token], tags: list[Tags], language: Language = ENGLISH
    ) -> "LabelledSide":
        """Make a side in which every tag is known."""
        return cls(name, tokens, tags, [Unlabelled.NOTHING] * len(tokens), language=language)

    @classmethod
    def without_labels(cls, name: str, tokens: list[Token]) -> "LabelledSide":
        """Make a side of which no tag is known, for a teacher to add lessons to."""
        unknown = Unlabelled.DISFLUENCY | Unlabelled.UTTERANCE_END
        return cls(name, tokens, [Tags()] * len(tokens), [unknown] * len(tokens))

    @property
    def repairs(self) -> list[Repair]:
        return list(find_repairs(self.tags, range(len(self.tags))))

    def without(self, label: Unlabelled, positions: Sequence[int]) -> "LabelledSide":
        """Return a copy in which this label is unknown at these positions."""
        unlabelled = list(self.unlabelled)
        for position in positions:
            unlabelled[position] |= label
        return replace(self, unlabelled=unlabelled)


def labelled_sides(
    conversation: str,
    sides: dict[str, MarkedSide],
    *,
    fragments: bool = True,
    language: Language = ENGLISH,
) -> list[LabelledSide]:
    """Build each speaker's tokens and true tags, with the turns that the word times imply."""
    kept = {name: _keep_spoken_words(side.words, fragments) for name, side in sides.items()}
    timeline = []
    for name, words in kept.items():
        clock = 0.0  # Never runs backwards, so that sorting keeps each speaker's own order.
        for word in words:
            clock = max(clock, word.start or 0)
            timeline.append((clock, Word(word.text, name, word.start, word.end)))
    timeline.sort(key=lambda timed: timed[0])
    tokens = token_streams(Transcript(tuple(word for _, word in timeline), language=language))
    timed = all(any(word.end for word in words) for words in kept.values() if words)
    return [
        LabelledSide.of(
            f"{conversation}{name}",
            [t if timed else t._replace(others=0) for t in tokens[name]],
            tags_of(words, sides[name].brackets, language),
            language,
        )
        for name, words in kept.items()
        if words
    ]


def _keep_spoken_words(words: Sequence[Marked], fragments: bool) -> list[Marked]:
    """Drop non-words, and fragments unless wanted. An utterance's end moves to the word before."""
    kept: list[Marked] = []
    for word in words:
        if is_word(word.text) and (fragments or not is_fragment(word.text)):
            kept.append(word)
        elif word.ends_utterance and kept:
            kept[-1].ends_utterance = True
    return kept


def keep_only_repair_labels(side: LabelledSide) -> LabelledSide:
    """Mark edit terms and utterance ends as unknown, for a corpus that defines them differently.

    Filled pauses and interregna are edit terms in every scheme.
    """
    interregna = {position for repair in side.repairs for position in repair.interregnum}
    doubtful = [
        position
        for position, token in enumerate(side.tokens)
        if position not in interregna and not side.language.is_filled_pause(token.text)
    ]
    side = side.without(Unlabelled.EDIT_TERM, doubtful)
    return side.without(Unlabelled.UTTERANCE_END, _outside_repairs(side))


def drop_repair_end_labels(side: LabelledSide) -> LabelledSide:
    """Mark where repairs end as unknown, for a corpus that annotates only the reparandum."""
    positions: list[int] = []
    for repair in side.repairs:
        stop = min(repair.onset + len(repair.reparandum) + _LONGER_REPAIR, len(side.tokens))
        positions += range(repair.onset, stop)
    return side.without(Unlabelled.REPAIR_END, positions)


def end_utterances_at_sentences(side: LabelledSide) -> LabelledSide:
    """End an utterance at each sentence's end, for written text.

    Switchboard's utterances also end at some commas and conjunctions, so those places are left
    unlabelled.
    """
    tags, doubtful = list(side.tags), []
    for position in _outside_repairs(side):
        if position == len(tags) - 1:
            continue
        text, following = side.tokens[position].text, side.tokens[position + 1].text
        mark = punctuation(text)
        ends_sentence = mark in (Punctuation.FULL_STOP, Punctuation.QUESTION)
        if ends_sentence and ENGLISH.normalise(text) not in _TITLES:
            tags[position] = replace(tags[position], ends_utterance=True)
            tags[position + 1] = replace(tags[position + 1], starts_utterance=True)
        elif mark is not Punctuation.NONE or ENGLISH.normalise(following) in _CONJUNCTIONS:
            doubtful.append(position)
    return replace(side, tags=tags).without(Unlabelled.UTTERANCE_END, doubtful)


def _outside_repairs(side: LabelledSide) -> list[int]:
    """Return the positions after which an utterance could end without cutting a repair in two."""
    inside: set[int] = set()
    for repair in side.repairs:
        inside.update(range(repair.reparandum[0], max(repair.repair, default=repair.onset)))
    return [position for position in range(len(side.tokens)) if position not in inside]
