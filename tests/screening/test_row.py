"""The typed row is the same whether it comes from an analysis or from its tables."""

from dataclasses import replace

import msgspec
import pytest

import clinic
from clinic.core.explanations import Cause, Explanation
from clinic.core.method import Method, Source
from clinic.core.screens import Prediction, Screen
from clinic.exports.formats import EXPORTS
from clinic.exports.task_rows import TASK_COLUMNS
from clinic.measures.row import FeatureRow, rows_by_task
from clinic.screening.features import read_features
from tests.builders import CASES


@pytest.fixture(scope="module")
def analysis():
    visit = {"patient": "P1", "visit": "2025-02-28", "age": 72, "sex": "female", "education": 12}
    return clinic.analyze(CASES / "visits/visit81.txt", visit=visit)


def known(row):
    in_both_tables = (name for name in row.measures if name in TASK_COLUMNS)
    measures = {n: row.measures[n] for n in in_both_tables if row.measures[n] is not None}
    return replace(row, measures=measures, extra={}, score=None)


@pytest.mark.parametrize("table", ["features", "tasks"])
def test_a_table_gives_back_the_rows_of_its_analysis(analysis, tmp_path, table):
    path = tmp_path / "table.csv"
    path.write_bytes(EXPORTS[table].write(analysis))
    own = [FeatureRow.of(analysis, speaker) for speaker in analysis.speakers]
    if table == "tasks":
        own = rows_by_task(analysis)
    assert list(map(known, read_features(path))) == list(map(known, own))
    last = ",language,number,cue,test_correct" if table == "tasks" else ",language"
    assert f"{last},clarification_requests," in path.read_text().splitlines()[0]


def test_a_bare_row_is_an_english_patients_and_keeps_a_users_columns():
    row = FeatureRow.parse({"words": "120", "mmse": "24,5", "site": "York", "language": "English"})
    assert (row.is_patient, row.language, row.words, row.method) == (True, "en", 120, Method())
    assert (row.value("mmse"), row.value("site"), row.cell("site")) == (24.5, None, "York")


def test_a_pause_length_is_zero_only_where_pauses_were_measured():
    assert FeatureRow(measures={"speaking_seconds": 9}).value("long_pause_mean_seconds") == 0
    assert FeatureRow().value("long_pause_mean_seconds") is None


@pytest.mark.parametrize("code", [code for code in Cause if code is not Cause.ALLOWS_FOR])
def test_every_code_is_stored_as_a_code_and_has_a_sentence(code):
    explanation = Explanation(code, (7, Method(Source.TYPED, "marks"), "x"), about="visit 1")
    stored = msgspec.json.encode(explanation)
    assert msgspec.json.decode(stored, type=Explanation) == explanation
    assert str(explanation).startswith("visit 1: ")
    assert "{" not in str(explanation)


def test_a_screen_is_stored_without_its_sentence(analysis):
    screen = analysis.patient.screen
    stored = msgspec.json.encode(screen)
    assert screen.note
    assert screen.note.encode() not in stored
    assert msgspec.json.decode(stored, type=Screen).note == screen.note


def test_sentences_that_a_release_stored_still_show():
    screen = msgspec.json.decode('{"verdict": "not_assessed", "note": "Too short."}', type=Screen)
    assert screen.note == "Too short."
    stored = '{"model": "m", "positive": "AD", "abstained": "too short", "outdated": "Old."}'
    prediction = msgspec.json.decode(stored, type=Prediction)
    assert str(prediction) == "Model m, for the label AD; no answer: too short. Old."
