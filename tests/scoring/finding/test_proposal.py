"""Finding tests with the shipped model. All the speech is invented."""

import shutil
from functools import cache
from itertools import pairwise
from random import Random

import pytest

import clinic
from clinic.core.administrations import Test, TestKind
from clinic.core.errors import ModelError
from clinic.core.stored import NewerFormatError
from clinic.core.transcript import Role, Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.finding.model import SETTINGS_FILE, WEIGHTS_FILE, load_model
from clinic.scoring.finding.proposal import divide_stated_stretch, propose_administrations
from clinic.system.files import MODELS
from clinic.tagging.tagger import Tagger
from tests.builders import CASES
from tests.scoring.visits.loader import WRITERS, read_visit

CATEGORY, LETTER = TestKind.CATEGORY, TestKind.LETTER
ROLES = {"Patient": Role.PATIENT, "P": Role.PATIENT, "Wife": Role.OTHER}
FAS = """
E: Tell me as many words as you can that start with F. No names. Go.
P: Fish, fork, farm, fast, fun.
E: Stop. Now A.
P: Apple, ant, arm, ask.
E: And S.
P: Sun, sit, soap, sand, silver.
"""
load_tagger = cache(Tagger.load)


def dialogue_of(text, *, timed=False):
    """Read turns such as "E: Go." With `timed`, "<15>" is a silence and a word takes 0.3 s."""
    words, clock = [], 0.0
    for line in text.strip().splitlines():
        speaker, _, speech = line.strip().partition(": ")
        for token in speech.split():
            if token.startswith("<"):
                clock += float(token.strip("<>"))
                continue
            words.append(Word(token, speaker, *((clock, clock + 0.3) if timed else ())))
            clock += 0.3
    roles = {word.speaker: ROLES.get(word.speaker, Role.CLINICIAN) for word in words}
    return Dialogue(load_tagger().tag_transcript(Transcript(tuple(words))), roles)


def sure_tests(proposals):
    tests = [each.administration.test for each in proposals if each.is_sure]
    return [f"{test.kind} {test.cue}".strip() for test in tests]


@pytest.mark.parametrize(
    "answers",
    ["Well, a dog and a cat, horse, um, lion.", "Dog. Um. Cat.", "Oh dear. Um. A dog. I can't."],
)
def test_the_plainest_instruction_is_a_sure_test_however_poor_the_answers(answers):
    before, after = "E: How are you?\nP: Not so bad.", "E: Thank you. Do you drive?\nP: No."
    dialogue = dialogue_of(f"{before}\nE: Name as many animals as you can.\nP: {answers}\n{after}")
    assert sure_tests(propose_administrations(dialogue)) == ["category animals"]


def test_a_hint_in_a_naming_test_is_no_sure_letter_test():
    dialogue = dialogue_of("E: And this one?\nP: Oh, um.\nE: It begins with P.\nP: P- p- pig.")
    assert "letter P" not in sure_tests(propose_administrations(dialogue))


def said(dialogue, positions):
    return " ".join(dialogue.transcript.words[position].text for position in positions)


def after_instruction(dialogue, proposal):
    found = proposal.administration
    return said(dialogue, range(found.instruction_end + 1, found.positions.stop))


ANIMALS = "category animals"
RIGHT = {
    "anecdote": [ANIMALS],
    "birds_pooled": [ANIMALS, "category birds"],
    "cat_rescue_as_letter": ["picture", "picture"],
    "change/a2024": [ANIMALS],
    "change/b2025": [ANIMALS, "category birds"],
    "cookie_british": ["picture"],
    "distortions": [ANIMALS],
    "hobby_as_animals": ["other", ANIMALS],
    "hvlt_as_animals": ["word_list trial 1", ANIMALS],
    "letter_words_dropped": ["letter S"],
    "moca_naming_pooled": ["other", "other", ANIMALS],
    "names_first": ["letter P"],
    "relative_supplies": [ANIMALS],
    "spanish_animals": [ANIMALS],
    "supermarket": ["category supermarket"],
    "superordinate": [ANIMALS],
    "switching_as_letter": ["letter F", "category boys' names", "other"],
    "vegetables_as_letter": [ANIMALS, "category vegetables"],
    "zero_animals": [ANIMALS],
    "zero_animals_after_letter": ["letter F", ANIMALS],
}


