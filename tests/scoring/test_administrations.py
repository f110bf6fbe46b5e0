"""Tests as an analysis holds them: their standing, their edits, their norms and their tables."""

import json
from dataclasses import replace

import pytest

import clinic
from clinic.core.administrations import Doubt, Mark, Reason
from clinic.core.administrations import Test as SpokenTest
from clinic.core.administrations import TestKind as Kind
from clinic.core.battery import Battery
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.options import Options
from clinic.core.score_wording import DETAILS, DOUBT_LABELS, REASON_LABELS
from clinic.core.statements import Statements, Topic
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Role
from clinic.core.turns import positions_of_turns
from clinic.core.visit import Visit
from clinic.formats.inputs import VisitFiles
from clinic.measures.row import rows_by_task, select_task
from clinic.pipeline.assessment import with_visit
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.description import describe_step
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.losses import Loss
from clinic.pipeline.corrections.replay import reassessed, undone
from clinic.pipeline.run import run as run_pipeline
from clinic.results.analysis_json import dumps, loads
from clinic.scoring import scoresheet
from clinic.screening.change import changes
from tests.builders import TURNS, read_csv, timed_turns, typed, word_table, write, write_csv

ASK = "Tell me as many words as you can that begin with the letter {}. You have one minute."
TESTS = [
    ("Doctor", ASK.format("F")),
    ("Patient", "Fish, fork, farm, fork."),
    ("Doctor", ASK.format("A")),
    ("Patient", "Apple, ant."),
    ("Doctor", ASK.format("S")),
    ("Patient", "Sun, sock, soap, table."),
    ("Doctor", "Now name as many animals as you can in one minute."),
    ("Patient", "Dog, cat, zebra, carrot, horse."),
]
VISIT = TURNS + TESTS
DETAILS_GIVEN = {"patient": "P1", "visit": "2025-01-01", "age": 72, "education": 12, "sex": "male"}


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    return word_table(tmp_path_factory.mktemp("tests") / "visit.csv", VISIT)


@pytest.fixture(scope="module")
def visit(timed):
    return clinic.analyze(timed, visit=DETAILS_GIVEN)


def at(analysis, text):
    return [word.text.strip(",.") for word in analysis.transcript.words].index(text)


def results(analysis):
    return [(score.test.cue, score.correct) for score in analysis.scores]


def test_each_letter_is_a_test_and_their_sum_has_the_norms(visit):
    assert results(visit) == [("F", 3), ("A", 2), ("S", 3), ("animals", 4)]
    (total,) = visit.totals
    assert (total.test.cue, total.correct, total.numbers) == ("F+A+S", 8, (1, 2, 3))
    assert (total.percentile.norms, visit.scores[3].percentile.norms) == ("tombaugh", "nhanes")
    assert visit.open_questions == ()
    assert all(set(score.details) <= set(DETAILS) for score in visit.scores)


def test_every_reason_and_doubt_has_its_wording():
    assert set(REASON_LABELS) == set(Reason)
    assert set(DOUBT_LABELS) == set(Doubt)


def test_norms_ask_for_age_and_education_and_follow_the_answer(visit):
    unknown = with_visit(visit, "visit", Visit())
    assert [question.code for question in unknown.open_questions] == ["age", "education"]
    assert results(unknown) == results(visit)
    assert unknown.scores[3].percentile is None
    assert with_visit(unknown, "visit", visit.visit).scores == visit.scores


def test_with_roles_in_doubt_there_are_no_scores(visit):
    doubted = visit.version.with_fact(Fact(Topic.ROLES, Standing.OPEN))
    doubted = reassessed(replace(visit, version=doubted))
    assert {(s.correct, s.answers, s.no_score) for s in doubted.scores} == {
        (None, (), "roles_in_doubt")
    }
    with pytest.raises(InputError, match="who the patient is"):
        Editor(doubted).type_score(doubted.scores[0].key, 3)
    assert results(Editor(doubted).set_role("Patient", Role.PATIENT)) == results(visit)


