"""Carrying over what a user said about who spoke: moves, merges, names, roles and their number.

A name or a role goes only to a speaker who is clearly the same person. If the patient is not
clearly there, the new analysis asks who it is.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count, groupby

from clinic.core import edits
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.facts import Standing
from clinic.core.statements import Topic
from clinic.core.transcript import Role
from clinic.core.version import Version
from clinic.pipeline.corrections.counterparts import match_speakers
from clinic.pipeline.corrections.draft import DraftAnalysis
from clinic.pipeline.corrections.losses import Loss


class SpeakerCarrier:
    """Takes each move and merge in its turn, in `regroup`, and then all else in `finish`."""

    def __init__(
        self, draft: DraftAnalysis, earlier: Analysis, new: Analysis, *, count_given: bool
    ) -> None:
        self._draft, self._earlier, self._new = draft, earlier, new
        self._count_given = count_given
        self._postponed: list[tuple[int, ...]] = []
        """The old ids of the words of each move whose speaker had no match at the time."""
        self._added: set[str] = set()
        """The speakers that a move has added to the draft, perhaps under a stand-in name."""

    def regroup(self, edit: edits.Move | edits.Merge, old: Version) -> None:
        """Repeat a move or a merge that was made to the version `old`."""
        if isinstance(edit, edits.Merge):
            self._merge(edit, old)
            return
        moved = edit.words.ids(old)
        after = edit.apply(old)
        speaker = self._match(old).get(edit.speaker) or self._match(after).get(edit.speaker)
        if not speaker and edit.speaker not in old.roles and not self._count_given:
            speaker = self._free_name(edit.speaker)
            self._added.add(speaker)
        if speaker and len(self._draft.positions(moved)) == len(moved):
            self._move(moved, speaker)
        else:
            self._postponed.append(moved)

    def finish(self) -> dict[str, str]:
        """Carry the names, roles and count, and return each matched speaker's present name."""
        self._finish_moves()
        self._carry_names()
        matches = self._match(self._earlier.version)
        self._carry_roles(matches)
        self._carry_count()
        return matches

    def _match(self, old: Version) -> dict[str, str]:
        ignored = {word for moved in self._postponed for word in moved}
        speeches = old.speech, self._draft.version.speech
        # Either test may be the clear one: the new analysis may or may not agree with the moves.
        matches = match_speakers(*speeches, self._draft.ids)
        if ignored:
            for speaker, match in match_speakers(*speeches, self._draft.ids, ignored).items():
                if match not in matches.values():
                    matches.setdefault(speaker, match)
        return matches

    def _merge(self, edit: edits.Merge, old: Version) -> None:
        matches = self._match(old)
        if edit.speaker in matches and edit.name in matches and not self._count_given:
            self._draft.make(lambda e: e.rename(matches[edit.speaker], matches[edit.name]))
        elif edit.name not in self._match(edit.apply(old)):  # Otherwise they are one already.
            self._draft.losses[Loss.MERGE] += 1

    def _move(self, old_ids: Sequence[int], speaker: str) -> None:
        """Give these words to a speaker of the draft, and none that lies between them."""
        positions, words = self._draft.positions(old_ids), self._draft.version.speech.words
        for _, pairs in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
            run = [position for _, position in pairs]
            if any(words[position].speaker != speaker for position in run):
                with suppress(InputError):  # The run holds only a note, such as [cough].
                    self._draft.make(lambda editor: editor.move(run, speaker))  # noqa: B023

    def _finish_moves(self) -> None:
        old, matches = self._earlier.version.speech, self._match(self._earlier.version)
        for moved in self._postponed:
            left = [old.words[old.positions[word]] for word in moved if word in old.positions]
            found = [w for w in left if w.speaker in matches and self._draft.positions([w.id])]
            for speaker, words in groupby(found, lambda word: word.speaker):
                self._move([word.id for word in words], matches[speaker])
            if len(found) < len(left):
                self._draft.losses[Loss.MOVE] += 1

    def _carry_names(self) -> None:
        draft, matches = self._draft, self._match(self._earlier.version)
        named = _speakers_with(self._earlier, edits.Rename)
        named |= {name for name, match in matches.items() if match in self._added}
        wanted = {matches[name]: name for name in sorted(named) if name in matches}
        # A name that another speaker has, and keeps, is not to be had.
        while taken := [s for s, name in wanted.items() if self._holder(name) not in ("", *wanted)]:
            del wanted[taken[0]]
        draft.losses[Loss.NAME] += len(named) - len(wanted)
        while wanted:
            speaker, name = wanted.popitem()
            if (holder := self._holder(name)) not in ("", speaker):
                aside = self._free_name(holder)
                draft.add(edits.Rename(holder, aside))
                wanted[aside] = wanted.pop(holder)
            if speaker != name:
                draft.add(edits.Rename(speaker, name))

    def _holder(self, name: str) -> str:
        """Return the draft's speaker who has this name in any letter case, or an empty string."""
        speakers = self._draft.version.roles
        return next((each for each in speakers if each.casefold() == name.casefold()), "")

    def _free_name(self, wanted: str) -> str:
        if not self._holder(wanted):
            return wanted
        return next(name for n in count(1) if not self._holder(name := f"Speaker {n}"))

    def _carry_roles(self, matches: dict[str, str]) -> None:
        draft, old = self._draft, self._earlier.version
        # Roles can also have been stated before any edit, as by the command that was imported.
        was_stated = self._earlier.provenance.source == "recognised" and _has_stated_roles(old)
        needs_carrying = was_stated and (not _has_stated_roles(draft.version) or self._count_given)
        if not (needs_carrying or _has(self._earlier, edits.SetRole)):
            return
        stated = _speakers_with(self._earlier, edits.SetRole)
        patients = [name for name, role in old.roles.items() if role is Role.PATIENT]
        is_settled = not self._earlier.roles_doubtful
        if is_settled and not all(name in matches for name in patients or old.roles):
            draft.losses[Loss.PATIENT] = 1
            is_settled = False
        if not is_settled and not _has(self._new, edits.SetRole):
            draft.ask_again(Topic.ROLES)

        # The patient comes last, since setting a role takes it from whoever had it.
        for role in (Role.OTHER, Role.CLINICIAN):
            for name in (name for name in old.roles if old.roles[name] is role):
                if name in matches and is_settled:
                    if draft.version.roles[matches[name]] is not role:
                        self._set_role(matches[name], role)
                elif name in stated and not self._set_role_in_doubt(matches.get(name), role):
                    draft.losses[Loss.ROLE] += 1
        for patient in (matches[name] for name in patients if is_settled):
            is_patient = draft.version.roles[patient] is Role.PATIENT
            if not (is_patient and _has_stated_roles(draft.version)):
                self._set_role(patient, Role.PATIENT)

    def _set_role(self, speaker: str, role: Role) -> None:
        self._draft.make(lambda editor: editor.set_role(speaker, role))

    def _set_role_in_doubt(self, speaker: str | None, role: Role) -> bool:
        """Set a role, unless that would close the question of who the patient is."""
        if not speaker:
            return False
        after = edits.SetRole(speaker, role).apply(self._draft.version)
        if after.standing(Topic.ROLES) is not Standing.OPEN:
            return False
        self._set_role(speaker, role)
        return True

    def _carry_count(self) -> None:
        draft = self._draft
        if self._count_given or not _has(self._earlier, edits.ConfirmCount):
            return
        if len(draft.version.roles) == len(self._earlier.version.roles):
            if draft.version.standing(Topic.SPEAKERS) is Standing.OPEN:
                draft.add(edits.ConfirmCount())
        elif self._new.provenance.source == "recognised":
            draft.losses[Loss.COUNT] = 1
            draft.ask_again(Topic.SPEAKERS)


def _has_stated_roles(version: Version) -> bool:
    return version.standing(Topic.ROLES) is Standing.STATED


def _has(analysis: Analysis, kind: type[edits.Edit]) -> bool:
    return any(isinstance(edit, kind) for edit in analysis.edits)


def _speakers_with(analysis: Analysis, kind: type[edits.Edit]) -> set[str]:
    """Return the present names of the speakers who were the subject of this kind of edit."""
    speakers: set[str] = set()
    for edit in analysis.edits:
        if type(edit) is edits.Rename and (kind is edits.Rename or edit.speaker in speakers):
            speakers = speakers - {edit.speaker} | {edit.name}
        elif isinstance(edit, edits.Merge):
            speakers.discard(edit.speaker)
        elif isinstance(edit, edits.SetRole) and kind is edits.SetRole:
            speakers.add(edit.speaker)
    return speakers & analysis.version.roles.keys()
