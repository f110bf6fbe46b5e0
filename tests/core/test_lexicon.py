import pytest

from clinic.core.lexicon import is_fragment, is_word
from clinic.languages import ENGLISH


@pytest.mark.parametrize("text", ["uh", "Um,", "erm...", "Uhh", "er", "Ah."])
def test_filled_pauses(text):
    assert ENGLISH.is_filled_pause(text)


@pytest.mark.parametrize("text", ["uh-huh", "mm", "ER", "err", "umbrella", "oh"])
def test_words_that_only_look_like_filled_pauses(text):
    assert not ENGLISH.is_filled_pause(text)


def test_a_hyphen_cuts_a_word_off_but_a_dash_does_not():
    assert list(map(is_fragment, ["sh-", "sh-,", "well--", "well—", "x-ray"])) == [1, 1, 0, 0, 0]


def test_spelling_and_notes():
    assert ENGLISH.normalise("“Don’t,”") == "don't"
    assert not any(map(is_word, ["...", "[cough]", "<sil>", "xxx"]))
    assert ENGLISH.repeats("Sh-", "she")
    assert not ENGLISH.repeats("she", "shed")
