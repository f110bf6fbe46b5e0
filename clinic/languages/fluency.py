"""The words by which a fluency test is named and marked, in languages other than English."""

import re
from functools import cache, cached_property

from msgspec import Struct

from clinic.languages.data import WordList, read_data
from clinic.languages.language import Language

_NO_WORDS = WordList()


class FluencyWords(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """The contents of a language's fluency.toml."""

    animals_names: WordList = _NO_WORDS
    """What a task's name calls the category, as "Tiere" does."""
    letter_names: WordList = _NO_WORDS
    """The word for a letter, as in "lettre P"."""
    name_padding: WordList = _NO_WORDS
    """Words that may stand beside those in a task's name."""
    lead_ins: WordList = _NO_WORDS
    """Words that may lead up to an answer without making it talk, as in "und dann ein Zebra"."""
    stops: tuple[str, ...] = ()
    """The phrases with which an examiner ends the test."""
    not_stops: tuple[str, ...] = ()
    kinds: WordList = _NO_WORDS
    """The animals that are a kind of others, such as the bird."""
    animals: WordList = _NO_WORDS
    """Each animal's names, with "/" between them and "_" for a space."""

    @cached_property
    def members(self) -> dict[str, str]:
        """Each animal's first name, by each of its names without spaces or hyphens."""
        entries = (entry.split("/") for entry in self.animals)
        return {joined(name): names[0].replace("_", " ") for names in entries for name in names}

    def cue_named(self, name: str) -> str | None:
        """Return "animals" or a capital letter, if that is all that a task's name says."""
        words = re.findall(r"[^\W_]+", name.casefold())
        if self.letter_names.intersection(words) and len(words[-1]) == 1:
            rest = set(words[:-1]) - self.letter_names - self.name_padding
            return None if rest or not words[-1].isalpha() else words[-1].upper()
        rest = set(words) - self.name_padding
        return "animals" if rest and rest <= self.animals_names else None


def joined(name: str) -> str:
    """Reduce a name to its letters, so that "oso polar" and "oso-polar" are one."""
    return re.sub(r"[\s_'-]", "", name)


@cache
def fluency_words(language: Language) -> FluencyWords:
    """Read a language's lists. It need not have any."""
    return read_data(language.folder / "fluency.toml", FluencyWords)
