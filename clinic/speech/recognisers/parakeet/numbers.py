"""The ways in which a number that is written in digits may have been said."""

import re
from itertools import islice, product

from num2words import num2words

from clinic.languages import ENGLISH, Language

_MAX_READINGS = 48
_MAX_DIGITS = 9  # A longer number is a code, and is said digit by digit.
_PART = re.compile(
    r"(?P<number>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?P<ending>(?:st|nd|rd|th|'?s)\b)?|[A-Za-zé']+|."
)
_SIGNS = {
    ".": ("point", ""),
    "/": ("over", "out of", ""),
    "-": ("", "to"),
    "%": ("percent",),
    "$": ("dollars", "dollar", ""),
    "£": ("pounds", "pound", ""),
    "€": ("euros", "euro", ""),
}
_FRACTIONS = {"1/2": ("half", "a half"), "1/4": ("a quarter",), "3/4": ("three quarters",)}
_AMOUNT = re.compile(r"([$£€])([\d,]+)")


def list_readings(written: str, language: Language = ENGLISH) -> list[str]:
    """List what may have been said for a word such as "1940", "$5.50" or "B12".

    Only for English is there more than the one usual reading.
    """
    if language is not ENGLISH:
        return [language.spell_numbers(written).replace("_", " ").strip()]
    choices = []
    for part in _PART.finditer(_AMOUNT.sub(r"\2\1", written)):
        if part["number"]:
            choices.append(_read_number(part["number"].replace(",", ""), part["ending"]))
        elif part[0][0].isalpha():
            choices.append([part[0]])
        else:
            choices.append(list(_SIGNS.get(part[0], ("",))))
    joined = (" ".join(" ".join(parts).split()) for parts in product(*choices))
    readings = [*islice(joined, _MAX_READINGS), *_FRACTIONS.get(written, ())]
    return [reading for reading in dict.fromkeys(readings) if reading]


def _read_number(digits: str, ending: str | None) -> list[str]:
    one_by_one = " ".join(num2words(int(digit)) for digit in digits)
    readings = [one_by_one, one_by_one.replace("zero", "oh")]
    if digits == "00":  # As in "2:00".
        readings += ["", "o'clock"]
    if len(digits) > _MAX_DIGITS:
        return readings
    number = int(digits)
    if ending and not ending.endswith("s"):
        return [num2words(number, to="ordinal").replace(",", "")]
    whole = num2words(number).replace(",", "")
    wholes = [whole, whole.replace(" and ", " ")]
    wholes += [re.sub(r"^one (?=\w)", "a ", each) for each in wholes]
    hundreds, rest = divmod(number, 100)
    if 0 < hundreds < 100:  # As a year is said, or "one twenty" for a blood pressure.
        tail = num2words(rest) if rest >= 10 else f"oh {num2words(rest)}" if rest else "hundred"
        wholes.append(f"{num2words(hundreds)} {tail}")
    readings = [*readings, *wholes] if digits.startswith("0") else [*wholes, *readings]
    if ending:
        readings = [re.sub("y$", "ie", each) + "s" for each in readings]
    return list(dict.fromkeys(readings))
