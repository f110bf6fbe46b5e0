"""What clinic knows of each language that it can analyse. Each is a folder of data."""

from clinic.languages.language import (
    ENGLISH,
    Language,
    all_languages,
    find_language,
    get_language,
    language_codes,
)

__all__ = [
    "ENGLISH",
    "Language",
    "all_languages",
    "find_language",
    "get_language",
    "language_codes",
]
