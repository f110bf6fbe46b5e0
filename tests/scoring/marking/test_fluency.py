"""Marking one administration. All the speech here is invented."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinic.core.administrations import (
    AS_WRITTEN,
    NO_WORD,
    Administration,
    Doubt,
    Mark,
    Reason,
    Test,
    TestKind,
)
from clinic.core.errors import InputError
from clinic.core.score_wording import DETAILS
from clinic.core.transcript import Role, Span, TaggedTranscript, Tags, Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.categories import category_named, category_names, load_category
from clinic.scoring.marking.fluency import MAX_WORDS, mark_fluency
from clinic.scoring.marking.rules import rule_sets, rules_for
from tests.builders import CASES
from tests.scoring.marking.given import counts

SCORING = CASES / "scoring"
INSTRUCTION = "Doctor: You have a minute. Go."


def dialogue_of(words, unintelligible=()):
    transcript = Transcript(tuple(words), tuple(unintelligible))
    roles = {"Patient": Role.PATIENT, "Wife": Role.OTHER}
    roles = {name: roles.get(name, Role.CLINICIAN) for name in transcript.streams}
    return Dialogue(TaggedTranscript.of(transcript, [Tags()] * len(words)), roles)


def words_of(lines):
    """If the lines have a silence such as <3>, each word is timed, and takes half a second."""
    words, clock, is_timed = [], 0.0, "<" in "".join(lines)
    for line in lines:
        speaker, _, speech = line.partition(":")
        for text in speech.split():
            if text[0] == "<":
                clock += float(text[1:-1])
                continue
            words.append(Word(text, speaker, *((clock, clock + 0.5) if is_timed else ())))
            clock += 0.5
    return words


def fluency_test(cue, rules=""):
    return Test(TestKind.LETTER if len(cue) == 1 else TestKind.CATEGORY, cue, rules=rules)


def mark_lines(cue, lines, rules="", marks=None, is_recognised=False, heard=None, **options):
    """The first line is the instruction. `heard` has a second hearing's verdicts by word."""
    words, end = words_of(lines), len(words_of(lines[:1])) - 1
    verdicts = {n: heard[word.text] for n, word in enumerate(words) if word.text in (heard or ())}
    test = Administration(fluency_test(cue, rules), range(len(words)), end, None, verdicts)
    return mark_fluency(
        dialogue_of(words), test, "Patient", marks or {}, is_recognised=is_recognised, **options
    )


def mark(cue, speech, *later, **options):
    return mark_lines(cue, [INSTRUCTION, f"Patient: {speech}", *later], **options)


def credited(score):
    return [answer.text for answer in score.answers if answer.mark is Mark.CORRECT]


def reasons(score):
    return {answer.text: answer.reason for answer in score.answers}


def mark_case(name, cue, first_line, last_line, **options):
    lines = (SCORING / f"{name}.txt").read_text().splitlines()
    return mark_lines(cue, lines[first_line - 1 : last_line], **options)


@pytest.mark.parametrize(
    ("name", "cue", "first_line", "last_line", "expected"),
    [
        ("anecdote", "animals", 3, 4, (3, 0, 0)),
        ("birds_pooled", "animals", 3, 4, (3, 0, 0)),
        ("birds_pooled", "birds", 5, 6, (4, 0, 0)),
        ("change/a2024", "animals", 3, 4, (10, 0, 0)),
        ("change/b2025", "animals", 3, 4, (5, 0, 0)),
        ("change/b2025", "birds", 5, 6, (6, 0, 0)),
        ("distortions", "animals", 3, 4, (5, 0, 0)),
        ("hobby_as_animals", "animals", 7, 8, (6, 0, 0)),
        ("hvlt_as_animals", "animals", 3, 6, (12, 0, 0)),
        ("letter_words_dropped", "S", 3, 4, (10, 0, 0)),
        ("moca_naming_pooled", "animals", 7, 8, (27, 0, 0)),
        ("names_first", "P", 3, 4, (3, 1, 4)),
        ("relative_supplies", "animals", 3, 6, (3, 0, 0)),
        ("supermarket", "supermarket", 3, 4, (9, 0, 0)),
        ("superordinate", "animals", 3, 4, (11, 0, 0)),
        ("switching_as_letter", "F", 1, 2, (19, 0, 1)),
        ("vegetables_as_letter", "animals", 3, 4, (6, 0, 0)),
        ("vegetables_as_letter", "vegetables", 5, 6, (8, 0, 0)),
        ("zero_animals", "animals", 3, 6, (0, 0, 0)),
        ("zero_animals_after_letter", "F", 3, 4, (4, 0, 0)),
        ("zero_animals_after_letter", "animals", 5, 6, (0, 0, 0)),
    ],
)
def test_the_cases_get_their_examiners_scores(name, cue, first_line, last_line, expected):
    score = mark_case(name, cue, first_line, last_line)
    assert counts(score) == expected
    assert score.is_trusted


