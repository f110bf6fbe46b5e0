"""Synthetic conversations whose labels are missing, doubled up or inside another's turn."""

import random
import textwrap

import pytest

from clinic.core.errors import InputError
from clinic.formats.document import split_words
from clinic.formats.typed.screenplay import ACTION
from tests.builders import write, write_csv
from tests.formats.conversations import draft_of, omitted, read_as, turns_of, write_docx, write_xlsx

FILES = 150
HARD_SEEDS = (5095, 5210, 5231, 5243, 5265, 30133, 30162, 30411)  # Wrapping hides their labels.
EXCHANGES = [
    ("Who came with you?", "My son drove, but he's, uh, he's parking."),
    ("Tell me about your work.", "Thirty years on the railways, mostly at, at the signal box."),
    ("Any falls since the winter?", "One."),
    ("And the knee, does that still swell after a walk to the shops?", "Only on the stairs."),
    ("Describe a usual morning.", "Porridge first, then the, um, the crossword and a short walk."),
    ("Which day is it?", "Thursday, I think. Or is it Friday?"),
    ("Name some fruit.", "Plums, pears, er, bananas, limes and those little orange ones."),
    ("Who does the cooking?", "My daughter"),
    ("Where were you born?", "Near Leeds, on a farm that my uncle rented from the church."),
]
NAMES = [
    ("Doctor", "Patient"),
    ("I", "R"),
    ("Q", "A"),
    ("SLT", "PWA"),
    ("Priya", "Gordon"),
    ("Dr. Osei", "Mrs Hall"),
    ("Speaker 1", "Speaker 2"),
    ("nurse", "client"),
    ("Reporter", "Source"),
    ("Key", "Place"),
    ("Interviewer", "Reference"),
]
INTERJECTIONS = ["({}: {})", "[{}: {}]", "(({}: {}))", "{{{}: {}}}", "({}:{})", "//{}: {}//"]


def conversation(rng):
    asker, teller = rng.choice(NAMES)
    exchanges = rng.sample(EXCHANGES, rng.randint(3, len(EXCHANGES)))
    return [turn for asks, tells in exchanges for turn in ((asker, asks), (teller, tells))]


def labelled(turns, form="{}: {}"):
    return [form.format(*turn) for turn in turns]


def save_typed(rng, folder, blocks):
    if rng.random() < 0.1:
        return write_docx(folder / "a.docx", blocks)
    if width := rng.choice([None, None, 50, 70]):
        blocks = ["\n".join(textwrap.fill(x, width) for x in b.split("\n")) for b in blocks]
    return write(folder / "a.txt", rng.choice(["\n", "\n\n"]).join(blocks))


def whole(rng, turns, folder):
    form = rng.choice(["{}: {}", "{} - {}", "{}\n{}", "{} 0:07\n{}", "[{}] {}"])
    return save_typed(rng, folder, labelled(turns, form)), turns


def labels_lost(rng, turns, folder):
    one = rng.randrange(2, len(turns))
    lost = rng.choice([range(1, len(turns), 2), range(one, len(turns)), [one], [one, one + 1]])
    blocks = labelled(turns, rng.choice(["{}: {}", "{}:\n{}", "{} - {}"]))
    blocks = [turns[n][1] if n in lost else block for n, block in enumerate(blocks)]
    return save_typed(rng, folder, blocks), turns


def run_together(rng, turns, folder):
    blocks = labelled(turns, rng.choice(["{}: {}"] * 3 + ["{} - {}", "[{}] {}", "**{}:** {}"]))
    size, between = rng.choice([2, 2, 3, len(turns)]), rng.choice([" ", "  ", " / "])
    lines = [between.join(blocks[n : n + size]) for n in range(0, len(blocks), size)]
    return save_typed(rng, folder, lines), turns


def interjected(rng, turns, folder):
    form, listener = rng.choice(INTERJECTIONS), turns[0][0]
    written, said = [], []
    for name, speech in turns:
        words = speech.split()
        if name == listener or len(words) < 4:
            written.append((name, speech))
            said.append((name, speech))
            continue
        cut, aside = rng.randrange(1, len(words)), rng.choice(["mhm", "Right.", "oh, did you?"])
        before, after = " ".join(words[:cut]), " ".join(words[cut:])
        written.append((name, f"{before} {form.format(listener, aside)} {after}"))
        said += [(name, before), (listener, aside), (name, after)]
    return rng.choice([whole, whole, in_rows, in_captions])(rng, written, folder)[0], said


def in_rows(rng, turns, folder):
    return write_csv(folder / "a.csv", [("speaker", "text"), *turns]), turns


