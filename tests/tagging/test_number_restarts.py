"""A number that is begun and said again is a repeat. Counting and rough guesses are not."""

import pytest

import clinic
from clinic.languages import ENGLISH
from clinic.tagging.features import Token
from clinic.training.evaluation.tags import repairs_of
from tests.builders import write


@pytest.mark.parametrize(
    ("text", "reparanda"),
    [
        ("In nineteen, um, nineteen sixty two.", ["nineteen"]),
        ("Nineteen. Nineteen fifty. Nineteen fifty one.", ["nineteen", "nineteen fifty"]),
        ("three hundred and three hundred and ten", ["three hundred and"]),
        ("I am seventy, seventy four.", ["seventy"]),
        ("nineteen, twenty, twenty one", []),
        ("twenty, twenty one, twenty two", []),
        ("He is fifty, fifty five.", []),
        ("Ninety three, eighty, eighty six.", ["eighty"]),
        ("Ninety three, eighty, um, eighty six, seventy nine.", ["eighty"]),
        ("I'm up at six, six thirty.", []),
        ("a hundred, hundred and two", []),
        ("in twenty twenty four", []),
        ("oh one, one one three, two, two four", []),
        ("ninety three, eighty six, seventy nine", []),
    ],
)
def test_a_stream_and_a_whole_file_find_the_same_restarts(tagger, tmp_path, text, reparanda):
    words, stream = text.split(), tagger.stream()
    for word in words:
        stream.add(word)
    stream.finish()
    found = [
        " ".join(ENGLISH.normalise(words[i]) for i in repair.reparandum)
        for repair in repairs_of(stream.tags)
    ]
    assert found == reparanda
    whole = clinic.analyze(write(tmp_path / "answer.txt", f"Patient: {text}")).transcript
    assert list(whole.tags) == stream.tags


@pytest.mark.parametrize("text", ["It's twenty twenty four.", "a hundred, hundred and two"])
def test_the_transformer_takes_no_year_or_guess_for_a_repeat(text):
    tags = clinic.Tagger.load("transformer").tag([Token(word) for word in text.split()])
    assert repairs_of(tags) == []


def test_another_speaker_in_between_makes_it_an_answer(tagger):
    stream = tagger.stream()
    for word, others in (("Eighty.", 0), ("Eighty", 3), ("six.", 0)):
        stream.add(word, others=others)
    assert repairs_of(stream.tags) == []
