"""Finds dates, ages over 89, and postal and e-mail addresses."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from clinic.core.sharing import Identifier
from clinic.sharing.finding.dictation import is_number, runs_of, trimmed
from clinic.sharing.finding.talk import Found, Talk

OLDEST_AGE = 90
"""All ages from here on are shared as this one, since so few people reach them."""
_AGES = range(OLDEST_AGE, 121)
_CUE_WORDS = 12  # How far back "born" or "address" may have been said.
_CUE_WORDS_AFTER = 3
_STREET_NAME_WORDS = 3
_MAIL_WORDS = 6  # From the "at" of an e-mail address to its last dot.
_WRITTEN_DATE = re.compile(r"\d{1,4}([-/.])(\d\d?|[^\W\d_]{3,9})\1\d{2,4}")
_WRITTEN_ADDRESS = re.compile(r"\w@\w|://|www\.|\w\w\.(com|org|net|edu|gov|co|uk)\b", re.IGNORECASE)


def find_particulars(talk: Talk, names: Found) -> Found:
    found: Found = {}
    for stream in talk.streams:
        found |= dict.fromkeys(_find_old_ages(talk, stream), Identifier.AGE)
        found |= dict.fromkeys(_find_dates(talk, stream), Identifier.DATE)
        found |= dict.fromkeys(_find_streets(talk, stream, names), Identifier.ADDRESS)
        found |= dict.fromkeys(_find_mail(talk, stream), Identifier.ADDRESS)
    return found


def _find_dates(talk: Talk, stream: Sequence[int]) -> Iterator[int]:
    """Find each month with a number beside it, and any month or year near "born".

    Today's date, said in a test of orientation, would give away the shift of all the others.
    """
    cues = talk.cues
    numbers = {place for place in stream if is_number(talk, place)}
    ones = {place for place in numbers if _first_value(talk, place) == 1}
    months = {
        place
        for place in stream
        if talk.words[place] in cues.months
        # "One may" is no date.
        if not talk.is_small(place) or talk.has_telling_capital(place) or place - 1 not in ones
    }
    link_words = cues.date_links | cues.zeros
    links = {place for place in stream if talk.words[place] in link_words}
    parts = numbers | months
    for run in runs_of(talk, stream, (parts | links).__contains__):
        own = trimmed(run, parts.__contains__)
        if ones.issuperset(own):
            continue
        is_birth = talk.is_near(cues.birth_cues, own[0], _CUE_WORDS, len(own) + _CUE_WORDS_AFTER)
        if is_birth or not (numbers.isdisjoint(own) or months.isdisjoint(own)):
            yield from (place for place in own if talk.words[place] not in cues.date_links)
    yield from (place for place in stream if _WRITTEN_DATE.search(talk.texts[place]))


def _find_old_ages(talk: Talk, stream: Sequence[int]) -> Iterator[int]:
    cues = talk.cues
    numbers = {place for place in stream if is_number(talk, place)}
    links = {place for place in stream if talk.words[place] in cues.separators}
    for run in runs_of(talk, stream, (numbers | links).__contains__):
        own = trimmed(run, numbers.__contains__)
        if not own:
            continue
        is_age = (
            talk.is_near(cues.age_cues, own[0], _CUE_WORDS, len(own) + _CUE_WORDS_AFTER)
            or talk.is_near(cues.age_openers, own[0], _CUE_WORDS_AFTER)
            or not cues.age_cues.isdisjoint(talk.words[own[0]].split("-"))  # "93-year-old".
        )
        is_old = any(_first_value(talk, place) in _AGES for place in own)
        if (is_age and is_old) or any(talk.words[place] in cues.old_ages for place in own):
            yield from own


def _first_value(talk: Talk, place: int) -> int | None:
    """Return the number that a word begins with: 90 for "ninety-three", 93 for "93rd"."""
    word = talk.words[place]
    if digits := re.match(r"[0-9]{1,9}", word):
        return int(digits[0])
    return talk.language.settings.numbers.cardinals.get(word.partition("-")[0])


def _find_streets(talk: Talk, stream: Sequence[int], names: Found) -> Iterator[int]:
    """Find the names of streets, and the numbers of houses and flats."""
    cues = talk.cues
    for n, place in enumerate(stream):
        word = talk.words[place]
        is_cued = talk.is_near(cues.address_cues, place, _CUE_WORDS)
        if word in cues.streets:
            yield from _read_street(talk, stream, n, names, is_cued=is_cued)
        elif word in cues.dwellings:
            yield from _numbers_among(talk, stream, range(n + 1, len(stream)))
        elif place in names and is_cued:
            yield from _numbers_among(talk, stream, range(n - 1, -1, -1))


def _read_street(
    talk: Talk, stream: Sequence[int], last: int, names: Found, *, is_cued: bool
) -> Sequence[int]:
    """Return the address that ends at a word such as "road", if the words before it are one."""
    first = last
    while first > max(last - _STREET_NAME_WORDS, 0):
        if talk.is_small(stream[first - 1]) or is_number(talk, stream[first - 1]):
            break
        first -= 1
    name = stream[first:last]
    number = _numbers_among(talk, stream, range(first - 1, -1, -1))
    is_sure = talk.words[stream[last]] in talk.cues.sure_streets
    is_named = any(place in names for place in name) or talk.has_telling_capital(stream[last])
    if number and (is_sure or (name and (is_named or is_cued))):
        return [*number, *name, stream[last]]
    follows_article = first > 0 and talk.words[stream[first - 1]] in talk.language.words.determiners
    if name and is_sure and (is_named or not follows_article):
        return [name[-1], stream[last]]
    return ()


def _numbers_among(talk: Talk, stream: Sequence[int], steps: range) -> list[int]:
    """Collect a stream's words along these steps, for as long as they are numbers."""
    places = (stream[n] for n in steps)
    return list(takewhile(lambda place: is_number(talk, place), places))


def _find_mail(talk: Talk, stream: Sequence[int]) -> Iterator[int]:
    """Find e-mail and web addresses, written or said as in "jo dot lee at post dot com"."""
    cues, words = talk.cues, [talk.words[place] for place in stream]
    for n, place in enumerate(stream):
        if _WRITTEN_ADDRESS.search(talk.texts[place]):
            yield place
        elif n > 1 and words[n] in cues.domains and words[n - 1] in cues.dot:
            ats = [k for k in range(max(n - _MAIL_WORDS, 0), n) if words[k] in cues.at]
            first = max(ats[-1] - 1, 0) if ats else n - 2
            while first > 0 and not talk.is_small(stream[first - 1]) and n - first < _CUE_WORDS:
                first -= 1
            yield from stream[first : n + 1]
