"""Edits of the words themselves, and of who said them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from msgspec import structs

from clinic.core.administrations import Mark
from clinic.core.corrections import Correction
from clinic.core.edits.base import BaseEdit, Stretch
from clinic.core.edits.tags import with_edit_terms
from clinic.core.layers import Layer, LayerName
from clinic.core.lexicon import is_word
from clinic.core.recipe import Component
from clinic.core.transcript import Role, Transcript, Word
from clinic.core.version import Version


class WordEdit(BaseEdit, frozen=True, kw_only=True):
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
    edit_terms: dict[int, bool] = {}  # noqa: RUF012 (msgspec copies it)
    """Whether a word is now a filled pause, where the new spelling changed that."""
    unmarked: tuple[int, ...] = ()
    """The first word of each answer that loses the user's mark, as a later word changes."""
    unmarked_units: tuple[tuple[int, str], ...] = ()
    """The units that lose it likewise, each with its test's key."""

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
        version = self._without_marks(version)
        tests = (
            each.follow_rewrite(version.speech, old, origins, retyped) for each in version.tests
        )
        version = replace(
            with_edit_terms(version, self.edit_terms),
            speech=_without_times_of(version.speech, retyped),
            anchors=anchors,
            stretch_names=tasks,
            tests=tuple(filter(None, tests)),
            left_out_ids=version.left_out_ids.union(left_out),
        )
        changed = [word.id for word in (*words[old.start : old.stop], *self.new)]
        return self._with_words(version, words[: old.start] + self.new + words[old.stop :], changed)

    def _without_marks(self, version: Version) -> Version:
        def keep(marks: Mapping[int, Mark]) -> dict[int, Mark]:
            return {word: mark for word, mark in marks.items() if word not in self.unmarked}

        tests = []
        for given in version.tests:
            gone = [unit for key, unit in self.unmarked_units if key == given.key]
            units = {unit: granted for unit, granted in given.units.items() if unit not in gone}
            tests.append(structs.replace(given, marks=keep(given.marks), units=units))
        released = version.released
        if released:
            released = structs.replace(released, marks=keep(released.marks))
        return replace(version, tests=tuple(tests), released=released)


def _without_times_of(speech: Transcript, ids: Iterable[int]) -> Transcript:
    """Take the time of each "xxx" among these words out of the unintelligible speech."""
    words = (speech.words[speech.positions[word]] for word in ids)
    times = {(w.around.start, w.around.end) for w in words if w.around and not is_word(w.text)}
    kept = (span for span in speech.unintelligible if (span.start, span.end) not in times)
    return replace(speech, unintelligible=tuple(kept)) if times else speech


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
