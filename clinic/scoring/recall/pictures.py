"""Marking a picture description by the units that it mentions."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import msgspec

from clinic.core.administrations import Administration, Reason, Score
from clinic.dialogue.sentences import Dialogue
from clinic.languages import Language
from clinic.scoring.recall.speech import Term, can_mark, find_speech_doubts, read_terms, start_clock
from clinic.scoring.recall.units import EXACT_FORM, Mention, Unit, mark_units, read_units
from clinic.scoring.recall.vocabulary import look_up, small_words, split_text
from clinic.system.files import MODELS

RULES = "picture_units"
UNNAMED = ("", "other")
"""The cues that leave open which picture was shown."""
MAX_WORDS_BETWEEN = 4
"""Other words that may stand among those of a wording, not counting articles and the like."""
# A description shows which picture it is of by so many of its telling units, among so many in all.
MIN_TELLING_UNITS, MIN_UNITS = 3, 4


class Picture(msgspec.Struct, frozen=True):
    """A picture whose units come with clinic."""

    cue: str
    language: str
    telling: tuple[str, ...]
    units: tuple[str, ...]


class _Slot(NamedTuple):
    """One word of a wording, as the stems and the exact forms that can fill it."""

    stems: frozenset[str]
    forms: frozenset[str]


@cache
def shipped_pictures() -> tuple[Picture, ...]:
    files = sorted((MODELS / "pictures").glob("*.toml"))
    return tuple(msgspec.convert(tomllib.loads(path.read_text("utf-8")), Picture) for path in files)


def known_picture(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    left_out: Collection[int] = frozenset(),
) -> Picture | None:
    """Return the shipped picture that a test's cue names, or that its description makes sure."""
    language, cue = dialogue.transcript.language, administration.test.cue.casefold()
    pictures = [each for each in shipped_pictures() if each.language == language.code]
    if cue not in UNNAMED:
        return next((picture for picture in pictures if picture.cue == cue), None)
    for picture in pictures:
        units = read_units(picture.units)
        finder = _Finder(units, language)
        terms = read_terms(dialogue, administration.positions, left_out)
        terms = [term for term in terms if term.speaker == patient and not term.is_personal]
        seen = {unit.name for unit in units if finder.find_mention(unit, terms)}
        if len(seen) >= MIN_UNITS and len(seen.intersection(picture.telling)) >= MIN_TELLING_UNITS:
            return picture
    return None


def mark_picture(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    users_units: Mapping[str, bool],
    *,
    left_out: Collection[int] = frozenset(),
) -> Score | None:
    """Mark each unit of a picture. There is no score unless it is known which picture it is.

    The units are the test's own items, or else those of a shipped picture. `users_units` grants
    (True) or takes away (False) units by their names, which are the answers' `counts_as`.
    """
    language = dialogue.transcript.language
    if not can_mark(dialogue, administration):
        return None
    items = administration.test.items
    if not items and (picture := known_picture(dialogue, administration, patient, left_out)):
        items = picture.units
    if not (units := read_units(items)):
        return None
    terms = read_terms(dialogue, administration.positions, left_out)
    # Whatever is said before the patient first speaks is instruction, and no prompt.
    first = next((term.position for term in terms if term.speaker == patient), 0)
    after_others = max((term.position + 1 for term in terms if term.position < first), default=0)
    clock = start_clock(dialogue, administration, patient, not_before=after_others)
    finder = _Finder(units, language)
    answers = mark_units(units, finder.find_mention, terms, clock, patient, users_units)
    doubts = find_speech_doubts(dialogue, clock.running, patient)
    return Score(answers, RULES, {"possible": len(units)}, doubts)


class _Finder:
    """Finds a picture's units in speech. A unit needs all the words of one of its wordings."""

    def __init__(self, units: Sequence[Unit], language: Language) -> None:
        self._language = language
        # Where "cookie | biscuit" is a unit, "cookie" in a longer wording stands for both.
        self._aliases = {unit.name.casefold(): unit.wordings for unit in units}
        self._wordings = {unit.name: list(map(self._read_slots, unit.wordings)) for unit in units}

    def find_mention(self, unit: Unit, terms: Sequence[Term]) -> Mention | None:
        """Return the first mention of a unit among these terms."""
        ignored = small_words(self._language).ignored
        terms = [term for term in terms if term.word not in ignored]
        for first in range(len(terms)):
            for slots in self._wordings[unit.name]:
                window = terms[first : first + len(slots) + MAX_WORDS_BETWEEN]
                if found := _fill(slots, window):
                    return Mention(found, Reason.VALID)
        return None

    def _split(self, wording: str) -> list[str]:
        ignored = small_words(self._language).ignored
        return [word for word in split_text(wording, self._language) if word not in ignored]

    def _read_slots(self, wording: str) -> list[_Slot]:
        words = self._split(wording)
        if wording.startswith(EXACT_FORM):
            return [_Slot(frozenset(), frozenset([word])) for word in words]
        return [self._read_slot(word) for word in words]

    def _read_slot(self, word: str) -> _Slot:
        stems, forms = set[str](), set[str]()
        for wording in self._aliases.get(word, [word]):
            if len(words := self._split(wording)) != 1:
                continue
            if wording.startswith(EXACT_FORM):
                forms.add(words[0])
            else:
                stem = self._language.stem(words[0])
                stems.update([stem, *look_up(stem, self._language).synonyms])
        return _Slot(frozenset(stems), frozenset(forms))


def _fill(slots: Sequence[_Slot], window: Sequence[Term]) -> list[Term]:
    """Return the terms that fill these slots in order, from the window's first, in one sentence."""
    found: list[Term] = []
    for term in window:
        if len(found) == len(slots) or term.sentence != window[0].sentence:
            break
        if term.stem in slots[len(found)].stems or term.word in slots[len(found)].forms:
            found.append(term)
        elif not found:
            break
    return found if len(found) == len(slots) else []
