"""Synthetic recordings of what a clinic hears: numbers, lists, one word many times, Spanish."""

import pytest

import clinic
from clinic.exports.formats import EXPORTS
from clinic.exports.task_rows import task_rows
from clinic.languages import ENGLISH
from clinic.report.page import report
from clinic.results import analysis_json
from tests.builders import CASES

with_both = pytest.mark.parametrize("model", ["parakeet", "small.en"])


def heard(name, model=None):
    return clinic.analyze(CASES / "sound" / f"{name}.opus", asr_model=model)


def said(analysis, positions):
    return " ".join(ENGLISH.normalise(analysis.transcript.words[i].text) for i in positions)


def patients_words(analysis):
    return said(analysis, analysis.transcript.streams[analysis.patient.name])


@with_both
def test_numbers_are_written_as_spoken_and_their_repairs_count(model):
    analysis = heard("numbers", model)
    assert patients_words(analysis) == (
        "ninety three eighty eighty six seventy eight no seventy nine nineteen nineteen forty "
        "nineteen forty three two hundred and two hundred and fifty dollars"
    )
    taken_back = [said(analysis, repair.reparandum) for repair in analysis.transcript.repairs]
    assert taken_back == [
        "eighty",
        "seventy eight",
        "nineteen",
        "nineteen forty",
        "two hundred and",
    ]
    assert analysis.patient.measures["repairs"] == len(taken_back)


def test_one_word_said_many_times_is_no_third_speaker():
    analysis = heard("nonono")
    assert len(analysis.speakers) == 2
    assert patients_words(analysis).startswith("no no no no no it is very very very bad")
    assert [said(analysis, each.reparandum) for each in analysis.transcript.repairs] == ["i went"]


@with_both
def test_a_list_of_animals_is_scored_and_its_lone_filler_is_no_word(model):
    analysis = heard("animals", model)
    (row,) = (row for row in task_rows(analysis) if row["role"] == "patient")
    assert (row["fluency_correct"], row["fluency_repeats"], row["fluency_intrusions"]) == (13, 2, 0)
    assert patients_words(analysis) == (
        "dog cat horse cow pig sheep lion tiger um elephant dog giraffe uh zebra mouse cat rabbit"
    )


def test_a_stretch_in_spanish_is_marked_and_in_no_measure():
    analysis = heard("switch")
    (note,) = [word for word in analysis.transcript.words if 12.5 < word.start < 27]
    assert (note.text, note.start, note.end) == (
        "[Spanish]",
        pytest.approx(12.8, abs=0.3),
        pytest.approx(26.5, abs=0.5),
    )
    measures = analysis.patient.measures
    assert (len(analysis.speakers), measures["words"], measures["long_pauses"]) == (2, 25, 0)
    assert measures["speaking_seconds"] < 9
    assert all(speaker.measures["lapses"] == 0 for speaker in analysis.speakers)
    assert b"seems to be Spanish (0:12 to 0:26)" in report(analysis)
    assert analysis_json.loads(analysis_json.dumps(analysis)) == analysis
    assert all(export.write(analysis) for export in EXPORTS.values())
