"""Turning what a user selected and chose into an edit, and into the analysis after it."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import structs

from clinic.core import edits
from clinic.core.analysis import Analysis
from clinic.core.edits import Edit, Stretch
from clinic.core.errors import InputError
from clinic.core.layers import LayerName, RepairMark
from clinic.core.lexicon import is_unintelligible, is_word
from clinic.core.sharing import Identifier
from clinic.core.signs import Sign
from clinic.core.tasks import MAX_NAME
from clinic.core.transcript import Repair, RepairKind, Role, repair_kind
from clinic.pipeline.administrations import find_tests_again
from clinic.pipeline.corrections.replay import with_edits
from clinic.pipeline.corrections.retagging import with_retagging
from clinic.pipeline.corrections.rewriting import plan_rewrite, without_outdated_marks
from clinic.pipeline.corrections.task_editor import TaskEditor

MAX_COMMENT = 2000
"""Characters."""
_BACKCHANNEL = 2  # Words. Someone who says more has taken the turn.


class Editor(TaskEditor):
    """Each method makes one edit. `positions` are the selected words', one after another."""

    def set_role(self, speaker: str, role: Role) -> Analysis:
        edit = edits.SetRole(self._check_speaker(speaker), Role(role))
        after = edit.apply(self._version)
        if after.roles == self._version.roles:
            return self._apply(edit)
        tests = find_tests_again(after, self._analysis.battery)
        return self._apply(structs.replace(edit, tests=tuple(tests)))

    def confirm_count(self) -> Analysis:
        return self._apply(edits.ConfirmCount())

    def rename(self, speaker: str, name: str) -> Analysis:
        """Rename a speaker. Giving them another speaker's name merges the two."""
        name = self._spelling(name, besides=self._check_speaker(speaker))
        if name == speaker:
            raise InputError("that is this speaker's name already")
        if name in self._version.roles:
            return self._retag_and_apply(edits.Merge(speaker, name))
        return self._apply(edits.Rename(speaker, name))

    def move(self, positions: Sequence[int], speaker: str) -> Analysis:
        """Give these words to a speaker, with any "xxx" that is selected beside them."""
        spoken, words = self._spoken_words(positions), self._transcript.words
        unheard = [i for i in positions if 0 <= i < len(words) and is_unintelligible(words[i].text)]
        stretch = self._stretch(sorted([*spoken, *unheard]))
        return self._retag_and_apply(edits.Move(stretch, self._spelling(speaker)))

    def rewrite(self, positions: Sequence[int], text: str) -> Analysis:
        """Replace the selected words by a text.

        A word that stays, or is respelt, keeps its id, time and marks. An added one has none.
        "xxx" stands for speech that can't be made out.
        """
        words = self._transcript.words
        selected = [words[i] for i in positions if 0 <= i < len(words)]
        if not selected:
            raise InputError("select some words first")
        if len({word.speaker for word in selected}) > 1:
            raise InputError("select words within one turn")
        if not all(is_word(word.text) or is_unintelligible(word.text) for word in selected):
            raise InputError("select only words, without a note among them")
        edit = plan_rewrite(self._version, selected, text)
        edit = with_retagging(edit, self._version, self._analysis.provenance.recipe)
        after = self._apply(edit)
        unmarking = without_outdated_marks(edit, self._analysis, after)
        return after if unmarking == edit else self._apply(unmarking)

    def accept(self, positions: Sequence[int]) -> Analysis:
        chosen = self._spoken_words(positions)
        repairs = self._repairs_with(chosen)
        marks = tuple(self._mark(repair, by_person=True) for repair in repairs)
        edit_terms = self._edit_terms(chosen, repairs)
        return self._apply(edits.Accept(self._stretch(chosen), edit_terms, marks))

    def reject(self, positions: Sequence[int]) -> Analysis:
        """Make these words fluent, and undo each repair that they are part of."""
        chosen = self._spoken_words(positions)
        last_words = [repair.reparandum[-1] for repair in self._repairs_with(chosen)]
        return self._apply(edits.Reject(self._stretch(chosen), self._version.ids_at(last_words)))

    def mark_edit_term(self, positions: Sequence[int]) -> Analysis:
        return self._apply(edits.MarkEditTerm(self._stretch(self._spoken_words(positions))))

    def mark_repair(self, positions: Sequence[int], *, replaced: bool) -> Analysis:
        """Mark these words as taken back; if `replaced`, by as many of the words that follow.

        Where the selection is a whole repetition, as "no no" is, its halves are the two parts.
        """
        chosen, tags = self._within_one_turn(positions), self._transcript.tags
        reparandum = [i for i in chosen if not tags[i].edit_term]
        following = self._next_words(chosen[-1])
        half, repair = len(reparandum) // 2, following[: len(reparandum)]
        is_whole = self._is_repetition(reparandum[:half], reparandum[half:])
        if replaced and is_whole and not self._is_repetition(reparandum, repair):
            taken_back = [i for i in chosen if i <= reparandum[half - 1]]
            return self._add_repair(taken_back, reparandum[half:], reparandum[half])
        if not reparandum or not following:
            raise InputError(
                "select the words that were taken back; the speaker must go on after them"
            )
        return self._add_repair(chosen, repair if replaced else [], following[0])

    def end_repair(self, positions: Sequence[int]) -> Analysis:
        """Make the speaker's nearest earlier repair end with the last of these words."""
        last, words = self._within_one_turn(positions)[-1], self._transcript.words
        begun = [
            repair
            for repair in self._transcript.repairs
            if repair.onset <= last and words[repair.onset].speaker == words[last].speaker
        ]
        following = self._next_words(begun[-1].reparandum[-1]) if begun else []
        if last not in following:
            raise InputError("select the last word that was said instead, after a marked repair")
        repair = following[: following.index(last) + 1]
        return self._add_repair(begun[-1].reparandum, repair, repair[0])

    def _is_repetition(self, first: Sequence[int], second: Sequence[int]) -> bool:
        words = self._transcript.words
        first_texts, second_texts = ([words[i].text for i in part] for part in (first, second))
        return (
            repair_kind(first_texts, second_texts, self._transcript.language) is RepairKind.REPEAT
        )

    def _next_words(self, position: int) -> list[int]:
        """List this speaker's next words, without edit terms, until another takes the turn."""
        words, tags = self._transcript.words, self._transcript.tags
        stream = self._transcript.streams[words[position].speaker]
        following = []
        for before, word in pairwise(stream[stream.index(position) :]):
            others = [each.text for each in words[before + 1 : word] if is_word(each.text)]
            is_finished = (
                words[before].text.endswith((".", "?", "!")) or tags[before].ends_utterance
            )
            if others and (is_finished or others[-1].endswith("?") or len(others) > _BACKCHANNEL):
                break
            if not tags[word].edit_term:
                following.append(word)
        return following

    def _add_repair(self, chosen: Sequence[int], repair: Sequence[int], onset: int) -> Analysis:
        """Mark the `chosen` words as taken back. `onset` is the word that follows them."""
        tags = self._transcript.tags
        stream = self._transcript.streams[self._transcript.words[onset].speaker]
        reparandum = [i for i in chosen if not tags[i].edit_term]
        ids_at = self._version.ids_at
        marks = [RepairMark(ids_at(reparandum), ids_at(repair), by_person=True)]
        # The selected words can be in no other repair from now on, so theirs until now are kept.
        kept = [each for each in self._repairs_with(chosen) if each.onset != onset]
        marks += [self._mark(each, by_person=False) for each in kept]
        extent = [i for i in stream if chosen[0] <= i <= max(repair, default=onset)]
        edit_terms = self._edit_terms(extent, kept)
        return self._apply(edits.MarkRepair(self._stretch(chosen), edit_terms, tuple(marks)))

    def leave_out(self, positions: Sequence[int], *, out: bool) -> Analysis:
        stretch = self._stretch(self._spoken_words(positions))
        return self._apply(edits.LeaveOut(stretch) if out else edits.PutBack(stretch))

    def judge_finding(self, positions: Sequence[int], sign: str, *, is_one: bool) -> Analysis:
        """Count the sentence that these words are in as a finding, or take their finding away."""
        if sign not in tuple(Sign):
            raise InputError("there is no such kind of finding")
        stretch = self._stretch(self._spoken_words(positions))
        return self._apply(edits.JudgeFinding(stretch, Sign(sign), is_one))

    def comment(self, text: str) -> Analysis:
        if len(text) > MAX_COMMENT:
            raise InputError(f"a comment can have {MAX_COMMENT:,} characters")
        return self._apply(edits.Comment(text.strip()))

    def mark_name(self, phrase: str, kind: Identifier | None) -> Analysis:
        """Have a normalised phrase replaced when the visit is shared, or with None have it stay."""
        if not phrase.strip():
            raise InputError("give the name, or the words, that are to be replaced")
        return self._apply(edits.MarkNames({phrase: kind}))

    def count_from(self, layer: LayerName) -> Analysis:
        if layer not in self._version.layers:
            raise InputError("it has no such disfluency marks to count")
        return self._apply(edits.CountFrom(layer))

    def _apply(self, edit: Edit) -> Analysis:
        return with_edits(self._analysis, [edit])

    def _retag_and_apply(self, edit: edits.Move | edits.Merge) -> Analysis:
        return self._apply(with_retagging(edit, self._version, self._analysis.provenance.recipe))

    def _check_speaker(self, speaker: str) -> str:
        if speaker not in self._version.roles:
            raise InputError(f"no speaker is called {speaker}")
        return speaker

    def _spelling(self, name: str, besides: str = "") -> str:
        """Check a name, and spell it as any speaker does who has it in another letter case."""
        name = _checked_name(name)
        others = (other for other in self._version.roles if other != besides)
        return next((other for other in others if other.casefold() == name.casefold()), name)

    def _spoken_words(self, positions: Sequence[int]) -> list[int]:
        words = self._transcript.words
        spoken = [i for i in positions if 0 <= i < len(words) and is_word(words[i].text)]
        if not spoken:
            raise InputError("select some words first")
        return spoken

    def _within_one_turn(self, positions: Sequence[int]) -> list[int]:
        chosen = self._spoken_words(positions)
        speakers = {self._transcript.words[i].speaker for i in chosen}
        if len(speakers) > 1:
            raise InputError("select words within one turn")
        return chosen

    def _stretch(self, chosen: Sequence[int]) -> Stretch:
        return Stretch(*self._version.ids_at([chosen[0], chosen[-1]]))

    def _own_words(self, repair: Repair) -> list[int]:
        """List a repair's words from its reparandum on, without what others said meanwhile."""
        words = self._transcript.words
        extent = range(repair.reparandum[0], repair.last + 1)
        return [i for i in extent if words[i].speaker == words[repair.onset].speaker]

    def _repairs_with(self, chosen: Sequence[int]) -> list[Repair]:
        return [
            repair
            for repair in self._transcript.repairs
            if repair.reparandum[0] <= chosen[-1] and chosen[0] <= repair.last
            if any(chosen[0] <= i <= chosen[-1] for i in self._own_words(repair))
        ]

    def _mark(self, repair: Repair, *, by_person: bool) -> RepairMark:
        ids = self._version.ids_at(repair.reparandum), self._version.ids_at(repair.repair)
        if by_person or repair.onset in self._version.repairs_by_person:
            return RepairMark(*ids, by_person=True)
        return RepairMark(*ids, repair.probability)

    def _edit_terms(self, chosen: Sequence[int], repairs: Sequence[Repair]) -> tuple[int, ...]:
        """Return the ids of the edit terms among these words and within these repairs."""
        positions = set(chosen).union(*map(self._own_words, repairs))
        tags = self._transcript.tags
        return self._version.ids_at([i for i in sorted(positions) if tags[i].edit_term])


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"a name needs 1 to {MAX_NAME} characters")
    return name
