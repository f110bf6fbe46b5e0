"""What the instruction model knows of a language's words: their meanings, and letters' names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

WORDING_FILE = "wording.toml"


@dataclass(frozen=True)
class Wording:
    """A language's names for letters and tests. `WORDING_FILE` explains each field."""

    name_padding: list[str]
    conversation_names: list[str]
    letter_spellings: dict[str, list[str]]
    test_names: dict[str, list[str]]

    @cached_property
    def letters(self) -> Mapping[str, str]:
        """The capital letter that each normalised word may name."""
        return {
            word: letter
            for letter, spellings in self.letter_spellings.items()
            for word in (letter.lower(), *spellings)
        }


@cache
def load_wording(folder: Path) -> Wording:
    return msgspec.toml.decode((folder / WORDING_FILE).read_bytes(), type=Wording)


class WordVectors:
    """A unit vector for each known word. Words of like meaning have like vectors."""

    def __init__(self, words: Sequence[str], matrix: NDArray[np.float32]) -> None:
        self.words = words
        self.matrix = np.vstack([matrix, np.zeros_like(matrix[:1])])
        """(word, dimension). The last row is all zeros, for an unknown word."""
        self._rows = {word: row for row, word in enumerate(words)}

    def rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        """Return the row of `matrix` for each normalised word."""
        unknown = len(self.words)
        return np.array([self._rows.get(word, unknown) for word in words], dtype=np.int64)

    def encode(self, words: Iterable[str]) -> NDArray[np.float32]:
        """Return the mean direction of normalised words, or zeros if none is known."""
        total = self.matrix[self.rows(words)].sum(axis=0)
        return np.asarray(total / (np.linalg.norm(total) or 1), dtype=np.float32)
