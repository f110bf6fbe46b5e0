"""The parts of speech of Universal Dependencies, into which each tagger's own tags are mapped."""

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
    entries = [table.get(part, "X").split() for part in _split_tag(tag, table)]
    return tuple(PartOfSpeech(name, frozenset(features)) for name, *features in entries)


def _split_tag(tag: str, table: Mapping[str, str]) -> list[str]:
    """Split a tag into the table's tags, leaving the fewest letters over, and else longest first.

    So NNPOS is NN and POS, although it begins with NNP.
    """
    if not tag:
        return []
    firsts = [tag[:length] for length in range(len(tag), 0, -1) if tag[:length] in table]
    splits = ([first, *_split_tag(tag[len(first) :], table)] for first in firsts or [tag[0]])
    return min(splits, key=lambda parts: sum(part not in table for part in parts))