def test_names_are_told_from_another_form_of_a_word():
    found = reasons(mark_case("names_first", "P", 3, 4))
    names = [text for text, reason in found.items() if reason is Reason.NAME]
    assert names == ["peter", "paul", "paris", "portugal"]
    assert found["paid"] is Reason.OTHER_FORM
    assert counts(mark_case("names_first", "P", 3, 4)) == (3, 1, 4)


def test_a_mispronunciation_is_credited_as_a_near_miss():
    answer = mark_case("distortions", "animals", 3, 4).answers[1]
    assert (answer.reason, answer.counts_as) == (Reason.NEAR_MISS, "elephant")


def test_answers_in_another_language_get_no_score():
    assert mark_case("spanish_animals", "animals", 3, 4) is None


def test_a_category_without_members_credits_each_distinct_answer_for_checking():
    score = mark_case("switching_as_letter", "boys' names", 3, 4)
    assert counts(score) == (20, 0, 0)
    assert score.doubts == (Doubt.UNCHECKED,)
    score = mark("things in a kitchen", "Kettle, frying pan, um, sink, kettles. That's all.")
    assert credited(score) == ["kettle", "frying pan", "sink"]


def test_names_of_two_words_are_one_answer_without_punctuation_or_times():
    rows = (SCORING / "two_word_animals.csv").read_text().splitlines()[1:]
    speech = " ".join(row.split(",")[-1] for row in rows)
    assert counts(mark_lines("animals", ["Doctor: go", f"Patient: {speech}"])) == (16, 1, 0)


@pytest.mark.parametrize(("person", "expected"), [("P01", (5, 1, 0)), ("P02", (3, 0, 1))])
def test_names_that_are_written_as_one_word_are_known(person, expected):
    rows = [row.split(",") for row in (SCORING / "fluency_long.csv").read_text().splitlines()]
    assert counts(mark("animals", " ".join(r[3] for r in rows if r[0] == person))) == expected


def test_the_script_of_three_lists_is_judged_by_sound_when_it_is_misheard():
    misheard = {"Hare.": "Hair.", "Dog.": "Dark.", "Whale.": "Well.", "Deer.": "Dear."}
    rows = [line.split(" ", 2) for line in (SCORING / "three_lists.said").read_text().splitlines()]
    words, ends = [], {}
    for start, who, speech in rows[:-1]:
        for n, text in enumerate(speech.split()):
            at = float(start) + 0.3 * n
            words.append(
                Word(misheard.get(text, text), {"P": "Patient"}.get(who, who), at, at + 0.3)
            )
        ends[start] = len(words) - 1
    for cue, start, last, correct in (("P", "16.1", "80.7", 7), ("animals", "86.1", "162.9", 10)):
        test = Administration(fluency_test(cue), range(ends[start], ends[last] + 1), ends[start])
        score = mark_fluency(dialogue_of(words), test, "Patient", {}, is_recognised=True)
        assert score.count(Mark.CORRECT) == correct
    heard = {answer.text: (answer.counts_as, answer.reason) for answer in score.answers}
    assert heard["hair"] == ("hare", Reason.SOUNDS_THE_SAME)
    assert heard["dark"] == ("dog", Reason.NEAR_MISS)
    # "Well" is likelier to be itself, so it is the eleventh only once someone has listened.
    assert heard["well"] == ("whale", Reason.NEAR_MISS)
    assert not score.is_trusted


def test_typed_words_are_not_judged_by_their_sound():
    assert counts(mark("animals", "Dog, hair, cat.")) == (2, 0, 1)
    assert counts(mark("S", "Sun, cell, sand.")) == (2, 0, 1)
    assert counts(mark("S", "Sun, cell, sand.", is_recognised=True)) == (3, 0, 0)
    assert counts(mark("animals", "Dog, carrot, cat.", is_recognised=True)) == (2, 0, 1)


@pytest.mark.parametrize(
    ("cue", "speech", "word"),
    [
        ("fruits", "Apple. <2> Hair. <2> Peach.", "hair"),
        ("animals", "Cat. <2> There. <2> Deer.", "there"),
        ("P", "Pen. <2> Pawl. <2> Pig.", "pawl"),
    ],
)
def test_a_recognised_word_that_may_have_been_another_is_in_doubt(cue, speech, word):
    score = mark(cue, speech, is_recognised=True)
    assert [answer.text for answer in score.answers if answer.doubt] == [word]


