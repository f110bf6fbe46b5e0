"""A user's corrections as values. Applied in order to the first version, they give the latest.

An edit holds whatever a model contributed to it, so replaying one needs no model. Edits are
stored, so their tags and fields belong to the analysis format.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple, TypeAlias

from msgspec import Struct, structs

from clinic.core.administrations import Mark
from clinic.core.corrections import Correction
from clinic.core.facts import Fact, Standing
from clinic.core.given_tests import GivenTest, ReleasedTasks
from clinic.core.layers import Layer, LayerName, RepairMark
from clinic.core.lexicon import is_word
from clinic.core.recipe import Component
from clinic.core.sharing import Identifier
from clinic.core.statements import Topic
from clinic.core.transcript import Role, Word
from clinic.core.version import Version


class Stretch(NamedTuple):
    """The words from one id to another, both included."""

    first: int
    last: int

    def positions(self, version: Version) -> range:
        positions = version.speech.positions
        return range(positions[self.first], positions[self.last] + 1)

    def ids(self, version: Version) -> tuple[int, ...]:
        return version.ids_at(self.positions(version))


class _Edit(Struct, frozen=True, omit_defaults=True, tag_field="edit", tag=str.lower):
    _correction: ClassVar[Correction]

    @property
    def correction(self) -> Correction:
        """The kind of change that this is."""
        return self._correction

    def __str__(self) -> str:
        """Say what was done, without any of the speech."""
        return self.correction.label


class Accept(_Edit, frozen=True):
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


class Reject(_Edit, frozen=True):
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


class MarkEditTerm(_Edit, frozen=True):
    _correction = Correction.TAGS_ADDED
    words: Stretch

    def apply(self, version: Version) -> Version:
        return _with_edit_terms(version, dict.fromkeys(self.words.ids(version), True))


class EndUtterance(_Edit, frozen=True):
    """An utterance ends with the last of these words or, without `ends`, goes on after it."""

    _correction = Correction.UTTERANCE_END_SET
    words: Stretch
    ends: bool

    def apply(self, version: Version) -> Version:
        ends = version.user.utterance_ends | {self.words.last: self.ends}
        return replace(version, user=structs.replace(version.user, utterance_ends=ends))


class LeaveOut(_Edit, frozen=True):
    _correction = Correction.LEFT_OUT
    words: Stretch

    def apply(self, version: Version) -> Version:
        return replace(version, left_out_ids=version.left_out_ids.union(self.words.ids(version)))


class PutBack(_Edit, frozen=True):
    _correction = Correction.PUT_BACK
    words: Stretch

    def apply(self, version: Version) -> Version:
        still_out = version.left_out_ids.difference(self.words.ids(version))
        return replace(version, left_out_ids=still_out)


class JudgeFinding(_Edit, frozen=True):
    """The first of these words is part of a finding, such as a word search, or it is not."""

    words: Stretch
    sign: str
    """The name of the measure that counts such findings."""
    is_one: bool

    @property
    def correction(self) -> Correction:
        return Correction.FINDING_ADDED if self.is_one else Correction.FINDING_REJECTED

    def apply(self, version: Version) -> Version:
        verdict = self.sign, self.words.first, self.is_one
        return replace(version, judged_findings=(*version.judged_findings, verdict))


class ChangeTasks(_Edit, frozen=True):
    """Any change to tests or named stretches. It holds each changed test whole, with its marks."""

    change: Correction
    subject: str = ""
    """The test, task, answer or unit that it is about, for Undo's label."""
    tests: tuple[GivenTest, ...] = ()
    """Each is added, or replaces the one with its key."""
    removed: tuple[int, ...] = ()
    """The keys of the tests that are gone."""
    stretches: tuple[tuple[str, Stretch], ...] | None = None
    """All the named stretches from now on, if they change."""

    @property
    def correction(self) -> Correction:
        return self.change

    def apply(self, version: Version) -> Version:
        # The tests of an analysis from release 0.2.0 are derived, so its first such edit has all.
        before = () if version.released else version.tests
        by_key = {given.key: given for given in (*before, *self.tests)}
        if self.stretches is not None:
            version = replace(version, stretch_names=_names_of(self.stretches, version))
        kept = (given for key, given in by_key.items() if key not in self.removed)
        return replace(version, released=None).with_tests(kept)


