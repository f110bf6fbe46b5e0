"""Parakeet's tokens: the text of each, and which of them a language is written in."""

import re
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor

_SPACE = "▁"
_BESIDES_LETTERS = " 0-9'.,?!:/%$£€-"


class Tokens:
    """Converts between text and tokens."""

    def __init__(self, path: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing more specific.
            raise ValueError(f"{path} is no tokeniser") from error
        numbers = self._tokenizer.get_vocab()
        self.pieces = [
            piece.replace(_SPACE, " ") for piece in sorted(numbers, key=numbers.__getitem__)
        ]
        """Each token's text. One that begins a word begins with a space."""

    def allow_only(self, letters: str) -> Tensor:
        """Build the penalties that rule out each token with other letters than these, as "a-z"."""
        allowed = re.compile(f"[{letters}{_BESIDES_LETTERS}]+|<blank>")
        return torch.tensor([0 if allowed.fullmatch(each) else -torch.inf for each in self.pieces])

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def can_spell(self, text: str) -> bool:
        """Say whether there are tokens for all of a text's characters."""
        return "".join(self.pieces[token] for token in self.encode(text)).strip() == text
