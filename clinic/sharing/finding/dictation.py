"""Finds what is dictated sign by sign: spelled words, phone and record numbers, and postcodes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from clinic.core.sharing import Identifier
from clinic.sharing.finding.talk import Found, Talk

_LONG_NUMBER = 5  # Digits, or letters and digits. An amount or a year has fewer.
_CUED_NUMBER = 3
_SPELLED_LETTERS = 3
_EXAMPLE_WORDS = 4  # In "S as in sugar".
_CUE_WORDS = 12  # How far back "phone number" may have been said.
_JOINED_LETTERS = re.compile(r"\W*(?:[^\W\d_][-.])+[^\W\d_]?\W*")  # As in "S-M-I-T-H".
# An amount, a time of day, a blood pressure, or a dose with its unit.
_QUANTITY = re.compile(
    r"[$£€]?\d{1,3}(,\d{3})+|[$£€]\d+|\d{1,3}[.:]\d\d?|\d{2,3}/\d{2,3}|\d{1,4}(mg|mcg|ml|kg|th|s)"
)


class Signs(NamedTuple):
    """What one word adds to a dictation."""

    letters: str = ""
    digits: int = 0


def find_dictated(talk: Talk) -> tuple[Found, set[int]]:
    """Return what must be replaced, and the letters that spell something harmless, such as MRI."""
    found, harmless, cues = Found(), set[int](), talk.cues
    for stream in talk.streams:
        signs = _read_signs(talk, stream)
        counted = {place for place in signs if talk.words[place] not in cues.separators}
        pronouns = talk.language.words.first_person_subject
        not_pronouns = {place for place in signs if talk.words[place] not in pronouns}
        for run in runs_of(talk, stream, signs.__contains__):
            own = trimmed(run, counted.__contains__)
            letters = "".join(signs[place].letters for place in own)
            # "I" and "a" are words too.
            sure_letters = sum(each not in talk.language.conversational for each in letters)
            if _is_long_number(talk, {place: signs[place] for place in own}, sure_letters):
                found |= dict.fromkeys(trimmed(own, not_pronouns.__contains__), Identifier.NUMBER)
            elif len(letters) < _SPELLED_LETTERS or not sure_letters:
                continue
            elif letters in cues.harmless or _is_from_a_test(talk, letters):
                harmless.update(own)
            else:
                found |= dict.fromkeys(own, Identifier.NAME)
    return found, harmless


def find_read_back(talk: Talk, found: Found) -> Found:
    """Find the numbers that a listener says back, such as the year of a date of birth."""
    return {
        later: kind
        for place, kind in found.items()
        if not kind.is_name and is_number(talk, place)
        for later in range(place + 1, min(place + _CUE_WORDS, len(talk.words)))
        if talk.words[later] == talk.words[place] and talk.speakers[later] != talk.speakers[place]
    }


def runs_of(
    talk: Talk, stream: Sequence[int], belongs: Callable[[int], bool]
) -> Iterator[list[int]]:
    """Yield each run of a speaker's words that belong. A listener's "mm" or echo ends none."""
    run: list[int] = []
    for place in stream:
        between = range(run[-1] + 1, place) if run else ()
        if run and not (belongs(place) and all(_only_listens(talk, each) for each in between)):
            yield run
            run = []
        if belongs(place):
            run.append(place)
    if run:
        yield run


def trimmed(run: Sequence[int], counts: Callable[[int], bool]) -> Sequence[int]:
    """Cut the words that don't count off both ends of a run."""
    inner = [n for n, place in enumerate(run) if counts(place)]
    return run[inner[0] : inner[-1] + 1] if inner else ()


def is_number(talk: Talk, place: int) -> bool:
    """Say whether a word is a number in digits or in words, such as "48" or "twenty-third"."""
    word = talk.words[place].rstrip("-")
    return word[:1].isdigit() or all(part in talk.language.number_words for part in word.split("-"))


def _only_listens(talk: Talk, place: int) -> bool:
    word, lists = talk.words[place], talk.language.words
    is_reply = word in lists.acknowledgements or word in lists.replies
    return is_reply or len(word) == 1 or word in talk.language.fillers or is_number(talk, place)


