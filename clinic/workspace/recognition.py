"""The recogniser and the clinic's own words that a workspace's recordings are heard with."""

from dataclasses import dataclass, replace

import msgspec

from clinic.core.errors import InputError
from clinic.core.options import Options
from clinic.core.recipe import Component
from clinic.workspace.store import Workspace

_CURRENT, _PREVIOUS = "recognition", "previous recognition"


@dataclass(frozen=True)
class RecognitionSettings:
    """How new recordings are heard."""

    uses_whisper: bool = False
    words: tuple[str, ...] = ()
    """The clinic's own words, as they were typed. Only Parakeet can favour them."""


def load_settings(workspace: Workspace) -> RecognitionSettings:
    return _decode(workspace.setting(_CURRENT))


def previous_settings(workspace: Workspace) -> RecognitionSettings | None:
    """Return the settings that the last change replaced, if there has been one."""
    stored = workspace.setting(_PREVIOUS)
    return _decode(stored) if stored else None


def save_settings(
    workspace: Workspace, seen: RecognitionSettings, wanted: RecognitionSettings
) -> None:
    """Replace the settings that the user had `seen`, unless another tab has changed them."""
    from clinic.speech.recognisers.vocabulary import list_terms

    list_terms(wanted.words)  # This refuses a list that no recording could be heard with.
    with workspace.changing_files():
        current = load_settings(workspace)
        if current == wanted:
            return
        if current != seen:
            raise InputError(
                "these settings were changed in another tab; please look at them again"
            )
        workspace.set_setting(_PREVIOUS, _encode(current))
        workspace.set_setting(_CURRENT, _encode(wanted))


def choose_recogniser(workspace: Workspace, options: Options, earlier: Component | None) -> Options:
    """Add the recogniser and the words for a recording to `options`.

    One that an `earlier` recogniser heard keeps that, with the words it had, where they are known.
    """
    from clinic.speech.recognisers.weights import MODEL_NAMES, WHISPER

    if earlier and earlier.name in MODEL_NAMES:
        words = _decode(workspace.setting(_name_of_words(earlier))).words
        return replace(options, asr_model=earlier.name, vocabulary=words)
    settings = load_settings(workspace)
    if settings.uses_whisper:
        return replace(options, asr_model=WHISPER)
    return replace(options, vocabulary=settings.words)


def remember_words(workspace: Workspace, options: Options, used: Component | None) -> None:
    """Keep the words that a recogniser favoured, under its checksum, which covers them."""
    if used and "+" in used.checksum:
        settings = RecognitionSettings(words=tuple(options.vocabulary))
        workspace.set_setting(_name_of_words(used), _encode(settings))


def _name_of_words(recogniser: Component) -> str:
    return f"words of {recogniser}"


def _encode(settings: RecognitionSettings) -> str:
    return msgspec.json.encode(settings).decode()


def _decode(stored: str) -> RecognitionSettings:
    return msgspec.json.decode(stored or "{}", type=RecognitionSettings)