class NameTask(_Edit, frozen=True):
    """Release 0.2.0's edit: these words belong to the task `name`, or to none if it is empty."""

    _correction = Correction.TASK_NAMED
    words: Stretch
    name: str
    instead_of: Stretch | None = None
    """Where the task was until now, if it is being moved."""

    def apply(self, version: Version) -> Version:
        names = dict(version.stretch_names)
        names |= dict.fromkeys(self.instead_of.ids(version) if self.instead_of else (), "")
        names |= dict.fromkeys(self.words.ids(version), self.name)
        named = {word: name for word, name in names.items() if name}
        return ConfirmTasks().apply(replace(version, stretch_names=named))


class ConfirmTasks(_Edit, frozen=True):
    """Release 0.2.0's edit: the tasks are right."""

    _correction = Correction.TASKS_CONFIRMED

    def apply(self, version: Version) -> Version:
        released = structs.replace(version.released or ReleasedTasks(), are_confirmed=True)
        return replace(version, released=released).with_stated(Topic.TASKS)


class MarkAnswer(_Edit, frozen=True):
    """Release 0.2.0's edit: the fluency answer that begins at this word counts as `mark`."""

    _correction = Correction.ANSWER_MARKED
    word: int
    mark: Mark

    def apply(self, version: Version) -> Version:
        released = version.released or ReleasedTasks()
        marks = {**released.marks, self.word: self.mark}
        return replace(version, released=structs.replace(released, marks=marks))


class Comment(_Edit, frozen=True):
    _correction = Correction.COMMENT
    text: str

    def apply(self, version: Version) -> Version:
        return replace(version, comment=self.text)


class MarkNames(_Edit, frozen=True):
    """These phrases are to be replaced when the visit is shared, or else to stay.

    It names words by their spelling, so that it holds in the comment and after a new analysis.
    """

    _correction = Correction.NAMES_MARKED
    verdicts: dict[str, Identifier | None]

    def apply(self, version: Version) -> Version:
        return replace(version, name_verdicts={**version.name_verdicts, **self.verdicts})


class CountFrom(_Edit, frozen=True):
    layer: LayerName

    @property
    def correction(self) -> Correction:
        if self.layer is LayerName.TAGGER:
            return Correction.COUNTED_FROM_TAGGER
        return Correction.COUNTED_FROM_MARKS

    def apply(self, version: Version) -> Version:
        return replace(version, counted_from=self.layer)


class SetRole(_Edit, frozen=True):
    """The speaker has this role. A patient or clinician whom that displaces takes their old one."""

    _correction = Correction.ROLES_SET
    speaker: str
    role: Role
    proposed: tuple[tuple[str, Stretch], ...] | None = None
    """The tasks that release 0.2.0 proposed with these roles."""
    tests: tuple[GivenTest, ...] | None = None
    """All the tests as they are with these roles, if the patient or the examiner changes."""

    def apply(self, version: Version) -> Version:
        roles = dict(version.roles)
        for name, role in version.roles.items():
            if role is self.role and role is not Role.OTHER:
                roles[name] = version.roles[self.speaker]
        roles[self.speaker] = self.role
        # Naming the clinician doesn't settle which of the others is the patient.
        stays_open = (
            version.standing(Topic.ROLES) is Standing.OPEN
            and self.role is not Role.PATIENT
            and Role.PATIENT in roles.values()
        )
        if self.proposed is not None:
            version = replace(version, stretch_names=_names_of(self.proposed, version))
        if self.tests is not None:
            names = version.shown_stretch_names
            version = replace(version, stretch_names=names, released=None).with_tests(self.tests)
        standing = Standing.OPEN if stays_open else Standing.STATED
        return replace(version, roles=roles).with_fact(Fact(Topic.ROLES, standing))


class ConfirmCount(_Edit, frozen=True):
    """As many people spoke as there are speakers now."""

    _correction = Correction.COUNT_CONFIRMED

    def apply(self, version: Version) -> Version:
        return version.with_stated(Topic.SPEAKERS)


class WordEdit(_Edit, frozen=True, kw_only=True):
    """An edit of the words themselves, after which the tagger read their utterances again."""

    retagged: Layer | None = None
    substitute: Component | None = None
    """The tagger that did so, where the analysis's own was not to be had."""

    def _with_words(
        self, version: Version, words: Iterable[Word], changed: Iterable[int]
    ) -> Version:
        speech = replace(version.speech, words=tuple(words))
        layers, changed_ids = dict(version.layers), version.changed_ids.union(changed)
        if self.retagged is not None:
            layers[LayerName.TAGGER] = layers[LayerName.TAGGER].updated(self.retagged)
            changed_ids = changed_ids.union(self.retagged.words)
        roles = {
            name: role
            for name, role in version.roles.items()
            if any(word.speaker == name and is_word(word.text) for word in speech.words)
        }
        return replace(version, speech=speech, layers=layers, roles=roles, changed_ids=changed_ids)


