"""Parakeet as a recogniser: from windows of sound to timed, verbatim words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from clinic.languages import ENGLISH
from clinic.speech.activity import Floats, Track
from clinic.speech.recognisers.lone_fillers import recover_lone_fillers
from clinic.speech.recognisers.parakeet.encoder import FRAMES_PER_STEP, ConformerEncoder
from clinic.speech.recognisers.parakeet.rescoring import (
    WindowDraft,
    favour_vocabulary,
    spell_out_numbers,
)
from clinic.speech.recognisers.parakeet.tokens import Tokens
from clinic.speech.recognisers.parakeet.transducer import Emission, Transducer
from clinic.speech.recognisers.parakeet.weights import ParakeetWeights, reading_model
from clinic.speech.recognisers.parakeet.words import (
    is_english,
    mark_fragments,
    mend_capitals,
    split_words,
)
from clinic.speech.recognisers.precision import Precision
from clinic.speech.recognisers.timing import DecodedTokens, WordTiming, attach_tails, time_words
from clinic.speech.recognisers.whisper.language import check_english_by_sound, load_identifier
from clinic.speech.windows import AudioWindow

_PEAK_ATTENTION = 0.1  # A token's weight on its own frames.
# The frames over which that falls to a third. A token is written at the start of its sound.
_FADE_BEFORE_FRAMES, _FADE_AFTER_FRAMES = 2, 20
_LEAD_FRAMES = 2  # A token's sound begins so long before its step does.
# Parakeet is as sure of Spanish as of English, so a word that English lacks counts as no surer.
_UNKNOWN_WORD_LOG_PROBABILITY = -1.5
# Speech is English without asking Whisper if it has at least these.
_MIN_ENGLISH_SHARE, _MIN_ENGLISH_WORDS_PER_SECOND = 0.85, 1.5


class ParakeetNetwork:
    """The loaded model: its encoder, its transducer and its tokens."""

    def __init__(self, folder: Path, precision: Precision | None = None) -> None:
        with reading_model(folder):
            weights = ParakeetWeights(folder, precision or Precision.fastest())
            self.encoder, self.transducer = ConformerEncoder(weights), Transducer(weights)
            self.tokens = Tokens(folder / "tokenizer.json")


class ParakeetRecogniser:
    """The `Recogniser` that runs Parakeet, and favours the words of a clinic's `vocabulary`."""

    batch_size = 8
    min_retry_frames = 10  # It seldom puts words to a noise, so even one syllable is worth a try.

    def __init__(self, network: ParakeetNetwork, vocabulary: Sequence[str] = ()) -> None:
        self._network, self._vocabulary = network, vocabulary

    @torch.inference_mode()
    def transcribe(
        self, windows: Sequence[AudioWindow], *, check_language: bool = False
    ) -> list[WordTiming]:
        network = self._network
        encodings = [network.encoder(window.samples()) for window in windows]
        written = network.transducer.decode(encodings, network.tokens.penalties)
        words = []
        for window, encoding, emissions in zip(windows, encodings, written, strict=True):
            draft = WindowDraft(network.transducer, network.tokens, encoding, emissions)
            spell_out_numbers(draft)
            favour_vocabulary(draft, self._vocabulary)
            words += self._time_emissions(window, draft.emissions)
        if check_language and not _is_plainly_english(windows, words):
            check_english_by_sound(windows, load_identifier())
        return [self._doubt_if_unknown(word) for word in words]

    def revise(self, track: Track, words: list[WordTiming]) -> list[WordTiming]:
        def hear(window: AudioWindow) -> str:
            return " ".join(word.text for word in self.transcribe([window]))

        words = recover_lone_fillers(track, words, hear)
        texts = mend_capitals(mark_fragments([word.text for word in words]))
        return [replace(word, text=text) for word, text in zip(words, texts, strict=True)]

    def time_script(self, window: AudioWindow, script: Sequence[WordTiming]) -> list[WordTiming]:
        """Keep each word's rough place. Words that share one divide the speech up to the next."""
        groups = [list(own) for _, own in groupby(script, lambda word: word.start)]
        limits = [*(group[0].start for group in groups[1:]), window.frames[-1] + 1]
        speech = np.flatnonzero(window.speech)
        spans: list[tuple[float, float]] = []
        for group, limit in zip(groups, limits, strict=True):
            end = group[0].end if len(group) == 1 else limit
            first, stop = np.searchsorted(window.frames[speech], (group[0].start, end))
            edges = np.linspace(first, stop - 1, len(group) + 1)
            frames = np.interp(edges, np.arange(len(speech)), speech)
            spans += zip(frames[:-1], frames[1:] + 1, strict=True)
        decoded = DecodedTokens(
            log_probabilities=[0] * len(script), attention=_attend_to(window, spans)
        )
        words = [(word.text, [n]) for n, word in enumerate(script)]
        return attach_tails(window, time_words(window, decoded, words))

    def _time_emissions(
        self, window: AudioWindow, emissions: Sequence[Emission]
    ) -> list[WordTiming]:
        steps = np.array([(each.step, each.step + max(each.duration, 1)) for each in emissions])
        decoded = DecodedTokens(
            tokens=[each.token for each in emissions],
            log_probabilities=[each.log_probability for each in emissions],
            attention=_attend_to(window, (steps * FRAMES_PER_STEP - _LEAD_FRAMES).tolist()),
        )
        pieces = [self._network.tokens.pieces[token] for token in decoded.tokens]
        words = split_words(pieces, [each.step for each in emissions])
        timed = [word for word in time_words(window, decoded, words) if word.end > word.start]
        return attach_tails(window, timed)

    def _doubt_if_unknown(self, word: WordTiming) -> WordTiming:
        listed = (ENGLISH.normalise(part) for term in self._vocabulary for part in term.split())
        if is_english(word.text) or ENGLISH.normalise(word.text) in listed:
            return word
        return replace(
            word, log_probability=min(word.log_probability, _UNKNOWN_WORD_LOG_PROBABILITY)
        )


def _attend_to(window: AudioWindow, spans: Sequence[tuple[float, float]]) -> list[Floats]:
    """Turn each token's first and end frame into weights such as Whisper's attention gives."""
    frames = np.arange(len(window.frames), dtype=np.float32)
    weights = []
    for start, end in spans:
        early = (start - frames) / _FADE_BEFORE_FRAMES
        late = (frames + 1 - end) / _FADE_AFTER_FRAMES
        weights.append(_PEAK_ATTENTION * np.exp(-np.maximum(early, late).clip(min=0)))
    return weights


def _is_plainly_english(windows: Sequence[AudioWindow], words: Sequence[WordTiming]) -> bool:
    english = sum(is_english(word.text) for word in words)
    seconds = sum(window.speech_seconds for window in windows)
    return english >= max(_MIN_ENGLISH_SHARE * len(words), _MIN_ENGLISH_WORDS_PER_SECOND * seconds)
