"""Parakeet as a recogniser: from windows of sound to timed, verbatim words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from scipy import ndimage

from clinic.languages import ENGLISH, Language
from clinic.speech.activity import Track
from clinic.speech.recognisers.conventions import conventions_of, is_known
from clinic.speech.recognisers.parakeet.completions import drop_anticipations, mark_completions
from clinic.speech.recognisers.parakeet.encoder import FRAMES_PER_STEP, ConformerEncoder
from clinic.speech.recognisers.parakeet.placement import attend_to, place_words
from clinic.speech.recognisers.parakeet.rescoring import (
    WindowDraft,
    drop_guessed_ending,
    favour_vocabulary,
    modernise_spellings,
    spell_out_numbers,
)
from clinic.speech.recognisers.parakeet.tokens import Tokens
from clinic.speech.recognisers.parakeet.transducer import Emission, Transducer
from clinic.speech.recognisers.parakeet.weights import ParakeetWeights, reading_model
from clinic.speech.recognisers.parakeet.words import (
    mark_fragments,
    mend_capitals,
    split_words,
)
from clinic.speech.recognisers.precision import Precision
from clinic.speech.recognisers.timing import DecodedTokens, WordTiming, time_words
from clinic.speech.recognisers.whisper.language import check_language_by_sound, load_identifier
from clinic.speech.windows import AudioWindow

# In nats. Left alone, Parakeet passes over some fillers, repeats and cut-off words.
_BLANK_PENALTY = 1.0
_UNPENALISED_EDGE_FRAMES = 6
# A phrase under both of these was put to music or some other noise.
_UNSURE_LOG_PROBABILITY, _UNSURE_SPEECH_PROBABILITY = -0.35, 0.6
_PHRASE_GAP_FRAMES = 25
# Parakeet is as sure of Spanish as of English, so an unknown word counts as no surer than this.
_UNKNOWN_WORD_LOG_PROBABILITY = -1.5
# Speech is in the expected language without asking Whisper if it has at least these.
_MIN_KNOWN_SHARE, _MIN_KNOWN_WORDS_PER_SECOND = 0.85, 1.5
# Under this it is plainly in another, and no second recogniser need be fetched to say so.
_MAX_FOREIGN_KNOWN_SHARE = 0.7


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
    hears_noise_as_filler = True

    def __init__(
        self, network: ParakeetNetwork, vocabulary: Sequence[str] = (), language: Language = ENGLISH
    ) -> None:
        self._network, self._vocabulary, self.language = network, vocabulary, language
        self._listed = {language.normalise(word) for term in vocabulary for word in term.split()}
        self._penalties = network.tokens.allow_only(conventions_of(language).letters)

    @torch.inference_mode()
    def transcribe(
        self, windows: Sequence[AudioWindow], *, check_language: bool = False
    ) -> list[WordTiming]:
        network = self._network
        encodings = [network.encoder(window.samples()) for window in windows]
        on_blanks = [_penalise_blanks(window) for window in windows]
        written = network.transducer.decode(encodings, self._penalties, on_blanks)
        words = []
        for window, encoding, emissions in zip(windows, encodings, written, strict=True):
            draft = WindowDraft(
                network.transducer, network.tokens, encoding, emissions, self.language
            )
            if window.is_cut_short:
                drop_guessed_ending(draft)
            spell_out_numbers(draft)
            modernise_spellings(draft)
            favour_vocabulary(draft, self._vocabulary)
            words += _drop_invented(window.track, self._time_emissions(window, draft.emissions))
        if check_language and not _is_plainly_in(self.language, windows, words):
            known = sum(is_known(word.text, self.language) for word in words)
            is_judged = known < _MAX_FOREIGN_KNOWN_SHARE * len(words)
            check_language_by_sound(windows, load_identifier(), self.language, is_judged=is_judged)
        return [self._doubt_if_unknown(word) for word in words]

    def revise(self, words: list[WordTiming]) -> list[WordTiming]:
        words = mark_completions(drop_anticipations(words, self.language), self.language)
        texts = mark_fragments([word.text for word in words], self.language)
        texts = mend_capitals(texts, self.language)
        return [replace(word, text=text) for word, text in zip(words, texts, strict=True)]

    def time_script(self, window: AudioWindow, script: Sequence[WordTiming]) -> list[WordTiming]:
        """Keep each word's rough place. Words that share one divide the speech up to the next."""
        speech = np.flatnonzero(window.speech)
        if not (script and len(speech)):
            return []
        groups = [list(own) for _, own in groupby(script, lambda word: word.start)]
        limits = [*(group[0].start for group in groups[1:]), window.frames[-1] + 1]
        spans: list[tuple[float, float]] = []
        for group, limit in zip(groups, limits, strict=True):
            end = group[0].end if len(group) == 1 else limit
            first, stop = np.searchsorted(window.frames[speech], (group[0].start, end))
            edges = np.linspace(first, stop - 1, len(group) + 1)
            frames = np.interp(edges, np.arange(len(speech)), speech)
            spans += zip(frames[:-1], frames[1:] + 1, strict=True)
        return self._time_spans(window, [word.text for word in script], spans, [0] * len(script))

    def _time_emissions(
        self, window: AudioWindow, emissions: Sequence[Emission]
    ) -> list[WordTiming]:
        pieces = [self._network.tokens.pieces[each.token] for each in emissions]
        words = split_words(pieces, [each.step for each in emissions], self.language)
        texts = [text for text, _ in words]
        written_at = [emissions[own[0]].step * FRAMES_PER_STEP for _, own in words]
        scores = [fmean(emissions[n].log_probability for n in own) for _, own in words]
        spans = place_words(window, texts, written_at, self.language)
        timed = self._time_spans(window, texts, spans, scores)
        return [word for word in timed if word.end > word.start]

    def _time_spans(
        self,
        window: AudioWindow,
        texts: Sequence[str],
        spans: Sequence[tuple[float, float]],
        log_probabilities: list[float],
    ) -> list[WordTiming]:
        attention = attend_to(window, spans)
        decoded = DecodedTokens(log_probabilities=log_probabilities, attention=attention)
        words = [(text, [n]) for n, text in enumerate(texts)]
        return time_words(window, decoded, words, self.language)

    def _doubt_if_unknown(self, word: WordTiming) -> WordTiming:
        if is_known(word.text, self.language) or self.language.normalise(word.text) in self._listed:
            return word
        return replace(
            word, log_probability=min(word.log_probability, _UNKNOWN_WORD_LOG_PROBABILITY)
        )


