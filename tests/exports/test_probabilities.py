"""A tagger's probability of each repair: where it is kept, and what a cleaned transcript drops."""

from dataclasses import replace

import pytest

import clinic
from clinic.core.layers import Layer, LayerName
from clinic.exports.formats import EXPORTS
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from tests.builders import CASES, marked, read_csv, spoken, write


def tagged(path, markup, *probabilities):
    """The analysis of `path` as if the tagger had found this markup, with these probabilities."""
    analysis, chances = clinic.analyze(path), iter(probabilities)
    speech = analysis.version.speech
    tags = [None] * len(speech.words)
    for speaker, stream in speech.streams.items():
        for position, each in zip(stream, marked(markup[speaker])[1], strict=True):
            tags[position] = replace(each, probability=next(chances)) if each.reach else each
    version = replace(analysis.version, layers={LayerName.TAGGER: Layer.of(speech, tags)})
    return replace(analysis, version=version)


@pytest.fixture
def patient(tmp_path):
    def analysed(markup, *probabilities):
        path = write(tmp_path / "visit.txt", f"P: {' '.join(marked(markup)[0])}")
        return tagged(path, {"P": markup}, *probabilities)

    return analysed


def cleaned(analysis):
    return EXPORTS["fluent"].write(analysis).decode().split("\n\n", 1)[1].strip()


def test_a_probability_is_stored_and_survives_edits_of_other_words(patient, tmp_path):
    analysis = patient("[ I + I ] fell. / It hurt a lot. /", 0.934)
    analysis = Editor(Editor(analysis).rewrite([4], "ached")).mark_edit_term([6])
    analysis = analysis_json.loads(analysis_json.dumps(analysis))
    assert [repair.probability for repair in analysis.transcript.repairs] == [0.934]
    assert b'"probability":0.934' in analysis_json.dumps(analysis).partition(b'"edits"')[0]

    table = tmp_path / "words.csv"
    table.write_bytes(EXPORTS["words"].write(analysis))
    assert [row["repair_probability"] for row in read_csv(table)] == ["", "0.93", *[""] * 5]
    assert spoken(clinic.analyze(table)) == spoken(analysis)
    assert Editor(analysis).accept([0]).transcript.repairs[0].probability is None


@pytest.mark.parametrize(
    ("markup", "probability", "expected"),
    [
        ("on [ Monday + {E I mean } Tuesday ]", 0.99, "On Monday I mean Tuesday"),
        ("[ I have not + ] it hurts", 0.99, "I have not it hurts"),
        ("[ I + {E no } I ] fell", 0.8, "No I fell"),
        ("[ I sh- + I should ] go", 0.8, "I should go"),
        ("on [ Monday + {F uh } Tuesday ]", None, "On Monday Tuesday"),
        ("[ I + {F uh } I ] fell", None, "I fell"),
        ("[ I + I ] fell", 0.5, "I I fell"),
        ("{D well } {F um } it is sh- {D you know } sore", None, "Well it is you know sore"),
    ],
)
def test_the_cleaned_transcript_drops_only_what_is_sure(patient, markup, probability, expected):
    assert cleaned(patient(markup, probability)) == f"P: {expected}"


def test_a_denial_stays_in_the_cleaned_transcript():
    text = cleaned(clinic.analyze(CASES / "talk/denial_as_filler.txt"))
    assert text.endswith("What story? No, you've not read me a story.")


def test_it_drops_whatever_a_person_marked(patient, tmp_path):
    doubtful = patient("{D well } on [ Monday + Tuesday ] like I fell", 0.3)
    assert cleaned(Editor(Editor(doubtful).accept([0, 1, 2])).mark_edit_term([4])) == (
        "P: On Tuesday I fell"
    )
    path = write(tmp_path / "marks.txt", "P: {D well } on [ Monday + {E no } Tuesday ] I fell")
    assert cleaned(clinic.analyze(path, count_marks=True)) == "P: On Tuesday I fell"


def test_it_keeps_lists_and_the_order_of_turns():
    lines = (CASES / "lists.txt").read_text().splitlines()
    # No utterance ends, so each speaker's one utterance runs across the other's turns.
    markup = {who: " ".join(line[3:] for line in lines if line[0] == who) for who in "DP"}
    markup["P"] = markup["P"].replace(
        "I take aspirin, I take ramipril,", "[ I take aspirin, + I take ramipril, ]"
    )
    assert cleaned(tagged(CASES / "lists.txt", markup, 0.6)).split("\n\n") == lines
