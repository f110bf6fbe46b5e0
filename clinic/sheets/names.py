"""Comparing a recording's name in a user's table with its name in the results."""

import re
import unicodedata

from clinic.formats.dispatch import ENDINGS


def name_key(name: str) -> str:
    """Drop a name's case, its file ending, and the zeros that a spreadsheet drops or adds."""
    key = unicodedata.normalize("NFC", name).strip().casefold().replace("\\", "/")
    stem, dot, ending = key.rpartition(".")
    key = stem if dot + ending in ENDINGS else key
    whole = re.fullmatch(r"0*(\d+)(\.0)?", key)
    return whole[1] if whole else key


def path_endings(path: str) -> list[str]:
    """List the keys of "a/b/visit.wav", "b/visit.wav" and "visit.wav"."""
    parts = name_key(path).split("/")
    return [name_key("/".join(parts[n:])) for n in range(len(parts))]