def in_captions(rng, turns, folder):
    form = rng.choice(["{}: {}", "<v {}>{}"])
    cues = [
        f"00:{n:02}:00.000 --> 00:{n:02}:04.000\n{text}"
        for n, text in enumerate(labelled(turns, form))
    ]
    return write(folder / "a.vtt", "\n\n".join(["WEBVTT", *cues])), turns


def in_columns(rng, turns, folder):
    names = [turns[0][0], turns[1][0]]
    if rng.random() < 0.5:
        rows = [[text if name == own else "" for own in names] for name, text in turns]
    else:
        rows = [[a[1], b[1]] for a, b in zip(turns[::2], turns[1::2], strict=True)]
    rows = [names, *rows]
    if heading := rng.choice(["", "Time", "No.", "Notes"]):
        cell = {"Time": "0:{:02}", "No.": "{}", "Notes": "Is she tired?"}[heading]
        rows = [[cell.format(n) if n else heading, *row] for n, row in enumerate(rows)]
    title = rng.choice([[], [["Home visit"]]])
    kind = rng.choice([",", ";", "\t", "xlsx", "docx"])
    if kind == "docx":
        return write_docx(folder / "a.docx", ["Home visit", rows]), turns
    if kind == "xlsx":
        return write_xlsx(folder / "a.xlsx", visit=title + rows), turns
    name = "a.txt" if kind == "\t" else "a.csv"
    return write_csv(folder / name, title + rows, delimiter=kind), turns


def outcome(writer, seed, folder):
    rng = random.Random(seed)
    path, said = writer(rng, conversation(rng), folder)
    try:
        found = turns_of(draft_of(path))
    except InputError:
        return "refused"
    return "right" if found == said else "misread"


@pytest.mark.parametrize(
    ("writer", "share_read"),
    [
        (whole, 1),
        (in_rows, 1),
        (in_captions, 1),
        (in_columns, 1),
        (interjected, 0.95),
        (run_together, 0.3),
        (labels_lost, 0),
    ],
)
def test_nobody_gets_anothers_words(tmp_path, writer, share_read):
    outcomes = [outcome(writer, seed, tmp_path) for seed in (*range(FILES), *HARD_SEEDS)]
    assert [seed for seed, each in enumerate(outcomes) if each == "misread"] == []
    assert outcomes.count("right") >= share_read * FILES


OPENING = "Doctor: How are you?\nPatient: Um, I am fine.\n"
STORY = "We drove up the coast, and we stopped for the night at a farm where my aunt had lived."


@pytest.fixture
def read(tmp_path):
    return lambda text: read_as(tmp_path, "a.txt", text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Examiner: Describe the picture.\n\nWell, a boy is on a stool.",
            "line 3: it has no speaker",
        ),
        (OPENING + "Thank you, that will do.", "line 3: it has no speaker"),
        (OPENING + "Go on.\nI can't.\nDoctor: Right.", "line 3: it has no speaker"),
        (OPENING + "Doctor: Any falls?\nNot one.\nWife: He fell.", "line 4: .* the answer"),
        (
            "nurse: so what was it that brought you in to see us\n"
            "well it is my memory really i keep on losing things\n"
            "nurse: and when was it that you first noticed that\n"
            "it was last spring i think when i left the stove on\n"
            "nurse: i see",
            "line 2: it has no speaker",
        ),
        (OPENING + "Patient: I went (mm hm) home.", "line 3: .* may be the listener's"),
        (OPENING + "Patient: I went (Dr: did you) home.", "line 3: the name in brackets"),
        (OPENING + "Patient: I went (Doctor: mm and then home.", "line 3: .* mid-line"),
        (OPENING + "Patient: I went home.\nI did. Susan: He did not.", "line 4: "),
        (OPENING + "Patient: I went home. Doctor - Did you?", "line 3: .* mid-line"),
        ("doctor: how are you patient: fine thanks", "line 1: .* mid-line"),
        ("Q. How are you? A. Fine.\nQ. Any pain? A. No.", "line 1: .* mid-line"),
        ("1. D: Well? 2. P: Fine.\n3. D: Any pain? 4. P: No.", "line 1: .* mid-line"),
        ("0:01 D: Well? 0:03 P: Fine.\n0:05 D: Any pain? 0:07 P: No.", "line 1: .* mid-line"),
        (OPENING * 3 + "Source: He forgets things.\n" + OPENING, "line 7: .* new speaker"),
        (OPENING + "Doctor: Where were you?\nSource: Paris.", "line 4: .* new speaker"),
        ("A: so how are you [today]\nB: [oh I'm] fine\nA: good\nB: yes", "line 1: .* Jefferson"),
        ("A: .hh how are you\nB: fi::ne thanks\nA: good\nB: yes", "line 1: .* Jefferson"),
        ("$ Child, Examiner\nE How are you?\nC (Um) fine.", "line 1: .* SALT"),
        ("E: What happened?\nC: The boy jump/ed.", "line 2: .* SALT"),
        ("INT. WARD - DAY\n\nNURSE\nHow are you?\n\nMARY\nFine.", "line 1: it is a screenplay"),
        ("NURSE\nWell?\n\nMARY\nFine.\n\nShe stands.\n\nNURSE\nOh.\n\nMARY\nNo.", "line 7: "),
    ],
)
def test_what_may_be_anothers_is_refused_by_its_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "speech",
    [
        "I take these. Aspirin: two a day.",
        "And I asked Mum: why? She told me: no.",
        "Then the nurse: she left at 10:30.",
        "Yes. My wife: she cooks.",
        "I - I take a tablet/s.",
        "Cat.\nDog.\nHorse.",
        f"{STORY} {STORY}\n\n{STORY} {STORY}",
    ],
)
def test_what_is_one_speakers_stays_theirs(read, speech):
    turns = turns_of(read(f"{OPENING}Doctor: Go on.\nPatient: {speech}"))
    assert turns[3:] == [("Patient", " ".join(split_words(speech)))]