def test_a_doubted_score_is_a_question_until_it_is_confirmed(visit):
    key = visit.scores[3].key
    changed = Editor(visit).change_test(key, test=SpokenTest(Kind.CATEGORY, "Things on a farm"))
    score, (question,) = changed.scores[3], changed.open_questions
    assert (score.correct, score.no_score, question.code, question.key) == (
        *(None, "doubted"),
        *("score", key),
    )
    confirmed = Editor(changed).confirm_score(key)
    assert (confirmed.scores[3].correct, confirmed.open_questions) == (score.provisional, ())
    assert undone(confirmed) == changed


def test_no_upgrade_changes_a_confirmed_score(visit, monkeypatch):
    confirmed = Editor(visit).confirm_score(visit.scores[3].key)
    monkeypatch.setattr(scoresheet, "mark_fluency", lambda *args, **keywords: None)
    upgraded = Editor(loads(dumps(confirmed))).mark_edit_term([1])
    assert [score.correct for score in upgraded.scores] == [None, None, None, 4]
    assert upgraded.scores[3] == confirmed.scores[3]


def test_a_left_out_word_is_marked_only_once_it_is_put_back(visit):
    carrot = at(visit, "carrot")
    left_out = Editor(visit).leave_out([carrot], out=True)
    with pytest.raises(InputError, match="put it back"):
        Editor(left_out).mark_answer(carrot, Mark.CORRECT)
    put_back = Editor(left_out).leave_out([carrot], out=False)
    assert Editor(put_back).mark_answer(carrot, Mark.CORRECT).scores[3].correct == 5


def test_a_retyped_answer_is_marked_afresh_and_needs_confirming_again(visit):
    carrot = at(visit, "carrot")
    marked = Editor(visit).mark_answer(carrot, Mark.NO_ANSWER)
    assert describe_step(marked.edits[-1], marked.version) == "fluency answer marked (carrot)"
    confirmed = Editor(marked).confirm_score(visit.scores[3].key)
    assert (confirmed.scores[3].errors, confirmed.scores[3].is_confirmed) == (0, True)
    score = Editor(confirmed).rewrite([carrot], "parrot,").scores[3]
    assert (score.correct, score.is_confirmed) == (5, False)
    assert Editor(confirmed).rewrite([at(visit, "Apple")], "Axe,").scores[3].is_confirmed


def test_a_test_keeps_words_that_are_added_at_its_end_and_survives_losing_them(visit):
    horse = at(visit, "horse")
    assert Editor(visit).rewrite([horse], "horse, goat.").scores[3].correct == 5
    assert Editor(visit).rewrite([horse], "").scores[3].correct == 3


def test_no_change_takes_words_from_another_test(visit):
    editor, letter, animals = Editor(visit), visit.scores[2], visit.scores[3]
    into_letter = range(letter.last, animals.last)
    for change in (
        lambda: editor.change_test(animals.key, positions=into_letter),
        lambda: editor.add_test(SpokenTest(Kind.OTHER), into_letter),
        lambda: editor.name_task(into_letter, "Mine"),
        lambda: editor.name_task([animals.last], ""),
        lambda: editor.time_task(TimedTask("Mine", 0, None)),
    ):
        with pytest.raises(InputError, match="belong to"):
            change()
    with pytest.raises(InputError, match="nobody speaks"):
        editor.change_test(animals.key, positions=range(0))


def test_a_removed_test_is_conversation_and_stays_away_after_a_new_analysis(visit):
    removed = Editor(visit).remove_test(visit.scores[0].key)
    assert removed.patient.screen.counts["words"] == visit.patient.screen.counts["words"] + 4
    typed_in = Editor(removed).type_score(removed.scores[0].key, 9)
    carried, losses, _ = carry_over(typed_in, visit)
    assert (results(carried), losses) == ([("A", 9), ("S", 3), ("animals", 4)], {})


