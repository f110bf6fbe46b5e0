"""What the note says of a visit's tests, on results that are made by hand."""

from dataclasses import replace

import pytest

from clinic.core import administrations
from clinic.core.administrations import Answer, Doubt, Mark, Reason
from clinic.core.facts import Standing
from clinic.core.scores import NoPercentile, NoScore, ScoreTotal
from clinic.report import scores
from clinic.report.answers import answers_html
from clinic.report.page import report
from clinic.report.paragraph import paragraph
from tests.report.visits import last_visit, scored, text_of, with_scores

ANSWERS = (
    Answer([0], "dog", Mark.CORRECT, Reason.VALID, 1.0),
    Answer([1], "let", Mark.NO_ANSWER, Reason.REMARK, 2.0),
    Answer([2], "me see", Mark.NO_ANSWER, Reason.REMARK, 2.5),
    Answer([4], "hair", Mark.CORRECT, Reason.SOUNDS_THE_SAME, 4.0, "hare", Doubt.MISHEARD),
    Answer([5], "dog", Mark.REPEAT, Reason.SAID_BEFORE, 6.0),
    Answer([6], "table", Mark.INTRUSION, Reason.NOT_IN_CATEGORY, 7.0),
)
FAS = ScoreTotal(
    administrations.Test(administrations.TestKind.LETTER, "F+A+S"), 24, (1, 2, 3), False
)


def table_of(analysis, changes=()):
    return text_of(scores.scores_html(analysis, changes))


def letters():
    given = scored(1, "F", 9), scored(2, "A", 7), scored(3, "S", 8), scored(4, "animals", 12)
    return with_scores(*given, totals=(FAS,))


def test_a_score_comes_with_its_rules_its_percentile_and_its_norms():
    analysis = with_scores(scored(1, "animals", 2, percentile=2.4, answers=ANSWERS))
    assert table_of(analysis) == (
        "Test Score Percentile Low is poor Confirmed "
        "Category fluency: animals CERAD rules, 60 s 2 1 repeat, 1 error "
        "2nd Tombaugh, Kozak and Rees 1999, Canada No"
    )
    assert (
        "2 (not confirmed; 1 repeat, 1 error; CERAD rules, 60 s), 2nd percentile "
        "(Tombaugh, Kozak and Rees 1999, Canada). A low test percentile is poor."
    ) in paragraph(analysis)


def test_the_page_leads_with_the_tests():
    page = report(letters(), "plotly.min.js").decode()
    order = ["<h2>Tests", "Letter fluency: F", "<h2>Speech", "Disfluency screen", "Signature"]
    assert sorted(order, key=page.index) == order


@pytest.mark.parametrize(
    ("value", "words"), [(1, "1st or below"), (11.2, "11th"), (22.6, "23rd"), (99, "99th or above")]
)
def test_a_percentile_claims_no_more_than_its_norms_can_show(value, words):
    assert f" {words} Tombaugh" in table_of(with_scores(scored(1, "animals", 5, percentile=value)))


def test_a_score_of_zero_is_a_score():
    analysis = with_scores(scored(1, "animals", 0))
    assert "60 s 0 0 repeats" in table_of(analysis, [last_visit(1, 0, 0)])
    assert "0 on 2025-01-08" in table_of(analysis, [last_visit(1, 0, 0)])
    assert "no score" not in paragraph(analysis)


def test_a_missing_percentile_says_why_and_the_paragraph_asks():
    analysis = with_scores(scored(1, "animals", 5, no_percentile=NoPercentile.AGE_MISSING))
    assert "None The norms need the patient's age." in table_of(analysis)
    assert "Still to be answered: How old is the patient?" in paragraph(analysis)


def test_a_sum_stands_right_after_its_parts():
    table = table_of(letters())
    order = ["fluency: S ", "fluency: F+A+S sum of 3 scores 24", "animals"]
    assert sorted(order, key=table.index) == order


def test_a_sum_has_a_last_score_only_if_one_visit_had_all_its_parts():
    parts = [last_visit(1, 10, 9), last_visit(2, 11, 7), last_visit(3, 12, 8)]
    assert "33 on 2025-01-08" in table_of(letters(), parts)
    assert table_of(letters(), parts[:2]).count(" on 2025") == 2
    mixed = [*parts[:2], last_visit(3, 12, 8, date="2025-06-01")]
    assert table_of(letters(), mixed).count(" on 2025") == 3


