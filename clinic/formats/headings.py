"""The one table of the words by which files name people, columns and tiers: headings.toml."""

from pathlib import Path

from msgspec import Struct

from clinic.languages.data import Pattern, WordList, read_data


class RoleWords(Struct, frozen=True):
    patients: WordList
    clinicians: WordList
    companions: WordList
    speakers: WordList
    weak: WordList
    titles: WordList
    qualifiers: WordList
    name_particles: WordList


class SheetHeadings(Struct, frozen=True):
    people: str
    person_endings: str
    fields: dict[str, str]


class TierWords(Struct, frozen=True):
    annotation: Pattern
    words: Pattern
    utterances: Pattern
    speakers: Pattern
    codes: WordList


class CoverWords(Struct, frozen=True):
    fields: Pattern


class Headings(Struct, frozen=True):
    """The sections of headings.toml, which explains each entry."""

    roles: RoleWords
    table: dict[str, Pattern]
    sheet: SheetHeadings
    tiers: TierWords
    cover: CoverWords


HEADINGS = read_data(Path(__file__).with_suffix(".toml"), Headings)
ROLES = HEADINGS.roles