class Rewrite(WordEdit, frozen=True):
    """`new` replaces these words. Those that stay, respelt or not, keep their ids."""

    _correction = Correction.WORDS_CHANGED
    words: Stretch
    new: tuple[Word, ...]
    edit_terms: dict[int, bool] = {}
    """Whether a word is now a filled pause, where the new spelling changed that."""

    def apply(self, version: Version) -> Version:
        old, words = self.words.positions(version), version.speech.words
        anchors, tasks, left_out = dict(version.anchors), dict(version.stretch_names), []
        origins: dict[int, int] = {}
        is_old = version.speech.positions.__contains__
        beside = self.words.first
        for n, word in enumerate(self.new):
            if is_old(word.id):
                beside = word.id
            origins[word.id] = version.speech.positions[beside]
            if is_old(word.id):
                continue
            anchors[word.id] = anchors.get(beside, beside)
            if beside in tasks:
                tasks[word.id] = tasks[beside]
            following = next((each.id for each in self.new[n:] if is_old(each.id)), beside)
            if version.left_out_ids.issuperset((beside, following)):
                left_out.append(word.id)
        retyped = {word.id for word in words[old.start : old.stop] if word not in self.new}
        tests = (
            each.follow_rewrite(version.speech, old, origins, retyped) for each in version.tests
        )
        version = replace(
            _with_edit_terms(version, self.edit_terms),
            anchors=anchors,
            stretch_names=tasks,
            tests=tuple(filter(None, tests)),
            left_out_ids=version.left_out_ids.union(left_out),
        )
        changed = [word.id for word in (*words[old.start : old.stop], *self.new)]
        return self._with_words(version, words[: old.start] + self.new + words[old.stop :], changed)


class Move(WordEdit, frozen=True):
    _correction = Correction.WORDS_MOVED
    words: Stretch
    speaker: str

    def apply(self, version: Version) -> Version:
        words = list(version.speech.words)
        for position in self.words.positions(version):
            words[position] = words[position].said_by(self.speaker)
        roles = {**version.roles, self.speaker: version.roles.get(self.speaker, Role.OTHER)}
        return self._with_words(replace(version, roles=roles), words, self.words.ids(version))


class Rename(WordEdit, frozen=True):
    _correction = Correction.SPEAKER_RENAMED
    speaker: str
    name: str

    def apply(self, version: Version) -> Version:
        roles = dict(version.roles)
        if roles.get(self.name, Role.OTHER) is Role.OTHER:
            roles[self.name] = roles[self.speaker]
        spans = tuple(
            replace(span, speaker=self.name) if span.speaker == self.speaker else span
            for span in version.speech.unintelligible
        )
        words = (
            word.said_by(self.name) if word.speaker == self.speaker else word
            for word in version.speech.words
        )
        speech = replace(version.speech, unintelligible=spans)
        moved = version.speech.streams[self.speaker] if self.name in version.roles else ()
        renamed = replace(version, speech=speech, roles=roles)
        return self._with_words(renamed, words, version.ids_at(moved))


class Merge(Rename, frozen=True):
    """The speaker is the one called `name`, who keeps a role of patient or clinician."""

    _correction = Correction.SPEAKERS_MERGED


Edit: TypeAlias = (
    Accept
    | MarkRepair
    | Reject
    | MarkEditTerm
    | EndUtterance
    | LeaveOut
    | PutBack
    | JudgeFinding
    | ChangeTasks
    | NameTask
    | ConfirmTasks
    | MarkAnswer
    | Comment
    | MarkNames
    | CountFrom
    | SetRole
    | ConfirmCount
    | Rewrite
    | Move
    | Rename
    | Merge
)


def replayed(version: Version, edits: Iterable[Edit]) -> Version:
    """Apply the edits in order, and return the version that they give."""
    for edit in edits:
        version = replace(edit.apply(version), first=version.first or version)
    return version


def _names_of(stretches: Iterable[tuple[str, Stretch]], version: Version) -> dict[int, str]:
    return {word: name for name, own in stretches for word in own.ids(version)}


def _with_edit_terms(version: Version, verdicts: dict[int, bool]) -> Version:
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