@pytest.mark.parametrize("name", RIGHT)
def test_each_case_has_its_tests_and_its_fluency_tests_are_sure(name):
    proposals = propose_administrations(dialogue_of((CASES / f"scoring/{name}.txt").read_text()))
    tests = [each.administration.test for each in proposals]
    assert [f"{test.kind} {test.cue}".strip() for test in tests] == RIGHT[name]
    assert all(p.is_sure for p in proposals if p.administration.test.kind in (CATEGORY, LETTER))


def test_three_spoken_lists_keep_their_clocks_through_a_prompt():
    rows = [
        row.split(" ", 2) for row in (CASES / "scoring/three_lists.said").read_text().splitlines()
    ]
    lines = [
        f"{who}: {text} <{max(float(later[0]) - float(start) - 0.3 * len(text.split()), 0)}>"
        for (start, who, text), later in pairwise(rows)
    ]
    dialogue = dialogue_of("\n".join(lines), timed=True)
    proposals = propose_administrations(dialogue)
    assert sure_tests(proposals) == ["letter P", ANIMALS, "category fruits"]
    firsts = [after_instruction(dialogue, each).split()[0] for each in proposals]
    assert firsts == ["Peter.", "Pig.", "Apple."]


def test_f_a_and_s_are_three_administrations():
    dialogue = dialogue_of(FAS)
    proposals = propose_administrations(dialogue)
    assert sure_tests(proposals) == ["letter F", "letter A", "letter S"]
    assert after_instruction(dialogue, proposals[1]) == "Apple, ant, arm, ask."


@pytest.mark.parametrize(
    ("spelling", "answers", "letter"),
    [
        ("pea", "pot pan pig pencil", "P"),
        ("eff", "fog fan fig fence", "F"),
        ("see", "cot can cup", "C"),
    ],
)
def test_a_recognisers_spelling_of_a_letter_is_read(spelling, answers, letter):
    text = f"E: let me see give me all the words you can beginning with {spelling}\nP: {answers}"
    assert sure_tests(propose_administrations(dialogue_of(text))) == [f"letter {letter}"]


def test_answers_with_another_initial_make_the_letter_a_question():
    text = "E: Name words that begin with S, for a minute.\nP: Fog, fan, fig, fence, farm, fist."
    (proposal,) = propose_administrations(dialogue_of(text))
    assert proposal.administration.test.kind is LETTER
    assert not proposal.is_sure


def test_a_test_begun_twice_is_a_question():
    dialogue = dialogue_of("""
        E: Name as many animals as you can in a minute.
        P: Dog, cat, horse, cow.
        E: Stop. Now name as many animals as you can in one minute. Go.
        P: Dog, cat, lion, tiger, sheep, goat.
    """)
    assert [each.is_sure for each in propose_administrations(dialogue)] == [False, False]


def test_the_clock_starts_after_the_practice():
    dialogue = dialogue_of("""
        E: I'll name a category. If I said clothing, you could say shirt or hat. Any others?
        P: Socks, coat.
        E: Good. Now the category is animals. You have a minute. Ready?
        P: Yes.
        E: Begin.
        P: Dog, cat, horse, mouse.
    """)
    (proposal,) = propose_administrations(dialogue)
    assert sure_tests([proposal]) == [ANIMALS]
    assert after_instruction(dialogue, proposal) == "Dog, cat, horse, mouse."


def test_a_prompt_after_silence_does_not_restart_the_clock():
    text = "E: Name all the animals you can. Go. <15> A dog is one. Any others?\nP: Cat, cow, pig."
    dialogue = dialogue_of(text, timed=True)
    (proposal,) = propose_administrations(dialogue)
    assert said(dialogue, [proposal.administration.instruction_end]) == "Go."


