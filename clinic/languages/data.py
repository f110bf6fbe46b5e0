"""The contents of a language's data files. Whatever a file leaves out is empty."""

import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from clinic.core.errors import ModelError

_Section = TypeVar("_Section")


class WordList(frozenset[str]):
    """Normalised words, which a data file gives as one string with spaces between them."""

    def count_in(self, words: Iterable[str]) -> int:
        """Count how many of these normalised words are in the list."""
        return sum(word in self for word in words)


class Pattern:
    """A regular expression that is compiled on first use. An empty one matches nothing."""

    def __init__(self, source: str = "") -> None:
        self.source = source

    def __bool__(self) -> bool:
        return bool(self.source)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source or "(?!)")

    def is_in(self, text: str) -> bool:
        return self.regex.search(text) is not None

    def is_all_of(self, text: str) -> bool:
        return self.regex.fullmatch(text) is not None

    def remove(self, text: str) -> str:
        return self.regex.sub("", text)


_NO_WORDS, _NO_PATTERN = WordList(), Pattern()


class WordLists(Struct, frozen=True, forbid_unknown_fields=True):
    """The lists of words.toml. English's file explains each one."""

    function: WordList = _NO_WORDS
    acknowledgements: WordList = _NO_WORDS
    replies: WordList = _NO_WORDS
    light: WordList = _NO_WORDS
    first_person: WordList = _NO_WORDS
    first_person_subject: WordList = _NO_WORDS
    second_person: WordList = _NO_WORDS
    third_person: WordList = _NO_WORDS
    third_person_subject: WordList = _NO_WORDS
    parents: WordList = _NO_WORDS
    interviewing: WordList = _NO_WORDS
    question_words: WordList = _NO_WORDS
    question_openers: WordList = _NO_WORDS
    inverted_verbs: WordList = _NO_WORDS
    sentence_openers: WordList = _NO_WORDS
    answer_openers: WordList = _NO_WORDS
    titles: WordList = _NO_WORDS
    determiners: WordList = _NO_WORDS
    never_last: WordList = _NO_WORDS
    rarely_last: WordList = _NO_WORDS
    articles: WordList = _NO_WORDS
    auxiliaries: WordList = _NO_WORDS
    negations: WordList = _NO_WORDS


class PhrasePatterns(Struct, frozen=True, forbid_unknown_fields=True):
    """The patterns of phrases.toml, which are matched against normalised words and spaces."""

    word_search: Pattern = _NO_PATTERN
    word_is_lost: Pattern = _NO_PATTERN
    empty_word: Pattern = _NO_PATTERN
    opens_not_knowing: Pattern = _NO_PATTERN
    only_not_knowing: Pattern = _NO_PATTERN
    encouragement: Pattern = _NO_PATTERN
    request: Pattern = _NO_PATTERN
    for_a_companion: Pattern = _NO_PATTERN
    about_the_listener: Pattern = _NO_PATTERN
    test_instruction: Pattern = _NO_PATTERN
    aside: Pattern = _NO_PATTERN
    clitic: Pattern = _NO_PATTERN


class ModelNames(Struct, frozen=True, forbid_unknown_fields=True):
    """The names of a language's own models. A language may have none of them."""

    taggers: tuple[str, ...] = ()
    """The default comes first."""
    taggers_predict_words: bool = False
    """Whether the taggers have a language model, which gives each word's surprisal."""
    recogniser: str = ""
    reference: str = ""
    """The folder in models/ that has a reference group for each of the taggers."""
    test_finder: str = ""
    clarification: str = ""
    """The folder in models/ that has a model of requests for clarification."""
    lemmatiser: str = ""
    """The code by which simplemma knows the language."""
    name_recogniser: str = ""
    """Its repository on the hub. It needs the language's files in models/names too."""

    @property
    def tagger(self) -> str:
        """The default tagger's name, or "" if there is none."""
        return self.taggers[0] if self.taggers else ""


class Spelling(Struct, frozen=True, forbid_unknown_fields=True):
    """How the language is written down. English's language.toml explains each setting."""

    capitalises_nouns: bool = False
    """As German does, so that a capital shows no name."""
    characters: Pattern = _NO_PATTERN
    """Those of a script without letters, such as Chinese."""
    not_fillers: WordList = _NO_WORDS
    vowel: Pattern = _NO_PATTERN
    silent_letters: Pattern = _NO_PATTERN
    extra_syllable: Pattern = _NO_PATTERN
    syllables_per_digit: float = 1
    prefixes: WordList = _NO_WORDS
    letter_compounds: WordList = _NO_WORDS
    typed_prolongation: Pattern = _NO_PATTERN
    long_sound: Pattern = _NO_PATTERN
    participle: Pattern = _NO_PATTERN
    verb_endings: tuple[str, ...] = ()


class NumberStyle(Struct, frozen=True, forbid_unknown_fields=True):
    """How numbers are written and said. English's language.toml explains each setting."""

    num2words: str = ""
    digits: str = ""
    """The character for each of 0 to 9, where num2words lacks the language."""
    written: Pattern = Pattern(r"(?P<whole>\d+)")
    decimal_point: str = ""
    percent: str = ""
    """What is said for % after a number, with underscores for spaces."""
    unsaid: WordList = _NO_WORDS
    years: tuple[int, int] = (0, 0)
    cardinals: dict[str, int] = {}
    others: WordList = _NO_WORDS


class LanguageSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of language.toml."""

    name: str
    iso_639_3: str
    other_names: WordList = _NO_WORDS
    """What else files and sheets call it, in lower case."""
    fillers: dict[str, Pattern] = {}
    spelling: Spelling = Spelling()
    numbers: NumberStyle = NumberStyle()
    models: ModelNames = ModelNames()
    parts_of_speech: dict[str, str] = {}


def read_data(path: Path, kind: type[_Section]) -> _Section:
    """Read and check one of a language's files. An absent file counts as an empty one."""
    try:
        table = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
        return msgspec.convert(_expand_parts(table), kind, dec_hook=_from_string)
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: {error}") from error


def _expand_parts(table: dict[str, Any]) -> dict[str, Any]:
    """Put each entry of the table `parts` wherever a pattern names it, as in "<hedges>"."""
    for name, part in table.pop("parts", {}).items():
        table = {key: source.replace(f"<{name}>", part) for key, source in table.items()}
    return table


def _from_string(kind: type, text: object) -> WordList | Pattern:
    if not isinstance(text, str):
        raise TypeError("Expected a string")
    # A long pattern is wrapped, and its line breaks mean nothing.
    return WordList(text.split()) if kind is WordList else Pattern(text.replace("\n", ""))
