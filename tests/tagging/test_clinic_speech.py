"""The shipped taggers hear a patient's corrections, and leave their lists alone."""

import pytest

import clinic
from clinic.core.options import TAGGERS
from clinic.exports.formats import EXPORTS
from clinic.tagging.features import Token
from clinic.training.corpora import disfl_qa
from clinic.training.corpora.answers import read_answers
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.answers import score_answers, score_questions
from clinic.training.evaluation.edit_terms import ordinary_edit_terms
from tests.builders import CASES


def plain(words):
    return " ".join(word.text.strip(".,").lower() for word in words)


@pytest.mark.parametrize(
    ("said", "taken_back", "edit_terms"),
    [
        ("Cut the red, uh, no, blue wire", "red", "uh no"),
        ("I want a flight to Boston, uh, I mean, to Denver", "to boston", "uh i mean"),
        ("John likes, uh, loves Mary", "likes", "uh"),
    ],
)
def test_the_textbook_repairs(tagger, said, taken_back, edit_terms):
    tokens = [Token(word) for word in said.split()]
    (repair,) = LabelledSide.of("said", tokens, tagger.tag(tokens)).repairs
    assert repair.kind == "substitution"
    assert plain(tokens[i] for i in repair.reparandum) == taken_back
    assert plain(tokens[i] for i in repair.interregnum) == edit_terms


def test_four_revisions_among_lists_digits_and_doubled_words():
    transcript = clinic.analyze(CASES / "probes.txt").transcript
    words, repairs = transcript.words, transcript.repairs
    assert [(plain([words[r.reparandum[-1]]]), r.kind) for r in repairs] == [
        (word, "substitution") for word in ("monday", "sister", "fork", "lion")
    ]
    literal = range(next(i for i, word in enumerate(words) if word.text == "say."))
    assert plain(words[i] for i in literal if transcript.tags[i].edit_term) == ""


def test_lists_have_no_repair_and_their_fluent_export_is_what_was_said():
    analysis = clinic.analyze(CASES / "lists.txt")
    assert analysis.transcript.repairs == ()
    _heading, exported = EXPORTS["fluent"].write(analysis).decode().split("\n", 1)
    assert exported.split() == (CASES / "lists.txt").read_text().split()


@pytest.mark.parametrize("name", TAGGERS)
@pytest.mark.parametrize("case", ["talk/denial_as_filler.txt", "visits/visit81.txt"])
def test_no_ordinary_word_of_a_denial_or_a_question_is_an_edit_term(name, case):
    transcript = clinic.analyze(CASES / case, tagger=name).transcript
    tokens = [Token(word.text) for word in transcript.words]
    assert [tokens[i].text for i in ordinary_edit_terms(tokens, transcript.tags)] == []


def test_synthetic_corrections_are_found_and_fluent_answers_left_alone(tagger):
    figures = score_answers(tagger, read_answers("test"))
    assert min(figures["corrections"], figures["fluent_answers"]) >= 100
    assert figures["found"] >= 0.85
    assert figures["marked"] <= 0.10


def test_peoples_written_corrections_are_found(tagger, data):
    figures = score_questions(tagger, disfl_qa.read_pairs(data / "disfl-qa", "test"))
    assert figures["disfluent_marked"] >= 0.85
    assert figures["original_marked"] <= 0.03
