"""Finds the names of people, places and organisations, in any letter case."""

from collections.abc import Iterator, Sequence

from clinic.core.sharing import Identifier
from clinic.sharing.finding.recogniser import NameChances, load_recogniser
from clinic.sharing.finding.talk import Found, Talk

# The thresholds were chosen on SwNE's tuning calls. These are chances of a capital.
_MAY_BE_NAME = 0.03
"""From here on, a word in a text without capitals gets one before the recogniser reads it."""
_POSSIBLE_NAME = 0.08
_LIKELY_NAME = 0.3
"""A word needs this much to get one in a text whose other names have theirs."""
_SURE_NAME = 0.8
# These are chances from the recogniser.
_NOT_RULED_OUT = 0.02
_RECOGNISED = 0.5
_SURELY_RECOGNISED = 0.95
_CONTEXT_WORDS = 8  # On each side of a word with a capital.
_WINDOW_WORDS = 60
_NAMING_WORDS = 4  # In the longest phrase such as "my last name is".


def find_names(talk: Talk) -> Found:
    """Restore the capitals, ask the recogniser about each word that has one, and weigh both."""
    chances = _chances_of_capitals(talk)
    shown = [talk.language.without_stuttering(text).rstrip("-") or text for text in talk.texts]
    candidates, unmarked = [], set()
    for stream in talk.streams:
        has_capitals = _names_have_capitals(talk, stream, chances)
        for place in stream:
            gets_capital = chances[place] >= (_LIKELY_NAME if has_capitals else _MAY_BE_NAME)
            if gets_capital or talk.words[place] in talk.language.words.titles:
                shown[place] = _with_capital(shown[place])
            elif talk.words[place] in talk.language.words.first_person_subject:
                shown[place] = shown[place].upper()
            if (talk.has_capital(place) or gets_capital) and talk.may_name(place):
                candidates.append(place)
            if has_capitals and not talk.has_capital(place) and chances[place] < _SURE_NAME:
                unmarked.add(place)
    found = Found()
    for place, recognised in _recognise(talk, shown, sorted(candidates)):
        # A typist who gave other names their capitals may have slipped, but more often means a
        # drug or a mispronounced word.
        if place in unmarked and recognised.person + recognised.place < _SURELY_RECOGNISED:
            continue
        if _is_name(talk, place, chances[place], recognised):
            found[place] = _kind(recognised)
    return found


def find_introduced(talk: Talk, found: Found) -> Found:
    """Find the people that a title or "my name is" introduces, however ordinary their names."""
    cues, people = talk.cues, Found()
    seldom_names = cues.harmless | cues.eponyms
    for stream in talk.streams:
        words = [talk.words[place] for place in stream]
        for n, place in enumerate(stream):
            if not n or not (talk.may_name(place) or words[n] in seldom_names):
                continue
            before = stream[n - 1]
            is_unusual = talk.has_telling_capital(place) or not talk.is_ordinary(words[n])
            is_named = cues.naming.is_in(" ".join(words[max(n - _NAMING_WORDS, 0) : n]))
            follows_person = (found.get(before) or people.get(before)) is Identifier.PERSON
            if (
                words[n - 1] in cues.titles
                or (is_named and (is_unusual or talk.may_be_surname(place)))
                or (words[n - 1] in cues.weak_titles and is_unusual and talk.may_name(place))
                or (follows_person and talk.continues_name(before, place))
            ):
                people[place] = Identifier.PERSON
    return people


def _chances_of_capitals(talk: Talk) -> list[float]:
    turns = ([talk.words[place] for place in turn] for turn in talk.turns())
    return [chance for words in turns for chance in talk.capitals.chances(words)]


def _names_have_capitals(talk: Talk, stream: Sequence[int], chances: Sequence[float]) -> bool:
    """Say whether this speaker's words were written with capitals on the names."""
    inner = (place for place in stream if not talk.opens_sentence(place))
    sure = [place for place in inner if chances[place] >= _SURE_NAME]
    return any(map(talk.has_capital, stream)) and 2 * sum(map(talk.has_capital, sure)) >= len(sure)


def _with_capital(text: str) -> str:
    first = next((n for n, letter in enumerate(text) if letter.isalpha()), 0)
    return text[:first] + text[first : first + 1].upper() + text[first + 1 :]


def _recognise(
    talk: Talk, shown: Sequence[str], candidates: Sequence[int]
) -> Iterator[tuple[int, NameChances]]:
    """Yield what the recogniser says of each candidate. It reads only the words around them."""
    groups: list[list[int]] = []
    for place in candidates:
        is_close = groups and place - groups[-1][-1] <= 2 * _CONTEXT_WORDS
        if is_close and place - groups[-1][0] < _WINDOW_WORDS:
            groups[-1].append(place)
        else:
            groups.append([place])
    starts = [max(group[0] - _CONTEXT_WORDS, 0) for group in groups]
    windows = [
        tuple(shown[start : group[-1] + _CONTEXT_WORDS + 1])
        for start, group in zip(starts, groups, strict=True)
    ]
    recogniser = load_recogniser(talk.language.models.name_recogniser)
    for group, start, chances in zip(groups, starts, recogniser.read(windows), strict=True):
        for place in group:
            yield place, chances[place - start]


def _is_name(talk: Talk, place: int, chance_of_capital: float, recognised: NameChances) -> bool:
    if talk.words[place] in talk.cues.months or talk.is_small(place):
        return recognised.person >= _RECOGNISED
    if talk.has_telling_capital(place) or chance_of_capital >= _LIKELY_NAME:
        if recognised.identifying >= _NOT_RULED_OUT:
            return True
        # The recogniser sees no person in "a Kennedy film".
        word = talk.words[place]
        is_nationality = recognised.other >= _RECOGNISED and talk.cues.nationality.is_all_of(word)
        is_sure = talk.has_telling_capital(place) or chance_of_capital >= _SURE_NAME
        return is_sure and not (is_nationality or talk.is_ordinary(word))
    if chance_of_capital >= _POSSIBLE_NAME:
        return recognised.identifying >= _RECOGNISED
    is_written_so = talk.has_capital(place)
    return (recognised.identifying if is_written_so else recognised.person) >= _SURELY_RECOGNISED


def _kind(recognised: NameChances) -> Identifier:
    if recognised.identifying < _RECOGNISED:
        return Identifier.NAME
    kinds = (Identifier.PERSON, Identifier.PLACE, Identifier.ORGANISATION)
    return max(kinds, key=lambda kind: getattr(recognised, kind))
