"""Stated fluency tests in each language, on invented answers."""

import pytest

import clinic
from clinic.core.administrations import Mark
from tests.builders import write_csv
from tests.languages.visits import VISITS

FULL_VISIT = {"age": 70, "education": 12, "sex": "female"}


def scored(tmp_path, code, task, answers, after=()):
    visit = VISITS[code]
    rows = [(*turn, "conversation") for turn in visit.labelled()[:5]]
    rows += [(visit.patient, answers, task), *((*turn, task) for turn in after)]
    table = write_csv(tmp_path / "a.csv", [("speaker", "text", "task"), *rows])
    (score,) = clinic.analyze(table, visit=FULL_VISIT).scores
    return score


@pytest.mark.parametrize(
    ("code", "name"),
    [("de", "Tiere"), ("fr", "animaux"), ("es", "animals"), ("pt", "Animais"), ("zh", "动物")],
)
def test_animals_are_counted_but_get_no_percentile(tmp_path, code, name):
    score = scored(tmp_path, code, name, VISITS[code].animals)
    repeats = sum(answer.mark is Mark.REPEAT for answer in score.answers)
    assert (score.test.cue, score.correct, repeats) == ("animals", 4, 1)
    assert score.percentile is None


@pytest.mark.parametrize(
    ("code", "name", "answers", "correct"),
    [
        ("de", "Buchstabe S", "Sonne, Suppe, singen, äh, Suppen, sieben, Tisch, Straße.", 4),
        ("fr", "lettre P", "Pomme, poire, euh, pommes, partir, table.", 3),
        ("es", "letter A", "Árbol, agua, eh, aguas, azul, mesa.", 3),
        ("pt", "letra F", "Faca, fogo, facas, falar, mesa.", 3),
    ],
)
def test_words_with_a_letter_are_counted(tmp_path, code, name, answers, correct):
    assert scored(tmp_path, code, name, answers).correct == correct


@pytest.mark.parametrize(
    ("code", "name", "answers"),
    [
        ("de", "Tiere", "Hund, Katze, Tisch."),
        ("de", "Tiere", "Hund, wir hatten mal eine Katze."),
        ("de", "Buchstabe F", "Feder, Frankfurt, fahren."),
        ("fr", "lettre P", "Pomme, Paris, poire."),
        ("zh", "letter F", "飞机，房子。"),
    ],
)
def test_what_the_lists_dont_settle_has_no_score_yet(tmp_path, code, name, answers):
    assert scored(tmp_path, code, name, answers).correct is None


def test_answers_after_the_stop_or_from_the_examiner_get_no_credit(tmp_path):
    after = [
        ("Ärztin", "Pferd?"),
        ("Patient", "Pferd, Kuh."),
        ("Ärztin", "Stopp."),
        ("Patient", "Maus."),
    ]
    assert scored(tmp_path, "de", "Tiere", "Hund, Katze.", after).correct == 3
