"""Marking a story's retelling by the clinic's own units, verbatim or by paraphrase."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from clinic.core.administrations import Administration, Answer, Doubt, Mark, Reason, Score
from clinic.dialogue.sentences import Dialogue
from clinic.languages import Language
from clinic.scoring.recall.speech import Term, can_mark, find_speech_doubts, read_terms, start_clock
from clinic.scoring.recall.units import Mention, Unit, mark_units, read_units
from clinic.scoring.recall.vocabulary import (
    are_related,
    small_words,
    split_text,
)

RULES = "story_units"
MIN_SHARE = 0.4
"""Of a wording's weight, which a paraphrase must have."""
NEAR_SHARE, SURE_SHARE = 0.2, 0.5
"""Between these shares, a unit's mark is in doubt."""
RELATED_CREDIT = 0.75
"""What a related word earns, where the unit's own word earns 1."""
GENERAL_WEIGHT = 0.5
READ_OUT_SHARE = 0.5
"""The story has been read out once the examiner has said this share of its units."""


class _Key(NamedTuple):
    """A word that carries some of a unit's meaning."""

    stem: str
    weight: float
    is_exact: bool
    """It is a name or a number, for which no other word will do."""
    is_needed: bool


def mark_story(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    users_units: Mapping[str, bool],
    *,
    left_out: Collection[int] = frozenset(),
) -> Score | None:
    """Mark each unit of a story. There is no score unless the test's items give its units.

    `users_units` grants (True) or takes away (False) units by their names, which are the answers'
    `counts_as`. A granted unit counts as a paraphrase.
    """
    language, units = dialogue.transcript.language, read_units(administration.test.items)
    if not (units and can_mark(dialogue, administration)):
        return None
    terms = read_terms(dialogue, administration.positions, left_out)
    small = small_words(language)
    told = {word for unit in units for word in split_text(unit.name, language)}
    if told & (small.speaker | small.possessives):  # The story is itself in the first person.
        terms = [replace(term, is_personal=False) for term in terms]
    finder = _Finder(units, language)
    after_reading = _after_reading(finder, terms, patient)
    clock = start_clock(dialogue, administration, patient, not_before=after_reading)
    answers = mark_units(units, finder.find_mention, terms, clock, patient, users_units)
    recalled = [answer for answer in answers if answer.mark is Mark.CORRECT]
    verbatim = sum(answer.reason is Reason.VERBATIM for answer in recalled)
    details = {
        "possible": len(units),
        "verbatim": verbatim,
        "paraphrased": len(recalled) - verbatim,
    }
    doubts = find_speech_doubts(dialogue, clock.running, patient)
    own = [term for term in terms if term.speaker == patient and term.position in clock.running]
    if any(answer.doubt for answer in answers) or _may_hide_units(own, answers, finder):
        doubts += (Doubt.PARAPHRASE,)
    return Score(answers, RULES, details, doubts)


