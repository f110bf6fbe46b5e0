from clinic.core.corrections import Correction
from clinic.core.facts import Fact, Standing, set_fact, standing_of
from clinic.core.questions import QuestionCode, list_questions
from clinic.core.statements import Statements, Topic


def test_facts_of_one_topic_are_told_apart_by_their_subjects():
    facts = set_fact((), Fact(Topic.DETAILS, Standing.OPEN, subject="age"))
    facts = set_fact(facts, Fact(Topic.DETAILS, Standing.OPEN, subject="education"))
    facts = set_fact(facts, Fact(Topic.DETAILS, Standing.STATED, subject="age"))
    assert len(facts) == 2
    assert standing_of(facts, Topic.DETAILS, "age") is Standing.STATED
    assert standing_of(facts, Topic.DETAILS, "education") is Standing.OPEN


def test_only_open_facts_are_asked_and_the_count_comes_first():
    facts = (
        Fact(Topic.ROLES, Standing.OPEN),
        Fact(Topic.SPEAKERS, Standing.OPEN, probability=0.6),
        Fact(Topic.TASKS, Standing.PROPOSED),
    )
    count, patient = list_questions(facts, speaker_count=2)
    assert (count.code, patient.code) == (QuestionCode.SPEAKER_COUNT, QuestionCode.PATIENT)
    assert "(2 found)" in count.advise_command(["Ann", "Bo"])
    assert "one of Ann, Bo" in patient.advise_command(["Ann", "Bo"])
    assert "--" not in count.explanation + patient.explanation


def test_a_stated_language_holds_until_it_is_withdrawn():
    stated = Statements(language="en").updated_by(Statements(speakers=2))
    assert stated.language == "en"
    assert stated.without([Topic.LANGUAGE]) == Statements(speakers=2)


def test_every_correction_has_its_own_wording():
    assert len({correction.label for correction in Correction}) == len(Correction)
