"""Numbers that are begun and then said again in full, as in "nineteen, nineteen forty".

Dates and sums are what a memory clinic asks for. The taggers take these for lists, since a run of
number words in their training data nearly always is one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from clinic.core.transcript import RepairKind, Tags
from clinic.languages import ENGLISH
from clinic.tagging.features import Token, punctuation
from clinic.tagging.scheme import MAX_REACH

_ROUND_WORDS = ("hundred", "thousand")  # "And" after one of these is part of the number.
_SMALLEST_RESTARTED = 10  # "One, one two" may be a telephone number's digits.


def mark_number_restarts(tokens: Sequence[Token], tags: Sequence[Tags]) -> list[Tags]:
    """Return one speaker's tags, with a repeat added at each restarted number that has none."""
    words, tags = [ENGLISH.normalise(token.text) for token in tokens], list(tags)
    numbers = list(_find_numbers(tokens, words))
    for n, (first, second) in enumerate(pairwise(numbers)):
        begun, whole = ([words[i] for i in number] for number in (first, second))
        again, between = second[: len(first)], range(first.stop, second.start)
        neighbours = [[words[i] for i in each] for each in numbers[max(n - 1, 0) : n + 3]]
        if (
            len(whole) > len(begun)
            and whole[: len(begun)] == begun
            and _number_value(begun) >= _SMALLEST_RESTARTED
            and not _is_range(begun, whole)
            and all(tags[i].edit_term for i in between)
            and not any(tokens[i].others for i in range(first.stop, second.start + 1))
            and not any(tags[i].in_repair for i in (*between, *again))
            and second.start - first.start <= MAX_REACH
            and not _is_counting(neighbours)
        ):
            _mark_repeat(tags, first, again)
    return tags


def _find_numbers(tokens: Sequence[Token], words: Sequence[str]) -> Iterator[range]:
    """Yield each number's positions. One ends at punctuation, or where its first word recurs."""
    start = None
    for position, word in enumerate([*words, ""]):
        if start is not None:
            is_and = word == "and" and words[position - 1] in _ROUND_WORDS
            # Straight after itself it may be a year: "twenty twenty four".
            begins_again = word == words[start] and position > start + 1
            ended = punctuation(tokens[position - 1].text) or ENGLISH.is_filled_pause(word)
            if ended or begins_again or not (word in ENGLISH.number_words or is_and):
                yield range(start, position)
                start = None
        if start is None and word in ENGLISH.number_words:
            start = position


def _number_value(words: Sequence[str]) -> int:
    """Add up number words. This is right below a thousand, which is where people count."""
    total = 0
    for value in (
        ENGLISH.settings.numbers.cardinals[word]
        for word in words
        if word in ENGLISH.settings.numbers.cardinals
    ):
        total = (
            max(total, 1) * value
            if value >= ENGLISH.settings.numbers.cardinals["hundred"]
            else total + value
        )
    return total


def _is_range(lower: Sequence[str], upper: Sequence[str]) -> bool:
    """Whether these are a rough guess: "fifty, fifty five" or "a hundred, hundred and two"."""
    are_round = _number_value(lower) % 10 == 0 and _number_value(upper) % 5 == 0
    return lower[-1] != "and" and (are_round or lower[0] in _ROUND_WORDS)


def _is_counting(numbers: Sequence[Sequence[str]]) -> bool:
    """Whether three in a row rise by equal steps, as in "twenty, twenty one, twenty two"."""
    values = list(map(_number_value, numbers))
    return any(b - a == c - b > 0 for a, b, c in zip(values, values[1:], values[2:], strict=False))


def _mark_repeat(tags: list[Tags], reparandum: range, repair: range) -> None:
    for i in range(reparandum.start, repair.stop):
        tags[i] = replace(
            tags[i],
            starts_utterance=tags[i].starts_utterance and i == reparandum.start,
            ends_utterance=False,
            in_repair=tags[i].in_repair or i in repair,
        )
    tags[repair.start] = replace(tags[repair.start], reach=repair.start - reparandum.start)
    tags[repair[-1]] = replace(tags[repair[-1]], closes=RepairKind.REPEAT)
    tags[repair.stop] = replace(tags[repair.stop], starts_utterance=False)
