"""The sound of a shared visit: that of its shared words, and silence everywhere else."""

import io
import wave
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from clinic.core.analysis import Analysis
from clinic.core.lexicon import is_unintelligible, is_word, normalise
from clinic.core.transcript import Span, Word
from clinic.formats.inputs import SoundFiles
from clinic.sharing.wording import Wording

_HEARD_MARGIN_S = 0.25  # Around a shared word, which keeps its edges and the short pauses.
_SILENCED_MARGIN_S = 0.25  # Around a replaced word, whose times may be that far out.
_SILENCED_PAUSES_S = 0.75  # So near a replaced word, a seeming pause may be its drawn-out end.


def silenced_wav(analysis: Analysis, wording: Wording, recording: SoundFiles) -> bytes:
    """Write the recording as mono WAV on the words' own clock, with none of its metadata.

    Speech that the transcript lacks may hold a name, so only the shared words' times are heard.
    """
    from clinic.speech.audio import SAMPLE_RATE
    from clinic.speech.visit_sound import read_sound

    samples = read_sound(recording).mixed()

    def around(span: Span, margin_s: float) -> slice:
        times = np.array([span.start - margin_s, span.end + margin_s])
        return slice(*np.clip(times * SAMPLE_RATE, 0, len(samples)).astype(int))

    is_heard, is_in_word = np.zeros((2, len(samples)), bool)
    for position, word in enumerate(analysis.version.speech.words):
        if word.around and is_word(word.text) and position not in wording.replaced:
            is_heard[around(word.around, _HEARD_MARGIN_S)] = True
            is_in_word[around(word.around, 0)] = True
    for span in _spans_to_silence(analysis, wording):
        nearby = around(span, _SILENCED_PAUSES_S)
        is_heard[nearby] &= is_in_word[nearby]
        is_heard[around(span, _SILENCED_MARGIN_S)] = False
    content = io.BytesIO()
    with wave.open(content, "wb") as sound:
        sound.setparams((1, samples.itemsize, SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes((samples * is_heard).tobytes())
    return content.getvalue()


def _spans_to_silence(analysis: Analysis, wording: Wording) -> Iterator[Span]:
    """Yield the times of the replaced, the unintelligible and the corrected-away words."""
    speech = analysis.version.speech
    yield from speech.unintelligible
    for position, word in enumerate(speech.words):
        if position in wording.replaced or is_unintelligible(word.text):
            yield _widest_span(speech.words, position)
    present = {word.id: normalise(word.text) for word in speech.words}
    first_words = (analysis.unedited or analysis).version.speech.words
    for position, word in enumerate(first_words):
        if present.get(word.id) != normalise(word.text):
            yield _widest_span(first_words, position)


def _widest_span(words: Sequence[Word], position: int) -> Span:
    """Return a word's time, or without one all that lies between its speaker's timed words."""
    word = words[position]
    if word.around:
        return word.around
    before, after = (
        next((own.around for own in side if own.around and own.speaker == word.speaker), None)
        for side in (words[position::-1], words[position:])
    )
    start, end = before.end if before else 0, after.start if after else inf
    return Span(min(start, end), max(start, end))
