"""Refusing notations in which brackets and slashes mean something else than in plain typing."""

import re
from collections.abc import Sequence
from itertools import pairwise

from clinic.core.errors import InputError
from clinic.formats.document import Passage
from clinic.formats.notes import is_event
from clinic.formats.wording import sounds_spoken

_SALT_SPEAKERS = re.compile(r"\$ ?[A-Za-z]\w*(?:, ?[A-Za-z]\w*)+")
_SALT_MORPHEME = re.compile(r"(?<=[a-z])/\*?(3s|s|z|ed|ing|n't|'(?:s|t|m|d|re|ll|ve))\b(?![./]\w)")
_PLAIN_PLURAL = "s"  # Anyone may type "tablet/s".

_LABEL = re.compile(r"^[^:\[]{1,30}:(?!:)\s*")
_BREATH = re.compile(r"(?<!\w)[.·]h{2,}\b|\bh{3,}\b")
_JEFFERSON_SIGNS = (
    _BREATH,
    re.compile(r"[a-z]::|[a-z]:[a-z]"),  # A drawn-out sound.
    re.compile(r"°[A-Za-z]"),  # Quiet speech.
    re.compile(r"[↑↓]"),  # A step in pitch.
    re.compile(r"^=|=$"),  # No gap between two turns.
    re.compile(r">[a-z][^<>]{0,80}<(?!/)"),  # Quick speech.
    re.compile(r"[a-z]\[[a-z]{2}"),  # An overlap that begins within a word.
    re.compile(r"\((?:\.|\d\.\d)\)"),  # A pause.
)
_FEWEST_JEFFERSON_SIGNS = 2  # Different ones.
_BRACKETED = re.compile(r"\[[^][]*+]|<[a-z][^<>]*+>")
_LAST_BRACKET = re.compile(r"\[[^][:+]*+]\W{0,3}$")
_FIRST_BRACKET = re.compile(r"\[[^][:+]*+]")


def refuse_salt(lines: Sequence[Passage]) -> None:
    """Refuse SALT, which writes "losing" as "lose/ing", so that the spoken word is not there."""
    morphemes = {morpheme for line in lines for morpheme in _SALT_MORPHEME.findall(line.text)}
    has_header = bool(lines) and _SALT_SPEAKERS.fullmatch(lines[0].text)
    if has_header or morphemes - {_PLAIN_PLURAL}:
        first = lines[0] if has_header else next(x for x in lines if _SALT_MORPHEME.search(x.text))
        raise InputError(
            f"{first.place}: it is in SALT's notation, which is not read; convert it to CHAT, "
            "or type the words as they were said"
        )


def refuse_jefferson(lines: Sequence[Passage]) -> None:
    """Refuse Jefferson's notation, where its overlaps would pass for notes or breaths for words."""
    texts = [_LABEL.sub("", line.text) for line in lines]
    signs = sum(any(map(sign.search, texts)) for sign in _JEFFERSON_SIGNS)
    if signs >= _FEWEST_JEFFERSON_SIGNS:
        misread = [_would_be_misread(text) for text in texts]
    else:
        misread = [_are_overlapping(above, below) for above, below in pairwise(texts)]
    if any(misread):
        raise InputError(
            f"{lines[misread.index(True)].place}: it is in Jefferson's notation, which is not "
            "read; remove the brackets around overlapping speech, and the marks for breath and "
            "delivery"
        )


def _would_be_misread(text: str) -> bool:
    return bool(_BREATH.search(text)) or not all(map(is_event, _BRACKETED.findall(text)))


def _are_overlapping(above: str, below: str) -> bool:
    """True where one line ends with speech in square brackets, and the next begins so."""
    first = _FIRST_BRACKET.match(below)
    last = _LAST_BRACKET.search(above) if first else None
    if not (first and last) or is_event(first[0]) or is_event(last[0]):
        return False
    are_whole_lines = first[0] == below and last[0] == above
    return not are_whole_lines and sounds_spoken(first[0])
