"""Which of Whisper's tokens may be written: words as they were spoken, and nothing else.

Left alone, Whisper writes "1940" for "nineteen, nineteen forty". The repair is then lost, and two
words count as one.
"""

import re

import torch
from torch import Tensor
from whisper.tokenizer import Tokenizer

from clinic.languages import ENGLISH, Language

_NUMERAL = re.compile(r"[\d$£€%°½¼¾]")


class TokenRules:
    """Chooses each next token."""

    def __init__(self, tokenizer: Tokenizer, vocabulary_size: int, device: str) -> None:
        pieces = tokenizer.encoding.decode_tokens_bytes(range(tokenizer.eot))
        texts = [piece.decode(errors="ignore") for piece in pieces]
        self._numerals = torch.tensor([n for n, text in enumerate(texts) if _NUMERAL.search(text)])
        # Each number word's first token, in mid-sentence and at a sentence's start.
        spelt = (f" {form}" for word in ENGLISH.number_words for form in (word, word.title()))
        self._number_words = torch.tensor(sorted({tokenizer.encode(each)[0] for each in spelt}))
        # Sound descriptions, speaker labels and control tokens are not words. Hyphens and
        # apostrophes are not among them, so a cut-off word can be written.
        self._suppressed = torch.zeros(vocabulary_size, device=device)
        self._suppressed[list(tokenizer.non_speech_tokens)] = -torch.inf
        self._suppressed[tokenizer.eot + 1 :] = -torch.inf

    def choose(self, logits: Tensor, language: Language = ENGLISH) -> tuple[Tensor, Tensor]:
        """Choose each row's best token from (row, token) logits. Returns (log-probability, token).

        Merely forbidding numerals would make Whisper skip a number. So their probability goes to
        the number words, in the proportions that Whisper gives those. Other languages than
        English keep their numerals.
        """
        scores = (logits + self._suppressed).log_softmax(dim=1)
        if language is ENGLISH:
            numerals = scores[:, self._numerals].logsumexp(dim=1, keepdim=True)
            words = scores[:, self._number_words]
            scores[:, self._number_words] = words.logaddexp(words.log_softmax(dim=1) + numerals)
            scores[:, self._numerals] = -torch.inf
        best = scores.max(dim=1)
        return best.values, best.indices
