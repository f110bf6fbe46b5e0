"""An analysis stores facts and codes, and says when its rules are no longer the installed ones."""

import json
from pathlib import Path

import pytest

import clinic
from clinic.core.corrections import Correction
from clinic.core.explanations import Cause, Explanation
from clinic.core.facts import Standing
from clinic.core.replacements import ReplacementCause
from clinic.core.screens import Prediction
from clinic.core.statements import Topic
from clinic.pipeline.assessment import with_prediction
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import undone
from clinic.results.analysis_json import dumps, loads, read_analysis
from tests.builders import CASES, typed, write
from tests.report.visits import visit_of, with_fact

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def scored():
    return clinic.analyze(CASES / "visits/visit81.txt")


def as_made_by_other(analysis, part):
    stored = json.loads(dumps(analysis))
    stored["provenance"]["recipe"][part]["checksum"] = "00000000"
    return loads(json.dumps(stored).encode())


def test_the_documented_flags_are_written_from_the_facts():
    analysis = with_fact(visit_of(), Topic.ROLES, Standing.OPEN)
    stored = json.loads(dumps(analysis))
    flags = ("roles_guessed", "roles_doubtful", "count_doubtful", "tasks_proposed")
    assert [stored[name] for name in flags] == [True, True, False, False]
    assert stored["open_questions"] == ["patient"]
    assert loads(dumps(analysis)).open_questions == analysis.open_questions


def test_an_answer_closes_its_own_question_and_undo_opens_it_again():
    analysis = with_fact(visit_of(), Topic.ROLES, Standing.OPEN)
    analysis = with_fact(analysis, Topic.SPEAKERS, Standing.OPEN)
    assert [question.topic for question in analysis.next_questions] == [Topic.SPEAKERS]
    answered = loads(dumps(Editor(analysis).confirm_count()))
    assert [question.topic for question in answered.open_questions] == [Topic.ROLES]
    assert undone(answered).open_questions == analysis.open_questions


def test_the_english_in_a_file_is_never_read():
    stored = json.loads(dumps(visit_of())) | {"corrections": ["tags added"], "replaced": ["No."]}
    analysis = loads(json.dumps(stored).encode())
    assert (analysis.corrections, analysis.replaced) == ((), ())


@pytest.mark.parametrize("name", ["timed", "marked"])
def test_each_correction_of_the_first_release_has_a_code(name):
    path = STORED / "release_0_1_0" / f"{name}.corrected.json"
    analysis = read_analysis(path)
    assert Correction.OTHER not in analysis.correction_codes
    assert list(analysis.corrections) == json.loads(path.read_bytes())["corrections"]


@pytest.mark.parametrize("part", ["scoring_rules", "task_model", "word_lists"])
def test_other_rules_than_those_of_the_recipe_leave_a_trace(scored, part):
    assert loads(dumps(scored)).replacements == ()
    upgraded = as_made_by_other(scored, part)
    for analysis in (upgraded, loads(dumps(upgraded)), Editor(upgraded).accept([0])):
        (replacement,) = analysis.replacements
        assert (replacement.cause, replacement.part) == (ReplacementCause.UPGRADED, part)
        assert "in place of" in analysis.replaced[0]


def test_scoring_rules_do_not_matter_until_a_visit_has_a_task(tmp_path):
    talk = as_made_by_other(clinic.analyze(write(tmp_path / "a.txt", typed())), "scoring_rules")
    assert talk.replaced == ()
    assert Editor(talk).name_task(range(8, 12), "animals").replaced


def test_the_new_rules_are_noted_only_where_they_touch_an_analysis_of_release_0_2_0():
    stored = STORED / "release_0_2_0"
    assert read_analysis(stored / "tests.corrected.json").replaced == ()
    assert "in place of edition 1" in read_analysis(stored / "results" / "tests.json").replaced[0]


def test_each_code_has_its_sentence_beside_it_for_other_programs():
    analysis = visit_of()
    abstention = Explanation(Cause.AT_CHANCE)
    prediction = Prediction("ours", "case", abstention=abstention, staleness=None)
    analysis = with_prediction(analysis, prediction)
    stored = json.loads(dumps(analysis))["speakers"]
    assert [each["screen"]["note"] for each in stored] == [s.screen.note for s in analysis.speakers]
    assert any(each["screen"]["note"] for each in stored)
    (written,) = (each["prediction"] for each in stored if each["prediction"])
    assert (written["abstained"], written["outdated"]) == (str(abstention), "")
    assert loads(dumps(analysis)).speakers == analysis.speakers
