"""Greedy decoding of several windows at once with openai-whisper's network.

The attention that gives word times is kept while decoding, so there is no second pass.
"""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from whisper.tokenizer import Tokenizer, get_tokenizer

from clinic.core.errors import InputError
from clinic.languages import ENGLISH, Language
from clinic.speech.activity import Floats
from clinic.speech.recognisers.precision import Precision
from clinic.speech.recognisers.timing import DecodedTokens
from clinic.speech.recognisers.whisper.decoder import Decoder
from clinic.speech.recognisers.whisper.encoder import Encoder
from clinic.speech.recognisers.whisper.spelling import TokenRules
from clinic.speech.recognisers.whisper.weights import Weights
from clinic.speech.windows import AudioWindow

# In tokens, as `whisper.model.Whisper` counts them.
_ENGLISH_ONLY_VOCABULARY, _VOCABULARY_WITHOUT_LANGUAGES = 51864, 51765
# A window's token budget. The fastest speech, with a comma after each word, takes 9 a second.
_SPARE_TOKENS, _MIN_FRAMES_PER_TOKEN = 10, 5
_MIN_FRAMES_ELSE = 3  # Other languages take more tokens for a word.
_CAPTION_TOKENS = 8


@dataclass(kw_only=True)
class Hypothesis(DecodedTokens):
    """What Whisper wrote for one window.

    Its attention is the cross-attention at the step that chose each token, and at the last step.
    """

    no_speech: float
    """Whisper's probability that the window holds no speech."""
    finished: bool = False
    """Whether Whisper ended the text itself, before its token budget ran out."""


class _AttentionToFrames:
    """Shares the attention to each of a window's positions among the frames that it stands for."""

    def __init__(self, window: AudioWindow, sizes: Tensor) -> None:
        counts = sizes.cpu().numpy()
        self._position = np.repeat(np.arange(len(counts)), counts)[: len(window.frames)]
        self._share = (1 / counts[self._position]).astype(np.float32)

    def __call__(self, attention: Tensor) -> Floats:
        return np.asarray(attention.cpu().numpy()[..., self._position] * self._share)


