"""Random edits of every kind: each earlier one holds, every export works, and Undo goes back."""

import random
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import get_args

import pytest

import clinic
from clinic.core import edits
from clinic.core.administrations import Mark
from clinic.core.administrations import Test as SpokenTest
from clinic.core.administrations import TestKind as Kind
from clinic.core.corrections import Correction
from clinic.core.errors import InputError
from clinic.core.layers import LayerName
from clinic.core.lexicon import is_word
from clinic.core.sharing import Identifier
from clinic.core.signs import Sign
from clinic.core.transcript import Role
from clinic.exports.formats import EXPORTS
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import with_edits
from clinic.results import analysis_json
from clinic.workspace.importing import import_analysis
from tests.builders import CASES, TURNS, word_table

SEEDS, EDITS = 20, 25
PHRASES = ["the", "the the", "uh", "I I went", "to the shop, uh, the bank.", "", "xxx"]
SPEAKERS = ["Doctor", "Patient", "PAR", "INV", "Carer"]
TESTS_GIVEN = [
    ("Doctor", "Now name as many animals as you can in one minute. Go."),
    ("Patient", "Dog, cat, polar bear, um, cow, dog, table, sheep."),
    ("Doctor", "Thank you. Tell me everything you see going on in this picture."),
    ("Patient", "The boy is on a stool stealing cookies from the jar, and the sink overflows."),
]
TESTS = [
    SpokenTest(Kind.CATEGORY, "animals"),
    SpokenTest(Kind.LETTER, "S", rules="ace3"),
    SpokenTest(Kind.WORD_LIST, "trial 1", items=("dog", "fall", "sheep")),
    SpokenTest(Kind.STORY, "immediate", items=("a fall", "on Monday", "the boy")),
    SpokenTest(Kind.OTHER, name="Clock"),
]
RELEASED_EDITS = {edits.NameTask, edits.ConfirmTasks, edits.MarkAnswer}
"""Only release 0.2.0 made these."""
TEST_CORRECTIONS = [each for each in Correction if each.startswith(("test_", "unit_", "score_"))]


@dataclass
class Expected:
    """What the edits so far have said, by word id, worked out apart from the code under test."""

    words: dict
    edit_term: dict = field(default_factory=dict)
    taken_back: dict = field(default_factory=dict)
    """Whether a reparandum ends at the word, with the words on which that verdict rests."""
    left_out: dict = field(default_factory=dict)
    task: dict = field(default_factory=dict)
    confirmed: dict = field(default_factory=dict)
    """By a test's key, its confirmed score with the patient's words in it."""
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
        # An "xxx" has no tags, and no measure counts it.
        for word in (each.id for each in transcript.words if is_word(each.text)):
            assert transcript.tags[at[word]].edit_term == self.edit_term.get(
                word, transcript.tags[at[word]].edit_term
            )
            if word in self.left_out:
                assert (at[word] in analysis.left_out) == self.left_out[word]
            if word in self.task:
                assert version.stretch_names.get(word, "") == self.task[word]
        assert all(a.positions.stop <= b.positions.start for a, b in pairwise(analysis.tasks))
        for score in analysis.scores:
            assert score.correct is None or not analysis.in_doubt
            assert all(i in score.positions for each in score.answers for i in each.positions)
            if score.is_confirmed and not score.is_typed:
                assert self.confirmed[score.key] == (score.correct, said_in(analysis, score))
        assert not self.role or analysis.roles[self.role[0]] == self.role[1]
        assert analysis.provenance.counted_from == (self.counted_from or version.counted_from)
        assert replace(version, first=None).transcript == transcript  # Without the short cut.
        assert len(transcript.repairs) == sum(tags.reach > 0 for tags in transcript.tags)


def said_in(analysis, score):
    words, normalise = analysis.transcript.words, analysis.transcript.language.normalise
    counted = (words[i] for i in score.positions if i not in analysis.left_out)
    return [normalise(word.text) for word in counted if word.speaker == analysis.version.patient]


