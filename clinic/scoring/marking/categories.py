"""The categories that clinic knows, and their members."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import msgspec

from clinic.languages import ENGLISH, Language
from clinic.scoring.marking.vocabulary import vocabulary_of, without_accents


class Coverage(StrEnum):
    """What follows when an answer is not among a category's listed members."""

    FULL = "full"
    """It is an error."""
    PARTIAL = "partial"
    """It is credited, but a person has to check it."""
    OPEN = "open"
    """As `PARTIAL`, but a word that no dictionary has is taken on trust, as a brand or a dish."""


class Member(msgspec.Struct, frozen=True, array_like=True):
    name: str
    """The same for all its synonyms: "hippopotamus" for "hippo" too."""
    is_everyday: bool = False
    is_mythical: bool = False
    is_ambiguous: bool = False
    """The name is rare in this sense, and commoner in another: a scooter is also a duck."""
    kinds: tuple[str, ...] = ()
    """The members that it is a kind of: "fish" for the salmon."""
    groups: tuple[str, ...] = ()
    """Its subcategories, such as "farm", by which answers form clusters."""
    has_space: bool = False
    """The name by which it was found is written as several words."""


class MemberTable(msgspec.Struct, frozen=True):
    """A category as it is stored."""

    coverage: Coverage
    members: Mapping[str, Member]
    """By the `name_key` of each of their names, and of those names' plurals."""
    related: frozenset[str] = frozenset()
    """The common words that an examiner might credit, although they are not listed."""


@dataclass(frozen=True)
class Category:
    language: Language
    coverage: Coverage
    members: Mapping[str, Member]
    related: frozenset[str] = frozenset()

    def member(self, words: Sequence[str]) -> Member | None:
        """Return the member that these normalised words name, in the singular or the plural."""
        *first, last = words
        forms = (last, vocabulary_of(self.language).singular(last.removesuffix("'s")))
        keys = (name_key("".join([*first, form])) for form in forms)
        found = [self.members[key] for key in keys if key in self.members]
        # WordNet has "oxen" as a name of its own.
        return max(found, key=lambda member: member.is_everyday, default=None)


def name_key(name: str) -> str:
    """Reduce a name to its letters, so that "polar bear" and "polarbear" are one."""
    return re.sub(r"[\s'-]", "", without_accents(name))


@cache
def _load_cues(language: Language) -> dict[str, str]:
    return msgspec.json.decode(vocabulary_of(language).read_table("cues.json"), type=dict[str, str])


def category_names(language: Language = ENGLISH) -> list[str]:
    """List the categories that have listed members."""
    return list(dict.fromkeys(_load_cues(language).values()))


def category_named(cue: str, language: Language = ENGLISH) -> str | None:
    """Return the known category that a free cue asks for: "vegetables" for "Veg".

    A cue that narrows a category ("farm animals") or names two of them has none.
    """
    cues, padding = _load_cues(language), vocabulary_of(language).phrases.cue_padding
    words = filter(None, map(language.normalise, re.split(r"[\s_/]", cue)))
    named = {cues.get(word) for word in words if word not in padding}
    return named.pop() if len(named) == 1 else None


@cache
def load_category(name: str | None, language: Language = ENGLISH) -> Category:
    """Load one of `category_names`. For None, return a category with no listed members."""
    if name is None:
        return Category(language, Coverage.PARTIAL, {})
    stored = vocabulary_of(language).read_table(f"members/{name}.json")
    table = msgspec.json.decode(stored, type=MemberTable)
    return Category(language, table.coverage, table.members, table.related)
