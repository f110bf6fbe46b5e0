"""A number that is begun and said again is a repeat. Counting and rough guesses are not."""

import pytest

from clinic.core.transcript import Tags, find_repairs
from clinic.languages import ENGLISH
from clinic.tagging.features import Token
from clinic.tagging.number_restarts import mark_number_restarts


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
        ("a hundred, hundred and two", []),
        ("in twenty twenty four", []),
        ("oh one, one one three, two, two four", []),
        ("ninety three, eighty six, seventy nine", []),
    ],
)
def test_restarts(text, reparanda):
    tokens = [Token(word) for word in text.split()]
    fluent = [Tags(edit_term=ENGLISH.is_filled_pause(t.text), ends_utterance=True) for t in tokens]
    repairs = find_repairs(mark_number_restarts(tokens, fluent), range(len(tokens)))
    found = [
        " ".join(ENGLISH.normalise(tokens[i].text) for i in each.reparandum) for each in repairs
    ]
    assert found == reparanda


def test_another_speaker_in_between_makes_it_an_answer():
    tokens = [Token("Eighty."), Token("Eighty", others=3), Token("six.")]
    assert mark_number_restarts(tokens, [Tags()] * 3) == [Tags()] * 3
