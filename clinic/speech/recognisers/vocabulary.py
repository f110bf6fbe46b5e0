"""A clinic's own words, such as drugs and names, as people list them."""

import re
from collections.abc import Sequence

from clinic.core.errors import InputError
from clinic.speech.recognisers.parakeet.numbers import list_readings

MAX_TERMS, MAX_TERM_CHARACTERS = 20_000, 80
_SEPARATOR = re.compile(r"[,;\t\r\n]")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")


def list_terms(lines: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct terms of these lines, sorted, without punctuation or digits."""
    text = lines if isinstance(lines, str) else "\n".join(lines)
    entries = {entry.strip() for entry in _SEPARATOR.split(text.replace("’", "'"))}
    if len(entries) > MAX_TERMS or max(map(len, entries)) > MAX_TERM_CHARACTERS:
        raise InputError(
            f"a vocabulary may have {MAX_TERMS:,} entries of up to {MAX_TERM_CHARACTERS} "
            "characters, one on each line"
        )
    terms = {" ".join(map(_spell_digits, _WORD.findall(entry))) for entry in entries}
    return tuple(sorted(terms - {""}))


def _spell_digits(word: str) -> str:
    return list_readings(word)[0] if re.search("[0-9]", word) else word
