"""Each language's rules for putting a recogniser's writing into clinic's form."""

from functools import cache

from msgspec import Struct

from clinic.languages import Language
from clinic.languages.data import Pattern, WordList, read_data

_NO_WORDS, _NO_PATTERN = WordList(), Pattern()


class WritingConventions(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of a language's recognition.toml. English's file explains each entry."""

    letters: str = r"\w"
    short_words: WordList = _NO_WORDS
    onset: Pattern = _NO_PATTERN
    before_a_letter: WordList = _NO_WORDS
    named_letters: WordList = _NO_WORDS
    capitalised: WordList = _NO_WORDS
    like_a_filler: Pattern = _NO_PATTERN
    misspelt_fillers: dict[str, Pattern] = {}
    old_spellings: dict[str, str] = {}
    prompt: str = ""
    """Speech with fillers and repeats, in whose style Whisper goes on. prompt.py has English's."""


@cache
def conventions_of(language: Language) -> WritingConventions:
    """Read a language's conventions. It need not have any."""
    return read_data(language.folder / "recognition.toml", WritingConventions)


def is_known(text: str, language: Language) -> bool:
    """Say whether the language's dictionary has a written word, or each of its hyphenated parts.

    In a language without a dictionary every word counts as known.
    """
    if not language.dictionary:
        return not language.has_word_list or language.knows(text)
    parts = language.normalise(text).removesuffix("'s").split("-")
    return all(len(part) <= 2 or language.pronunciations(part) for part in parts)
