"""Carrying a user's work over to a new analysis, whose words or speakers may differ."""

import random
from collections import Counter
from dataclasses import replace

import pytest

import clinic
from clinic.core.administrations import Mark
from clinic.core.corrections import Correction
from clinic.core.transcript import Role
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.losses import Loss, describe, forecast
from clinic.results import analysis_json
from tests.builders import CASES, TURNS, timed_words, word_table, write_csv
from tests.pipeline.corrections.test_any_edits import TESTS_GIVEN, sequence

VISIT = [
    ("doctor", "How have you been since the last visit?"),
    ("patient", "Um, I, I don't sleep well, and I had a fall on Monday, uh, on Tuesday."),
    ("doctor", "Where did you fall?"),
    ("patient", "It was in the, in the kitchen, you know, right by the stove."),
    ("daughter", "He forgets his tablets too."),
    ("doctor", "Can you name some animals for me?"),
    ("patient", "Cat, dog, horse, potato, sheep, and I suppose a goat."),
]
TWO = {"doctor": "Speaker 1", "patient": "Speaker 2", "daughter": "Speaker 2"}
THREE = {"doctor": "Speaker 1", "patient": "Speaker 3", "daughter": "Speaker 2"}


@pytest.fixture
def heard(tmp_path):
    """Analyses the visit with these speakers' names, and some words heard as others."""

    def analyse(names, turns=VISIT, **misheard):
        rows = [
            (names[who], start, end, text)
            for who, start, end, word in timed_words(turns)
            for text in misheard.get(word.strip(",."), word).split()
        ]
        header = "speaker", "start", "end", "word"
        return clinic.analyze(write_csv(tmp_path / "visit.csv", [header, *rows]))

    return analyse


def at(analysis, first, last=None):
    texts = [word.text.strip(",.") for word in analysis.transcript.words]
    return range(texts.index(first), texts.index(last or first) + 1)


def text(analysis, positions=None):
    words = analysis.transcript.words
    return " ".join(words[i].text for i in positions or range(len(words)))


def marks_of(analysis):
    return {word: mark for given in analysis.version.tests for word, mark in given.marks.items()}


def corrected(analysis, patient):
    analysis = Editor(analysis).set_role(patient, Role.PATIENT)
    analysis = Editor(analysis).rename("Speaker 1", "Dr Okafor")
    analysis = Editor(analysis).rename(patient, "Mr Lindqvist")
    analysis = Editor(analysis).rewrite(at(analysis, "stove"), "oven.")
    analysis = Editor(analysis).mark_edit_term(at(analysis, "suppose"))
    for score in analysis.scores:
        analysis = Editor(analysis).remove_test(score.key)
    analysis = Editor(analysis).name_task(at(analysis, "Cat", "goat"), "animals")
    analysis = Editor(analysis).mark_answer(at(analysis, "potato")[0], Mark.CORRECT)
    analysis = Editor(analysis).leave_out(at(analysis, "Where", "fall?"), out=True)
    return Editor(analysis).comment("Seen with his daughter.")


def test_names_and_roles_follow_the_person_and_not_the_number(heard):
    swapped = THREE | {"patient": "Speaker 1", "doctor": "Speaker 3"}
    new, losses, _ = carry_over(corrected(heard(THREE), "Speaker 3"), heard(swapped))
    assert losses == {}
    assert new.roles == {"Dr Okafor": "clinician", "Mr Lindqvist": "patient", "Speaker 2": "other"}
    assert new.transcript.words[at(new, "oven")[0]].speaker == "Mr Lindqvist"
    assert not new.roles_guessed


def test_a_split_speaker_becomes_a_question_and_all_else_is_kept(heard):
    earlier = corrected(heard(TWO), "Speaker 2")
    assert "asked again who the patient is" in forecast(earlier)
    new, losses, _ = carry_over(earlier, heard(THREE), count_given=True)
    assert losses == {Loss.PATIENT: 1, Loss.NAME: 1}
    assert "who the patient is, which you are asked again; 1 speaker name." in describe(losses)
    assert list(new.roles) == ["Dr Okafor", "Speaker 3", "Speaker 2"]
    assert new.roles_doubtful
    assert new.patient.screen.verdict == "not_assessed"
    assert text(new) == text(earlier)
    assert (new.tasks, new.left_out) == (earlier.tasks, earlier.left_out)
    assert new.transcript.tags[at(new, "suppose")[0]].edit_term
    assert marks_of(new) == marks_of(earlier) != {}
    assert new.version.comment == "Seen with his daughter."
    assert analysis_json.loads(analysis_json.dumps(new)) == new


def test_a_quiet_patient_does_not_lose_their_name_to_a_talkative_companion(heard):
    turns = [VISIT[0], ("patient", "Not so bad."), *[("daughter", VISIT[1][1])] * 6]
    earlier = Editor(heard(TWO, turns)).rename("Speaker 2", "Mr Lindqvist")
    new, losses, _ = carry_over(earlier, heard(THREE, turns))
    assert (losses, "Mr Lindqvist" in new.roles) == ({Loss.NAME: 1}, False)


def test_words_that_were_heard_differently(heard):
    earlier = corrected(heard(THREE), "Speaker 3")
    later = heard(THREE, stove="stave.", suppose="propose", How="So how", goat="coat.")
    new, losses, _ = carry_over(earlier, later)
    assert losses == {Loss.TAGS: 1}
    assert "by the oven. He" in text(new)
    assert text(new, new.tasks[-1].positions).endswith("sheep, and I propose a coat.")
    assert text(new, sorted(new.left_out)) == "Where did you fall?"
    assert marks_of(new) == {at(later, "potato")[0]: Mark.CORRECT}


