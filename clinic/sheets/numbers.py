"""Reading a column of numbers whose range isn't known, such as a weight or a local test's score."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from clinic.sheets.values import (
    NoValueError,
    is_blank,
    is_missing_code,
    quoted,
    says_no_value,
    split_unit,
)

MAX_CATEGORIES = 5
"""A column with more different texts is no category, such as a site or a stage of illness."""
_FAR = 2  # A code is at least this many times the size of the largest true value.
_USUAL_CODE_FOR_TWO_VALUES = 9


def holds_numbers(texts: Sequence[str]) -> bool:
    """Tell whether a column is one of numbers, even if some cells say "not done" or "90+"."""
    filled = [text for text in texts if not is_blank(text)]
    amounts, unit = _amounts(filled)
    values = [value for value, own_unit in amounts if own_unit in ("", unit)]
    if len(set(values)) > MAX_CATEGORIES:
        return len(values) > sum(not says_no_value(text) for text in filled) / 2
    # Stages such as 1, 2 and 2b are categories.
    has_stages = any(len(own_unit) == 1 and own_unit.isalpha() for _, own_unit in amounts)
    return len(values) > len(filled) / 2 and not has_stages


def number_reader(column: str, texts: Sequence[str]) -> Callable[[str], float | None]:
    """Make the reader for a column's cells, which knows its usual unit and its missing codes."""
    amounts, unit = _amounts(texts)
    codes = _missing_codes({value for value, _ in amounts})

    def read_cell(text: str) -> float | None:
        if is_blank(text):
            return None
        amount = split_unit(text)
        if amount is None or amount[1] not in ("", unit):
            raise NoValueError(f"the {column} {quoted(text)} is not a number like the others")
        if amount[0] in codes:
            raise NoValueError(f"the {column} {quoted(text)} is a code for a missing value")
        return amount[0]

    return read_cell


def _amounts(texts: Sequence[str]) -> tuple[list[tuple[float, str]], str]:
    """Return the cells that are numbers, each with its unit, and the commonest unit."""
    amounts = [amount for text in texts if (amount := split_unit(text))]
    units = Counter(unit for _, unit in amounts)
    return amounts, units.most_common(1)[0][0] if units else ""


def _missing_codes(values: Collection[float]) -> set[float]:
    """Return the values that look like a code, and lie far outside all the others.

    99 is a code among scores of 0 to 15, and a true value among weights of 60 to 85. -9 is a code
    where nothing else is negative, and a true value among changes of -6 to 5.
    """
    codes = {value for value in values if is_missing_code(value)}
    rest = set(values) - codes
    if rest - {_USUAL_CODE_FOR_TWO_VALUES} in ({0, 1}, {1, 2}):
        codes |= rest & {_USUAL_CODE_FOR_TWO_VALUES}
        rest -= codes
    if len(rest) < 2:
        return set()
    # Codes are judged from the smallest up, so that a true 99 counts towards the others' range.
    for code in sorted(codes, key=abs):
        is_far = abs(code) > _FAR * max(map(abs, rest))
        # -1 may well continue a scale that goes down to 0 or 1.
        is_lone_negative = code < 0 <= min(rest) and (code < -1 or min(rest) > 1)
        if not (is_far or is_lone_negative):
            rest.add(code)
    return codes - rest