class _Finder:
    """Finds a story's units in speech, by the share of their key words that were said."""

    def __init__(self, units: Sequence[Unit], language: Language) -> None:
        self.units, self._language = units, language
        # A word that several units have, such as "found", says little about any one of them.
        self._units_with = Counter(
            stem
            for unit in units
            for stem in {language.stem(w) for each in unit.wordings for w in self._key_words(each)}
        )
        self._keys = {unit.name: list(map(self._read_keys, unit.wordings)) for unit in units}

    def find_mention(self, unit: Unit, terms: Sequence[Term]) -> Mention | None:
        """Return the best mention of a unit within a sentence, or else within two."""
        sentences = {number: list(own) for number, own in groupby(terms, lambda t: t.sentence)}
        pairs = [own + sentences[n + 1] for n, own in sentences.items() if n + 1 in sentences]
        best_share, best = 0.0, None
        for window in (*sentences.values(), *pairs):
            for number, keys in enumerate(self._keys[unit.name]):
                share, found = self._match(keys, window)
                if share == 1 and number == 0:
                    return Mention(found, Reason.VERBATIM)
                if share > best_share:
                    best_share, best = share, found
        if best is None or best_share < NEAR_SHARE:
            return None
        if best_share < MIN_SHARE:
            return Mention(best, Reason.NEAR_MISS, Doubt.PARAPHRASE)
        is_loose = best_share < SURE_SHARE or not any(t.stem in self._units_with for t in best)
        return Mention(best, Reason.PARAPHRASE, Doubt.PARAPHRASE if is_loose else None)

    def is_new_content(self, term: Term) -> bool:
        """Say whether a term of the retelling names something in words that no unit has."""
        small = small_words(self._language)
        plain = (self._language.conversational, small.remarks, small.general, self._units_with)
        is_plain = any(term.word in words or term.stem in words for words in plain)
        return not (is_plain or term.is_personal)

    def _key_words(self, wording: str) -> list[str]:
        words = split_text(wording, self._language)
        return [word for word in words if word not in self._language.words.function] or words

    def _read_keys(self, wording: str) -> list[_Key]:
        """Weigh a wording's key words. Its numbers, and the first word of a name, are needed."""
        language, general = self._language, small_words(self._language).general
        capitalised = [token for token in language.tokens(wording) if token[0].isupper()]
        if len(capitalised) == 1 and wording.startswith(capitalised[0]):
            capitalised = []  # A unit may be typed with a capital, as a sentence is.
        names = [
            word for word in split_text(" ".join(capitalised), language) if word not in general
        ]
        names = [word for word in names if word not in language.words.function]
        keys = []
        for word in self._key_words(wording):
            stem = language.stem(word)
            is_general = stem in general or word in general
            is_number = word in language.settings.numbers.cardinals and not is_general
            weight = (GENERAL_WEIGHT if is_general else 1) / self._units_with[stem]
            keys.append(
                _Key(stem, weight, is_number or word in names, is_number or word in names[:1])
            )
        return keys

    def _match(self, keys: Sequence[_Key], window: Sequence[Term]) -> tuple[float, list[Term]]:
        """Return the share of these keys' weight that was said, and the terms that said it."""
        earned, found = 0.0, []
        for key in keys:
            same = next((term for term in window if term.stem == key.stem), None)
            if same:
                earned += key.weight
                found.append(same)
            elif key.is_needed:
                return 0, []
            elif related := next((term for term in window if self._stands_for(term, key)), None):
                earned += RELATED_CREDIT * key.weight
                found.append(related)
        if not found:
            return 0, []
        share = round(earned / sum(key.weight for key in keys), 6)
        return share, sorted(found, key=lambda term: term.position)

    def _stands_for(self, term: Term, key: _Key) -> bool:
        """Say whether a term is another word for a key, and is no word of the story itself."""
        language = self._language
        if key.is_exact or term.stem in self._units_with or term.word in language.words.function:
            return False
        return are_related(key.stem, term.stem, language)


def _may_hide_units(terms: Sequence[Term], answers: Sequence[Answer], finder: _Finder) -> bool:
    """Say whether words that were taken for nothing may be a loose paraphrase of a missed unit."""
    if not any(answer.reason is Reason.NOT_RECALLED for answer in answers):
        return False
    used = {position for answer in answers for position in answer.positions}
    return any(term.position not in used and finder.is_new_content(term) for term in terms)


def _after_reading(finder: _Finder, terms: Sequence[Term], patient: str) -> int:
    """Return the position after the examiner's reading of the story, or 0 if there is none.

    A test that was begun with a button has the reading after its start, where it is no prompt.
    """
    read: list[Term] = []
    retold: list[Term] = []
    end = 0

    def count_units(among: Sequence[Term]) -> int:
        mentions = (finder.find_mention(unit, among) for unit in finder.units)
        return sum(mention is not None and not mention.doubt for mention in mentions)

    for term, following in zip(terms, [*terms[1:], None], strict=False):
        (retold if term.speaker == patient else read).append(term)
        if following and following.speaker == term.speaker:
            continue
        if term.speaker != patient:
            if count_units(read) >= READ_OUT_SHARE * len(finder.units):
                end = term.position + 1
        elif count_units(retold) > (0 if end else 1):
            break
    return end
