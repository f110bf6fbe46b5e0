"""Typed turns: every line is speech, a label, a time, a note, left out, or refused."""

import pytest

from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.document import split_words
from clinic.formats.typed.turns import COVER, FOOTER, REMARKS
from tests.formats.conversations import omitted, read_as, turns_of

ASKS, ANSWERS = "How are you?", "Um, I am fine."
TURNS = f"Doctor: {ASKS}\nPatient: {ANSWERS}\n"
BOTH = [("Doctor", ASKS), ("Patient", ANSWERS)]


@pytest.fixture
def read(tmp_path):
    return lambda text: read_as(tmp_path, "a.txt", text)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Doctor; {}", "Patient; {}"),
        ("Doctor – {}", "Patient – {}"),
        ("Doctor   {}", "Patient   {}"),
        ("Doctor {}", "Patient {}"),
        ("(Doctor) {}", "(Patient) {}"),
        ("Doctor: {}\0", "\x1b[32mPatient: {}\x1b[0m"),
        ("Turn 1 - Doctor: {}", "Turn 2 - Patient: {}"),
        ("[05/01/2026, 10:15:02] Doctor: {}", "2026-01-05 10:15:09 Patient: {}"),
        ("Doctor: 00.01.02 {}", "Patient: 00.01.05 {}"),
        ("Doctor (0.5s): {}", "Patient (3s): {}"),
        ("<Doctor> {}", "<Patient> {}"),
        ("- Doctor: {}", "- Patient: {}"),
        ("Doctor:{}", "Patient :{}"),
        ("Doctor. {}", "Patient. {}"),
        ("Doctor; {}", "Patient: {}"),
        ("1: Doctor: {}", "2: Patient: {}"),
        ("1\nDoctor: {}", "2\nPatient: {}"),
        ("1.Doctor: {}", "2.Patient: {}"),
        ("[00:00:01.05] - Doctor\n{}", "[00:00:04.22] - Patient\n{}"),
        ("Doctor (00:01):\n{}", "Doctor (00:03):\n[pause]\nPatient (00:04):\n{}"),
        ("Doctor | 00:01\n{}", "Patient | 00:04\n{}"),
        ("[Doctor] 10:15:02\n{}", "[Patient] 10:15:06\n{}"),
        ("10:15 AM Doctor: {}", "10:16 AM Patient: {}"),
        ("00:00:01:12 - 00:00:03:02\nDoctor\n{}", "00:00:04:00 - 00:00:06:20\nPatient\n{}"),
        ("[0.00s -> 2.50s] Doctor: {}", "[2.50s -> 4.00s] Patient: {}"),
        ("0.00 2.50 Doctor: {}", "2.50 4.00 Patient: {}"),
        ("00:00:01\nDoctor: {}", "00:00:04\nPatient: {}"),
        ("Doctor: [00:00:01] {}", "Patient: Um, I [00:00:30] am fine."),
        (
            "1\n00:00:01,000 --> 00:00:03,000\nDoctor: {}",
            "2\n00:00:04,000 --> 00:00:06,000\nPatient: {}",
        ),
        (
            "Doctor\n0 minutes 3 seconds0:03\nDoctor 0 minutes 3 seconds\n{}",
            "Patient\n1 minute1:00\nPatient 1 minute\n{}",
        ),
        ("Audio file\nvisit.mp3\nTranscript\n00:00:01 Doctor\n{}", "00:00:04 Patient\n{}"),
        ("| Speaker | Text |\n|---|---|\n| Doctor | {} |", "| Patient | {} |"),
        ("speaker,text\nDoctor,{}", 'Patient,"{}"'),
    ],
)
def test_layouts(read, first, second):
    assert turns_of(read(f"{first.format(ASKS)}\n{second.format(ANSWERS)}\n")) == BOTH


def test_a_label_may_count_the_turns(read):
    text = f"A.1: {ASKS}\nB.2: {ANSWERS}\nA.3: {ASKS}\nB.4: {ANSWERS}\n"
    assert turns_of(read(text)) == [("A", ASKS), ("B", ANSWERS)] * 2
    with pytest.raises(InputError, match="line 1: no two turns have the same speaker"):
        read("".join(f"T{n}/x Patient: {ANSWERS}\n" for n in range(6)))


