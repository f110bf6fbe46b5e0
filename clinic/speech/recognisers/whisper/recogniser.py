"""Whisper as a recogniser, with every word checked against the audio."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from clinic.languages import ENGLISH, Language
from clinic.speech.activity import FRAMES_PER_SECOND
from clinic.speech.recognisers.recogniser import outside_words
from clinic.speech.recognisers.timing import WordTiming, max_frames, time_words
from clinic.speech.recognisers.whisper.engine import Engine, Hypothesis
from clinic.speech.recognisers.whisper.language import check_english
from clinic.speech.recognisers.whisper.prompt import live_prompt, prompt_for
from clinic.speech.recognisers.whisper.words import split_words
from clinic.speech.windows import AudioWindow

_LEAK_WORDS = 6  # So many of the prompt's words in a row are no coincidence.
_RUSH_WORDS, _RUSH_FRAMES = 8, 32  # Nobody says 8 words in 0.64 s.
_MIN_SPLIT_FRAMES = 4 * FRAMES_PER_SECOND  # A shorter window is decoded again whole.
# A window of whose speech so much has no words is decoded again in halves.
_MIN_SKIPPED_FRAMES, _MAX_SKIPPED_SHARE = 3 * FRAMES_PER_SECOND, 0.4
# The defaults of `whisper.transcribe`. The log-probability is a mean over tokens.
_NO_SPEECH_THRESHOLD, _LOG_PROBABILITY_THRESHOLD = 0.6, -1.0


class HypothesisStatus(Enum):
    """Whether the audio bears out what Whisper wrote for a window."""

    GOOD = auto()
    NO_SPEECH = auto()
    HALLUCINATED = auto()


class WhisperRecogniser:
    """The `Recogniser` that runs a Whisper engine."""

    min_retry_frames = 25
    hears_noise_as_filler = False

    def __init__(self, engine: Engine, language: Language = ENGLISH) -> None:
        self._engine = engine.for_language(language)
        self.batch_size, self.language = engine.batch_size, language

    def transcribe(
        self, windows: Sequence[AudioWindow], *, check_language: bool = False
    ) -> list[WordTiming]:
        engine = self._engine
        hypotheses = engine.decode(windows, prompt_for(self.language))
        if check_language:
            check_english(windows, hypotheses, engine)
        pairs = zip(windows, hypotheses, strict=True)
        return [word for pair in pairs for word in verify_words(*pair, engine)]

    def revise(self, words: list[WordTiming]) -> list[WordTiming]:
        return words

    def time_script(self, window: AudioWindow, script: Sequence[WordTiming]) -> list[WordTiming]:
        """Make Whisper write the words, so that its attention places them."""
        forced = self._engine.force(window, [word.text for word in script])
        return time_words(window, *forced, self.language)


def _time_hypothesis(
    window: AudioWindow, hypothesis: Hypothesis, engine: Engine
) -> list[WordTiming]:
    written = split_words(hypothesis.tokens, engine.tokenizer)
    return time_words(window, hypothesis, written, engine.language)


def verify_words(window: AudioWindow, hypothesis: Hypothesis, engine: Engine) -> list[WordTiming]:
    """Return the hypothesis's words if the audio supports them, or else decode the window again."""
    words = _time_hypothesis(window, hypothesis, engine)
    language = engine.language
    status = classify_hypothesis(hypothesis, words, language)
    is_invented = status is HypothesisStatus.HALLUCINATED
    is_cut_short = status is HypothesisStatus.GOOD and _skips_speech(window, words, language)
    if (is_invented or is_cut_short) and len(window.frames) >= _MIN_SPLIT_FRAMES:
        return WhisperRecogniser(engine, language).transcribe(window.halves())
    if is_invented:
        (hypothesis,) = engine.decode([window], "")
        words = _time_hypothesis(window, hypothesis, engine)
    if classify_hypothesis(hypothesis, words, language) is not HypothesisStatus.GOOD:
        return []
    return [word for word in words if word.end > word.start]


def _skips_speech(window: AudioWindow, words: Sequence[WordTiming], language: Language) -> bool:
    """Whether Whisper passed over speech in a way that a second try at the rest wouldn't mend.

    Now and then it answers a whole paragraph with "My pleasure.", and would again. Or it passes
    over the first sentence, on which its first word is then laid and drawn out to the limit.
    """
    first = words[0]
    if first.end - first.start >= max_frames(first.text, language):
        return True
    skipped = outside_words(window.track, words)[window.frames[window.speech]]
    return bool(skipped.sum() >= max(_MIN_SKIPPED_FRAMES, _MAX_SKIPPED_SHARE * len(skipped)))


def classify_hypothesis(
    hypothesis: Hypothesis, words: Sequence[WordTiming], language: Language = ENGLISH
) -> HypothesisStatus:
    """Classify a hypothesis as speech, silence or a hallucination.

    Repetition in itself counts for nothing here: only whether there was time to say it.
    """
    if not words:
        return HypothesisStatus.NO_SPEECH
    if (
        hypothesis.no_speech > _NO_SPEECH_THRESHOLD
        and np.mean(hypothesis.log_probabilities) < _LOG_PROBABILITY_THRESHOLD
    ):
        return HypothesisStatus.NO_SPEECH
    lengths = [word.end - word.start for word in words]
    rushed = any(
        sum(lengths[i : i + _RUSH_WORDS]) < _RUSH_FRAMES
        for i in range(len(words) - _RUSH_WORDS + 1)
    )
    prompts = (prompt_for(language), live_prompt(language))
    prompted = {ngram for prompt in prompts for ngram in _ngrams(language.tokens(prompt))}
    leaked = _ngrams([word.text for word in words]) & prompted
    if rushed or leaked or not hypothesis.finished:
        return HypothesisStatus.HALLUCINATED
    return HypothesisStatus.GOOD


def _ngrams(texts: Sequence[str]) -> set[tuple[str, ...]]:
    plain = [ENGLISH.normalise(text) for text in texts]
    return {tuple(plain[i : i + _LEAK_WORDS]) for i in range(len(plain) - _LEAK_WORDS + 1)}
