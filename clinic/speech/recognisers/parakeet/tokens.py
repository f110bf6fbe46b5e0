"""Parakeet's tokens: the text of each, and which of them English may be written in."""

import re
from pathlib import Path

import torch
from tokenizers import Tokenizer

_SPACE = "▁"
# Other letters are for other languages, in which Parakeet now and then writes accented English.
_ENGLISH_PIECE = re.compile(r"[ a-zA-Z0-9é'.,?!:/%$£€-]+|<blank>")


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
        allowed = torch.tensor([bool(_ENGLISH_PIECE.fullmatch(piece)) for piece in self.pieces])
        self.penalties = torch.where(allowed, 0, -torch.inf)
        """What to add to each token's log-probability before one is chosen."""

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def can_spell(self, text: str) -> bool:
        """Say whether there are tokens for all of a text's characters."""
        return "".join(self.pieces[token] for token in self.encode(text)).strip() == text
