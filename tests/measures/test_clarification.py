"""Requests for clarification, and the questions that only look like them."""

import re

import pytest

import clinic
from clinic.core.signs import Sign
from clinic.exports.rows import FEATURE_COLUMNS
from clinic.exports.task_rows import TASK_COLUMNS
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.editor import Editor
from clinic.report.evidence import clarification_html
from clinic.results.analysis_json import dumps, loads
from clinic.scoring.sections import Sections
from tests.builders import CASES, write

CASE = CASES / "talk" / "clarification.txt"


def count_requests(analysis):
    return {each.name: each.measures["clarification_requests"] for each in analysis.speakers}


def test_each_speakers_requests_are_counted_and_quoted():
    analysis = clinic.analyze(CASE)
    assert count_requests(analysis) == {"Doctor": 2, "Patient": 7}
    html = clarification_html(analysis, Sections.of(analysis.version))
    assert re.findall("<strong>([^<]*\\?)</strong>", html)[:3] == [
        "On Tuesdays?",
        "So you mean only once a week?",
        "The what?",
    ]


@pytest.mark.parametrize(
    ("reply", "count"),
    [
        ("Pardon me.", 1),
        ("Sorry? What did you say?", 1),
        ("My what?", 1),
        ("Okay. Right. Yeah. Sorry, could you repeat that?", 1),
        ("Sorry, I didn't catch that.", 1),
        ("I didn't sleep last night.", 0),
        ("Yes, it is. Is that bad?", 0),
        ("When will the results come?", 0),
        ("No.", 0),
    ],
)
def test_a_turn_is_one_request_or_none(tmp_path, reply, count):
    text = (
        f"Doctor: Is your abdomen sore?\nPatient: {reply}\nDoctor: Your tummy.\nPatient: I see.\n"
    )
    analysis = clinic.analyze(write(tmp_path / "visit.txt", text))
    assert count_requests(analysis) == {"Doctor": 0, "Patient": count}


def test_the_columns_follow_the_released_ones():
    for columns in (list(FEATURE_COLUMNS), list(TASK_COLUMNS)):
        assert columns.index("clarification_requests") > columns.index("language")


def test_a_users_verdicts_change_the_count_and_outlive_saving_and_a_new_analysis():
    found = clinic.analyze(CASE)
    texts = [word.text for word in found.transcript.words]
    rejected = Editor(found).judge_finding(
        [texts.index("Tuesdays?")], Sign.CLARIFICATION_REQUEST, is_one=False
    )
    assert count_requests(rejected) == {"Doctor": 1, "Patient": 7}

    # The second verdict on one sentence adds nothing.
    edited = rejected
    for text in ("shaking?", "Any"):
        edited = Editor(edited).judge_finding(
            [texts.index(text)], Sign.CLARIFICATION_REQUEST, is_one=True
        )
    for analysis in (edited, loads(dumps(edited)), carry_over(edited, found).analysis):
        assert count_requests(analysis) == {"Doctor": 2, "Patient": 7}
        html = clarification_html(analysis, Sections.of(analysis.version))
        assert "Any shaking?" in html
        assert "On Tuesdays?" not in html
