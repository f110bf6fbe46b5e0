import random

import pytest

from clinic.core.options import TAGGERS
from clinic.languages import ENGLISH
from clinic.measures.needs import lacking_in_language


def test_english_has_all_that_any_measure_needs():
    assert not lacking_in_language(ENGLISH)


def test_the_command_offers_the_taggers_that_english_names():
    assert ENGLISH.models.taggers == TAGGERS


@pytest.mark.parametrize("text", ["uh", "Um,", "erm...", "Uhh", "er", "Ah."])
def test_filled_pauses(text):
    assert ENGLISH.is_filled_pause(text)


@pytest.mark.parametrize("text", ["uh-huh", "mm", "ER", "err", "umbrella", "oh"])
def test_words_that_only_look_like_filled_pauses(text):
    assert not ENGLISH.is_filled_pause(text)


@pytest.mark.parametrize(
    ("word", "lemma", "stem"),
    [
        ("geese", "goose", "goose"),
        ("wolves", "wolf", "wolf"),
        ("fitting", "fitting", "fit"),
        ("feeling", "feeling", "feel"),
        ("took", "take", "take"),
        ("king", "king", "king"),
        ("blorfle", "blorfle", "blorfle"),
    ],
)
def test_lemmas_and_stems(word, lemma, stem):
    assert (ENGLISH.lemma(word), ENGLISH.stem(word)) == (lemma, stem)


@pytest.mark.parametrize(
    ("text", "count"),
    [("Something,", 2), ("business", 2), ("didn't", 2), ("hmm", 1), ("sh-", 1), ("b-b-bus", 1),
     ("forty-seven", 4), ("blorfing", 2), ("47", 3), ("...", 0)],
)  # fmt: skip
def test_syllables(text, count):
    assert ENGLISH.syllables(text) == count


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("B12", "B_twelve_"),
        ("120", "_one_hundred_twenty_"),
        ("21st", "_twenty_first_"),
        ("1950", "_nineteen_fifty_"),
        ("1,950", "_one_thousand_nine_hundred_fifty_"),
        ("37.25", "_thirty_seven_point_two_five_"),
        ("007", "_zero_zero_seven_"),
    ],
)
def test_numbers_are_spelt_as_they_are_said(text, said):
    assert ENGLISH.spell_numbers(text) == said


def test_the_search_finds_any_word_of_the_pronouncing_dictionary():
    entries = list(ENGLISH.dictionary)
    for word, pronunciations in [entries[0], entries[-1], *random.Random(0).sample(entries, 2000)]:
        assert ENGLISH.pronunciations(word) == pronunciations
    assert ENGLISH.pronunciations("bear") == ENGLISH.pronunciations("bare") == (("B", "EH1", "R"),)
    assert not any(map(ENGLISH.pronunciations, ["", "'", "blorfle", "zzzzz", "水"]))


@pytest.mark.parametrize(
    ("tag", "owner"), [("NNPOS", "NOUN"), ("NNSPOS", "NOUN"), ("NNPPOS", "PROPN")]
)
def test_a_possessive_keeps_both_its_parts(tag, owner):
    first, ending = ENGLISH.parts_of_speech(tag)
    assert (first.tag, ending.features) == (owner, {"Poss=Yes"})


def test_a_contraction_has_two_parts_of_speech():
    assert [part.tag for part in ENGLISH.parts_of_speech("PRPVBP")] == ["PRON", "VERB"]