def test_a_confirmation_is_carried_only_to_the_same_words(visit, tmp_path):
    confirmed = visit
    for score in visit.scores:
        confirmed = Editor(confirmed).confirm_score(score.key)
    misheard = [(who, text.replace("zebra", "cobra")) for who, text in VISIT]
    new = clinic.analyze(word_table(tmp_path / "visit.csv", misheard))
    carried, losses, _ = carry_over(confirmed, new)
    assert [score.is_confirmed for score in carried.scores] == [True, True, True, False]
    assert losses == {Loss.SCORE: 1}


def test_a_stated_clock_decides_what_is_late(visit):
    score, zebra = visit.scores[3], visit.transcript.words[at(visit, "zebra")]
    short = SpokenTest(Kind.CATEGORY, "animals", seconds=0.4)
    changed = Editor(visit).change_test(score.key, test=short, clock_start=zebra.start - 0.49)
    assert (changed.scores[3].correct, changed.scores[3].no_percentile) == (2, "other_time_limit")


def test_a_storys_units_are_granted_and_taken_away(visit):
    story = SpokenTest(Kind.STORY, "immediate", items=("a fall", "the hospital"))
    added = Editor(visit).add_test(story, positions_of_turns(visit.transcript, 1, 2))
    key = added.scores[0].key
    granted = Editor(added).mark_unit(key, "the hospital", granted=True)
    both = Editor(granted).mark_unit(key, "a fall", granted=True)
    one = Editor(both).mark_unit(key, "a fall", granted=False)
    assert (both.scores[0].correct, one.scores[0].provisional) == (2, 1)


@pytest.mark.parametrize(
    "rows",
    [
        [["recording", "task", "start", "end"], ["visit", "Animals", "Turn 11", "turn 12"]],
        [["Recording", "Task", "First turn", "Last turn"], ["visit", "Animals", "11", ""]],
    ],
)
def test_a_visit_without_times_is_given_its_tests_by_turn(run, tmp_path, rows):
    path, sheet = write(tmp_path / "visit.txt", typed(VISIT)), write_csv(tmp_path / "t.csv", rows)
    run("analyze", path, "--tasks", sheet, "--out", tmp_path / "out")
    (row,) = read_csv(tmp_path / "out" / "scores.csv")
    assert (row["cue"], row["correct"], row["standing"]) == ("animals", "4", "stated")
    by_library = clinic.analyze(path, tasks=[("letter", "turn 5", "turn 10")])
    assert results(by_library) == [("F", 3), ("A", 2), ("S", 3)]
    with pytest.raises(InputError, match="only 12 turns"):
        clinic.analyze(path, tasks=[("animals", "turn 11", "turn 13")])


def test_tests_that_were_begun_live_are_stated_and_keep_to_their_clock(timed):
    *_, (_, asked, _, _), (_, answered, end, _) = timed_turns(VISIT)
    animals = SpokenTest(Kind.CATEGORY, "animals", rules="ace3")
    for task, correct, doubts in (
        (TimedTask("Whole", asked, answered + 60, animals), 4, ()),
        (TimedTask("Cut short", asked, answered + 30, animals), None, ("cut_short",)),
        (TimedTask("Late clock", asked, None, animals, clock_start=answered + 0.6), 4, ()),
        (TimedTask("Silent", end + 1, None, animals, clock_start=end + 1), 0, ()),
    ):
        stated = Statements(tasks=(task,))
        files = VisitFiles.single(timed)
        (analysis,) = run_pipeline(files, Options(), statements_of=lambda _, s=stated: s)
        (score,) = analysis.scores
        assert (score.standing, score.correct, score.doubts) == ("stated", correct, doubts), (
            task.name
        )
        assert Editor(analysis).confirm_score(score.key).scores[0].correct == score.provisional
        assert loads(dumps(analysis)) == analysis