def test_recognised_talk_is_not_taken_for_the_animals_that_it_sounds_like():
    speech = "Dog, cat. Oh dear. Well, I can't think, can you? It would be a start. Horse."
    score = mark("animals", speech, is_recognised=True)
    assert (counts(score), score.is_trusted) == ((3, 0, 0), True)


@pytest.mark.parametrize(
    ("cue", "rules", "speech", "expected"),
    [
        ("animals", "cerad", "Fish, salmon, trout, dog, puppy, unicorn.", (5, 0, 1)),
        ("animals", "ace3", "Fish, salmon, trout, dog, puppy, unicorn.", (5, 0, 1)),
        ("animals", "ace3", "Whale, dolphin, bird, fish.", (4, 0, 0)),
        ("animals", "ace3", "Fish, <70> salmon.", (1, 0, 0)),
        ("animals", "cerad", "Mouse, mice, hippo, hippopotamus, dog, big dog.", (3, 3, 0)),
        ("P", "cowat", "Pay, paid, pays, paying, pot, pots.", (2, 4, 0)),
        ("L", "cowat", "Love, lover, loving.", (2, 1, 0)),
        ("L", "moca", "Love, lover, loving.", (1, 0, 2)),
        ("F", "moca", "Flow, flower, fee, feed.", (4, 0, 0)),
        ("F", "cowat", "Four, fish, phone.", (1, 0, 2)),
        ("F", "ace3", "Four, fish, phone.", (2, 0, 1)),
    ],
)
def test_each_rule_set_marks_by_its_own_rules(cue, rules, speech, expected):
    score = mark(cue, speech, rules=rules)
    assert (counts(score), score.rules) == (expected, rules)


def test_a_kind_loses_its_credit_beside_its_members_under_ace3():
    found = reasons(mark("animals", "Fish, salmon, unicorn.", rules="ace3"))
    assert (found["fish"], found["unicorn"]) == (Reason.KIND_BESIDE_MEMBER, Reason.VALID)


def test_rule_sets_have_their_own_checksums_and_fit_only_their_kinds():
    assert len({rules.checksum for rules in rule_sets().values()}) == len(rule_sets()) == 5
    assert [rules_for(fluency_test(cue)).name for cue in ("animals", "F")] == ["cerad", "cowat"]
    with pytest.raises(InputError, match="choose from ace3, cerad, clinic_0_2"):
        rules_for(fluency_test("animals", "moca"))


@pytest.mark.parametrize(
    ("speech", "expected"),
    [
        ("Cow. Did I say pig? Hen.", ["cow", "hen"]),
        ("Cow. Do fish count? Zebra?", ["cow", "zebra"]),
        ("A cow, and then there's the zebra, oh and a lion.", ["cow", "zebra", "lion"]),
        ("Cow. My son keeps a ferret in his shed. Hen.", ["cow", "hen"]),
        ("Bear <3> cat <2> guinea pig <4> polar <3> bear", ["bear", "cat", "guinea pig"]),
        ("Dog cat. Cow cow. I'll go with zebra.", ["dog", "cat", "cow", "zebra"]),
        ("Lion, tiger shark, horse, cow.", ["lion", "tiger shark", "horse", "cow"]),
        ("dog <2> i dont know <2> thats it", ["dog"]),
        ("dog cat fish horse cow", ["dog", "cat", "fish", "horse", "cow"]),
    ],
)
def test_answers_are_told_from_talk_and_from_each_other(speech, expected):
    assert credited(mark("animals", speech)) == expected


def test_an_anecdote_gets_no_credit_without_punctuation():
    speech = "Patient: dog cat <2> we had a collie she used to chase the rabbits <3> horse"
    assert credited(mark_lines("animals", ["Doctor: go", speech])) == ["dog", "cat", "horse"]


def test_a_list_that_goes_on_from_an_anecdote_is_in_doubt():
    score = mark("animals", "Dog. In the garden we had robins, blackbirds, a wren. Horse.")
    assert [answer.text for answer in score.answers if answer.doubt] == ["blackbirds", "wren"]


def test_a_link_between_answers_is_no_word_with_its_letter():
    assert credited(mark("A", "Apple, and, um, ant and a arm.")) == ["apple", "ant", "arm"]


def test_the_examiners_example_is_supplied_but_the_instructions_other_words_are_not():
    lines = ["Doctor: Say words that start with S, such as sun. Go.", "Patient: Sun, start, soap."]
    assert credited(mark_lines("S", lines)) == ["start", "soap"]
    assert counts(mark_lines("S", lines, rules="clinic_0_2")) == (3, 0, 0)


