"""The values that every recogniser's JSON has: lists of objects, times, speakers and a language."""

import math
import re
from typing import Any, TypeGuard

from clinic.core.errors import InputError
from clinic.formats.text import seconds
from clinic.languages import Language, find_language

Item = dict[str, Any]

_LANGUAGE_KEYS = ("language", "language_code", "languageCode", "detected_language")
_NO_LANGUAGE = ("auto", "multi", "und", "unknown")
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


def stated_language(whole: Item) -> Language | None:
    """Find the language that a result states, at its top or for its first channel that has one."""
    results = whole.get("results")
    places = [whole, results] if isinstance(results, dict) else [whole]
    for channels in (places[-1].get("channels"), whole.get("transcripts")):
        if are_items(channels):
            places.extend(filter(_has_words, channels))
    for name in (str(place[key]) for place in places for key in _LANGUAGE_KEYS if place.get(key)):
        if language := find_language(name):
            return language
        if name.lower() not in _NO_LANGUAGE:
            raise InputError(f"its language, {name[:20]!r}, can't be analysed")
    return None


def _has_words(channel: Item) -> bool:
    """Say whether anyone spoke on a channel. The language of a silent one is a wild guess."""
    best = channel.get("alternatives")
    return bool((best[0] if are_items(best) and best else channel).get("words"))