def test_a_battery_holds_through_reruns_until_it_is_forgotten(run, timed, tmp_path):
    def rules():
        return read_csv(tmp_path / "scores.csv")[-1]["rules"]

    run("analyze", timed, "--battery", "ACE3", "--out", tmp_path)
    run("analyze", timed, "--out", tmp_path)
    assert rules() == "ace3"
    run("analyze", timed, "--forget", "battery", "--out", tmp_path)
    assert rules() == "cerad"
    assert (
        "neither a file" in run("analyze", timed, "--battery", "x", "--out", tmp_path, status=1).err
    )


def test_the_tables_reach_the_folder_the_export_and_the_library(run, timed, tmp_path):
    out, talk = tmp_path / "out", write(tmp_path / "talk.txt", typed())
    run("analyze", talk, "--out", out)
    header = "recording,number,test,cue,correct,repeats,errors,rules,confirmed,percentile,norms"
    assert (out / "scores.csv").read_text("utf-8-sig").startswith(header)
    run("analyze", timed, "--out", out)
    run("export", out / "visit.json", "--format", "scores", "answers", "--out", tmp_path / "files")
    loaded, explained = clinic.load(out), read_csv(out / "dictionary.csv")
    for name in ("scores", "answers"):
        rows = read_csv(out / f"{name}.csv")
        assert rows == read_csv(tmp_path / "files" / f"visit.{name}.csv")
        assert getattr(loaded, name).shape == (len(rows), len(rows[0]))
        assert [r["column"] for r in explained if r["file"] == f"{name}.csv"] == list(rows[0])
    assert list(loaded.scores.sum_correct[:3]) == [8, 8, 8]
    own = loaded.tasks.query("role == 'patient' and recording == 'visit'")
    assert list(own.task) == ["conversation", "letter", "letter", "letter", "animals"]
    assert json.loads((out / "visit.json").read_bytes())["scores"][3]["correct"] == 4


def test_a_model_of_one_letter_names_it(visit):
    rows = [row for row in rows_by_task(visit) if row.is_patient]
    assert [row.value("fluency_correct") for row in select_task(rows, "Letter A")] == [2]
    with pytest.raises(InputError, match="letter A, letter F, letter S"):
        select_task(rows, "letter")


@pytest.mark.parametrize(
    ("later_test", "reliable"),
    [
        ({}, [None]),
        ({"reliable_change": 2}, [True]),
        ({"reliable_change": 3}, [False]),
        ({"rules": "ace3"}, []),
        ({"seconds": 90}, []),
    ],
)
def test_only_like_is_compared_with_like(visit, tmp_path, later_test, reliable):
    battery = Battery("Ours", (SpokenTest(Kind.CATEGORY, "animals", **later_test),))
    path = word_table(tmp_path / "later.csv", [*TURNS, TESTS[-2], ("Patient", "Dog, cat.")])
    later = clinic.analyze(path, visit=DETAILS_GIVEN | {"visit": "2026-01-01"}, battery=battery)
    found = changes([*rows_by_task(visit), *rows_by_task(later)])
    assert [each.is_reliable for each in found if each.measure == "fluency_correct"] == reliable


@pytest.mark.parametrize(("name", "compared"), [("", []), ("Clock", [(5, 3)])])
def test_typed_scores_of_other_tests_are_compared_only_by_their_name(visit, name, compared):
    rows = []
    for date, correct in (("2025-01-01", 5), ("2026-01-01", 3)):
        added = Editor(visit).add_test(SpokenTest(Kind.OTHER, name=name), range(12))
        scored = Editor(added).type_score(added.scores[0].key, correct)
        rows += rows_by_task(with_visit(scored, date, Visit("P1", date)))
    found = [each for each in changes(rows) if each.measure == "test_correct"]
    assert [(each.before, each.after) for each in found] == compared
