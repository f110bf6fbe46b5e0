"""Giving each item its mark, by the rules and by what was said before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from clinic.core.administrations import Answer, Doubt, Mark, Reason
from clinic.scoring.marking.clock import Clock
from clinic.scoring.marking.items import Item
from clinic.scoring.marking.parsing import Reading
from clinic.scoring.marking.rules import RuleSet
from clinic.scoring.marking.tokens import Break
from clinic.scoring.marking.vocabulary import Vocabulary

# These get no credit, but to say them again is a repeat.
_SAID_ALL_THE_SAME = (Reason.KIND_BESIDE_MEMBER, Reason.OTHER_FORM)


@dataclass
class Marker:
    """Marks the items of one administration, and remembers the answers so far."""

    rules: RuleSet
    clock: Clock
    vocabulary: Vocabulary
    supplied: Mapping[str, int]
    """Where another speaker first said each answer."""
    users_marks: Mapping[int, Mark]
    _given: set[str] = field(default_factory=set)
    _forms: set[str] = field(default_factory=set)

    def mark_all(self, items: Sequence[Item]) -> list[Answer]:
        """Return an answer for each item, in order."""
        kinds_with_members = self._find_kinds_with_members(items)
        answers = []
        for previous, item in zip([None, *items], items, strict=False):
            mark, reason = self._judge(item, previous)
            reading, first = item.reading, item.tokens[0].position
            if mark is Mark.CORRECT and reading and reading.identity in kinds_with_members:
                mark, reason = Mark.INTRUSION, Reason.KIND_BESIDE_MEMBER
            doubt = self._find_doubt(item, mark, reason)
            if first in self.users_marks:
                mark, reason, doubt = self.users_marks[first], Reason.BY_PERSON, None
            if reading and (mark in (Mark.CORRECT, Mark.REPEAT) or reason in _SAID_ALL_THE_SAME):
                self._given.add(reading.identity)
                self._forms |= self._forms_of(item)
            positions = [token.position for token in item.tokens]
            text = " ".join(token.word for token in item.tokens)
            counts_as = reading.identity if reading and reading.fits else ""
            seconds = self.clock.seconds(first)
            answers.append(Answer(positions, text, mark, reason, seconds, counts_as, doubt))
        return answers

    def _judge(self, item: Item, previous: Item | None) -> tuple[Mark, Reason]:
        reading = item.reading
        if reading is None:
            return Mark.NO_ANSWER, Reason.REMARK
        if not item.is_answer:
            is_near_miss = reading.reason is Reason.NEAR_MISS
            return Mark.NO_ANSWER, Reason.NEAR_MISS if is_near_miss else Reason.MENTIONED
        if self.clock.is_late(item.tokens[0].position):
            return Mark.NO_ANSWER, Reason.LATE
        if previous and _is_said_twice_at_once(previous, item):
            return Mark.NO_ANSWER, Reason.DISFLUENCY
        if reading.identity in self._given:
            return Mark.REPEAT, Reason.SAID_BEFORE
        if self._is_supplied(item, reading):
            return Mark.NO_ANSWER, Reason.SUPPLIED
        if reading.reason is Reason.NUMBER and self.rules.credits_numbers:
            return Mark.CORRECT, Reason.VALID
        if not reading.fits:
            return Mark.INTRUSION, reading.reason
        if reading.member and reading.member.is_mythical and not self.rules.credits_mythical:
            return Mark.INTRUSION, Reason.MYTHICAL
        if self._forms & self._forms_of(item):
            return self.rules.other_form, Reason.OTHER_FORM
        return Mark.CORRECT, reading.reason

    def _is_supplied(self, item: Item, reading: Reading) -> bool:
        position = item.tokens[0].position
        is_second = self.supplied.get(reading.identity, position) < position
        return is_second and not self.rules.credits_supplied

    def _forms_of(self, item: Item) -> set[str]:
        """Return the words that an answer is a form of, itself included. A member has none."""
        if item.reading is None or item.reading.member or len(item.tokens) > 1:
            return set()
        word = item.reading.identity
        entry = self.vocabulary.look_up(word)
        forms = {
            word,
            entry.singular,
            entry.base,
            "" if self.rules.credits_other_suffix else entry.root,
        }
        if item.reading.reason is Reason.UNCHECKED:  # The table of words lacks it.
            forms.add(self.vocabulary.language.stem(word))
        return forms - {""}

    def _find_kinds_with_members(self, items: Sequence[Item]) -> set[str]:
        """Return the kinds that get no credit, since one of their members does."""
        if self.rules.credits_kind_beside_member:
            return set()
        kinds: set[str] = set()
        for item in items:
            first = item.tokens[0].position
            mark = self.users_marks.get(first) or self._judge(item, None)[0]
            if mark is Mark.CORRECT and item.reading and item.reading.member:
                kinds.update(item.reading.member.kinds)
        return kinds

    def _find_doubt(self, item: Item, mark: Mark, reason: Reason) -> Doubt | None:
        """Return what is in doubt about an item, if the number correct depends on it."""
        reading, first = item.reading, item.tokens[0].position
        if reading is None or self.clock.is_late(first) or reading.identity in self._given:
            return None
        if self._is_supplied(item, reading):
            return None
        if not item.is_sure:
            return Doubt.ANSWER_OR_REMARK
        if mark is Mark.CORRECT and self.clock.may_be_late(first):
            return Doubt.TIME_LIMIT
        return reading.doubt if item.is_answer and reason is reading.reason else None


def _is_said_twice_at_once(previous: Item, item: Item) -> bool:
    is_same = [t.word for t in previous.tokens] == [t.word for t in item.tokens]
    return is_same and previous.is_answer and item.tokens[0].break_before < Break.COMMA
