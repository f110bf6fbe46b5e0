import random
import subprocess
import sys
from dataclasses import replace

import pytest

from clinic.core.administrations import Administration, Doubt, Mark, Reason, Test, TestKind
from clinic.core.transcript import Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.recall.pictures import mark_picture
from clinic.scoring.recall.read_out import fill_word_lists
from clinic.scoring.recall.stories import mark_story
from clinic.scoring.recall.word_lists import mark_word_list
from tests.builders import timed_words
from tests.scoring.recall import measure
from tests.scoring.visits.loader import PATIENT, ROLES

WORDS = ("barrel", "flower", "ice cream", "goose", "elephant", "ticket", "candle", "river")
READING = "Barrel, flower, ice cream, goose, elephant, ticket, candle, river."
TRIAL = Test(TestKind.WORD_LIST, "trial 1", items=WORDS)
COOKIE_THEFT = Test(TestKind.PICTURE, "cookie theft")
UNITS = ("Nora Quill", "a baker | makes bread", "from Sligo", "saw a canoe", "with 12 children")
STORY = Test(TestKind.STORY, "immediate", items=UNITS)
TELLING = "Nora Quill, a baker from Sligo, saw a canoe with twelve children."


@pytest.fixture
def give(tagger):
    """Give a test in turns that alternate from the examiner's, or name their speaker."""

    def given(test, *turns):
        speakers = ("Examiner", PATIENT) * len(turns)
        named = [t if isinstance(t, tuple) else (speakers[n], t) for n, t in enumerate(turns)]
        words = tuple(Word(text, who, start, end) for who, start, end, text in timed_words(named))
        dialogue = Dialogue(tagger.tag_transcript(Transcript(words)), ROLES)
        return dialogue, Administration(test, range(len(words))), PATIENT

    return given


def credited(score):
    return [answer.counts_as for answer in score.answers if answer.mark is Mark.CORRECT]


def reasons(score):
    """Map each answer's text to its last reason, leaving out remarks."""
    return {a.text: a.reason.value for a in score.answers if a.reason is not Reason.REMARK}


def mark_list(given, marks=None, **options):
    return mark_word_list(*given, marks or {}, **{"is_recognised": False} | options)


def test_a_trial_has_its_correct_words_repeats_intrusions_and_ends(give):
    said = "Um, river, barrels, gar- garlic, geese and ice-cream. River. Was it a hat? That's all."
    score = mark_list(give(TRIAL, READING, said))
    assert credited(score) == ["river", "barrel", "goose", "ice cream"]
    assert (score.count(Mark.REPEAT), score.count(Mark.INTRUSION)) == (1, 2)
    assert score.details == {"possible": 8, "primacy": 0.5, "recency": 0.5}
    assert score.is_trusted


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Goose. Did I say goose?", {"goose": "mentioned"}),
        ("Not candle.", {"candle": "taken_back"}),
        ("Ticket ticket.", {"ticket": "disfluency"}),
        ("I think there was a candle.", {"candle": "valid"}),
        ("Flour, ephelant.", {"flour": "sounds_the_same", "ephelant": "near_miss"}),
        ("Cricket, anchor.", {"cricket": "not_on_list", "anchor": "other_list"}),
    ],
)
def test_the_reason_for_a_list_words_mark(give, said, expected):
    assert reasons(mark_list(give(TRIAL, READING, said), earlier_words=["anchor"])) == expected


def test_a_recognised_near_miss_is_doubted_until_a_user_marks_it(give):
    given = give(TRIAL, READING, "Cricket, ticket.")
    assert mark_list(given, is_recognised=True).doubts == (Doubt.MISHEARD,)
    score = mark_list(given, {9: Mark.CORRECT}, is_recognised=True)
    assert (credited(score), score.count(Mark.REPEAT), score.doubts) == (["ticket"], 1, ())


def test_a_list_word_in_an_anecdote_is_not_credited_unchecked(give):
    score = mark_list(give(TRIAL, READING, "Goose. My house is by the river."))
    assert (credited(score), score.is_trusted) == (["goose"], False)


