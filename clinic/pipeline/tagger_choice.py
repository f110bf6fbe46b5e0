"""Which tagger reads a visit, given the user's choice and the visit's language."""

from pathlib import Path

from msgspec import Struct, json

from clinic.core.errors import InputError, ModelError
from clinic.core.remedies import Remedy
from clinic.languages import ENGLISH, Language, get_language
from clinic.system.files import TAGGER_SETTINGS, tagger_folder


class _NamedLanguage(Struct):
    """The one field of a tagger's settings that can be read without loading its network."""

    language: str = ENGLISH.code


def choose_tagger(asked: str | Path, language: Language) -> str | Path | None:
    """Return the name or folder of the tagger for a language, or None if it has no tagger.

    The tagger that was asked for reads only its own language. Any other language gets its default,
    so that one batch can hold several.
    """
    if asked in language.models.taggers:
        return asked
    own = _language_of(asked)
    if not own.models.tagger:
        raise InputError(f"tagger {asked} is for {own.name}, in which no repairs are measured")
    if own is language:
        return asked
    return language.models.tagger or None


def _language_of(tagger: str | Path) -> Language:
    folder = tagger_folder(tagger)
    try:
        settings = json.decode((folder / TAGGER_SETTINGS).read_bytes(), type=_NamedLanguage)
    except (OSError, ValueError) as error:
        raise ModelError(f"{folder}: not a tagger", Remedy.TRAIN_TAGGER) from error
    return get_language(settings.language)
