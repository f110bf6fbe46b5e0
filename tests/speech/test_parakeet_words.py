"""Parakeet's writing, put into this project's conventions. No model is needed."""

import random
from itertools import accumulate, pairwise

import pytest

from clinic.core.errors import InputError
from clinic.languages import ENGLISH
from clinic.speech.recognisers.laughter import replace_laughter
from clinic.speech.recognisers.parakeet.completions import drop_anticipations, mark_completions
from clinic.speech.recognisers.parakeet.numbers import list_readings
from clinic.speech.recognisers.parakeet.words import mark_fragments, mend_capitals, split_words
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.recognisers.vocabulary import list_terms


@pytest.mark.parametrize(
    "marked",
    [
        "and w- when was it",
        "Okay. W- when was it",
        "the charac- uh the character of it",
        "do you sm- uh smoke",
        "I d- I did",
        "a b- b- big one",
        "no b- nausea",
        "it is re- really bad",
    ],
)
def test_cut_off_words_get_their_hyphen(marked):
    assert mark_fragments(marked.replace("-", "").split(), ENGLISH) == marked.split()


@pytest.mark.parametrize(
    "text",
    [
        "cat caterpillar ox oxen bee beetle",
        "a an and I in into the there",
        "T A B L E table",
        "Backwards. D L R O W",
        "it is c a t cat",
        "words with the letter f for a minute",
        "beginning with F fox fish",
        "beginning with s. Sun, sea",
        "vitamin d daily and an x ray",
        "mm hmm ten mg of it",
        "my neighbour took the flibber away",
    ],
)
def test_real_words_letters_and_new_words_are_no_fragments(text):
    assert mark_fragments(text.split(), ENGLISH) == text.split()


@pytest.mark.parametrize(
    ("first", "frames", "gap", "second", "wanted"),
    [
        ("before", 7, 5, "before.", "be- before."),
        ("walk", 10, 5, "walking", "walk- walking"),
        ("before", 24, 5, "before", "before before"),
        ("been", 15, 40, "been", "been been"),
        ("cat", 10, 40, "caterpillar", "cat caterpillar"),
        ("cat,", 10, 5, "caterpillar", "cat, caterpillar"),
        ("in", 5, 0, "India", "in India"),
        ("six", 10, 5, "sixteen", "six sixteen"),
    ],
)
def test_a_word_with_no_time_to_be_said_is_not_whole(first, frames, gap, second, wanted):
    end = 10 + frames
    times = (("it", 0, 10), (first, 10, end), (second, end + gap, end + gap + 24))
    words = [WordTiming(*each, 0) for each in times]
    assert " ".join(word.text for word in mark_completions(words, ENGLISH)[1:]) == wanted


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("have:8 been:4 _:40 been:11 ill:20", "have been ill"),
        ("you:6 tell:7 me:3 _:40 tell:7 me:5 what:10", "you tell me what"),
        ("you:6 tell:10 me:12 _:40 tell:9 me:7 what:10", "you tell me tell me what"),
        ("to:6 the:9 _:40 the:5 shop:20", "to the the shop"),
        ("and:10 um:10 _:40 um:10", "and um um"),
    ],
)
def test_a_repeat_around_a_pause_needs_time_to_be_said_in(said, wanted):
    texts, lengths = zip(*(each.split(":") for each in said.split()), strict=True)
    spans = pairwise(accumulate(map(int, lengths), initial=0))
    words = [WordTiming(t, *span, 0) for t, span in zip(texts, spans, strict=True) if t != "_"]
    kept = drop_anticipations(words, ENGLISH)
    assert " ".join(word.text for word in kept) == wanted
    assert sum(w.end - w.start for w in kept) == sum(w.end - w.start for w in words)


def test_capitals_are_those_of_ordinary_writing():
    mended = mend_capitals("name them. DOG, HORSE and i had an MRI CT at the NHS".split(), ENGLISH)
    assert " ".join(mended) == "Name them. Dog, horse and I had an MRI CT at the NHS"


@pytest.mark.parametrize(
    ("pieces", "pace", "words"),
    [
        ([" eight", "y", "-", "six", ","], 2, ["eighty", "six,"]),
        ([" follow", "-", "up"], 2, ["follow-up"]),
        ([" D", "-", "L", "-", "R", "."], 1, ["D", "L", "R."]),
        ([" D", "L", "R"], 7, ["D", "L", "R"]),
        ([" M", "R", "I"], 2, ["MRI"]),
        ([" I", ",", " ", "."], 2, ["I,"]),
        ([" om", ","], 2, ["um,"]),
    ],
)
def test_tokens_are_split_into_the_words_that_were_said(pieces, pace, words):
    steps = range(0, pace * len(pieces), pace)
    assert [text for text, _ in split_words(pieces, steps, ENGLISH)] == words


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("1940", "nineteen forty"),
        ("2005", "two thousand and five"),
        ("1905", "nineteen oh five"),
        ("120/80", "one twenty over eighty"),
        ("7/10", "seven out of ten"),
        ("$5.50", "five dollars fifty"),
        ("2:00", "two o'clock"),
        ("21st", "twenty-first"),
        ("60s", "sixties"),
        ("5829", "five eight two nine"),
        ("B12", "B twelve"),
        ("100%", "a hundred percent"),
    ],
)
def test_a_numbers_readings_include_what_people_say(written, said):
    assert said in list_readings(written)


@pytest.mark.parametrize("seed", range(5))
def test_any_numeral_has_a_few_readings_without_digits(seed):
    draw = random.Random(seed)
    for _ in range(100):
        written = "7" + "".join(draw.choices("0123456789.,:/-$%sth", k=draw.randrange(25)))
        readings = list_readings(written)
        assert 0 < len(readings) < 60
        assert not any(character.isdigit() for character in "".join(readings))


def test_a_laugh_is_one_note_that_swallows_no_pause():
    said = [("Ha,", 0), ("yes.", 10), ("Ha", 20), ("ha", 30), ("haha.", 100), ("Hat", 110)]
    words = replace_laughter([WordTiming(text, start, start + 10, 0) for text, start in said])
    assert [(word.text, word.start, word.end) for word in words] == [
        ("Ha,", 0, 10),
        ("yes.", 10, 20),
        ("[laughter]", 20, 40),
        ("[laughter]", 100, 110),
        ("Hat", 110, 120),
    ]


def test_a_vocabulary_is_read_as_people_type_it():
    lines = ["- donepezil ", "", "O’Neill; memantine,donepezil", "vitamin B12"]
    assert list_terms(lines) == ("O'Neill", "donepezil", "memantine", "vitamin B twelve")
    assert list_terms("donepezil") == ("donepezil",)
    assert list_terms(()) == ()
    with pytest.raises(InputError, match="one on each line"):
        list_terms(["a whole letter " * 20])
