"""The values that every recogniser's JSON has: lists of objects, times, speakers and a language."""

import math
import re
from typing import Any, TypeGuard

from clinic.core.errors import InputError
from clinic.formats.text import seconds

Item = dict[str, Any]

_IN_ROUND_BRACKETS = re.compile(r"\s*\(([^()]*)\)\s*")


def are_items(value: object) -> TypeGuard[list[Item]]:
    """True for a list of JSON objects, which may be empty."""
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def read_time(value: object, place: str) -> float | None:
    """Read a time that is a number, or text such as "4.87". None where there is none."""
    if isinstance(value, int | float):
        return float(value) if math.isfinite(value) else None
    try:
        return seconds(str(value))
    except ValueError:
        raise InputError(f"{place}: a time is not a number of seconds") from None


def read_speaker(value: object, place: str) -> str:
    """Read a speaker who is given as text, as a number, or as an object with a name or an id."""
    if isinstance(value, dict):
        given = [value[key] for key in ("name", "display_name", "id") if key in value]
        value = next((each for each in given if each not in (None, "")), None if given else value)
    if isinstance(value, dict | list):
        raise InputError(f"{place}: its speaker is neither a name nor a number")
    return "" if value is None else str(value).strip()


def mark_event(word: str) -> str:
    """Turn a timed item such as "(footsteps)" into a note. No recogniser brackets speech."""
    match = _IN_ROUND_BRACKETS.fullmatch(word)
    return f" [{match[1]}]" if match else word


def check_language(code: object) -> None:
    """Refuse a file that states another language than English ("en", "eng", "en_us" and so on)."""
    language = str(code or "en").strip()
    if not language.lower().startswith("en"):
        raise InputError(f"its language is {language[:20]!r}; only English can be analysed")
