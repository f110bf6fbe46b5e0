"""GPT-2's guess at the next words, which gives the transformer something to look ahead to."""

import re
from collections.abc import Sequence

import torch
from rapidfuzz.distance import Prefix

from clinic.hub import load_pretrained
from clinic.lexicon import normalise

REPOSITORY = "openai-community/gpt2"
_TOKENS = 3
_MOST_REMEMBERED = 1024  # Tokens: GPT-2's own limit.


class Gpt2:
    """Greedy, and held to words, since the tagger never sees punctuation."""

    def __init__(self) -> None:
        self._model, self._tokeniser = load_pretrained(REPOSITORY, "AutoModelForCausalLM")
        pieces = self._tokeniser.batch_decode([[n] for n in range(len(self._tokeniser))])
        self._starts = torch.tensor([bool(re.fullmatch(" [A-Za-z]+", p)) for p in pieces])
        self._goes_on = torch.tensor([bool(re.fullmatch("'?[a-z]+", p)) for p in pieces])
        self._read: list[int] = []
        self._cache = None

    @torch.inference_mode()
    def __call__(self, words: Sequence[str]) -> list[str]:
        text = "".join(" " + re.sub(r"^i\b", "I", normalise(word)) for word in words)
        tokens = [self._tokeniser.bos_token_id, *self._tokeniser.encode(text)]
        tokens, foretold = tokens[_TOKENS - _MOST_REMEMBERED :], list[int]()
        for step in range(_TOKENS):
            allowed = self._starts | self._goes_on if step else self._starts
            foretold.append(
                int(self._logits(tokens + foretold).where(allowed, -torch.inf).argmax())
            )
        return str(self._tokeniser.decode(foretold)).split()

    def _logits(self, tokens: list[int]) -> torch.Tensor:
        """Of the next token. What an earlier call has read of `tokens` is not read again."""
        known = Prefix.similarity(self._read, tokens[:-1])
        if self._cache is not None and 0 < known < len(self._read):
            self._cache.crop(known - len(self._read))
        output = self._model(
            torch.tensor([tokens[known:]]),
            past_key_values=self._cache if known else None,
            logits_to_keep=1,
        )
        self._read, self._cache = tokens, output.past_key_values
        logits: torch.Tensor = output.logits[0, -1]
        return logits
