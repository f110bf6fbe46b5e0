"""Correcting an analysis so that it agrees with another coding, in one place or throughout."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from clinic.agreement.disputes import About, Coding, Dispute, Disputes, repair_edges
from clinic.core import edits
from clinic.core.administrations import Mark
from clinic.core.analysis import Analysis
from clinic.core.edits import Edit, Stretch, replayed
from clinic.core.errors import InputError
from clinic.core.layers import RepairMark
from clinic.core.transcript import Repair, Role
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import with_edits

TAGS = (About.EDIT_TERM, About.REPAIR, About.UTTERANCE_END)


def settle(analysis: Analysis, b: Coding, dispute: Dispute) -> Analysis:
    """Take B's side in one dispute, or raise `InputError` if another has to be settled first."""
    if dispute.about in TAGS:
        settled = _TagSetter(analysis, b, [dispute]).run()
    else:
        settled = _settle_other(analysis, dispute)
    left = Disputes(settled, b).find(dispute.about)
    if dispute.key(analysis) in (each.key(settled) for each in left):
        raise InputError("settle the other disagreements about these words first")
    return settled


def adopt(analysis: Analysis, b: Coding, kinds: Sequence[About]) -> Analysis:
    """Take B's side in every dispute of these kinds that can be settled."""
    for about in kinds:
        if about in TAGS:
            if about is TAGS[0]:
                analysis = _TagSetter(analysis, b, Disputes(analysis, b).find(*TAGS)).run()
            continue
        # From the end, so that an added or removed word moves none that is still to be changed.
        disputes = Disputes(analysis, b).find(about)
        if about is About.WORDS:
            disputes.sort(key=lambda each: -each.positions[0])
        before, done = analysis, set[int]()
        for dispute in disputes:
            is_settled = about is About.ROLE and analysis.roles[dispute.subject] == dispute.wanted
            if not is_settled and done.isdisjoint(dispute.positions):
                with suppress(InputError):  # The caller finds what is left, and reports it.
                    analysis = _settle_other(analysis, dispute)
                done.update(dispute.positions)
        is_crowded = len(done) < sum(len(each.positions) for each in disputes)
        if about is About.WORDS and is_crowded and analysis is not before:
            analysis = adopt(analysis, b, [about])  # Words were added on both sides of one.
    return analysis


def _settle_other(analysis: Analysis, dispute: Dispute) -> Analysis:
    editor, positions, wanted = Editor(analysis), dispute.positions, dispute.wanted
    if dispute.about is About.WORDS:
        return editor.rewrite(positions, wanted)
    if dispute.about is About.SPEAKER:
        return editor.move(positions, wanted)
    if dispute.about is About.ROLE:
        return editor.set_role(dispute.subject, Role(wanted))
    if dispute.about is About.LEFT_OUT:
        return editor.leave_out(positions, out=bool(wanted))
    if dispute.about is About.TASK:
        return _settle_tasks(analysis, dispute)
    if dispute.about is About.SCORE:
        return editor.type_score(dispute.test_key, int(wanted))
    if any(score.has_units for score in analysis.scores if score.key == dispute.test_key):
        return editor.mark_unit(dispute.test_key, dispute.subject, granted=wanted == Mark.CORRECT)
    return editor.mark_answer(positions[0], Mark(wanted))


def _settle_tasks(analysis: Analysis, dispute: Dispute) -> Analysis:
    ours = [task for task in analysis.tasks if task.positions.start in dispute.positions]
    keys = {score.positions: score.key for score in analysis.scores}
    if len(ours) == len(dispute.tasks) == 1 and ours[0].positions in keys:
        name, positions, test = dispute.tasks[0]
        if test or name.casefold() == ours[0].name.casefold():  # It keeps its marks.
            key = keys[ours[0].positions]
            return Editor(analysis).change_test(key, test=test, positions=positions)
    for task in ours:
        if task.positions in keys:
            analysis = Editor(analysis).remove_test(keys[task.positions])
        else:
            analysis = Editor(analysis).name_task(task.positions, "")
    for name, positions, test in dispute.tasks:
        editor = Editor(analysis)
        analysis = editor.add_test(test, positions) if test else editor.name_task(positions, name)
    return analysis