def _drop_invented(track: Track, words: Sequence[WordTiming]) -> list[WordTiming]:
    """Leave out each phrase of which Parakeet is unsure, where Silero is unsure too."""
    starts = [
        n for n in range(1, len(words)) if words[n].start - words[n - 1].end >= _PHRASE_GAP_FRAMES
    ]
    kept: list[WordTiming] = []
    for first, stop in pairwise([0, *starts, len(words)] if words else []):
        phrase = words[first:stop]
        sureness = fmean(word.log_probability for word in phrase)
        is_speech = track.speech_probability[phrase[0].start : phrase[-1].end].mean()
        if sureness > _UNSURE_LOG_PROBABILITY or is_speech > _UNSURE_SPEECH_PROBABILITY:
            kept += phrase
    return kept


def _penalise_blanks(window: AudioWindow) -> torch.Tensor:
    """Penalise the blank at each step inside speech. At its edges that would invent words."""
    inside = ndimage.minimum_filter1d(window.speech, 2 * _UNPENALISED_EDGE_FRAMES + 1)
    steps = len(inside) // FRAMES_PER_STEP
    return torch.from_numpy(inside[::FRAMES_PER_STEP][:steps]) * -_BLANK_PENALTY


def _is_plainly_in(
    language: Language, windows: Sequence[AudioWindow], words: Sequence[WordTiming]
) -> bool:
    if not language.has_word_list:
        return False
    known = sum(is_known(word.text, language) for word in words)
    seconds = sum(window.speech_seconds for window in windows)
    return known >= max(_MIN_KNOWN_SHARE * len(words), _MIN_KNOWN_WORDS_PER_SECOND * seconds)
