from clinic.core.facts import Standing
from clinic.core.scores import NoScore
from clinic.core.visit import Visit
from clinic.measures.row import FeatureRow
from clinic.report.scores import history_html
from clinic.report.series import group_like_with_like, label_series
from tests.report.visits import scored, text_of


def row(year, score, **fields):
    return FeatureRow(task="letter", score=score, visit=Visit("P", f"{year}-01-01"), **fields)


def scores_by_label(rows):
    series = group_like_with_like(rows)
    labels = label_series(series)
    return {labels[key]: [each.score.correct for each in own] for key, own in series.items()}


def test_each_cue_has_its_own_series_without_unsure_tests_or_speakers():
    unsure = scored(1, "F", None, standing=Standing.OPEN, no_score=NoScore.TEST_IN_DOUBT)
    rows = [
        row(2023, scored(1, "F", 12)),
        row(2023, scored(2, "S", 15)),
        row(2024, unsure),
        row(2025, scored(1, "F", 3), in_doubt=True),
        row(2026, scored(1, "F", 9)),
    ]
    assert scores_by_label(rows) == {"Letter fluency: F": [12, 9], "Letter fluency: S": [15]}


def test_another_time_limit_is_another_series_and_its_label_says_so():
    rows = [row(2023, scored(1, "F", 12)), row(2024, scored(1, "F", 17, seconds=90))]
    assert scores_by_label(rows) == {
        "Letter fluency: F (COWAT rules, 60 s, from 2023-01-01)": [12],
        "Letter fluency: F (COWAT rules, 90 s, from 2024-01-01)": [17],
    }


def test_a_tests_history_says_why_a_visit_has_no_score():
    doubted = scored(1, "F", None, no_score=NoScore.DOUBTED)
    shown = text_of(
        history_html([row(2023, scored(1, "F", 12, percentile=40)), row(2024, doubted)])
    )
    assert "2023-01-01 COWAT rules, 60 s 12 0 repeats, 0 errors 40th" in shown
    assert f"2024-01-01 No score. {NoScore.DOUBTED.label}" in shown