PRACTICE = """
    E: Give me words that begin with the letter R. What could you say?
    P: Run, rock, rope.
    E: Good. Now the letter is F. As many words as you can in a minute. Go.
    P: Fish, fork, farm, fast, fun, fig.
"""


def test_a_practice_letter_is_never_a_sure_test():
    dialogue = dialogue_of(PRACTICE)
    assert sure_tests(propose_administrations(dialogue)) == ["letter F"]
    assert len(propose_administrations(dialogue, [Test(LETTER, "F")])) == 1


def test_an_instruction_that_is_said_again_within_the_minute_is_a_reminder():
    text = """
        E: Name as many animals as you can in a minute.
        P: Dog, <5> cat, <5> horse, cow. <15>
        E: Now name as many animals as you can in one minute. Go.
        P: Lion, <10> tiger, <10> sheep, goat. <8>
        E: Stop.
    """
    dialogue = dialogue_of(text, timed=True)
    (proposal,) = propose_administrations(dialogue)
    assert proposal.is_sure
    assert after_instruction(dialogue, proposal).startswith("Dog,")
    assert "goat" in after_instruction(dialogue, proposal)


@pytest.mark.parametrize(
    "text",
    [
        "E: We asked for as many animals as you could in a minute, and you gave nine.\n"
        "P: And in the car I had dozens. Antelope, buffalo, badger, stoat, weasel.",
        "E: I've got some pictures of animals. Name as many of them as you can.\n"
        "P: Dog. Cat. That's a horse. Bird. Another bird. Cow.",
    ],
)
def test_talk_of_a_past_test_and_naming_pictures_are_no_fluency(text):
    assert ANIMALS not in sure_tests(propose_administrations(dialogue_of(text)))


@pytest.mark.parametrize("name", ["jargon_dense", "latin_med"])
def test_strange_words_in_a_history_raise_no_question(name):
    assert propose_administrations(dialogue_of((CASES / f"talk/{name}.txt").read_text())) == []


def test_a_silent_minute_is_a_test():
    text = """
        E: Name as many animals as you can in one minute. Go. <60>
        E: Stop. Now words that begin with the letter P, as many as you can.
        P: Pot, pan, pen.
    """
    proposals = propose_administrations(dialogue_of(text, timed=True))
    assert sure_tests(proposals) == [ANIMALS, "letter P"]


def test_pets_in_the_history_are_no_test():
    text = "E: Did you keep any animals?\nP: Oh yes. Cows, sheep, pigs, hens, a horse and two dogs."
    assert propose_administrations(dialogue_of(text)) == []


def test_a_battery_lends_its_tests_although_they_are_skipped_moved_and_repeated():
    battery = [Test(LETTER, cue, rules="moca") for cue in "SLF"] + [Test(CATEGORY, "animals")]
    dialogue = dialogue_of(FAS + "E: Let's do F again.\nP: Fig, fog, fan, fence.")
    proposals = propose_administrations(dialogue, battery)
    tests = [each.administration.test for each in proposals]
    assert tests == [battery[2], Test(LETTER, "A"), battery[0], battery[2]]
    assert all(each.is_sure for each in proposals)


def test_a_batterys_category_is_not_given_to_another():
    dialogue = dialogue_of((CASES / "scoring/birds_pooled.txt").read_text())
    battery = [Test(CATEGORY, "animals", rules="ace3"), Test(CATEGORY, "vegetables")]
    tests = [each.administration.test for each in propose_administrations(dialogue, battery)]
    assert tests == [battery[0], Test(CATEGORY, "birds")]


def test_a_batterys_list_is_not_given_to_another_list():
    items = ("anchor", "pillow", "lemon", "tractor", "sleeve")
    battery = [Test(TestKind.WORD_LIST, f"trial {n}", items=items) for n in (1, 2)]
    dialogue = dialogue_of("""
        E: Repeat these three words after me. Ball, flag, tree.
        P: Ball, flag, tree.
        E: Now I'll read a longer list. Tell me all you can. Anchor, pillow, lemon, tractor, sleeve.
        P: Anchor, sleeve.
        E: Once more. Anchor, pillow, lemon, tractor, sleeve.
        P: Anchor, lemon, sleeve.
    """)
    tests = [each.administration.test for each in propose_administrations(dialogue, battery)]
    assert tests == [Test(TestKind.WORD_LIST, "trial 1"), *battery]


