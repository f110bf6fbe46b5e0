"""Writing digits as the words that are said for them."""

import re

from clinic.languages.data import NumberStyle

_MOST_DIGITS = 6  # A longer number is a code or a telephone's, and is said digit by digit.


def spell_numbers(text: str, style: NumberStyle) -> str:
    """Replace each number in a text by its words, with underscores around and between them."""
    if style.digits:
        return re.sub(r"\d", lambda found: style.digits[int(found[0])], text)
    if not style.num2words:
        return text
    if style.percent:
        text = re.sub(r"(?<=\d)\s?%|^%", f"{style.percent}_", text)
    return style.written.regex.sub(lambda found: f"_{'_'.join(_say(found, style))}_", text)


def _say(found: re.Match[str], style: NumberStyle) -> list[str]:
    from num2words import num2words  # It takes 70 ms to import, and only exports need it.

    parts = found.groupdict()
    digits = re.sub(r"\D", "", parts["whole"])
    form = "ordinal" if parts.get("ordinal") else "cardinal"
    if len(digits) > _MOST_DIGITS or int(digits[0]) == 0:
        numbers = [(digit, "cardinal") for digit in digits[:-1]] + [(digits[-1], form)]
    elif found[0] == digits and style.years[0] <= int(digits) <= style.years[1]:
        numbers = [(digits, "year")]
    else:
        numbers = [(digits, form)]
    said = [num2words(int(number), lang=style.num2words, to=to) for number, to in numbers]
    if decimals := parts.get("decimals"):
        said.append(style.decimal_point)
        said += [num2words(int(digit), lang=style.num2words) for digit in decimals]
    return [word for word in re.findall(r"\w+", " ".join(said)) if word not in style.unsaid]
