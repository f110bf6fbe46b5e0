"""Puts together all that the finders, the visit's details and the user say of some words."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from clinic.core.sharing import Identifier
from clinic.languages import Language
from clinic.scoring.marking.vocabulary import without_accents
from clinic.sharing.finding.capitals import bare_word
from clinic.sharing.finding.dictation import find_dictated, find_read_back
from clinic.sharing.finding.names import find_introduced, find_names
from clinic.sharing.finding.particulars import find_particulars
from clinic.sharing.finding.talk import Found, Talk

Verdicts = Mapping[str, Identifier | None]
"""By `phrase_of`, what a user says that some words are. None means that they may stay."""

_LETTERS = re.compile(r"[^\W\d_]{2,}")
_NEAR_WORDS = 5  # A cut-off word this close to a name needs only its first letter.
_TELLING_LETTERS = 3


class Mention(NamedTuple):
    """One word of a name, or a whole number, date or address."""

    kind: Identifier
    phrase: str
    places: tuple[int, ...]


def phrase_of(texts: Iterable[str], language: Language) -> str:
    """Return what written words have in common with any other writing of them."""
    words = (bare_word(text, language) for text in texts)
    return " ".join(word for word in words if word and word not in language.fillers)


def name_parts(text: str) -> list[str]:
    """Split a text at everything but letters, and drop their case and accents."""
    return _LETTERS.findall(without_accents(text.casefold()))


def search(
    talk: Talk, known: Iterable[str], verdicts: Verdicts, harmless: Collection[int] = ()
) -> list[Mention]:
    """Find every identifier, in order.

    The `known` words are names wherever they stand. At the `harmless` places, a word is a name only
    if it is one elsewhere too.
    """
    kept = {phrase for phrase, kind in verdicts.items() if kind is None}
    added = list(_find_added(talk, verdicts))
    stated = {place: mention.kind for mention in added for place in mention.places}
    dictated, harmless_letters = find_dictated(talk)
    harmless = harmless_letters.union(harmless)
    names = {place: kind for place, kind in find_names(talk).items() if place not in harmless}
    people = find_introduced(talk, names)
    names = {p: kind for p, kind in (names | people).items() if talk.words[p] not in kept}

    # An everyday word, such as the "new" of New York, is a name only where it was found.
    everywhere = {
        part: kind
        for place, kind in (names | stated).items()
        if kind.is_name
        for part in name_parts(talk.words[place])
        if part not in talk.language.conversational
        if place in people or not talk.is_ordinary(part)
    }
    everywhere |= dict.fromkeys(known, Identifier.PERSON)
    names = _find_again(talk, everywhere, names) | names
    names = _find_cut_off(talk, names | stated) | names
    found = names | dictated | find_particulars(talk, names)
    found = find_read_back(talk, found) | found
    # Keeping a number or an address must not bring back a name within it.
    mentions = [each for each in _group(talk, found, stated) if each.phrase not in kept]
    covered = {place for mention in (*mentions, *added) for place in mention.places}
    mentions += [each for each in _group(talk, names, covered) if each.phrase not in kept]
    return sorted([*added, *mentions], key=lambda mention: mention.places)


def _find_added(talk: Talk, verdicts: Verdicts) -> Iterator[Mention]:
    """Find each saying of the phrases that a user added."""
    for phrase, kind in verdicts.items():
        wanted = phrase.split()
        for stream in talk.streams if kind else ():
            words = [talk.words[place] for place in stream]
            for n, word in enumerate(words):
                if kind and word == wanted[0] and words[n : n + len(wanted)] == wanted:
                    yield Mention(kind, phrase, tuple(stream[n : n + len(wanted)]))


def _find_again(talk: Talk, everywhere: Mapping[str, Identifier], names: Found) -> Found:
    """Find the other sayings of names, also in the plural or as part of a longer word."""
    with_capital = {talk.words[place]: kind for place, kind in names.items()}
    found: Found = {}
    for place, word in enumerate(talk.words):
        if talk.is_small(place):
            if word in everywhere and word in talk.cues.small_names:
                found[place] = everywhere[word]
            continue
        if talk.has_capital(place) and word in with_capital:
            found[place] = with_capital[word]
        for part in (*name_parts(talk.texts[place]), "".join(name_parts(word))):
            if kind := everywhere.get(part) or everywhere.get(part.removesuffix("s")):
                found[place] = kind
    return found


def _find_cut_off(talk: Talk, names: Found) -> Found:
    """Find the beginnings of names, such as "Marg-" beside "Margaret", with a hyphen or none."""
    whole = {talk.words[place]: kind for place, kind in names.items() if kind.is_name}
    found: Found = {}
    for place, word in enumerate(talk.words):
        start = word.rstrip("-")
        if start == word and (talk.is_small(place) or talk.is_ordinary(word)) and len(word) > 1:
            continue
        if len(start) >= _TELLING_LETTERS:
            candidates = whole
        elif start and not (start == word and talk.is_small(place)):
            near = range(place - _NEAR_WORDS, place + _NEAR_WORDS + 1)
            candidates = {talk.words[each]: names[each] for each in near if each in names}
        else:
            continue
        for name, kind in candidates.items():
            if name.startswith(start):
                found[place] = kind
    return found


def _group(talk: Talk, found: Found, taken: Iterable[int]) -> Iterator[Mention]:
    """Make mentions of the found words, without those at the `taken` places."""
    left = found.keys() - set(taken)
    for stream in talk.streams:
        for kind, run in groupby(stream, lambda place: found[place] if place in left else None):
            if kind is None:
                continue
            places = tuple(run)
            is_word_by_word = kind.is_name and any(len(talk.words[each]) > 1 for each in places)
            for own in [(place,) for place in places] if is_word_by_word else [places]:
                yield Mention(kind, " ".join(talk.words[place] for place in own), own)