def test_a_prompt_does_not_restart_the_clock():
    later = ("Doctor: A dog is one. Any others?", "Patient: Dog. <30> Cat. <12> Lion.")
    score = mark("animals", "<15> Um.", *later)
    assert credited(score) == ["cat"]
    assert (reasons(score)["dog"], reasons(score)["lion"]) == (Reason.SUPPLIED, Reason.LATE)
    assert score.details["first_answer_s"] == 49


def test_a_stated_clock_and_time_limit_overrule_the_instructions_end():
    words = words_of([INSTRUCTION, "Patient: Dog. <10> Cat. <20> Cow. <20> Hen."])
    test = Administration(replace(fluency_test("animals"), seconds=30), range(len(words)), 4, 10)
    score = mark_fluency(dialogue_of(words), test, "Patient", {}, is_recognised=False)
    assert credited(score) == ["cat", "cow"]


def test_without_times_answers_count_until_the_examiner_says_stop():
    later = ("Doctor: Don't stop.", "Patient: Cat.", "Doctor: Stop there.", "Patient: Cow.")
    assert credited(mark("animals", "Dog.", *later)) == ["dog", "cat"]


def test_a_turn_that_runs_past_the_limit_without_word_times_is_in_doubt():
    def score_until(end):
        turns = [("Doctor", "Go.", 0, 1), ("Patient", "Dog, cat.", 2, end)]
        words = [Word(w, who, passage=Span(*at)) for who, said, *at in turns for w in said.split()]
        test = Administration(fluency_test("animals"), range(3), 0)
        return mark_fluency(dialogue_of(words), test, "Patient", {}, is_recognised=False)

    assert score_until(55).is_trusted
    assert score_until(90).doubts == (Doubt.TIME_LIMIT,)


def test_speech_that_was_not_made_out_puts_the_score_in_doubt():
    assert mark("animals", "Dog, xxx, cat.").doubts == (Doubt.UNINTELLIGIBLE,)
    words = words_of([INSTRUCTION, "Patient: Dog. <10> Cat."])
    test = Administration(fluency_test("animals"), range(len(words)), 4)
    for start, is_trusted in ((5, False), (80, True)):
        dialogue = dialogue_of(words, [Span(start, start + 1, "Patient")])
        score = mark_fluency(dialogue, test, "Patient", {}, is_recognised=True)
        assert score.is_trusted == is_trusted


def test_a_persons_mark_overrules_ours_and_settles_its_doubt():
    speech = "Dog, zorbiluk, cat. We had a pony. Pony."
    assert mark("animals", speech).doubts == (Doubt.UNKNOWN_WORD,)
    score = mark("animals", speech, marks={6: Mark.INTRUSION, 11: Mark.CORRECT})
    assert (counts(score), score.is_trusted) == ((3, 1, 1), True)


def test_a_mark_inside_a_name_splits_it():
    score = mark("animals", "Lion, tiger shark, cow.", marks={7: Mark.CORRECT})
    assert credited(score) == ["lion", "tiger", "shark", "cow"]


def test_left_out_words_are_listed_without_credit():
    score = mark("animals", "Dog, cat, cow.", left_out={6})
    assert (credited(score), reasons(score)["cat"]) == (["dog", "cow"], Reason.LEFT_OUT)
    assert mark("animals", "Dog, cat, cow.", left_out={5, 6}) is None


def test_silence_scores_nothing_and_an_endless_or_unnamed_test_has_no_score():
    assert counts(mark_lines("animals", [INSTRUCTION])) == (0, 0, 0)
    assert mark("animals", "dog " * MAX_WORDS) is None
    assert mark("", "Dog, cat.") is None


def test_clusters_switches_and_the_course_over_time():
    score = mark("animals", "<2> Cow, pig, sheep, <15> lion, zebra, <15> whale.")
    assert score.details.keys() <= DETAILS.keys()
    assert list(score.details.values()) == [2, 1, 2, 2, 3, 2, 1, 0, 1]
    details = mark("F", "Flat, flow, fight, fright, fun.").details
    assert [details[name] for name in ("clusters", "switches", "decay")] == [2, 2, None]


@pytest.mark.parametrize(
    ("cue", "name"),
    [
        ("things in a supermarket", "supermarket"),
        ("Veg", "vegetables"),
        ("ANIMALS", "animals"),
        ("kinds of fruit", "fruits"),
        ("musical instruments", "instruments"),
        ("farm animals", None),
        ("fruits and furniture", None),
        ("boys' names", None),
        ("", None),
    ],
)
def test_a_free_cue_names_its_category(cue, name):
    assert category_named(cue) == name


