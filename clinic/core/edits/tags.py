"""Edits of what is counted: disfluency tags, findings, and words that are left out."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from msgspec import structs

from clinic.core.corrections import Correction
from clinic.core.edits.base import BaseEdit, Stretch
from clinic.core.layers import LayerName, RepairMark
from clinic.core.signs import Sign
from clinic.core.version import Version


class Accept(BaseEdit, frozen=True):
    """The tags of these words are right as they stand."""

    _correction = Correction.TAGS_ACCEPTED
    words: Stretch
    edit_terms: tuple[int, ...] = ()
    """The ids of the edit terms among the words, and within the `repairs`."""
    repairs: tuple[RepairMark, ...] = ()
    """The repairs that the words are part of."""

    def apply(self, version: Version) -> Version:
        return _settle_words(version, self.words.ids(version), self.edit_terms, self.repairs)


class MarkRepair(Accept, frozen=True):
    """These words are a repair. It is the first of the `repairs`, before others that it touches."""

    _correction = Correction.TAGS_ADDED

    def apply(self, version: Version) -> Version:
        others = _users_repairs_except(version, self.repairs[0].reparandum[-1:])
        return super().apply(replace(version, user=structs.replace(version.user, repairs=others)))


class Reject(BaseEdit, frozen=True):
    """These words are fluent."""

    _correction = Correction.TAGS_REJECTED
    words: Stretch
    interruptions: tuple[int, ...] = ()
    """The last reparandum word of each repair that they were part of."""

    def apply(self, version: Version) -> Version:
        ids = self.words.ids(version)
        # A mark that shows nothing, since one of these words was an edit term, must not come back.
        marks = (
            _remove_words(mark, ids) for mark in _users_repairs_except(version, self.interruptions)
        )
        user = structs.replace(
            version.user,
            repairs=tuple(filter(None, marks)),
            rejected=version.user.rejected.union(self.interruptions),
        )
        return _settle_words(replace(version, user=user), ids, (), ())


class MarkEditTerm(BaseEdit, frozen=True):
    _correction = Correction.TAGS_ADDED
    words: Stretch

    def apply(self, version: Version) -> Version:
        return with_edit_terms(version, dict.fromkeys(self.words.ids(version), True))


class EndUtterance(BaseEdit, frozen=True):
    """An utterance ends with the last of these words or, without `ends`, goes on after it."""

    _correction = Correction.UTTERANCE_END_SET
    words: Stretch
    ends: bool

    def apply(self, version: Version) -> Version:
        ends = version.user.utterance_ends | {self.words.last: self.ends}
        return replace(version, user=structs.replace(version.user, utterance_ends=ends))


class CountFrom(BaseEdit, frozen=True):
    layer: LayerName

    @property
    def correction(self) -> Correction:
        if self.layer is LayerName.TAGGER:
            return Correction.COUNTED_FROM_TAGGER
        return Correction.COUNTED_FROM_MARKS

    def apply(self, version: Version) -> Version:
        return replace(version, counted_from=self.layer)


class LeaveOut(BaseEdit, frozen=True):
    _correction = Correction.LEFT_OUT
    words: Stretch

    def apply(self, version: Version) -> Version:
        return replace(version, left_out_ids=version.left_out_ids.union(self.words.ids(version)))


class PutBack(BaseEdit, frozen=True):
    _correction = Correction.PUT_BACK
    words: Stretch

    def apply(self, version: Version) -> Version:
        still_out = version.left_out_ids.difference(self.words.ids(version))
        return replace(version, left_out_ids=still_out)


class JudgeFinding(BaseEdit, frozen=True):
    """The first of these words is part of a finding, such as a word search, or it is not."""

    words: Stretch
    sign: Sign
    is_one: bool

    @property
    def correction(self) -> Correction:
        return Correction.FINDING_ADDED if self.is_one else Correction.FINDING_REJECTED

    def apply(self, version: Version) -> Version:
        verdict = self.sign, self.words.first, self.is_one
        return replace(version, judged_findings=(*version.judged_findings, verdict))


def with_edit_terms(version: Version, verdicts: dict[int, bool]) -> Version:
    """Put in the user's layer whether each of these words, by its id, is an edit term."""
    user = structs.replace(version.user, edit_terms=version.user.edit_terms | verdicts)
    return replace(version, user=user)


def _settle_words(
    version: Version, words: Sequence[int], edit_terms: Sequence[int], repairs: Sequence[RepairMark]
) -> Version:
    """Put these marks in the user's layer, as all that there is to say of these words."""
    user = version.user
    in_repairs = [word for mark in repairs for word in (*mark.reparandum, *mark.repair)]
    verdicts = dict.fromkeys([*words, *in_repairs], False) | dict.fromkeys(edit_terms, True)
    others = (mark for mark in user.repairs if mark not in repairs)
    settled = structs.replace(
        user,
        edit_terms=user.edit_terms | verdicts,
        repairs=(*others, *repairs),
        settled=user.settled.union(words),
    )
    return replace(version, user=settled)


def _users_repairs_except(
    version: Version, interruptions: Collection[int]
) -> tuple[RepairMark, ...]:
    """Return the user's repairs, except any whose reparandum ends at one of these words."""
    speech, user = version.speech, version.user

    def last_words(mark: RepairMark) -> set[int]:
        """Find each speaker's last word in the reparandum, since some may have been moved."""
        left = (w for w in mark.reparandum if w in speech.positions and not user.edit_terms.get(w))
        return set({speech.words[speech.positions[w]].speaker: w for w in left}.values())

    return tuple(mark for mark in user.repairs if last_words(mark).isdisjoint(interruptions))


def _remove_words(mark: RepairMark, ids: Collection[int]) -> RepairMark | None:
    """Take these words out of a repair. Return None if that leaves no repair."""
    reparandum, repair = (
        tuple(word for word in part if word not in ids) for part in (mark.reparandum, mark.repair)
    )
    if not reparandum or (mark.repair and not repair):
        return None
    return structs.replace(mark, reparandum=reparandum, repair=repair)