def test_a_word_that_someone_supplies_earns_nothing(give):
    turns = (READING, "Goose, barrel.", ("Relative", "And the candle, Mum."), "Candle. River.")
    assert credited(mark_list(give(TRIAL, *turns))) == ["goose", "barrel", "river"]


def test_a_list_that_is_read_after_the_button_is_no_prompt(give):
    dialogue, administration, _ = give(TRIAL, "Ready?", "Yes.", READING, "Goose, river.", READING)
    score = mark_list((dialogue, replace(administration, clock_start=0), PATIENT))
    assert credited(score) == ["goose", "river"]


def test_reading_the_cards_aloud_is_no_recall(give):
    score = mark_list(give(TRIAL, "Read these.", READING, "Which were they?", "River, goose."))
    assert (credited(score), score.is_trusted) == (["river", "goose"], True)
    assert not mark_list(give(TRIAL, "Read these.", READING, "And now?", "No.")).is_trusted


def test_a_time_limit_and_words_that_are_left_out(give):
    given = give(replace(TRIAL, seconds=1.4), READING, "Goose, river, candle.")
    expected = {"goose": "valid", "river": "left_out", "candle": "late"}
    assert reasons(mark_list(given, left_out={10})) == expected


def test_silence_scores_0_and_an_unknown_list_has_no_score(give):
    assert mark_list(give(TRIAL, READING)).count(Mark.CORRECT) == 0
    assert mark_list(give(replace(TRIAL, items=()), READING, "Goose.")) is None
    assert mark_list(give(TRIAL, READING, "Goose, xxx.")).doubts == (Doubt.UNINTELLIGIBLE,)


def test_every_word_of_the_patients_has_one_mark(give):
    rng = random.Random(0)
    pool = f"{READING} um ice cream can't I my not was it and go- isn't? twenty-one B12 a.".split()
    for _ in range(40):
        turns = [" ".join(rng.choices(pool, k=rng.randint(1, 12))) for _ in range(4)]
        given = give(TRIAL, *turns)
        score = mark_list(given)
        marked = [position for answer in score.answers for position in answer.positions]
        assert marked == given[0].transcript.streams[PATIENT]
        assert len(set(credited(score))) == len(credited(score))


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Here are three words. Okay, barrel, shoe and plum. Ready?", ("barrel", "shoe", "plum")),
        ("Say these back: barrel. Shoe. Plum.", ("barrel", "shoe", "plum")),
        ("Here are four words. Barrel, shoe, plum.", ()),
        ("We need rice, barrel, shoe, plum.", ()),
        ("Barrel, shoe, plum. And the rest of them. Oak, pen, hat.", ()),
        ("Barrel, ice cream, shoe, plum.", ()),
        ("say these back barrel shoe plum", ()),
    ],
)
def test_a_list_is_taken_from_the_examiner_only_where_it_is_sure(give, instruction, expected):
    dialogue, whole, _ = give(Test(TestKind.WORD_LIST, "trial 1"), instruction, "Plum.", "Again?")
    stop = whole.positions.stop
    delayed = Administration(Test(TestKind.WORD_LIST, "delayed"), range(stop - 1, stop))
    filled = fill_word_lists(
        dialogue, [replace(whole, positions=range(stop - 1)), delayed], PATIENT
    )
    assert [each.test.items for each in filled] == [expected, expected]


def test_the_word_lists_of_the_development_visits_are_marked_as_labelled(tagger):
    counts = measure.measure_word_lists(tagger)
    assert counts["all three right"] == counts["trials"] == 30
    assert (counts["list found"] >= 25, counts["list wrong"]) == (True, 0)


def test_a_storys_verbatim_units_and_paraphrases_are_counted_apart(give):
    said = "Nora Quill makes bread. She saw a boat with twelve kids."
    score = mark_story(*give(STORY, TELLING, said), {})
    assert credited(score) == ["Nora Quill", "a baker", "saw a canoe", "with 12 children"]
    assert score.details == {"possible": 5, "verbatim": 1, "paraphrased": 3}
    assert score.is_trusted


