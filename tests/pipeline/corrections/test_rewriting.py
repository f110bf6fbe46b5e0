"""Retyped words: unintelligible speech, and the marks of the answers that they belong to."""

import pytest

import clinic
from clinic.core.administrations import Mark, Reason
from clinic.core.errors import InputError
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from tests.builders import typed, word_table, write

TURNS = [("D", "How is your knee?"), ("P", "I think it is much better than it was last week.")]
TESTS = [
    ("Doctor", "Now name as many animals as you can in one minute. Go."),
    ("Patient", "Dog. Polar bare. Cow. Guinea. Sheep."),
    ("Doctor", "Thank you. Tell me everything you see going on in this picture."),
    ("Patient", "The boy is on a stool stealing cookies from the jar, and the sink overflows."),
]


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    return clinic.analyze(word_table(tmp_path_factory.mktemp("timed") / "visit.csv", TURNS))


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    return clinic.analyze(write(tmp_path_factory.mktemp("tested") / "visit.txt", typed(TESTS)))


def texts(analysis):
    return [word.text for word in analysis.transcript.words]


def stored(analysis):
    return analysis_json.loads(analysis_json.dumps(analysis))


def retype(analysis, old, new):
    return stored(Editor(analysis).rewrite([texts(analysis).index(old)], new))


def answer(analysis, start):
    answers = (each for score in analysis.scores for each in score.answers)
    return next(each for each in answers if (each.text or each.counts_as).startswith(start))


@pytest.mark.parametrize("text", ["xxx", "XXXX", "yyy", "???", "[inaudible]", "(unclear)"])
def test_unintelligible_speech_stays_as_speech_and_is_no_pause(timed, text):
    after = stored(Editor(timed).rewrite(range(7, 14), text))
    assert texts(after)[5:9] == ["think", "it", "xxx", "week."]
    assert after.patient.measures["words"] == timed.patient.measures["words"] - 7
    assert after.patient.measures["long_pauses"] == 0
    deleted = Editor(timed).rewrite(range(7, 14), "")
    assert deleted.patient.measures["long_pauses"] == 1


def test_an_xxx_can_be_added_kept_and_given_its_words(timed):
    added = retype(timed, "much", "much xxx,")
    assert texts(added)[8:11] == ["much", "xxx,", "better"]
    beside = Editor(added).rewrite(range(8, 11), "a lot xxx, better")
    assert beside.transcript.words[10] == added.transcript.words[9]
    heard = retype(retype(timed, "much", "xxx"), "xxx", "much")
    assert texts(heard) == texts(timed)
    assert heard.transcript.words[8].around == timed.transcript.words[8].around


def test_an_xxx_at_the_end_of_a_turn_moves_with_it(timed):
    moved = Editor(retype(timed, "knee?", "xxx?")).move(range(4), "P")
    assert {word.speaker for word in moved.transcript.words} == {"P"}


def test_not_every_word_can_become_unintelligible(timed):
    alone = Editor(timed).rename("D", "P")
    with pytest.raises(InputError, match="without any words"):
        Editor(alone).rewrite(range(len(texts(alone))), "xxx")


def test_speech_that_is_given_its_words_is_no_longer_unintelligible(tmp_path):
    turns = [TURNS[0], ("P", "It is xxx better now.")]
    analysis = clinic.analyze(word_table(tmp_path / "visit.csv", turns))
    assert len(analysis.transcript.unintelligible) == 1
    assert retype(analysis, "xxx", "much").transcript.unintelligible == ()


@pytest.mark.parametrize(
    ("start", "old", "new"),
    [
        ("polar", "Polar", "Brown"),
        ("polar", "bare.", "bear."),
        ("guinea", "Guinea.", "Guinea pig."),
    ],
)
def test_an_answer_loses_its_mark_when_any_of_its_words_changes(tested, start, old, new):
    marked = Editor(tested).mark_answer(answer(tested, start).positions[0], Mark.INTRUSION)
    marked = Editor(marked).mark_answer(texts(marked).index("Cow."), Mark.REPEAT)
    after = retype(marked, old, new)
    assert [each.text for each in after.scores[0].answers if each.reason is Reason.BY_PERSON] == [
        "cow"
    ]


def test_a_unit_loses_its_mark_when_the_words_that_gave_it_change(tested):
    key = tested.scores[1].key
    marked = Editor(tested).mark_unit(key, "boy", granted=False)
    marked = Editor(marked).mark_unit(key, "jar", granted=False)
    assert retype(marked, "boy", "son").version.tests[1].units == {"jar": False}