def test_a_stretch_stated_as_letters_holds_three_and_keeps_its_ends():
    dialogue = dialogue_of(FAS)
    whole = range(len(dialogue.transcript.words))
    proposals = divide_stated_stretch(dialogue, whole, Test(LETTER, rules="moca"))
    assert sure_tests(proposals) == ["letter F", "letter A", "letter S"]
    assert {each.administration.test.rules for each in proposals} == {"moca"}
    assert [i for each in proposals for i in each.administration.positions] == list(whole)


def test_a_stretch_stated_as_animals_does_not_pool_the_vegetables():
    dialogue = dialogue_of((CASES / "scoring/vegetables_as_letter.txt").read_text())
    whole = range(len(dialogue.transcript.words))
    proposals = divide_stated_stretch(dialogue, whole, Test(CATEGORY, "animals"))
    assert sure_tests(proposals) == [ANIMALS, "category vegetables"]
    assert after_instruction(dialogue, proposals[0]) == "Dog, cat, horse, cow, lion, sheep."


def test_a_stated_test_needs_no_instruction_but_an_unstated_cue_is_then_a_question():
    dialogue = dialogue_of("P: Pot, pan, pig, pen.\nE: Keep going.\nP: Pear, plum.")
    whole = range(len(dialogue.transcript.words))
    (stated,) = divide_stated_stretch(dialogue, whole, Test(LETTER, "P"))
    assert (stated.is_sure, stated.administration.instruction_end) == (True, None)
    (guessed,) = divide_stated_stretch(dialogue, whole, Test(LETTER))
    assert (guessed.is_sure, guessed.administration.test.cue) == (False, "P")


def test_a_stretch_without_a_kind_is_read_alone():
    dialogue = dialogue_of(FAS)
    second = propose_administrations(dialogue)[1].administration
    (proposal,) = divide_stated_stretch(dialogue, second.positions)
    assert proposal.administration.test == Test(LETTER, "A")
    assert proposal.administration.instruction_end == second.instruction_end


@pytest.mark.parametrize("seed", range(10))
def test_proposals_for_any_words_are_ordered_and_apart(seed):
    random = Random(seed)
    lines = [line for visit in (FAS, FAS.lower().title()) for line in visit.strip().splitlines()]
    lines += ["E: xxx", "P: [cough]", "Wife: Dog. <20>", "E: <30> Animals.", "P: um"]
    dialogue = dialogue_of("\n".join(random.choices(lines, k=seed + 1)), timed=seed % 2)
    count = len(dialogue.transcript.words)
    stated = range(*sorted(random.sample(range(count + 1), 2)))
    for proposals in (
        propose_administrations(dialogue),
        propose_administrations(dialogue, [Test(kind) for kind in TestKind]),
        divide_stated_stretch(dialogue, stated, Test(random.choice(list(TestKind)))),
    ):
        positions = [i for each in proposals for i in each.administration.positions]
        assert positions == sorted(set(positions))
        assert all(0 <= each.probability <= 1 + 1e-9 for each in proposals)
    assert positions == list(stated)


@pytest.mark.parametrize("name", ["visit_02", "visit_03"])
def test_a_visit_read_from_its_file_has_its_tests(name, tmp_path):
    visit = read_visit(WRITERS[0] / f"{name}.txt")
    analysis = clinic.analyze(visit.write(tmp_path))
    proposals = propose_administrations(Dialogue(analysis.transcript, analysis.roles))
    assert sure_tests(proposals) == [f"{given.kind} {given.cue}" for given in visit.tests]


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    folder = shutil.copytree(MODELS / "instructions", tmp_path / "model")
    (folder / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        load_model(folder)
    (folder / SETTINGS_FILE).write_text('{"format_version": 99}')
    with pytest.raises(NewerFormatError):
        load_model(folder)
