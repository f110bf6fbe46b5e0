"""What a speaker said during a test, as items: answers, mentions of answers, and remarks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rapidfuzz.distance import Indel

from clinic.core.administrations import Doubt, Reason
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.parsing import (
    MAX_ANSWER_WORDS,
    Kind,
    Reading,
    Segment,
    Target,
    parse_list,
)
from clinic.scoring.marking.sounds import spell_by_sound
from clinic.scoring.marking.tokens import Break, ListWord, read_tokens
from clinic.scoring.marking.vocabulary import FixedPhrases, begins_with_any, vocabulary_of

SURE = 0.7
"""The least chance at which words are taken for an answer, or for none, without a doubt."""
_MAX_EXPLANATION_WORDS = 7
_ATTEMPT_LIKENESS = 0.76  # The share of letters that an attempt has in common with its word.
_MAY_BE_ATTEMPTS = (Reason.UNCHECKED, Reason.UNKNOWN_WORD, Reason.NOT_IN_CATEGORY)


@dataclass(frozen=True)
class Item:
    tokens: Sequence[ListWord]
    reading: Reading | None = None
    """What it is as an answer, or would be. None for a remark."""
    is_answer: bool = False
    is_sure: bool = True
    """False if it may well be the opposite of what `is_answer` says."""


def find_items(dialogue: Dialogue, positions: Sequence[int], target: Target) -> list[Item]:
    """Divide one speaker's words into items. Filled pauses and cut-off words are in none."""
    vocabulary = vocabulary_of(dialogue.transcript.language)
    tokens = read_tokens(dialogue, positions)
    words = dialogue.transcript.words
    # The examiner's words may have come from a script, and the patient's from a bare list.
    is_punctuated = any(not words[i].text[-1].isalnum() for i in positions if words[i].text)
    is_punctuated = is_punctuated and dialogue.is_punctuated
    parse = parse_list(tokens, target, vocabulary, is_punctuated=is_punctuated)
    items: list[Item] = []
    for stretch in parse.stretches:
        own = tokens[stretch.first : stretch.stop]
        chances = parse.answer_chances[stretch.first : stretch.stop]
        if stretch.reading is None:
            items += _find_mentions(own, chances, target)
            continue
        reading = _in_context(stretch, tokens, parse.stretches, target, vocabulary.phrases)
        is_one = max(chances[:-1], default=0) <= 1 - SURE
        is_sure = is_one and (chances[-1] >= SURE or not reading.fits or reading != stretch.reading)
        items.append(Item(own, reading, is_answer=True, is_sure=is_sure))
    items = list(_set_attempts_aside(items))
    return list(_doubt_lists_in_anecdotes(items, vocabulary.phrases)) if is_punctuated else items


def _set_attempts_aside(items: Sequence[Item]) -> Iterator[Item]:
    """Take a wrong word for no answer if the speaker at once gets it right: "tato, potato"."""
    for item, following in zip(items, [*items[1:], None], strict=False):
        yield Item(item.tokens) if following and _is_attempt_at(item, following) else item


def _is_attempt_at(item: Item, following: Item) -> bool:
    if not (item.reading and item.is_answer and following.reading and following.is_answer):
        return False
    if item.reading.reason not in _MAY_BE_ATTEMPTS or following.reading.doubt:
        return False
    attempt, word = (spell_by_sound(each.tokens[0].word) for each in (item, following))
    is_alike = Indel.normalized_similarity(attempt, word) >= _ATTEMPT_LIKENESS
    is_at_once = following.tokens[0].break_before is not Break.FULL
    return is_alike and is_at_once and attempt != word and len(item.tokens) == 1


def _doubt_lists_in_anecdotes(items: Sequence[Item], phrases: FixedPhrases) -> Iterator[Item]:
    """Doubt the members that go on from a mention, as in "We had robins, blackbirds, a wren"."""
    is_in_anecdote = False
    remark: list[str] = []
    for item in items:
        if item.tokens[0].break_before is Break.FULL:
            is_in_anecdote, remark = False, []
        if item.reading is None:
            remark = [token.word for token in item.tokens]
            is_in_anecdote = is_in_anecdote and " ".join(remark) in phrases.lead_ins
        elif item.reading.member and not item.is_answer:
            is_in_anecdote = not begins_with_any(remark, phrases.explanations | phrases.retractions)
        yield replace(item, is_sure=False) if is_in_anecdote and item.is_answer else item


def split_items(items: Sequence[Item], starts: Collection[int], target: Target) -> Iterator[Item]:
    """Split items so that one begins at each of these positions, where a person put a mark."""
    for item in items:
        cuts = [n for n, token in enumerate(item.tokens) if n and token.position in starts]
        if not cuts:
            yield item
            continue
        for first, stop in pairwise([0, *cuts, len(item.tokens)]):
            tokens = item.tokens[first:stop]
            reading = target.read(tokens) if len(tokens) <= MAX_ANSWER_WORDS else None
            yield Item(tokens, reading, is_answer=item.is_answer and reading is not None)


def _find_mentions(
    tokens: Sequence[ListWord], chances: Sequence[float], target: Target
) -> Iterator[Item]:
    """Divide talk into the words that would be answers, and the remarks around them."""
    remark_start = first = 0
    while first < len(tokens):
        stops = range(min(first + MAX_ANSWER_WORDS, len(tokens)), first, -1)
        for stop in stops:
            reading = target.read(tokens[first:stop])
            if reading is None or not reading.fits:
                continue
            is_sure = max(chances[first:stop]) <= 1 - SURE
            is_listed = reading.member is None or reading.member.is_everyday or stop == first + 1
            if is_listed and (reading.reason is Reason.VALID or not is_sure):
                if remark_start < first:
                    yield Item(tokens[remark_start:first])
                yield Item(tokens[first:stop], reading, is_sure=is_sure)
                remark_start, first = stop, stop - 1
                break
        first += 1
    if remark_start < len(tokens):
        yield Item(tokens[remark_start:])


def _in_context(
    answer: Segment,
    tokens: Sequence[ListWord],
    stretches: Sequence[Segment],
    target: Target,
    phrases: FixedPhrases,
) -> Reading:
    """Settle an answer that no list has by what the speaker says of it next, if anything."""
    reading = answer.reading
    assert reading is not None
    following = next((each for each in stretches if each.first == answer.stop), None)
    is_plain = reading.reason is Reason.VALID and reading.doubt is None
    if is_plain or following is None or following.kind is not Kind.TALK:
        return reading
    comment = tokens[following.first : following.stop]
    words = [token.word for token in comment]
    is_attached = comment[0].break_before is not Break.FULL
    is_open = reading.fits or reading.doubt is not None
    if is_open and is_attached and begins_with_any(words, phrases.retractions):
        return replace(reading, reason=Reason.TAKEN_BACK, doubt=None)
    if is_open and " ".join(words) in phrases.retractions:
        # After a full stop, "No" may also mean that no more will come.
        doubt = Doubt.ANSWER_OR_REMARK if reading.fits else None
        return replace(reading, reason=Reason.TAKEN_BACK, doubt=doubt)
    is_short = len(words) <= _MAX_EXPLANATION_WORDS
    if is_attached and is_short and begins_with_any(words, phrases.explanations):
        for item in _find_mentions(comment, [0] * len(comment), target):
            if item.reading and item.reading.member:
                return item.reading
    return reading
