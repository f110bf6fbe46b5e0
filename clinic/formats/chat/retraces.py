"""From CHAT's retrace codes, which mark only what was taken back, to whole repairs."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from clinic.core.marks import Bracket, Marked
from clinic.core.transcript import RepairKind, repair_kind
from clinic.languages import Language

REPETITION, REVISION, FALSE_START = "[/]", "[//]", "[/-]"
RETRACES = (REPETITION, REVISION, FALSE_START, "[///]", "[/?]")
_LONGEST_PHRASE = 100  # Words, of a phrase that is said several times under one code.


class Retrace(NamedTuple):
    """What was taken back, by places among the speaker's words."""

    code: str
    first: int
    stop: int
    repair_words: int | None = None
    """How many words replace it, without edit terms, where a comment says so."""


class Shape(NamedTuple):
    attempt_words: int
    """Fewer than were taken back where one code covers several attempts at a phrase."""
    repair_words: int


def assume_shape(
    code: str, said: Sequence[str], following: Sequence[str], language: Language
) -> Shape:
    """Take a repair to be as long as its reparandum, since CHAT doesn't mark where it ends.

    `following` is the rest of the utterance, or at least one word more than `said`.
    """
    size = len(said)
    if code == FALSE_START:
        return Shape(size, 0)
    if code == REPETITION:
        size = _period(said, following, language)
    elif code != "[/?]" and repair_kind(said, following[:size], language) is RepairKind.REPEAT:
        # "the [//] the big dog" is a revision, so it has the word that makes it one.
        return Shape(size, min(size + 1, len(following)))
    return Shape(size, min(size, len(following)))


def find_repairs(
    words: Sequence[Marked], retraces: Sequence[Retrace], language: Language
) -> Iterator[Bracket]:
    """Turn one speaker's retraces into whole repairs."""
    fluent = [word for word in words if not word.edit_term]
    fluent_before = [0, *accumulate(not word.edit_term for word in words)]
    utterance_of = dict(
        zip(words, accumulate((word.ends_utterance for word in words), initial=0), strict=False)
    )
    replaced: set[Marked] = set()
    for retrace in sorted(retraces, key=lambda each: each.stop):
        first, stop = fluent_before[retrace.first], fluent_before[retrace.stop]
        said = [word for word in fluent[first:stop] if word not in replaced]
        if not said:
            continue
        replaced.update(said)
        if retrace.repair_words is None:
            following = fluent[stop : stop + len(said) + 1]
            rest = [word.text for word in following if utterance_of[word] == utterance_of[said[-1]]]
            texts = [word.text for word in said]
            size, length = assume_shape(retrace.code, texts, rest, language)
        else:
            size, length = len(said), retrace.repair_words
        attempts = [said[i : i + size] for i in range(0, len(said), size)]
        for reparandum, repair in pairwise([*attempts, fluent[stop : stop + length]]):
            yield Bracket(reparandum, repair)


def _period(said: Sequence[str], following: Sequence[str], language: Language) -> int:
    """Find the length of the phrase that `<i like i like> [/] i like` says three times."""
    for size in range(1, min(len(said) // 2, len(following), _LONGEST_PHRASE) + 1):
        if len(said) % size == 0 and all(
            language.repeats(text, following[i % size]) for i, text in enumerate(said)
        ):
            return size
    return len(said)