@pytest.mark.parametrize(
    "names",
    [
        ("Q", "A"),
        ("1", "2"),
        ("Me", "Them"),
        ("Speaker One", "Speaker Two"),
        ("ann.lee@example.org", "Tom’s iPad"),
        ("Dr Page", "He Wei"),
        ("Ann Lee (she/her)", "Participant No. 3"),
        ("Ann Lee | Memory Clinic", "tom hill"),
        ("Speech and language therapist", "Husband of the patient"),
        ("Dr. Lee - Neurology", "Person with aphasia"),
    ],
    ids=str,
)
@pytest.mark.parametrize("form", ["{}: {}\n", "{}  0:03\n{}\n\n"])
def test_names_are_free_text(read, names, form):
    turns = list(zip(names, (ASKS, ANSWERS), strict=True)) * 2
    assert turns_of(read("".join(form.format(*turn) for turn in turns))) == turns


@pytest.mark.parametrize(
    "cover",
    [
        "Patient: John Brown\nDoctor: Dr. A. Smith\n",
        "Patient: 78-year-old retired teacher\n",
        "Doctor: Ann Lee.\nPatient: John Brown.\n\n",
        "Subject: Interview about memory.\n",
        "Referral reason: She has been forgetting things.\nWard: 7B\n",
        "Key\nDoctor: Interviewer\nPatient: Participant\n\n",
        "Participants:\nDoctor\nPatient\n\n",
        "Interviewer: Ann Lee (research nurse)\nNote: I have removed all names.\n",
    ],
)
def test_a_cover_is_left_out_even_where_it_has_speakers_labels(read, cover):
    draft = read(cover + TURNS * 2)
    assert turns_of(draft) == BOTH * 2
    assert len(omitted(draft)[COVER]) == len(cover.strip().splitlines())


@pytest.mark.parametrize(
    "remark",
    ["Page 2 of 3", "PICTURE DESCRIPTION", "Task 2: animals", "Note: wife leaves", "- 2 -"],
)
def test_a_remark_between_turns_is_left_out(read, remark):
    draft = read(f"{TURNS}{remark}\n{TURNS}")
    assert (turns_of(draft), omitted(draft)) == (BOTH * 2, {REMARKS: ["line 3"]})


@pytest.mark.parametrize(
    "footer",
    [
        "This transcript was generated by AI, so you should check it.",
        "[End of recording]\nTypist: JB",
        "Reviewer: Jo Bloggs",
        "Interview ends.",
        "© 2025 Acme Typing Ltd",
    ],
)
def test_a_footer_is_left_out(read, footer):
    draft = read(f"{TURNS * 2}\n{footer}\n")
    assert turns_of(draft) == BOTH * 2
    assert FOOTER in omitted(draft)


@pytest.mark.parametrize(
    "more",
    [
        "So the thing is: I forget.",
        "Monday: that was bad.",
        "Then it rained.",
        "Doctor, I don't know.",
        "10:30 is when I get up.",
        "I - I don't sleep.",
        "Dr Jones told me to come.",
        "1. my keys 2. my glasses",
        "I told the Doctor: no.",
    ],
)
def test_a_turn_may_have_several_paragraphs(read, more):
    turns = turns_of(read(f"{TURNS}\n{more}\n\n{TURNS}"))
    assert turns == [BOTH[0], ("Patient", f"{ANSWERS} {' '.join(split_words(more))}"), *BOTH]