def test_a_tag_is_no_label_where_labels_have_dashes(read):
    text = "D - So. <UNSURE>Any</UNSURE> pain?\nP - Yes. <UNSURE>Here</UNSURE>\n"
    assert turns_of(read(text * 2)) == [("D", "So. Any pain?"), ("P", "Yes. Here")] * 2


def test_a_line_that_begins_with_a_tag_goes_on(read):
    turns = turns_of(read(f"{OPENING}<UNSURE>Very</UNSURE> well.\n{OPENING}"))
    assert turns[1] == ("Patient", "Um, I am fine. Very well.")


def test_a_story_in_paragraphs_needs_one_label(read):
    draft = read(f"P: {STORY} {STORY}\n\n{STORY} {STORY}")
    assert turns_of(draft) == [("P", " ".join([STORY] * 4))]


def test_a_note_with_a_label_is_nobodys_speech(read):
    text = OPENING + "Doctor: So (Patient: coughs) sit (Note: wife leaves) down."
    assert turns_of(read(text))[-1] == ("Doctor", "So sit down.")


def test_a_field_on_every_page_is_no_speaker(read):
    page = f"Date: 1/2/2024\nSource: Ward 7\n{OPENING}Note: wife leaves\n{OPENING}"
    assert {name for name, _ in turns_of(read(page * 3))} == {"Doctor", "Patient"}


def test_a_screenplays_action_is_left_out(read):
    name, speech = " " * 20, " " * 10
    draft = read(
        f"INT. WARD - DAY\n\n{name}NURSE\n{speech}How are you?\n\n"
        f"{name}MARY\n{speech}I am\n{speech}   (beat)\n{speech}fine.\n\nShe stands up.\n\n"
        f"{name}NURSE (CONT'D)\n{speech}Any pain?\n\n{name}MARY\n{speech}No."
    )
    said = ["How are you?", "I am fine.", "Any pain?", "No."]
    assert turns_of(draft) == list(zip(["NURSE", "MARY"] * 2, said, strict=True))
    assert omitted(draft)[ACTION] == ["line 1", "line 11"]


@pytest.mark.parametrize(
    "aside",
    [
        "sometimes three",
        "mostly at night",
        "usually",
        "statins",
        "mornings and evenings",
        "nothing else",
        "including aspirin",
        "to be honest",
        "perhaps a cough",
    ],
)
def test_speech_in_round_brackets_is_speech(aside):
    assert split_words(f"two ({aside}) tablets") == f"two {aside} tablets".split()
    assert split_words(f"two tablets ({aside})") == f"two tablets {aside}".split()


@pytest.mark.parametrize(
    "note", ["opens the door", "rubs knee", "looking at wife", "to wife", "quietly", "long pause"]
)
def test_an_action_in_round_brackets_is_a_note(note):
    assert split_words(f"two ({note}) tablets") == ["two", "tablets"]


def test_whoever_asks_comes_first_in_a_row(tmp_path):
    rows = [("Patient", "Doctor"), ("Oh, I'm fine.", "How are you?"), ("No.", "Any pain?")]
    turns = turns_of(draft_of(write_csv(tmp_path / "a.csv", rows)))
    assert [name for name, _ in turns] == ["Doctor", "Patient"] * 2


def test_speakers_columns_keep_their_rows_times(tmp_path):
    rows = [("Start", "End", "Ann", "Tom"), (0, 2, "How are you?", ""), (3, 5, "", "I am fine.")]
    words = draft_of(write_csv(tmp_path / "a.csv", rows)).words
    assert (words[-1].speaker, words[-1].passage.start, words[-1].passage.end) == ("Tom", 3, 5)
