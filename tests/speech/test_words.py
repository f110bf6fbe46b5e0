"""From Whisper's tokens to words, and which tokens it may write."""

import pytest
import torch
from whisper.tokenizer import get_tokenizer

from clinic.speech.recognisers.whisper.spelling import TokenRules
from clinic.speech.recognisers.whisper.words import split_words

TOKENIZER = get_tokenizer(multilingual=False)
VOCABULARY = 51864


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("Eighty-six, twenty-first.", "Eighty six, twenty first."),
        ("a forty-five-year-old", "a forty five year old"),
        ("twen- twenty", "twen- twenty"),
        ("th-that I-I", "th- that I— I"),
        ("co-codamol so-so uh-uh mother-in-law", "co-codamol so-so uh-uh mother-in-law"),
        ("and- I mean- um- be- because", "and— I mean— um— be- because"),
        ("to-day's date", "today's date"),
        ("it was...gone", "it was... gone"),
    ],
)
def test_hyphens_join_only_what_is_one_word(written, words):
    found = split_words(TOKENIZER.encode(f" {written}"), TOKENIZER)
    assert [text for text, _ in found] == words.split()


def test_a_numerals_probability_goes_to_the_number_words():
    logits = torch.full((2, VOCABULARY), -20.0)
    for row, scores in enumerate([{" 19": 5, " and": 2, " nineteen": 1}, {" 19": 1, " and": 5}]):
        for text, score in scores.items():
            logits[row, TOKENIZER.encode(text)] = score
    scores, tokens = TokenRules(TOKENIZER, VOCABULARY, "cpu").choose(logits)
    assert TOKENIZER.decode(tokens.tolist()) == " nineteen and"
    assert scores.exp().min() > 0.9