def test_a_word_that_the_user_added_and_is_now_heard_is_not_doubled(heard):
    earlier = heard(THREE)
    earlier = Editor(earlier).rewrite(at(earlier, "sleep"), "sleep uh")
    new, losses, _ = carry_over(earlier, heard(THREE, sleep="sleep uh"))
    assert (text(new), losses, new.is_corrected) == (text(earlier), {}, False)


def test_words_that_were_moved_to_a_new_speaker_find_that_speaker(heard):
    earlier = Editor(heard(TWO)).rename("Speaker 2", "Mr Lindqvist")
    earlier = Editor(earlier).move(at(earlier, "He", "too"), "Speaker 3")
    earlier = Editor(earlier).rename("Speaker 3", "Anna")
    new, losses, _ = carry_over(earlier, heard(THREE), count_given=True)
    assert losses == {}
    assert new.transcript.streams == earlier.transcript.streams


def test_a_stated_number_of_speakers_beats_an_earlier_merge(heard):
    earlier = Editor(heard(THREE)).rename("Speaker 2", "Speaker 3")
    assert len(carry_over(earlier, heard(THREE)).analysis.roles) == 2
    new, losses, _ = carry_over(earlier, heard(THREE), count_given=True)
    assert (len(new.roles), losses) == (3, {Loss.MERGE: 1})


def test_corrections_that_are_only_described_are_announced_and_not_claimed(heard):
    machine = heard(THREE)
    earlier = replace(machine, earlier_corrections=(Correction.COUNT_GIVEN, Correction.TAGS_ADDED))
    assert "can't be carried over: 1 correction made with clinic 0.1.0" in forecast(earlier)
    new, losses, _ = carry_over(earlier, machine)
    assert (losses, new.is_corrected, forecast(new)) == ({Loss.UNRECORDED: 1}, False, "")


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    timed = word_table(tmp_path_factory.mktemp("timed") / "visit.csv", TURNS * 2)
    tested = word_table(timed.with_name("tested.csv"), TURNS + TESTS_GIVEN)
    return [clinic.analyze(path) for path in (timed, CASES / "visit_marked.cha", tested)]


@pytest.mark.parametrize("seed", range(16))
def test_any_edits_are_all_carried_to_an_analysis_that_is_the_same(machines, seed):
    machine = machines[seed % len(machines)]
    earlier = sequence(machine, seed)[-1]
    new, losses, _ = carry_over(earlier, machine)
    assert losses == {}
    assert text(new) == text(earlier)
    assert new.transcript.streams == earlier.transcript.streams
    assert new.transcript.tags == earlier.transcript.tags
    assert (new.roles, new.left_out) == (earlier.roles, earlier.left_out)
    assert new.version.checked == earlier.version.checked
    assert new.version.comment == earlier.version.comment
    assert new.version.named_stretches == earlier.version.named_stretches

    def stated(analysis):
        own = (score for score in analysis.scores if score.standing == "stated")
        return [replace(score, key=0, number=0) for score in own]

    assert stated(new) == stated(earlier)


def main_person(analysis, speaker):
    """Who really said most of a speaker's words, going by their times."""
    people = {start: who for who, start, _, _ in timed_words(VISIT * 2)}
    words = (analysis.transcript.words[i] for i in analysis.transcript.streams[speaker])
    return Counter(people[w.start] for w in words if w.start is not None).most_common(1)[0][0]


@pytest.mark.parametrize("seed", range(24))
def test_nothing_lands_on_another_person_or_word_or_is_lost_in_silence(heard, seed):
    dice, people = random.Random(seed), list(THREE)
    vocabulary = sorted({row[3].strip(",.") for row in timed_words(VISIT)})
    names = [{who: f"Speaker {dice.randint(1, 3)}" for who in people} for _ in range(2)]
    mistakes = {
        word: dice.choice(["", "well", f"uh {word}"]) for word in dice.sample(vocabulary, seed % 6)
    }
    earlier = sequence(heard(names[0], VISIT * 2), seed)[dice.randint(1, 25)]
    patient = dice.choice(list(earlier.roles))
    earlier = Editor(Editor(earlier).set_role(patient, Role.PATIENT)).rename(patient, "Mr X")
    machine = heard(names[1], VISIT * 2, **mistakes)
    new, losses, _ = carry_over(earlier, machine, count_given=dice.random() < 0.5)

    assert analysis_json.loads(analysis_json.dumps(new)) == new
    assert (new.unedited or new).version.speech == machine.version.speech
    assert new.version.comment == earlier.version.comment
    if "Mr X" in new.roles:
        assert main_person(new, "Mr X") == main_person(earlier, "Mr X")
    else:
        assert Loss.NAME in losses
    assert new.roles_doubtful == (Loss.PATIENT in losses)
    assert new.roles_doubtful or new.patient.name == "Mr X"

    def marked(analysis):
        words, marks = analysis.transcript.words, marks_of(analysis)
        return {word.start: marks[word.id] for word in words if word.id in marks and word.start}

    if not losses.keys() & {Loss.ANSWER, Loss.WORDS, Loss.TASK}:
        assert marked(new) == marked(earlier)