class Engine:
    """Whisper's encoder and decoder, for fast greedy decoding. One call may run at a time."""

    def __init__(self, weights: Weights, precision: Precision | None = None) -> None:
        precision = precision or Precision.fastest()
        size = weights.dimensions
        self._device, self._max_tokens = precision.device, size.n_text_ctx
        self._encoder = Encoder(weights, precision)
        self._decoder = Decoder(weights, precision)
        self.batch_size = self._decoder.batch_size
        self.encoding_seconds = 0.0
        """How long each window of the last batch took to encode."""
        multilingual = size.n_vocab > _ENGLISH_ONLY_VOCABULARY
        languages = size.n_vocab - _VOCABULARY_WITHOUT_LANGUAGES - int(multilingual)
        self.tokenizer: Tokenizer = get_tokenizer(
            multilingual, num_languages=languages, language="en"
        )
        self._rules = TokenRules(self.tokenizer, size.n_vocab, precision.device)
        self.language = ENGLISH

    def for_language(self, language: Language) -> "Engine":
        """Return an engine that shares this one's network, and writes the given language."""
        if language is self.language:
            return self
        if (
            self.tokenizer.language is None
            or language.code not in self.tokenizer.all_language_codes
        ):
            raise InputError(f"this speech model can't write {language.name}; choose another")
        engine = copy.copy(self)
        engine.language = language
        engine.tokenizer = get_tokenizer(
            True, num_languages=self.tokenizer.num_languages, language=language.code
        )
        return engine

    @torch.inference_mode()
    def decode(
        self,
        windows: Sequence[AudioWindow],
        prompt: str,
        said: str = "",
        frames_left: int | None = None,
    ) -> list[Hypothesis]:
        """Transcribes up to `batch_size` windows, each as if `prompt` had been said before it.

        Each hypothesis is made to begin with `said`, which leaves `frames_left` to be written.
        """
        tokenizer, decoder = self.tokenizer, self._decoder
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {prompt}")] if prompt else []
        given = tokenizer.encode(said, disallowed_special=())
        opening = [*before, *tokenizer.sot_sequence_including_notimestamps, *given]
        states, attention, by_frame = self._prefill(windows, opening)
        no_speech = decoder.logits(states[:, len(before)]).softmax(dim=1)[:, tokenizer.no_speech]
        hypotheses = [
            Hypothesis(
                no_speech=float(no_speech[row]),
                tokens=list(given),
                log_probabilities=[0] * len(given),
                # A token is chosen at the position before its own.
                attention=list(by_frame[row](attention[row, -len(given) - 1 : -1])),
            )
            for row in range(len(windows))
        ]

        frames_per_token = _MIN_FRAMES_PER_TOKEN if self.language is ENGLISH else _MIN_FRAMES_ELSE
        rows = list(range(len(windows)))  # Which window each row of the decoder holds.
        for position in range(len(opening), self._max_tokens):
            scores, tokens = self._rules.choose(decoder.logits(states[:, -1]), self.language)
            for row in reversed(range(len(rows))):
                hypothesis, frames = hypotheses[rows[row]], len(windows[rows[row]].frames)
                hypothesis.attention.append(by_frame[rows[row]](attention[row, -1]))
                hypothesis.finished = int(tokens[row]) == tokenizer.eot
                budget = _SPARE_TOKENS + (frames_left or frames) // frames_per_token
                spent = (
                    len(hypothesis.tokens) - len(given) > budget or position + 1 == self._max_tokens
                )
                if hypothesis.finished or spent:
                    # The last row takes this one's place, so that live rows stay together.
                    last = len(rows) - 1
                    if row < last:
                        decoder.move(last, row)
                    rows[row], tokens[row] = rows[last], tokens[last]
                    rows.pop()
                else:
                    hypothesis.tokens.append(int(tokens[row]))
                    hypothesis.log_probabilities.append(float(scores[row]))
            if not rows:
                break
            states, attention = decoder.step(tokens[: len(rows), None])
        return hypotheses

    @torch.inference_mode()
    def force(
        self, window: AudioWindow, texts: Sequence[str]
    ) -> tuple[Hypothesis, list[tuple[str, list[int]]]]:
        """Make Whisper write these words (teacher forcing), and return its attention as it does.

        Also returns each word with its tokens' positions.
        Words beyond what the decoder can hold are left off.
        """
        opening = list(self.tokenizer.sot_sequence_including_notimestamps)
        tokens: list[int] = []
        words = []
        for text in texts:
            pieces = self.tokenizer.encode(" " + text.rstrip(".,?!-—"), disallowed_special=())
            if len(opening) + len(tokens) + len(pieces) >= self._max_tokens:
                break
            words.append((text, list(range(len(tokens), len(tokens) + len(pieces)))))
            tokens += pieces
        _, attention, (by_frame,) = self._prefill([window], opening + tokens)
        hypothesis = Hypothesis(
            no_speech=0,
            tokens=tokens,
            log_probabilities=[0] * len(tokens),
            attention=list(by_frame(attention[0, len(opening) - 1 :])),
            finished=True,
        )
        return hypothesis, words

    @torch.inference_mode()
    def languages(self, window: AudioWindow) -> dict[str, float]:
        """Return the probability of each language code. The model must be multilingual."""
        states, _, _ = self._prefill([window], [self.tokenizer.sot])
        logits = self._decoder.logits(states[0])[0, list(self.tokenizer.all_language_tokens)]
        probabilities = logits.softmax(dim=0).tolist()
        return dict(zip(self.tokenizer.all_language_codes, probabilities, strict=True))

    @torch.inference_mode()
    def caption(self, window: AudioWindow) -> str:
        """Write the first few tokens without any rules, so that a sound may get "[laughs]"."""
        opening = list(self.tokenizer.sot_sequence_including_notimestamps)
        states, _, _ = self._prefill([window], opening)
        tokens: list[int] = []
        while len(tokens) < _CAPTION_TOKENS:
            token = self._decoder.logits(states[:, -1])[:, : self.tokenizer.eot + 1].argmax(dim=1)
            if int(token) == self.tokenizer.eot:
                break
            tokens.append(int(token))
            states, _ = self._decoder.step(token[:, None])
        return str(self.tokenizer.decode(tokens))

    def _prefill(
        self, windows: Sequence[AudioWindow], opening: list[int]
    ) -> tuple[Tensor, Tensor, list[_AttentionToFrames]]:
        """Encodes the windows, and takes the decoder's `step` over the opening tokens."""
        began = time.perf_counter()
        encodings = [self._encoder(window) for window in windows]
        self._decoder.begin(encodings)
        self.encoding_seconds = (time.perf_counter() - began) / len(windows)
        tokens = torch.tensor([opening] * len(windows), device=self._device)
        by_frame = [
            _AttentionToFrames(w, each.sizes) for w, each in zip(windows, encodings, strict=True)
        ]
        return *self._decoder.step(tokens), by_frame
