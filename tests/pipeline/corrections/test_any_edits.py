"""Random edits of every kind: each earlier one holds, every export works, and Undo goes back."""

import random
from dataclasses import dataclass, field, replace
from typing import get_args

import pytest

import clinic
from clinic.core.edits import Edit
from clinic.core.errors import InputError
from clinic.core.layers import LayerName
from clinic.core.tasks import Mark
from clinic.core.transcript import Role
from clinic.exports.formats import EXPORTS
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from clinic.workspace.importing import import_analysis
from tests.builders import CASES, TURNS, word_table

SEEDS, EDITS = 20, 25
PHRASES = ["the", "the the", "uh", "I I went", "to the shop, uh, the bank.", ""]
SPEAKERS = ["Doctor", "Patient", "PAR", "INV", "Carer"]


@dataclass
class Expected:
    """What the edits so far have said, by word id, worked out apart from the code under test."""

    words: dict
    edit_term: dict = field(default_factory=dict)
    taken_back: dict = field(default_factory=dict)
    """Whether a reparandum ends at the word, with the words on which that verdict rests."""
    left_out: dict = field(default_factory=dict)
    task: dict = field(default_factory=dict)
    role: tuple = ()
    counted_from: str = ""

    def forget_repairs_with(self, ids):
        """A later edit of the same words has the last word."""
        self.taken_back = {k: v for k, v in self.taken_back.items() if v[1].isdisjoint(ids)}

    def check(self, analysis):
        transcript, version = analysis.transcript, analysis.version
        at = transcript.positions
        assert {
            word.id: (word.text, word.speaker, word.start) for word in transcript.words
        } == self.words
        interruptions = {transcript.words[r.reparandum[-1]].id for r in transcript.repairs}
        for word, (is_end, _) in self.taken_back.items():
            assert (word in interruptions) == is_end
        for word in at:
            assert transcript.tags[at[word]].edit_term == self.edit_term.get(
                word, transcript.tags[at[word]].edit_term
            )
            if word in self.left_out:
                assert (at[word] in analysis.left_out) == self.left_out[word]
            if word in self.task:
                names = [task.name for task in analysis.tasks if at[word] in task.positions]
                assert "".join(names) == self.task[word]
        assert not self.role or analysis.roles[self.role[0]] == self.role[1]
        assert analysis.provenance.counted_from == (self.counted_from or version.counted_from)
        assert replace(version, first=None).transcript == transcript  # Without the short cut.
        assert len(transcript.repairs) == sum(tags.reach > 0 for tags in transcript.tags)


def extent(analysis, repair):
    return set(analysis.version.ids_at(range(repair.reparandum[0], repair.last + 1)))