def test_every_category_is_named_by_its_own_name_and_has_members():
    for name in category_names():
        assert category_named(name) == name
        assert len(load_category(name).members) > 50


SAID = "dog cats polar bear um ele- I said the and a no sun so sorry Paris xxx 7 é - <2> 猫".split()
SPEECH = st.lists(st.tuples(st.sampled_from(SAID), st.sampled_from(["", "", ",", ".", "?"])))


@given(SPEECH, st.sampled_from(["animals", "S", "supermarket", "toys"]), st.booleans())
def test_every_word_is_in_exactly_one_answer(said, cue, is_recognised):
    texts = [text if text[0] == "<" else text + end for text, end in said]
    score = mark(cue, " ".join(texts), is_recognised=is_recognised)
    words = words_of([INSTRUCTION, f"Patient: {' '.join(texts)}"])
    spoken = [i for i, w in enumerate(words) if w.speaker == "Patient" and re.search(r"\w", w.text)]
    if score is not None:
        assert sorted(i for answer in score.answers for i in answer.positions) == spoken


@pytest.mark.parametrize(
    ("cue", "speech", "correct"),
    [
        ("F", "Food. Flour, for the bread. Face.", 3),
        ("F", "Fern, forest, flip flops.", 3),
        ("fruits", "Apple. Stawbelly. Pear.", 3),
    ],
)
def test_small_words_compounds_and_typed_near_misses_leave_no_doubt(cue, speech, correct):
    score = mark(cue, speech)
    assert (score.count(Mark.CORRECT), score.doubts) == (correct, ())


@pytest.mark.parametrize(
    ("cue", "speech"), [("A", "Apple. Anna. After."), ("animals", "Dog. Teddy bear. Shark.")]
)
def test_what_may_be_a_name_or_a_toy_is_left_to_a_person(cue, speech):
    assert not mark(cue, speech).is_trusted


def test_a_second_hearing_settles_what_a_recognised_word_was():
    speech = "Pig. <2> Camp. <2> Potato. <2> Black. <2> Well. <2> Cow."
    heard = {"Camp.": "cow", "Potato.": AS_WRITTEN, "Black.": NO_WORD, "Well.": "whale"}
    assert not mark("animals", speech, is_recognised=True).is_trusted
    score = mark("animals", speech, is_recognised=True, heard=heard)
    assert (counts(score), score.is_trusted) == ((3, 1, 1), True)
    assert reasons(score)["camp"] is Reason.NEAR_MISS


def test_a_second_hearing_tells_a_word_from_a_name():
    heard = {"PENCEL": "pencil", "Pottugal": "portugal", "Ben": "pen"}
    score = mark("P", "PENCEL <2> Pottugal <2> Ben", is_recognised=True, heard=heard)
    assert (counts(score), score.is_trusted) == ((2, 0, 1), True)


def test_a_second_hearing_makes_no_answer_of_talk():
    score = mark("animals", "Pig. Well I can't think.", is_recognised=True, heard={"Well": "whale"})
    assert credited(score) == ["pig"]


@pytest.mark.parametrize(
    ("cue", "speech", "expected"),
    [
        ("animals", "Dog. Efelant. Seep, sheep. Q, quail.", (4, 0, 0)),
        ("fruits", "Apple. Tato, potato. Nana, banana.", (2, 0, 1)),
        ("vegetables", "collard greens okra lady's finger", (2, 1, 0)),
        ("clothing", "Shirt, kettle, hat.", (2, 0, 1)),
        ("tools", "Hammer, calipers, nails.", (2, 0, 1)),
        (
            "supermarket",
            "Eggs, cooking oil, hot dogs, porridge oats, rice, the cashier.",
            (5, 0, 1),
        ),
        ("F", "Fuh. Fish. Fynbos. Fazakerley. Fan.", (3, 0, 1)),
    ],
)
def test_attempts_rare_words_and_plain_outsiders_need_no_check(cue, speech, expected):
    score = mark(cue, speech)
    assert (counts(score), score.doubts) == (expected, ())


@pytest.mark.parametrize(("cue", "speech"), [("F", "Fern. Fush."), ("clothing", "Hat, necklace.")])
def test_what_an_examiner_might_credit_is_left_to_a_person(cue, speech):
    assert not mark(cue, speech).is_trusted


def test_a_word_is_supplied_in_its_possessive_too():
    later = ("Wife: Monkey's next.", "Patient: Monkey. Hen.")
    assert credited(mark("animals", "Goat.", *later)) == ["goat", "hen"]