def _read_signs(talk: Talk, stream: Sequence[int]) -> dict[int, Signs]:
    """Return the signs of each word that could be part of a dictation."""
    cues, cardinals = talk.cues, talk.language.settings.numbers.cardinals
    signs: dict[int, Signs] = {}
    follows_tens = False
    for n, place in enumerate(stream):
        text, word = talk.texts[place], talk.words[place].rstrip("-")
        letters = "".join(filter(str.isalpha, word))
        values = [cardinals.get(part) for part in word.split("-")]
        if _QUANTITY.fullmatch(text.rstrip(".,?!")):
            pass
        elif any(map(str.isdigit, word)):
            signs[place] = Signs(letters, sum(map(str.isdigit, word)))
        elif None not in values:
            digits = 0
            for value in (value for value in values if value is not None):
                # "Forty two" has two digits, and "hundred" none of its own.
                digits += 0 if value >= 100 or (follows_tens and value < 10) else len(str(value))
                follows_tens = 20 <= value < 100
            signs[place] = Signs(digits=digits)
            continue
        elif word in cues.zeros or word in cues.repeaters:
            signs[place] = Signs(digits=1)
        elif word in cues.separators:
            signs[place] = Signs()
        elif len(word) == 1 or _JOINED_LETTERS.fullmatch(text):
            signs[place] = Signs("".join(filter(str.isalpha, text.lower())))
            signs |= dict.fromkeys(_example_after(talk, stream[n : n + _EXAMPLE_WORDS]), Signs())
        elif _is_letter_pair(talk, stream, n):
            signs[place] = Signs(word)
        elif word in cues.spelling_alphabet:
            signs.setdefault(place, Signs(word[0]))
        follows_tens = False
    return signs


def _is_letter_pair(talk: Talk, stream: Sequence[int], n: int) -> bool:
    """Say whether a stream's word is two letters of a code, as in "SW sixteen six JT"."""
    place, cues = stream[n], talk.cues
    word = talk.words[place]
    if len(word) != 2 or word in cues.harmless:
        return False
    if talk.is_small(place) and not talk.texts[place].isupper():
        return False
    # Elsewhere it is more likely a unit or an abbreviation, as in "ten thirty PM".
    is_cued = _follows_address(talk, place) or talk.is_near(cues.number_cues, place, _CUE_WORDS)
    return is_cued and any(is_number(talk, each) for each in stream[max(n - 1, 0) : n + 2])


def _follows_address(talk: Talk, place: int) -> bool:
    return talk.is_near(talk.cues.address_cues | talk.cues.sure_streets, place, _CUE_WORDS)


def _example_after(talk: Talk, places: Sequence[int]) -> Sequence[int]:
    """Return the places of "for sugar", where these words begin with "S for sugar"."""
    letter, *rest = (talk.words[place] for place in places)
    if link := talk.cues.examples.regex.match(" ".join(rest)):
        length = len(link[0].split())
        if rest[length].startswith(letter):
            return places[1 : length + 2]
    return ()


def _is_long_number(talk: Talk, run: Mapping[int, Signs], letters: int) -> bool:
    """Say whether a run with this many letters is too long for an amount or a year."""
    cues = talk.cues
    # "Oh" and "double" are digits only beside others.
    numbers = (place for place, signs in run.items() if signs.digits)
    if all(talk.words[place] in cues.zeros | cues.repeaters for place in numbers):
        return False
    is_cued = talk.is_near(cues.number_cues, min(run), _CUE_WORDS)
    if letters and _follows_address(talk, min(run)):
        is_cued = True  # It may be the first half of a postcode.
    length = letters + sum(signs.digits for signs in run.values())
    return length >= (_CUED_NUMBER if is_cued else _LONG_NUMBER)


def _is_from_a_test(talk: Talk, letters: str) -> bool:
    """Say whether these letters are an attempt at a test's word, such as "world" backwards."""
    return any(set(letters) <= set(word) for word in talk.cues.spelled_in_tests)