class _TagSetter:
    """Makes the edits that give some words B's tags, and leave all other words theirs.

    One edit may undo a neighbouring repair, so it goes on until nothing is left to try.
    """

    def __init__(self, analysis: Analysis, b: Coding, disputes: Sequence[Dispute]) -> None:
        self._analysis, self._version = analysis, analysis.version
        self._edits: list[Edit] = []
        tags, pairing = analysis.transcript.tags, Disputes(analysis, b).pairing
        self._edit_terms = {i for i, each in enumerate(tags) if each.edit_term}
        self._ends: dict[int, bool] = {}
        self._repairs = list(analysis.transcript.repairs)
        for dispute in disputes:
            if dispute.about is About.UTTERANCE_END:
                self._ends |= dict.fromkeys(dispute.positions, bool(dispute.wanted))
                continue
            span = set(dispute.positions)
            if dispute.about is About.REPAIR:
                speaker = analysis.transcript.words[dispute.positions[0]].speaker
                span.intersection_update(analysis.transcript.streams[speaker])
                kept = (each for each in self._repairs if each not in dispute.surplus)
                self._repairs = [*kept, *dispute.repairs]
            for i in span.intersection(pairing.in_b):
                is_edit_term = b.transcript.tags[pairing.in_b[i]].edit_term
                (self._edit_terms.add if is_edit_term else self._edit_terms.discard)(i)

    def run(self) -> Analysis:
        self._set_edit_terms()
        wanted = {}
        for each in self._repairs:
            reparandum, repair = (
                tuple(i for i in part if i not in self._edit_terms)
                for part in (each.reparandum, each.repair)
            )
            if reparandum and (repair or not each.repair):
                kept = Repair(each.kind, each.onset, reparandum, (), repair, each.probability)
                wanted[repair_edges(kept)] = kept
        interruptions = {repair.reparandum[-1] for repair in wanted.values()}
        while True:
            present = {repair_edges(each) for each in self._version.transcript.repairs}
            surplus = sorted(last for _, last, _ in present if last not in interruptions)
            missing = [repair for edges, repair in wanted.items() if edges not in present]
            if not (
                self._add([self._rejection(last) for last in surplus])
                or self._add([self._marking(repair) for repair in missing])
                or self._add(self._utterance_edits())
            ):
                return with_edits(self._analysis, self._edits)

    def _add(self, new: Sequence[Edit]) -> bool:
        """Make those of these edits that haven't been tried, and tell whether there were any."""
        untried = [edit for edit in new if edit not in self._edits]
        self._edits += untried
        self._version = replayed(self._version, untried)
        return bool(untried)

    def _stretch(self, positions: Sequence[int]) -> Stretch:
        return Stretch(*self._version.ids_at([positions[0], positions[-1]]))

    def _set_edit_terms(self) -> None:
        present = {i for i, each in enumerate(self._version.transcript.tags) if each.edit_term}
        for positions, make in (
            (self._edit_terms - present, edits.MarkEditTerm),
            (present - self._edit_terms, edits.Reject),
        ):
            runs = groupby(enumerate(sorted(positions)), lambda each: each[1] - each[0])
            self._add([make(self._stretch([i for _, i in run])) for _, run in runs])

    def _rejection(self, interruption: int) -> Edit:
        return edits.Reject(self._stretch([interruption]), self._version.ids_at([interruption]))

    def _marking(self, repair: Repair) -> Edit:
        ids_at = self._version.ids_at
        extent = range(repair.reparandum[0], repair.last + 1)
        edit_terms = ids_at([i for i in extent if i in self._edit_terms])
        # A tagger's repair that is only being put back keeps its probability.
        by_person = repair.probability is None
        mark = RepairMark(
            ids_at(repair.reparandum), ids_at(repair.repair), repair.probability, by_person
        )
        return edits.MarkRepair(self._stretch(repair.reparandum[-1:]), edit_terms, (mark,))

    def _utterance_edits(self) -> list[Edit]:
        tags = self._version.transcript.tags
        return [
            edits.EndUtterance(self._stretch([i]), ends)
            for i, ends in self._ends.items()
            if tags[i].ends_utterance != ends
        ]
