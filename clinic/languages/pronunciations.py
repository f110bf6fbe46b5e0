"""A pronouncing dictionary that is searched as it is stored, so that it opens in milliseconds."""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

Pronunciation = tuple[str, ...]
"""A word's phones. Each vowel ends in a digit, which is its stress: ("K", "AE1", "T")."""


class PronouncingDictionary:
    """A gzipped file of lines such as "read<tab>R EH1 D,R IY1 D", sorted by their bytes."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __bool__(self) -> bool:
        return bool(self._table)

    def __iter__(self) -> Iterator[tuple[str, tuple[Pronunciation, ...]]]:
        """Yield every word with its pronunciations."""
        return map(_parse, self._table.splitlines())

    def look_up(self, word: str) -> tuple[Pronunciation, ...]:
        """Return a normalised word's pronunciations, the usual one first, or none if unknown."""
        start = word.encode(errors="replace") + b"\t"
        offset = bisect_left(range(len(self._table)), start, key=self._line_at)
        line = self._line_at(offset)
        return _parse(line)[1] if line.startswith(start) else ()

    @cached_property
    def _table(self) -> bytes:
        return gzip.decompress(self._path.read_bytes()) if self._path.exists() else b""

    def _line_at(self, offset: int) -> bytes:
        table = self._table
        return table[table.rfind(b"\n", 0, offset) + 1 : table.find(b"\n", offset)]


def _parse(line: bytes) -> tuple[str, tuple[Pronunciation, ...]]:
    word, variants = line.decode().split("\t")
    return word, tuple(tuple(variant.split()) for variant in variants.split(","))
