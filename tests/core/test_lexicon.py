from clinic.core.lexicon import is_fragment, is_word, normalise, repeats


def test_a_hyphen_cuts_a_word_off_but_a_dash_does_not():
    assert list(map(is_fragment, ["sh-", "sh-,", "well--", "well—", "x-ray"])) == [1, 1, 0, 0, 0]


def test_spelling_and_notes():
    assert normalise("“Don’t,”") == "don't"
    assert not any(map(is_word, ["...", "[cough]", "<sil>", "xxx"]))
    assert repeats("Sh-", "she")
    assert not repeats("she", "shed")
