import pytest

from clinic.core.stuttering import Stuttering
from clinic.languages import ENGLISH
from tests.builders import CASES
from tests.exports.analyses import read


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("b-b-bus,", "bus", (1, 2, 0, 0, 0)),
        ("Ch-children", "children", (1, 1, 0, 0, 0)),
        ("k-k-cat", "cat", (1, 2, 0, 0, 0)),
        ("I-I-I'm", "i'm", (1, 2, 0, 0, 0)),
        ("w-we-well-known", "well-known", (1, 2, 0, 0, 0)),
        ("↫b-b-b↫bus", "bus", (1, 3, 0, 0, 0)),
        ("ba↫n↫nana", "banana", (1, 1, 0, 0, 0)),
        ("s:::even", "seven", (0, 0, 1, 0, 0)),
        ("Ssseven", "ssseven", (0, 0, 1, 0, 0)),
        ("≠↫p↫po^st::.", "post", (1, 1, 1, 1, 1)),
    ],
)
def test_written_stuttering(text, word, expected):
    assert (ENGLISH.normalise(text), ENGLISH.stuttering(text)) == (word, expected)


def test_ordinary_words_have_none():
    ordinary = """re-read co-codamol D-dimer t-test one-on-one so-so no-no-no uh-huh mm-hmm x-ray
    W-O-R-L-D A-A-R-O-N ummm hmmm mmm shhh ohhh AAA III www. thing: 10:30 sh- day-to-day 1000"""
    assert [word for word in ordinary.split() if any(ENGLISH.stuttering(word))] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [("stutter.cha", [12, 29, 7, 8, 0]), ("stutter_typed.txt", [12, 29, 2, 0, 0])],
)
def test_cases(name, expected):
    measures = read(CASES / "visits" / name).speakers[1].measures
    assert [measures[name] for name in Stuttering._fields] == expected
    rate = 100 * expected[0] / measures["words"]
    assert measures["part_word_repetitions_per_100_words"] == pytest.approx(rate, abs=1e-4)


def test_a_transcript_that_writes_none_has_no_counts():
    measures = read(CASES / "visit_marked.cha").patient.measures
    assert {measures[name] for name in Stuttering._fields} == {None}
