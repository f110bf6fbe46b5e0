"""Numbers in letters, as they are spoken."""

import re

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = dict(enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2))
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_NUMBER = re.compile(r"(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(\d+)|(st|nd|rd|th)\b)?")
_MOST_DIGITS = 6  # A longer number is a code or a telephone's, and is said digit by digit.
_YEARS_IN_PAIRS = range(1910, 2000)


def _ordinal(cardinal: str) -> str:
    return _IRREGULAR_ORDINALS.get(cardinal, re.sub("y$", "ie", cardinal) + "th")


CARDINALS = {
    **{word: value for value, word in enumerate(_UNITS)},
    **{word: 10 * tens for tens, word in _TENS.items()},
    **{"hundred": 100, "thousand": 1000, "million": 1_000_000},
}
_DECADES = (re.sub("y$", "ies", word) for word in _TENS.values())
NUMBER_WORDS = frozenset((*CARDINALS, *map(_ordinal, CARDINALS), *_DECADES))


def with_numbers_spelt(text: str) -> str:
    """ "B_twelve_" for "B12". Underscores join the parts, so that in CHAT they stay one word."""
    return _NUMBER.sub(_spelt, text)


def _spelt(found: re.Match[str]) -> str:
    digits, decimals, ordinal = found[1].replace(",", ""), found[2], found[3]
    if len(digits) > _MOST_DIGITS or int(digits[0]) == 0:
        words = [_UNITS[int(digit)] for digit in digits]
    elif "," not in found[1] and int(digits) in _YEARS_IN_PAIRS:
        words = _cardinal(int(digits[:2])) + _cardinal(int(digits[2:]))
    else:
        words = _cardinal(int(digits))
    if decimals:
        words += ["point", *(_UNITS[int(digit)] for digit in decimals)]
    if ordinal:
        words[-1] = _ordinal(words[-1])
    return f"_{'_'.join(words)}_"


def _cardinal(number: int) -> list[str]:
    """No words for 0, which is the rest of a round number."""
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return [*_cardinal(number // size), name, *_cardinal(number % size)]
    if number >= len(_UNITS):
        return [_TENS[number // 10], *_cardinal(number % 10)]
    return [_UNITS[number]] if number else []
