"""Noticing speech in another language than the expected one, without taking an accent for it.

Whisper's language identification often names an accented speaker's first language. So it is
asked only when the English recogniser can make little of the speech, and both must agree.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from clinic.core.errors import InputError
from clinic.languages import ENGLISH, Language, find_language
from clinic.speech.recognisers.weights import locate
from clinic.speech.recognisers.whisper.prompt import PROMPT
from clinic.speech.windows import AudioWindow

if TYPE_CHECKING:
    from clinic.speech.recognisers.whisper.engine import Engine, Hypothesis

IDENTIFIER = "base"
ENGLISH_JUDGE = "small.en"
"""The English recogniser to ask where the one in use is multilingual."""
_LATIN = "la"  # Nobody converses in it. Whisper names it for aphasic jargon and medical terms.
_MIN_SPEECH_SECONDS = 2
# A window was understood if it has more than these, the latter as a mean over its tokens.
_MIN_TOKENS_PER_SECOND, _MIN_LOG_PROBABILITY = 1, -0.45
_MIN_UNDERSTOOD_SHARE = 0.5  # The share of the speech's duration that must be understood.
# For a refusal, the expected language must be under the first, and another over the second.
_MAX_EXPECTED_PROBABILITY, _MIN_OTHER_PROBABILITY = 0.1, 0.4


class OtherLanguageError(InputError):
    """The speech is clearly not in the language that was expected."""

    code = ""
    """Whisper's code for the language that it seems to be in."""
    probability = 0.0


class _Identified(NamedTuple):
    code: str
    probability: float

    @property
    def name(self) -> str:
        from whisper.tokenizer import LANGUAGES

        known = find_language(self.code)
        return known.name if known else str(LANGUAGES[self.code]).title()


def check_english(
    windows: Sequence[AudioWindow], hypotheses: Sequence[Hypothesis], engine: Engine
) -> None:
    """Raise `OtherLanguageError` if the speech is clearly not in the engine's language.

    `hypotheses` are what `engine` wrote for `windows`.
    """
    if engine.tokenizer.language is not None:
        check_language_by_sound(windows, engine, engine.language)
    elif _is_long_enough(windows) and not _is_mostly_understood(windows, hypotheses):
        _refuse(_identify_other(windows, load_identifier(), ENGLISH), ENGLISH)


def check_language_by_sound(
    windows: Sequence[AudioWindow],
    multilingual: Engine,
    expected: Language,
    *,
    is_judged: bool = False,
) -> None:
    """Raise `OtherLanguageError` if `multilingual` names another language than the expected one.

    A multilingual model writes or translates any language with confidence. So where English is
    expected, an English-only one must also fail to make it out, unless the speech `is_judged`
    already, by a recogniser that wrote mostly words which English lacks.
    """
    if not _is_long_enough(windows):
        return
    other = _identify_other(windows, multilingual, expected)
    if other and expected is ENGLISH and not is_judged:
        english = load_whisper(locate(ENGLISH_JUDGE))
        first = windows[: english.batch_size]
        if _is_mostly_understood(first, english.decode(first, PROMPT)):
            return
    _refuse(other, expected)


def _is_long_enough(windows: Sequence[AudioWindow]) -> bool:
    return sum(window.speech_seconds for window in windows) >= _MIN_SPEECH_SECONDS


def _refuse(other: _Identified | None, expected: Language) -> None:
    if other:
        error = OtherLanguageError(f"the speech seems to be {other.name}, not {expected.name}")
        error.code, error.probability = other
        raise error


def load_whisper(folder: Path) -> Engine:
    """Load a Whisper. Its package is imported only now, as most recordings never need it."""
    from clinic.speech.recognisers.whisper.engine import Engine
    from clinic.speech.recognisers.whisper.weights import Weights

    return Engine(Weights.load(folder))


@cache
def load_identifier() -> Engine:
    """Load the multilingual Whisper that identifies languages."""
    return load_whisper(locate(IDENTIFIER))


def language_probabilities(windows: Sequence[AudioWindow], multilingual: Engine) -> Counter[str]:
    """Average each language code's probability over the windows, weighted by their speech."""
    probabilities, durations = Counter[str](), [int(window.speech.sum()) for window in windows]
    for window, frames in zip(windows, durations, strict=True):
        languages = multilingual.languages(window)
        probabilities.update({code: p * frames / sum(durations) for code, p in languages.items()})
    return probabilities


def identify_other_language(
    windows: Sequence[AudioWindow], multilingual: Engine, expected: Language
) -> str | None:
    """Return the language's name if it is clearly not the expected one, and otherwise None."""
    other = _identify_other(windows, multilingual, expected)
    return other.name if other else None


def _identify_other(
    windows: Sequence[AudioWindow], multilingual: Engine, expected: Language
) -> _Identified | None:
    probabilities = language_probabilities(windows, multilingual)
    code, probability = probabilities.most_common(1)[0]
    if code == _LATIN:
        return None
    is_unlikely = probabilities[expected.code] < _MAX_EXPECTED_PROBABILITY
    if is_unlikely and probability > _MIN_OTHER_PROBABILITY:
        return _Identified(code, probability)
    return None


def _is_mostly_understood(windows: Sequence[AudioWindow], hypotheses: Sequence[Hypothesis]) -> bool:
    durations = [window.speech_seconds for window in windows]
    understood = [_was_understood(*pair) for pair in zip(hypotheses, durations, strict=True)]
    return fmean(understood, weights=durations) >= _MIN_UNDERSTOOD_SHARE


def _was_understood(hypothesis: Hypothesis, speech_seconds: float) -> bool:
    return (
        hypothesis.finished
        and len(hypothesis.tokens) > _MIN_TOKENS_PER_SECOND * speech_seconds
        and fmean(hypothesis.log_probabilities) > _MIN_LOG_PROBABILITY
    )
