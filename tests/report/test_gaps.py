"""A patient's page says why a point or a change is missing, and shows scores against norms."""

from dataclasses import replace

import pytest

from clinic.core.administrations import Test, TestKind
from clinic.core.facts import Standing
from clinic.core.scores import NoScore
from clinic.core.tasks import TaskKind
from clinic.core.visit import Visit
from clinic.measures.row import FeatureRow
from clinic.report.changes import changes_html
from clinic.report.figures import visits_figure
from clinic.report.gaps import why_no_change, why_no_point
from clinic.scoring.norms import find_percentile, find_usual_scores
from clinic.screening.change import changes
from tests.report.visits import scored, text_of

SCORE = "fluency_correct"


def row(name, date, score=None, **fields):
    score = score or scored(1, "F", 12)
    defaults = {"task": "letter", "score": score, "measures": {SCORE: score.correct}}
    visit = Visit("P", date)
    return FeatureRow(recording=name, recording_id=name, visit=visit, **defaults | fields)


def stretch(name, task, **measures):
    kind = TaskKind.CONVERSATION if task == "conversation" else None
    return replace(
        row(name, "2025-01-01"), task=task, task_kind=kind, score=None, measures=measures
    )


FIRST = row("first", "2024-01-01")
UNSURE = scored(1, "F", None, standing=Standing.OPEN, no_score=NoScore.TEST_IN_DOUBT)
DOUBTED = row("b", "2025-01-01", scored(1, "F", None, no_score=NoScore.DOUBTED))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "No speaker is marked as the patient"),
        ([row("b", "2025-01-01", in_doubt=True)], "not sure which words are the patient's"),
        ([row("b", "")], "There is no date"),
        ([row("b", "2025-01-01", UNSURE)], "not sure which test was given"),
        ([row("b", "2025-01-01", scored(1, "F", 9, seconds=90))], "other rules, items, language"),
        ([row("b", "2025-01-01", scored(1, "S", 9))], "but there is Letter fluency: S"),
        ([stretch("b", "conversation")], "There is no Letter fluency: F."),
    ],
)
def test_a_visit_outside_the_series_says_why(rows, reason):
    assert reason in why_no_point(rows, [FIRST], [SCORE])


def test_a_renamed_task_and_a_measure_that_one_visit_lacks_are_named():
    holiday, trip = stretch("a", "Holiday", words=5), stretch("b", "Trip", words=5)
    assert "There is no Holiday, but there is Trip" in why_no_point([trip], [holiday], ["words"])
    untimed, timed = stretch("a", "conversation"), stretch("b", "conversation", long_pauses=2)
    series, measures = [untimed, timed], ["long_pauses", "pitch_hz"]
    assert why_no_point([untimed], series, measures).endswith("measured: Long pauses.")
    assert not why_no_point([timed], series, measures)
    assert NoScore.DOUBTED.label in why_no_point([DOUBTED], [FIRST, DOUBTED], [SCORE])


@pytest.mark.parametrize(
    ("series", "reason"),
    [
        ([FIRST, row("b", "")], "so far it has only 2024-01-01"),
        ([FIRST, row("b", "2024-01-01")], "two different days"),
        ([FIRST, row("b", "2024-01-01"), row("c", "2025-01-01")], "in first and b, so it would"),
        ([FIRST, FIRST, row("c", "2025-01-01")], "Remove or rename one"),
        ([FIRST, DOUBTED], "There is no score on 2025-01-01"),
    ],
)
def test_a_missing_table_of_change_says_why(series, reason):
    assert not list(changes(series))
    assert reason in why_no_change(series)


def test_each_column_of_a_change_has_its_date():
    series = [FIRST, row("b", "2025-01-01", scored(1, "F", 9))]
    assert not why_no_change(series)
    shown = text_of(changes_html(list(changes(series))))
    assert "Measure 2024-01-01 2025-01-01 Threshold" in shown
    assert "Correct answers 12 9" in shown


@pytest.mark.parametrize("norms", ["nhanes", "tombaugh", "nacc"])
def test_the_bar_behind_a_score_agrees_with_its_percentile(norms):
    test = Test(TestKind.CATEGORY, "animals", norms=norms)
    visit = Visit(age=72, sex="female", education=12)
    usual = find_usual_scores(test, visit, language="en")
    ranks = [find_percentile(test, score, visit, language="en").value for score in usual]
    assert ranks == pytest.approx([5, 50, 95], abs=0.5)
    assert find_usual_scores(test, Visit(), language="en") is None

    bar, median = visits_figure([FIRST.cells()], SCORE, None, {"2024-01-01": usual}).layout.shapes
    assert (bar.xanchor, bar.y0, median.y0, bar.y1) == ("2024-01-01", *usual)
