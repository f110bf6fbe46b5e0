import re
import shutil
from itertools import permutations
from pathlib import Path

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.core.transcript import Role, Transcript, Word
from clinic.dialogue.roles import assign_roles
from clinic.exports.rows import feature_rows
from clinic.formats.dispatch import read_drafts
from clinic.formats.document import Document
from clinic.formats.role_names import role_named
from clinic.pipeline.corrections.editor import Editor
from clinic.results.analysis_json import dumps, loads
from tests.builders import CASES, TURNS, typed, write


def transcript(turns, *, punctuated=True):
    plain = (lambda word: word) if punctuated else (lambda word: word.strip(".,?").lower())
    return Transcript(tuple(Word(plain(w), who) for who, text in turns for w in text.split()))


def assigned(turns, **options):
    return assign_roles(transcript(turns, **options), {}, {})


def renamed(doctor, patient, times=1):
    return [({"Doctor": doctor, "Patient": patient}[who], text) for who, text in TURNS * times]


def patients(roles):
    return [name for name, role in roles.items() if role is Role.PATIENT]


def three_way_visits():
    text = Path(__file__).with_name("three_way_visits.txt").read_text()
    for visit in text.split("\n= ")[1:]:
        title, *lines = visit.strip().splitlines()
        yield pytest.param([line.split(": ", 1) for line in lines], "so ask" in title, id=title)


@pytest.mark.parametrize(
    ("role", "labels"),
    [
        ("patient", "Patient|PATIENT|P|pt.|P01|Participant 7|PT_004|PAT|The patient|Ann (patient)"),
        ("clinician", "Doctor|Dr|Dr. de Vries|Nurse Brown|INV|GP 2|Speech and language therapist"),
        ("clinician", "Dr Son|Lee, Jo (interviewer)"),
        ("other", "Patient's wife|Patient’s son|Pt carer|Wife of patient|Daughter|Interpreter 2"),
        (None, "P. Smith|D. Brown|Smith, P.|Pat|Pat Jones|Paula|Patient's GP|Patient notes"),
        (None, "Speaker 1|Doctor's assistant|Patient (wife)|Doctor/Patient|Par Olsson|"),
    ],
)
def test_a_label_states_a_role_only_if_it_wholly_names_one(role, labels):
    assert {label: role_named(label) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), role
    )


@pytest.mark.parametrize(
    ("doctor", "patient", "guessed"),
    [
        ("D", "P", False),
        ("Dr Jones", "Ann", False),
        ("Zoe", "Ann", True),
        ("Ann", "Zoe", True),
        ("P. Smith", "D. Brown", True),
        ("Participant 1", "Participant 2", True),
        ("Dr Lee", "Dr Ito", True),
    ],
)
def test_roles_come_from_labels_or_else_from_who_asks(doctor, patient, guessed):
    assert assigned(renamed(doctor, patient)) == (
        {doctor: "clinician", patient: "patient"},
        guessed,
        False,
    )


@pytest.mark.parametrize(("doctor", "patient"), [("P", "C"), ("Jo", "Dr Ito"), ("P", "D")])
def test_a_label_that_the_talk_goes_against_leaves_doubt(doctor, patient):
    found = assigned(renamed(doctor, patient, times=4))
    assert found == ({doctor: "clinician", patient: "patient"}, True, True)


def test_a_relative_is_never_the_patient_by_her_label():
    wife = ("Patient's wife", "Um, he forgets.")
    assert assigned([*TURNS, wife]) == (
        {"Doctor": "clinician", "Patient": "patient", "Patient's wife": "other"},
        False,
        False,
    )
    assert patients(assigned([TURNS[0], wife]).roles) == []


def test_the_users_choice_wins_and_names_one_patient():
    speech = transcript(renamed("D", "P"))
    assert assign_roles(speech, {}, {"d": "patient"}).roles == {"D": "patient", "P": "clinician"}
    with pytest.raises(InputError, match="only one speaker"):
        assign_roles(speech, {}, {"D": "patient", "P": "patient"})


