"""The words around a language's names, numbers and dates."""

from functools import cache

from msgspec import Struct

from clinic.languages import Language
from clinic.languages.data import Pattern, WordList, read_data
from clinic.sharing.finding.capitals import FOLDER


class Cues(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of a language's file in models/names. English's explains each entry."""

    titles: WordList
    weak_titles: WordList
    naming: Pattern
    small_names: WordList
    streets: WordList
    sure_streets: WordList
    dwellings: WordList
    address_cues: WordList
    domains: WordList
    dot: WordList
    at: WordList
    zeros: WordList
    repeaters: WordList
    separators: WordList
    examples: Pattern
    spelling_alphabet: WordList
    spelled_in_tests: WordList
    number_cues: WordList
    months: WordList
    date_links: WordList
    birth_cues: WordList
    age_cues: WordList
    old_ages: WordList
    age_openers: WordList
    harmless: WordList
    eponyms: WordList
    drug: Pattern
    nationality: Pattern
    identifying_headings: WordList
    label_words: WordList


@cache
def cues_of(language: Language) -> Cues:
    return read_data(FOLDER / f"{language.code}.toml", Cues)
