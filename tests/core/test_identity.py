import pytest

from clinic.core.identity import Decision, Evidence, InputFile, Match, compare_files, decide
from clinic.core.likeness import wording_of
from clinic.core.transcript import Transcript, Word
from clinic.core.visit import Visit

PASSAGE = "when the sunlight strikes raindrops in the air they act as a prism and form a rainbow"


def files(description):
    """ "a.wav=1" lies at a.wav and holds 1."""
    pairs = (each.split("=") for each in description.split())
    return [InputFile(place, content, place.endswith(".wav"), place) for place, content in pairs]


def evidence(description, text="", visit=None):
    words = tuple(Word(word, "Patient") for word in text.split())
    return Evidence(
        files(description), visit or Visit(), lambda: {"": wording_of(Transcript(words))}
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "match"),
    [
        ("a.txt=1", "renamed.txt=1", Match.CONTENT),
        ("a.txt=1", "a.txt=2", Match.NAME),
        ("a.wav=1", "a.wav=2", Match.NONE),
        ("a.wav=1 a.txt=3", "a.wav=2 a.txt=3", Match.NONE),
        ("a.txt=1", "b.txt=2", Match.NONE),
        ("a.txt=1", "b.wav=2 b.txt=1", Match.OVERLAP),
        ("patient.csv=1", "doctor.csv=2 patient.csv=1", Match.OVERLAP),
        ("a.wav=1 a.txt=2", "b.wav=1 b.txt=3", Match.OVERLAP),
        ("a.wav=1 a.txt=2", "b.wav=3 b.txt=2", Match.NONE),
        ("a_doctor.csv=1 a_patient.csv=2", "b_doctor.csv=1 b_patient.csv=3", Match.NONE),
        ("a.txt=", "a.txt=", Match.NONE),
        ("", "", Match.NONE),
    ],
)
def test_what_two_sets_of_files_have_in_common(ours, theirs, match):
    assert compare_files(files(ours), files(theirs)) == match
    assert compare_files(files(theirs), files(ours)) == match


def test_under_a_known_name_the_words_decide():
    known = {"first": evidence("a.txt=1", PASSAGE)}
    corrected = PASSAGE.replace("prism", "prison")
    assert decide(evidence("a.txt=2", corrected), known) == Decision("first", [])
    assert decide(evidence("a.txt=2", "we went to the garden centre"), known).same is None
    assert decide(evidence("a.txt=2"), known).same is None
    assert decide(evidence("b.txt=2", corrected), known).same is None


@pytest.mark.parametrize(
    ("visit", "same"),
    [(Visit("p1"), "first"), (Visit("P2"), None), (Visit("P1", "2025-06-01"), None)],
)
def test_two_readings_of_one_passage_are_told_apart_by_their_details(visit, same):
    known = {"first": evidence("a.txt=1", PASSAGE, Visit("P1", "2025-01-01"))}
    assert decide(evidence("a.txt=2", f"um {PASSAGE}", visit), known).same == same


def test_only_visits_that_are_wholly_among_the_new_files_are_absorbed():
    parts = {"doctor": evidence("d.csv=1"), "patient": evidence("p.csv=2")}
    assert decide(evidence("d.csv=1 p.csv=2"), parts) == Decision("doctor", ["patient"])
    readers = {"ann": evidence("a.wav=1 t.txt=3"), "bob": evidence("b.wav=2 t.txt=3")}
    assert decide(evidence("t.txt=3"), readers) == Decision("ann", [])


def test_two_bare_lists_that_begin_alike_are_two_visits():
    known = {"first": evidence("a.txt=1", "cat dog mouse")}
    assert decide(evidence("a.txt=2", "cat dog horse"), known).same is None
    assert decide(evidence("a.txt=2", "Cat dog mouse"), known).same == "first"