def with_a_test_edited(analysis, expected, dice):
    """One random edit of a test, which must leave every other test as it was."""
    editor, count = Editor(analysis), len(analysis.transcript.words)
    kind = dice.choice("add change span clock state remove answer unit type confirm".split())
    first = dice.randrange(count)
    stretch = range(first, min(first + dice.randint(1, 25), count))
    score = dice.choice(analysis.scores) if analysis.scores and kind != "add" else None
    answer = dice.choice(score.answers) if score and score.answers else None
    if score is None:
        after = editor.add_test(dice.choice(TESTS), stretch)
    elif kind == "change":
        after = editor.change_test(score.key, test=dice.choice(TESTS))
    elif kind == "span":
        after = editor.change_test(score.key, positions=stretch)
    elif kind == "clock":
        after = editor.change_test(score.key, clock_from=dice.choice(score.positions))
    elif kind == "remove":
        after = editor.remove_test(score.key)
    elif kind in ("answer", "unit") and answer and score.has_units:
        after = editor.mark_unit(score.key, answer.counts_as, granted=dice.random() < 0.5)
    elif kind in ("answer", "unit") and answer:
        word, mark = answer.positions[0], dice.choice(list(Mark))
        after = editor.mark_answer(word, mark)
        assert [a.mark for s in after.scores for a in s.answers if word in a.positions] == [mark]
    elif kind == "type":
        after = editor.type_score(score.key, typed := dice.randint(0, 30))
        assert after.scores[score.number - 1].correct == typed
    elif kind == "confirm":
        after = editor.confirm_score(score.key)
        assert after.scores[score.number - 1].correct == score.provisional
        if not score.is_typed:
            expected.confirmed[score.key] = score.provisional, said_in(analysis, score)
    else:
        after = editor.state_test(score.key)
    others = [each for each in analysis.version.tests if not score or each.key != score.key]
    assert all(each in after.version.tests for each in others)
    expected.task.clear()  # A test takes its name with it.
    return after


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
        + "count comment end finding".split()
        + ["test"] * 5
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
            ids = [word.id for word in transcript.words if word.speaker == speaker]
        expected.words |= {w: (expected.words[w][0], name, expected.words[w][2]) for w in ids}
        if kind == "move" or name in analysis.roles:
            expected.forget_repairs_with(ids)
        expected.role = ()
    elif kind == "out":
        after = editor.leave_out(chosen, out=(out := dice.random() < 0.6))
        expected.left_out |= dict.fromkeys(ids, out)
    elif kind == "task":
        after = editor.name_task(chosen, name := dice.choice(["picture", "animals", ""]))
        expected.task = dict.fromkeys(ids, name)
    elif kind == "role":
        expected.role = speaker, dice.choice(list(Role))
        after = editor.set_role(*expected.role)
    elif kind == "test":
        after = with_a_test_edited(analysis, expected, dice)
    elif kind == "comment":
        text = dice.choice(PHRASES)
        is_name = text.startswith("the")
        after = editor.mark_name(text, Identifier.PERSON) if is_name else editor.comment(text)
    elif kind == "end":
        ends_here = dice.random() < 0.5
        after = with_edits(analysis, [edits.EndUtterance(edits.Stretch(ids[0], ids[0]), ends_here)])
        expected.forget_repairs_with(ids)
    elif kind == "finding":
        word, is_one = edits.Stretch(ids[0], ids[0]), dice.random() < 0.5
        after = with_edits(analysis, [edits.JudgeFinding(word, Sign.CLARIFICATION_REQUEST, is_one)])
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
    tested = word_table(timed.with_name("tested.csv"), TURNS + TESTS_GIVEN)
    counted = clinic.analyze(marked, count_marks=True)
    return [clinic.analyze(timed), clinic.analyze(marked), counted, clinic.analyze(tested)]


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
    sequences = [sequence(machine, seed)[-1] for seed in range(8) for machine in machines[1::2]]
    kinds = {type(edit) for each in sequences for edit in each.edits}
    assert kinds == set(get_args(edits.Edit)) - RELEASED_EDITS
    made = {edit.correction for each in sequences for edit in each.edits}
    assert made >= {Correction.TASK_NAMED, Correction.ANSWER_MARKED, *TEST_CORRECTIONS}