@pytest.mark.parametrize("below", ["wife: go home.", "3:30", "time: never.", "Paris"])
def test_a_wrapped_line_goes_on_whatever_it_begins_with(read, below):
    above = "I am not very sure of it, but I think that it was, um, my"
    turns = turns_of(read(f"{TURNS}Doctor: {ASKS}\nPatient: {above}\n{below}\n{TURNS}"))
    assert turns[3] == ("Patient", f"{above} {below}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Doctor And at night?", "begins with a speaker's name"),
        ("Wife. He forgets.", "new speaker"),
        ("Wife?: He forgets.", "new speaker"),
        ("??: He forgets.", "new speaker"),
        ("The patient is shown the picture.", "speech, a heading or a remark"),
        ("Wife - He forgets.", "new speaker"),
        ("Susan; He forgets.", "new speaker"),
        ("[Susan] He forgets.", "new speaker"),
        ("Susan  0:42\nHe forgets.", "new speaker"),
        ("my wife: He forgets.", "new speaker"),
        ("Clock drawing: 3/5", "new speaker"),
        ("Pateint: I forget.", "one letter off"),
        ("Picture description", "speech, a heading or a remark"),
        ("Doctor: and so Patient: yes", "mid-line"),
    ],
)
def test_what_does_not_fit_is_refused_by_its_line(read, line, cause):
    with pytest.raises(InputError, match=f"line 5: .*{cause}"):
        read(f"{TURNS * 2}{line}\n{TURNS}")


def test_a_turn_that_lost_its_label_is_refused(read):
    with pytest.raises(InputError, match="line 4: it has no speaker"):
        read(f"{TURNS}Doctor: {ASKS}\n{ANSWERS}\n{TURNS}")
    with pytest.raises(InputError, match="line 1: it is a question"):
        read(f"{ASKS}\nPatient: {ANSWERS}\n{TURNS}")


def test_a_label_before_the_speakers_is_refused(read):
    with pytest.raises(InputError, match="line 1: it has two labels"):
        read(f"Home: Doctor: {ASKS}\nHome: Patient: {ANSWERS}\n" * 2)


def test_two_turns_on_one_line(read):
    assert turns_of(read(TURNS + TURNS.replace("\n", " "))) == BOTH * 2


def test_a_remark_on_a_label_makes_no_new_speaker(read):
    assert turns_of(read(TURNS + TURNS.replace("Patient", "Patient (laughing)"))) == BOTH * 2


@pytest.mark.parametrize("answer", ["10:30", "78", "Paris", "Yes", "John Brown", "Page 3"])
@pytest.mark.parametrize("form", ["{}: {}\n", "{}\n{}\n\n", "{} 0:03\n{}\n\n"])
def test_a_short_answer_is_no_time_number_or_name(read, answer, form):
    turns = [*BOTH, ("Doctor", "Go on."), ("Patient", answer)] * 2
    assert turns_of(read("".join(form.format(*turn) for turn in turns))) == turns


def test_counting_aloud_is_no_line_numbering(read):
    turns = turns_of(read(f"{TURNS}Doctor: Count for me.\nPatient: so\n1 and\n2 and\n3 now\n"))
    assert turns[-1] == ("Patient", "so 1 and 2 and 3 now")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a b-b-bus, ssseven b- b- boys", "a b-b-bus, ssseven b- b- boys"),
        ("the (points to picture) boy *laughs* (2.5) fell", "the boy fell"),
        ("Yes. (Wife enters the room) Hello (unclear?)", "Yes. Hello"),
        ("Susan (my daughter) took (the blue) one", "Susan my daughter took the blue one"),
        ("at 10:30 00:12:01 or so", "at 10:30 or so"),
    ],
)
def test_notes_are_no_words_but_asides_are(text, words):
    assert split_words(text) == words.split()


def test_notes_are_no_words_beside_repair_marks_either(read):
    draft = read("P: [ the + the ] [coughs] boy (laughs) fell\n")
    assert (turns_of(draft), len(draft.brackets)) == ([("P", "the the boy fell")], 1)


def test_speech_without_speakers_is_an_error_but_a_read_me_is_not(read):
    with pytest.raises(NotATranscriptError):
        read("Read me\n\nUsage: put the files here.\nContact: Ann Lee\n")
    with pytest.raises(NotATranscriptError):
        read("ID ; age ; gender\nS001 ; 74 ; male\nS002 ; 62 ; female\n")
    with pytest.raises(InputError, match="line 2: it has no turns") as refusal:
        read(f"0:01\n{ASKS}\n0:04\n{ANSWERS}\n0:07\nGood.\n")
    assert not isinstance(refusal.value, NotATranscriptError)
