"""How each recogniser reads the newest speech, after the last settled words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from rapidfuzz.distance import Levenshtein

from clinic.core.progress import Progress
from clinic.languages import ENGLISH, Language
from clinic.pipeline.live.sizes import FIRST_SIZE, EngineSelector
from clinic.speech.activity import Track
from clinic.speech.recognisers.loading import load_network
from clinic.speech.recognisers.parakeet.recogniser import ParakeetNetwork, ParakeetRecogniser
from clinic.speech.recognisers.recogniser import find_wordless_speech
from clinic.speech.recognisers.timing import WordTiming, time_words
from clinic.speech.recognisers.weights import LIVE_MODELS, choose_model, locate
from clinic.speech.recognisers.whisper.engine import Engine
from clinic.speech.recognisers.whisper.language import check_english
from clinic.speech.recognisers.whisper.prompt import live_prompt
from clinic.speech.recognisers.whisper.recogniser import (
    HypothesisStatus,
    classify_hypothesis,
    verify_words,
)
from clinic.speech.recognisers.whisper.words import split_words
from clinic.speech.transcribe import fetch_models
from clinic.speech.windows import AudioWindow, frames_with_margins

_SKIPPED_FRAMES = 60  # So much speech without words is decoded again, without context.
_TAIL_FRAMES = 40
_FRAMES_PER_EDIT = 15  # A time that is so far out counts as much as a word that differs.


class Reader(Protocol):
    """A recogniser in live use. None makes much of a scrap alone, so each is given a context."""

    language: Language
    name: str
    """The model in use."""

    def check_language(self, window: AudioWindow) -> None:
        """Raise `InputError` if the window is clearly in another language."""

    def read(
        self, window: AudioWindow, context: Sequence[WordTiming], unsettled: Track
    ) -> list[WordTiming]:
        """Return the words that follow `context`, with which the window begins.

        `unsettled` is the window's track with only the speech that follows those words.
        """


def load_reader(asked: str | Path | None, language: Language, progress: Progress) -> Reader:
    """Load the model that was asked for, or else the best for live use in this language.

    For English that is Whisper, which keeps more repeats than Parakeet does on so little sound.
    """
    if not asked and language is ENGLISH:
        fetch_models(FIRST_SIZE, progress)
        for name in LIVE_MODELS:
            locate(name, progress)
        return AdaptingReader()
    model = choose_model(asked, language)
    network, name = load_network(fetch_models(model, progress)), Path(model).name
    if isinstance(network, ParakeetNetwork):
        return ParakeetReader(ParakeetRecogniser(network, language=language), name)
    return WhisperReader(network.for_language(language), name)


class ParakeetReader:
    """Reads the whole window, and leaves out the words that are the context's."""

    def __init__(self, recogniser: ParakeetRecogniser, name: str) -> None:
        self._recogniser, self.language, self.name = recogniser, recogniser.language, name

    def check_language(self, window: AudioWindow) -> None:
        self._recogniser.transcribe([window], check_language=True)

    def read(
        self, window: AudioWindow, context: Sequence[WordTiming], unsettled: Track
    ) -> list[WordTiming]:
        # Unless it hears the silence that follows, Parakeet guesses how the sentence goes on.
        end = window.frames[-1] + 1
        silence = np.arange(end, min(end + _TAIL_FRAMES, len(window.track.speech)))
        longer = AudioWindow(window.track, np.append(window.frames, silence))
        heard = self._recogniser.revise(self._recogniser.transcribe([longer]))
        new = heard[count_repeated(context, heard, self.language) :]
        words = self._recogniser.time_script(AudioWindow(unsettled, window.frames), new)
        return [word for word in words if word.end > word.start]


def count_repeated(
    context: Sequence[WordTiming], heard: Sequence[WordTiming], language: Language
) -> int:
    """Count the first of the `heard` words that are `context` over again.

    A second hearing may differ a little in both words and times, and neither alone can tell a
    word that was heard twice from one that was said twice.
    """
    if not context:
        return 0
    before, now = ([language.normalise(word.text) for word in own] for own in (context, heard))
    ends = [context[0].start, *(word.end for word in heard)]

    def cost(count: int) -> float:
        edits = Levenshtein.distance(before, now[:count])
        return edits + abs(ends[count] - context[-1].end) / _FRAMES_PER_EDIT

    return min(range(len(ends)), key=cost)


class WhisperReader:
    """Makes Whisper write the context over its own sound, and go on from there."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine, self.language, self.name = engine, engine.language, name
        self._prompt = live_prompt(engine.language)

    def check_language(self, window: AudioWindow) -> None:
        check_english([window], self._engine.decode([window], self._prompt), self._engine)

    def read(
        self, window: AudioWindow, context: Sequence[WordTiming], unsettled: Track
    ) -> list[WordTiming]:
        engine, language = self._engine, self.language
        waiting = frames_with_margins(unsettled.speech, unsettled.speech | ~window.track.speech)
        said = f" {language.join([word.text for word in context])}" if context else ""
        (hypothesis,) = engine.decode([window], self._prompt, said, len(waiting))
        given = len(engine.tokenizer.encode(said, disallowed_special=()))
        written = split_words(hypothesis.tokens, engine.tokenizer)
        written = [(text, positions) for text, positions in written if positions[0] >= given]
        # The first new word often attends to the end of the last, whose sound is taken.
        words = time_words(AudioWindow(unsettled, window.frames), hypothesis, written, language)
        is_good = classify_hypothesis(hypothesis, words, language) is HypothesisStatus.GOOD
        words = [word for word in words if is_good and word.end > word.start]
        if (missed := _longest_wordless(unsettled, words)) < _SKIPPED_FRAMES:
            return words
        # The settled words can lead Whisper to stop early, or into a loop.
        alone = AudioWindow(unsettled, waiting)
        (hypothesis,) = engine.decode([alone], self._prompt)
        again = verify_words(alone, hypothesis, engine)
        return again if _longest_wordless(unsettled, again) < missed else words


class AdaptingReader(WhisperReader):
    """Reads with the largest English Whisper that keeps up."""

    def __init__(self) -> None:
        self._sizes = EngineSelector()
        super().__init__(self._sizes.engine, self._sizes.name)

    def read(
        self, window: AudioWindow, context: Sequence[WordTiming], unsettled: Track
    ) -> list[WordTiming]:
        words = super().read(window, context, unsettled)
        self._sizes.adapt()
        self._engine, self.name = self._sizes.engine, self._sizes.name
        return words


def _longest_wordless(track: Track, words: Sequence[WordTiming]) -> int:
    """Measure the longest stretch of speech that has none of these words, in frames."""
    return max((end - start for start, end in find_wordless_speech(track, words)), default=0)
