"""The parts of speech of Universal Dependencies, into which each tagger's own tags are mapped."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class PartOfSpeech(NamedTuple):
    tag: str
    """A universal tag, such as NOUN, VERB or ADP; X if nothing is known."""
    features: frozenset[str] = frozenset()
    """Universal features, such as "PronType=Int"."""


def to_universal(tag: str, table: Mapping[str, str]) -> tuple[PartOfSpeech, ...]:
    """Map a tagger's tag to a part of speech for each part of the word.

    A contraction has its parts' tags joined, as "I'm" has PRPVBP.
    """
    longest_first = sorted(table, key=len, reverse=True)
    parts = re.findall("|".join([*map(re.escape, longest_first), "."]), tag, re.DOTALL)
    entries = [table.get(part, "X").split() for part in parts]
    return tuple(PartOfSpeech(name, frozenset(features)) for name, *features in entries)