def edited(analysis, expected, dice):
    """One random edit, which `expected` takes note of."""
    editor, transcript = Editor(analysis), analysis.transcript
    marked = sorted(
        {i for repair in transcript.repairs for i in (*repair.reparandum, repair.onset)}
    )
    first = dice.choice(marked if marked and dice.random() < 0.5 else range(len(transcript.words)))
    chosen = range(first, min(first + dice.choice([1, 1, 2, 5]), len(transcript.words)))
    ids, speaker = analysis.version.ids_at(chosen), dice.choice(list(analysis.roles))
    touched = [r for r in transcript.repairs if {*r.reparandum, *r.repair} & set(chosen)]
    ends = {transcript.words[r.reparandum[-1]].id: extent(analysis, r) for r in touched}
    kind = dice.choice(
        "accept reject filler repair rewrite move rename out task role layer".split()
        + "count tasks answer comment".split()
    )

    if kind == "accept":
        after = editor.accept(chosen)
        assert after.transcript.tags == transcript.tags
        expected.edit_term |= {transcript.words[i].id: transcript.tags[i].edit_term for i in chosen}
        expected.taken_back |= {word: (True, rests_on) for word, rests_on in ends.items()}
    elif kind == "reject":
        after = editor.reject(chosen)
        expected.forget_repairs_with(ids)
        expected.edit_term |= dict.fromkeys(ids, False)
        expected.taken_back |= {word: (False, {word}) for word in (*ends, *ids)}
    elif kind == "filler":
        after = editor.mark_edit_term(chosen)
        expected.forget_repairs_with(ids)
        expected.edit_term |= dict.fromkeys(ids, True)
    elif kind == "repair":
        after = editor.mark_repair(chosen, replaced=dice.random() < 0.5)
        fluent = [i for i in chosen if not transcript.tags[i].edit_term]
        last = after.transcript.positions[after.edits[-1].repairs[0].reparandum[-1]]
        assert last in (fluent[-1], fluent[len(fluent) // 2 - 1])  # Half of "no no" is taken back.
        (repair,) = (r for r in after.transcript.repairs if r.reparandum[-1] == last)
        expected.taken_back[transcript.words[last].id] = True, extent(after, repair)
    elif kind == "rewrite":
        kept = [transcript.words[i].text for i in chosen if dice.random() < 0.7]
        kept.insert(dice.randint(0, len(kept)), dice.choice(PHRASES))
        after = editor.rewrite(chosen, " ".join(kept))
        new = after.transcript.words[first : chosen.stop - len(transcript.words) or None]
        assert [word.text for word in new] == " ".join(kept).split()
        old = {word: expected.words.pop(word) for word in ids}
        expected.words |= {w.id: (w.text, w.speaker, old.get(w.id, [None])[-1]) for w in new}
        changed = {word for word in ids if expected.words.get(word) != old[word]}
        expected.forget_repairs_with(changed)
        expected.edit_term = {k: v for k, v in expected.edit_term.items() if k not in changed}
        # Words that are added within a repair, or at the start of one, become part of it.
        expected.forget_repairs_with(
            ids if len(expected.words) + len(changed) > len(transcript.words) else ()
        )
    elif kind in ("move", "rename"):
        name = dice.choice(SPEAKERS)
        if kind == "move":
            after = editor.move(chosen, name)
        else:
            after = editor.rename(speaker, name)
            ids = analysis.version.ids_at(transcript.streams[speaker])
        expected.words |= {w: (expected.words[w][0], name, expected.words[w][2]) for w in ids}
        if kind == "move" or name in analysis.roles:
            expected.forget_repairs_with(ids)
        expected.role = ()
    elif kind == "out":
        after = editor.leave_out(chosen, out=(out := dice.random() < 0.6))
        expected.left_out |= dict.fromkeys(ids, out)
    elif kind == "task":
        after = editor.name_task(chosen, name := dice.choice(["picture", "animals", ""]))
        expected.task |= dict.fromkeys(ids, name)
    elif kind == "role":
        expected.role = speaker, dice.choice(list(Role))
        after = editor.set_role(*expected.role)
    elif kind == "tasks":
        after = editor.confirm_tasks()
    elif kind == "answer":
        after = editor.mark_answer(first, dice.choice(list(Mark)))
    elif kind == "comment":
        after = editor.comment(dice.choice(PHRASES))
    elif kind == "count":
        after = editor.confirm_count()
    else:
        after = editor.count_from(layer := dice.choice(list(LayerName)))
        expected.counted_from = layer
    if expected.role and expected.role[0] not in after.roles:
        expected.role = ()
    return after


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    timed = word_table(tmp_path_factory.mktemp("timed") / "visit.csv", TURNS * 2)
    marked = CASES / "visit_marked.cha"
    return [clinic.analyze(timed), clinic.analyze(marked), clinic.analyze(marked, count_marks=True)]


def sequence(machine, seed):
    """The analysis after each of some random edits."""
    dice, analyses = random.Random(seed), [machine]
    expected = Expected({w.id: (w.text, w.speaker, w.start) for w in machine.transcript.words})
    while len(analyses) <= EDITS:
        try:
            analyses.append(edited(analyses[-1], expected, dice))
        except InputError:
            continue
        expected.check(analyses[-1])
    return analyses


@pytest.mark.parametrize("seed", range(SEEDS))
def test_edits_hold_and_export_and_are_undone(machines, workspace, seed):
    machine = machines[seed % len(machines)]
    analyses = sequence(machine, seed)
    last, history = analyses[-1], workspace.history
    transcriber = LayerName.TRANSCRIBER
    assert last.version.layers.get(transcriber) == machine.version.layers.get(transcriber)
    assert analysis_json.loads(analysis_json.dumps(last)) == last
    is_timed = any(word.around for word in last.transcript.words)
    for name, export in EXPORTS.items():
        if is_timed or not export.needs_times:
            assert export.write(last), name

    key = import_analysis(workspace, machine).id
    for revision, analysis in enumerate(analyses[1:], 1):
        history.save_edit(key, revision, analysis)
    assert history.latest(key) == last
    for analysis in reversed(analyses[:-1]):
        assert history.undo(key, workspace.recording(key).revision) == analysis
    assert history.latest(key) == machine
    assert not history.can_undo(key)


def test_the_random_edits_are_of_every_kind(machines):
    kinds = {type(edit) for seed in range(6) for edit in sequence(machines[1], seed)[-1].edits}
    assert kinds == set(get_args(Edit))