def test_only_the_clinics_threshold_makes_a_change_in_a_score_reliable():
    analysis = with_scores(scored(1, "animals", 5))
    for describe in (table_of, paragraph):
        unjudged = describe(analysis, [last_visit(1, 20, 5)])
        assert "20 on 2025-01-08" in unjudged
        assert "not confirmed then" in unjudged
        assert "a reliable" not in unjudged
        assert "no reliable" not in unjudged
        judged = describe(analysis, [last_visit(1, 20, 5, threshold=6)])
        assert "a reliable fall, clinic's threshold 6" in judged


@pytest.mark.parametrize("reason", NoScore)
def test_a_test_without_a_score_says_why_and_gives_no_number(reason):
    analysis = with_scores(scored(1, "animals", None, no_score=reason, answers=ANSWERS))
    assert f"No score. {reason.label}" in table_of(analysis)
    assert not any(map(str.isdigit, table_of(analysis)))
    why = "clinic can't mark" if reason is NoScore.NOT_MARKED else f"no score. {reason.label}"
    assert why in paragraph(analysis)


def test_an_unsure_test_is_not_reported_as_given_and_shows_no_marks():
    unsure = scored(
        1, "F", None, no_score=NoScore.TEST_IN_DOUBT, standing=Standing.OPEN, answers=ANSWERS
    )
    assert "A possible test (Letter fluency: F)" in table_of(with_scores(unsure))
    assert not answers_html(unsure)


def test_a_test_that_was_given_twice_has_two_rows():
    table = table_of(with_scores(scored(1, "animals", 5), scored(2, "animals", 7)))
    assert "animals (1st time) CERAD rules, 60 s 5" in table
    assert "animals (2nd time) CERAD rules, 60 s 7" in table


@pytest.mark.parametrize(
    ("confirmed", "words"),
    [((), "the test scores"), ((1,), "1 of the 2 test scores"), ((1, 2), None)],
)
def test_the_paragraph_says_which_scores_nobody_has_confirmed(confirmed, words):
    given = (scored(n, cue, 5, is_confirmed=n in confirmed) for n, cue in ((1, "F"), (2, "L")))
    analysis = with_scores(*given)
    note = paragraph(
        replace(analysis, provenance=replace(analysis.provenance, source="recognised"))
    )
    assert note.count("(not confirmed;") == 2 - len(confirmed)
    unconfirmed = note.partition("Nobody has confirmed")[2].partition(".")[0]
    assert "the automatic transcript" in unconfirmed
    assert words in unconfirmed if words else "score" not in unconfirmed


def test_each_answer_is_listed_with_its_time_mark_and_reason():
    result = scored(1, "animals", 2, answers=ANSWERS, details={"switches": 1})
    assert text_of(answers_html(result)) == (
        "Seconds Answer Mark Reason 1.0 dog Correct a valid answer "
        "2.0 let me see Not counted a remark "
        "4.0 hair (as hare) Correct sounds the same as a valid answer "
        "6.0 dog Repeat said before 7.0 table Error not in the category Switches: 1."
    )
    assert answers_html(result) in report(with_scores(result), "plotly.min.js").decode()


def test_a_doubted_answer_has_no_mark_until_it_is_checked():
    doubted = scored(1, "animals", None, no_score=NoScore.DOUBTED, answers=ANSWERS)
    shown = text_of(answers_html(doubted))
    assert "no score until someone has checked them" in shown
    assert "hair (as hare) To check" in shown


def test_a_story_lists_its_units_and_says_how_many_it_has():
    units = (
        Answer([0], "a lady", Mark.CORRECT, Reason.PARAPHRASE, counts_as="a woman"),
        Answer([], "", Mark.NO_ANSWER, Reason.NOT_RECALLED, counts_as="from Leeds"),
    )
    story = scored(1, "", 1, kind="story", answers=units, details={"possible": 2})
    assert " 1 of 2 " in table_of(with_scores(story))
    shown = text_of(answers_html(story))
    assert "a woman a lady Correct in other words from Leeds Not counted not said" in shown