@pytest.mark.parametrize("punctuated", [True, False])
@pytest.mark.parametrize(("turns", "is_doubtful"), list(three_way_visits()))
def test_the_patient_is_found_among_others_or_else_asked_for(turns, is_doubtful, punctuated):
    for order in permutations("1234"):
        names = {who: f"Speaker {number}" for who, number in zip("CPRS", order, strict=True)}
        found = assigned([(names[who], text) for who, text in turns], punctuated=punctuated)
        assert found.doubtful == is_doubtful
        assert is_doubtful or patients(found.roles) == [names["P"]]


@pytest.mark.parametrize("name", ["visit81_unnamed.txt", "daughter_talks_more.txt"])
def test_the_patient_is_the_one_whom_the_daughter_talks_about(name):
    analysis = clinic.analyze(CASES / name)
    assert list(analysis.roles.values()) == ["clinician", "patient", "other"]
    assert not analysis.roles_doubtful


def test_the_patient_is_found_in_every_consultation_without_its_labels(data, tmp_path):
    shutil.unpack_archive(data / "primock57.tar.xz", tmp_path, filter="data")
    doctors = sorted(tmp_path.rglob("*_doctor.TextGrid"))
    assert len(doctors) == 45
    for number, doctor in enumerate(doctors):
        paths = doctor, doctor.with_name(doctor.name.replace("doctor", "patient"))
        names = ("A", "B") if number % 2 else ("B", "A")
        drafts = [read_drafts(p)[""].renamed(name) for p, name in zip(paths, names, strict=True)]
        speech = Document.of(drafts).transcript
        bare = [Word(re.sub(r"[.,?]", "", word.text), word.speaker) for word in speech.words]
        for version in (speech, Transcript(tuple(bare))):
            found = assign_roles(version, {}, {})
            assert (patients(found.roles), found.doubtful) == ([names[1]], False), doctor.name


def test_two_people_taken_for_one_are_in_doubt_and_a_patient_alone_seldom_is(data, tmp_path):
    shutil.unpack_archive(data / "primock57.tar.xz", tmp_path, filter="data")
    merged, alone = [], []
    for doctor in sorted(tmp_path.rglob("*_doctor.TextGrid")):
        paths = doctor, doctor.with_name(doctor.name.replace("doctor", "patient"))
        drafts = [read_drafts(p)[""].renamed(name) for p, name in zip(paths, "DP", strict=True)]
        words = Document.of(drafts).transcript.words
        merged.append(assigned([("Speaker 1", word.text) for word in words]).doubtful)
        alone.append(assigned([("Speaker 1", w.text) for w in words if w.speaker == "P"]).doubtful)
    assert sum(merged) == 45
    assert sum(alone) <= 1


def test_nobody_is_screened_until_the_patient_is_confirmed(tmp_path):
    both = [("Jo", "Do you sleep?"), ("Al", "Um, I sleep well, I do."), ("Jo", "And you?")]
    path = write(tmp_path / "visit.txt", typed([*both, ("Bo", "I wake a lot, I do.")] * 25))
    analysis = loads(dumps(clinic.analyze(path)))
    assert analysis.roles_doubtful
    assert {speaker.screen.verdict for speaker in analysis.speakers} == {"not_assessed"}
    assert {row["role_is_doubtful"] for row in feature_rows(analysis)} == {1}

    analysis = Editor(analysis).set_role("Jo", Role.CLINICIAN)
    assert analysis.roles_doubtful
    for confirmed in (
        loads(dumps(Editor(analysis).set_role("Bo", Role.PATIENT))),
        clinic.analyze(path, roles={"Bo": "patient"}),
    ):
        assert (confirmed.patient.name, confirmed.roles_doubtful) == ("Bo", False)
        assert confirmed.patient.screen.verdict != "not_assessed"


@pytest.mark.parametrize("names", [("Speaker 1", "Speaker 2"), ("Speaker 2", "Speaker 1")])
def test_whoever_gives_a_bare_instruction_is_the_clinician(names):
    examiner, speller = names
    turns = [(examiner, "Please spell world."), (speller, "W O R L D."), (examiner, "Good.")]
    assert assigned(turns).roles == {examiner: Role.CLINICIAN, speller: Role.PATIENT}
