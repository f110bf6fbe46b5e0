"""GPT-2's guess at the next words, which gives the transformer something to look ahead to."""

import re
import zlib
from collections.abc import Sequence
from itertools import accumulate, product
from typing import NamedTuple

import torch
from rapidfuzz.distance import Prefix
from torch import Tensor

from clinic.languages import ENGLISH
from clinic.speech.recognisers.precision import Int8Linear, Int8Weights, has_int8_kernels
from clinic.system.hub import load_pretrained

_REPOSITORY = "openai-community/gpt2"
_TOKENS = 3  # The length of a guess, or prophecy, in GPT-2's tokens.
_COMMON = 12_000  # Tokens are numbered roughly by frequency. Scoring them all triples the time.
_MOST_TOKENS_PER_WORD = 8  # Keeps a window within GPT-2's 1,024 positions, whatever it holds.
_BEAM_WIDTH = 4
_TOP_K = 50
_TOP_P = 0.95


class _Continuation(NamedTuple):
    """A continuation of the text's first tokens."""

    visible: tuple[int, ...]
    """The places in GPT-2's cache of those tokens, and of the continuation's."""
    tokens: tuple[int, ...] = ()
    log_probability: float = 0.0


class Gpt2:
    """Continues a text with common words, without punctuation.

    `search` is "greedy", "beam", "top-k" or "top-p". The last two sample, with a seed from the
    text, so that a rollback changes nothing.
    """

    def __init__(self, search: str = "greedy") -> None:
        self.search = search
        self._model, self._tokeniser = load_pretrained(_REPOSITORY, "AutoModel")
        self._model.requires_grad_(False)
        # The output layer stays in float32: its inputs have outliers that int8 can't hold.
        quantised = self._model.h if has_int8_kernels() else ()
        for block, name in product(quantised, ("c_attn", "c_fc", "c_proj")):
            for part in (block.attn, block.mlp):
                if layer := getattr(part, name, None):
                    weights = Int8Weights.quantise([layer.weight.T.contiguous()])
                    setattr(part, name, Int8Linear(weights, layer.bias))
        pieces = self._tokeniser.batch_decode([[number] for number in range(_COMMON)])
        self._starts = torch.tensor([bool(re.fullmatch(" [A-Za-z]+", p)) for p in pieces])
        self._goes_on = torch.tensor([bool(re.fullmatch("'?[a-z]+", p)) for p in pieces])
        self._cached_text: list[int] = []
        self._cache = None

    def __call__(self, words: Sequence[str]) -> list[str]:
        """Guess the words that follow these."""
        return self.after(words, [len(words)])[0]

    @torch.inference_mode()
    def after(self, words: Sequence[str], counts: Sequence[int]) -> list[list[str]]:
        """Guess the words that follow each prefix of `words`. `counts` are their rising lengths."""
        spelt = [" " + re.sub(r"^i\b", "I", ENGLISH.normalise(word)) for word in words]
        pieces = [each[:_MOST_TOKENS_PER_WORD] for each in self._tokeniser(spelt)["input_ids"]]
        text = [self._tokeniser.bos_token_id, *(token for each in pieces for token in each)]
        lengths = list(accumulate(map(len, pieces), initial=1))
        last_tokens = [lengths[count] - 1 for count in counts]
        states = self._read(text, last_tokens)

        random = torch.Generator().manual_seed(zlib.crc32("".join(spelt).encode()))
        beams = [[_Continuation(tuple(range(last + 1)))] for last in last_tokens]
        for step in range(_TOKENS):
            if step:
                beams, states = self._read_newest(beams)
            allowed = self._starts | self._goes_on if step else self._starts
            logits = (states @ self._model.wte.weight[:_COMMON].T).where(allowed, -torch.inf)
            by_beam = logits.log_softmax(1).split([len(beam) for beam in beams])
            beams = [self._extend_beam(*each, random) for each in zip(beams, by_beam, strict=True)]
        return [str(self._tokeniser.decode(beam[0].tokens)).split() for beam in beams]

    def _extend_beam(
        self, beam: list[_Continuation], log_chances: Tensor, random: torch.Generator
    ) -> list[_Continuation]:
        """Add a token to the beam, best first, given (continuation, token) log-probabilities."""
        totals = log_chances + torch.tensor([[each.log_probability] for each in beam])
        if self.search in ("greedy", "beam"):
            chosen = totals.flatten().topk(_BEAM_WIDTH if self.search == "beam" else 1).indices
        else:
            chances, tokens = log_chances[0].exp().sort(descending=True)
            kept = _TOP_K if self.search == "top-k" else int((chances.cumsum(0) < _TOP_P).sum()) + 1
            chosen = tokens[torch.multinomial(chances[:kept], 1, generator=random)]
        return [
            _Continuation(beam[row].visible, (*beam[row].tokens, token), float(totals[row, token]))
            for row, token in (divmod(index, _COMMON) for index in chosen.tolist())
        ]

    def _read(self, text: list[int], places: list[int]) -> Tensor:
        """Return GPT-2's states at rising places of the text, reusing what the cache holds."""
        known = Prefix.similarity(self._cached_text, text[: places[0]])
        if self._cache is not None and known:
            self._cache.crop(known - self._cache.get_seq_length())
        output = self._model(torch.tensor([text[known:]]), cache=self._cache if known else None)
        self._cached_text, self._cache = text, output.cache
        states: Tensor = output.last_hidden_state[0, [place - known for place in places]]
        return states

    def _read_newest(
        self, beams: list[list[_Continuation]]
    ) -> tuple[list[list[_Continuation]], Tensor]:
        """Reads every hypothesis's newest token in one pass, each attending to its own past."""
        assert self._cache is not None
        place, placed = self._cache.get_seq_length(), []
        for beam in beams:
            placed.append([h._replace(visible=(*h.visible, n)) for n, h in enumerate(beam, place)])
            place += len(beam)
        hypotheses = [each for beam in placed for each in beam]
        mask = torch.full((len(hypotheses), place), -torch.inf)
        for row, hypothesis in enumerate(hypotheses):
            mask[row, list(hypothesis.visible)] = 0
        output = self._model(
            torch.tensor([[each.tokens[-1] for each in hypotheses]]),
            cache=self._cache,
            attention_mask=mask[None, None],
            position_ids=torch.tensor([[len(each.visible) - 1 for each in hypotheses]]),
        )
        return placed, output.last_hidden_state[0]