def test_a_wrong_name_or_number_a_prompt_and_an_anecdote_earn_no_unit(give):
    turns = ("Mary Quill had ten children. My father was a baker.", "Was it Sligo?", "Sligo, yes.")
    score = mark_story(*give(STORY, TELLING, *turns), {})
    assert credited(score) == []
    assert reasons(score) == {"": "not_recalled", "baker": "mentioned", "sligo": "supplied"}


def test_a_story_that_is_read_after_the_button_is_no_prompt(give):
    dialogue, administration, _ = give(STORY, "Ready?", "Yes.", TELLING, "A baker from Sligo.")
    score = mark_story(dialogue, replace(administration, clock_start=0), PATIENT, {})
    assert credited(score) == ["a baker", "from Sligo"]


def test_words_that_may_be_a_loose_paraphrase_are_doubted_until_a_user_decides(give):
    given = give(STORY, TELLING, "Nora Quill, a baker from Sligo, saw a canoe. A dozen nippers.")
    assert not mark_story(*given, {}).is_trusted
    score = mark_story(*given, {"with 12 children": True, "from Sligo": False})
    assert credited(score) == ["Nora Quill", "a baker", "saw a canoe", "with 12 children"]
    assert (score.details["verbatim"], score.is_trusted) == (3, True)


def test_a_story_without_units_has_no_score(give):
    assert mark_story(*give(replace(STORY, items=()), TELLING, TELLING), {}) is None


def test_a_british_description_shows_its_picture_and_has_its_units(give):
    said = (
        "There's a lad on a stool and he's after the biscuits. "
        "The mother's washing up and she's left the tap on, it's all over the floor."
    )
    score = mark_picture(*give(Test(TestKind.PICTURE), "What do you see?", said), {})
    assert credited(score) == [
        *("boy", "woman", "cookie", "stool", "dishes", "boy taking or stealing"),
        *("woman drying or washing dishes", "water overflowing"),
    ]
    assert score.details == {"possible": 23}


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("My wife has my glasses, I fell last week.", []),
        ("my wife has my glasses i fell in the kitchen last week getting a cup of water", []),
        ("Well, my son has a stool. He fell off it in the garden.", []),
        ("I was at the sink, washing dishes, and it overflowed.", []),
        ("I haven't got my glasses, but there's a boy.", ["boy"]),
        ("I can see a girl. My goodness, a stool. I think it's a sink.", ["girl", "stool", "sink"]),
        ("A lady, like my daughter. The window.", ["woman", "window"]),
    ],
)
def test_talk_about_ones_own_life_earns_no_unit(give, said, expected):
    assert credited(mark_picture(*give(COOKIE_THEFT, "Describe this.", said), {})) == expected


def test_a_picture_that_is_neither_stated_nor_sure_has_no_score(give):
    picnic = "A boy and a girl eat biscuits under a tree, and their mother spills the water."
    assert mark_picture(*give(Test(TestKind.PICTURE), "Describe this.", picnic), {}) is None
    kitchen = "The boy on the stool takes a cookie from the jar, and the sink overflows."
    assert mark_picture(*give(Test(TestKind.PICTURE, "picnic"), "Go on.", kitchen), {}) is None


def test_a_clinics_own_picture_and_a_users_units(give):
    picnic = Test(TestKind.PICTURE, "picnic", items=("child", "dog | puppy", "dog running", "kite"))
    given = give(picnic, "Describe this.", "A kid, and a puppy that runs about.")
    assert credited(mark_picture(*given, {})) == ["child", "dog", "dog running"]
    assert credited(mark_picture(*given, {"kite": True, "dog": False}))[1:] == [
        "dog running",
        "kite",
    ]


def test_units_agree_with_their_labels_on_descriptions_that_nothing_was_tuned_on(tagger):
    for counts in (
        measure.measure_stories(tagger, "stories_test.txt"),
        measure.measure_pictures(tagger, "pictures_test.txt"),
    ):
        assert counts["missed"] <= 0.25 * counts["said"]
        assert counts["false"] <= 0.03 * counts["said"]


def test_marking_recall_imports_no_neural_network():
    modules = ", ".join(f"clinic.scoring.recall.{n}" for n in ("pictures", "stories", "word_lists"))
    check = f"import sys, {modules}; sys.exit('transformers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
