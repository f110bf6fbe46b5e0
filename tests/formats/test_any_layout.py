"""One conversation, written in random combinations of everything that differs between files."""

import json
import random
import textwrap
from typing import NamedTuple

from clinic.core.errors import InputError
from tests.builders import write, write_csv
from tests.formats.conversations import draft_of, turns_of, write_docx, write_xlsx

FILES = 400
# The number of the speaker, and each of the turn's paragraphs.
CONVERSATION = [
    (0, ["Good morning. What brings you in today?"]),
    (1, ["Well, um, it's my memory. I, I keep losing things, and, uh, my daughter sent me."]),
    (0, ["When do you wake up?"]),
    (1, ["At 3:30, or four. So the thing is: I just lie there.", "And then I'm tired all day."]),
    (2, ["He, um, he left the stove on twice."]),
    (0, ["How old are you?"]),
    (1, ["78."]),
    (0, ["Do you ever get lost?"]),
    (1, ["No."]),
    (0, ["Tell me what you did yesterday, starting with the time at which you left the house."]),
    (1, ["We took the b-b-bus to the, to the market. She bought, uh, we bought some fi- fish."]),
    (0, ["Okay"]),
    (1, ["No."]),
]
NAMES = [
    ("Doctor", "Patient", "Patient's wife"),
    ("D", "P", "W"),
    ("I", "R", "R2"),
    ("INV", "PAR", "REL"),
    ("Interviewer", "Subject", "Spouse"),
    ("Speaker 1", "Speaker 2", "Unknown Speaker"),
    ("SPEAKER_00", "SPEAKER_01", "SPEAKER_02"),
    ("Dr. A. Smith", "Mr Brown", "Mrs Brown"),
    ("Anna Smith, MD", "Jan de Vries", "María del Carmen García-López"),
    ("LEE, Ann (CITY HOSPITALS NHS TRUST)", "Tom O'Neill (Guest)", "Zoë van der Berg"),
    ("Ann", "Will", "May"),
    ("clinician", "patient", "carer"),
    ("Prof. Ngozi Okafor", "P017", "王芳"),
]
COVERS = [
    [],
    ["Memory clinic interview"],
    ["Name: John Brown", "DOB: 1/2/1950", "Diagnosis: mild dementia"],
    ["Memory visit-20260105_101500-Meeting Recording", "January 5, 2026, 10:15AM", "12m 3s"],
    ["Transcript", "Date: 3 May 2025", "Interviewer: Ann Lee", "Patient: John Brown, 78"],
    ["SUMMARY KEYWORDS", "memory, stove, market", "SPEAKERS", "Ann Lee, John Brown"],
    ["CONFIDENTIAL", "This interview was recorded with consent.", "Ward: 7B", "Duration: 12:30"],
]
FOOTERS = [
    [],
    ["Transcribed by https://otter.ai"],
    ["END OF TRANSCRIPT"],
    ["Ann Lee stopped transcription"],
    ["-----", "Typist: JB", "Checked 4 May"],
    ["Strictly confidential. Not for distribution."],
]
NOTES = ["[coughs]", "(laughs)", "((phone rings))", "(3 sec pause)", "[inaudible 00:01:02]", "(.)"]
NUMBERINGS = ["", "", "{}. ", "{} ", "({}) ", "{:03}\t"]
OPENINGS = [
    "{name}: {speech}",
    "{name}:\t{speech}",
    "{name} - {speech}",
    "{name}\t{speech}",
    "**{name}:** {speech}",
    "[{name}] {speech}",
    "{name}:\n{speech}",
    "{name}\n{speech}",
    "{stamp} {name}: {speech}",
    "{name} {stamp}: {speech}",
    "{name}: {stamp} {speech}",
    "{name}: {speech} {stamp}",
    "{name} {stamp} {speech}",
    "{stamp}\n{name}: {speech}",
    "{name}   {stamp}\n{speech}",
    "{stamp} {name}\n{speech}",
    "{stamp}\n{name}\n{speech}",
    "{name}\n{stamp}\n{speech}",
    "{name} {stamp}:\n{speech}",
]
STAMPS = [
    "{m}:{s:02}",
    "00:{m:02}:{s:02}",
    "[00:{m:02}:{s:02}]",
    "({m:02}:{s:02})",
    "#00:{m:02}:{s:02}-4#",
    "00:{m:02}:{s:02}.120 --> 00:{m:02}:{s:02}.900",
    "[{m}:{s:02} - {m}:{s:02}]",
    "{m} minutes {s} seconds",
]


class Turn(NamedTuple):
    name: str
    paragraphs: list[str]
    start: int
    end: int

    @property
    def speech(self):
        return " ".join(self.paragraphs)


def with_notes(rng, paragraph):
    words = paragraph.split()
    if rng.random() < 0.3:
        words.insert(rng.randint(0, len(words)), rng.choice(NOTES))
    return " ".join(words)


def turns_with(rng, names):
    turns, clock, has_notes = [], 1, rng.random() < 0.5
    for speaker, paragraphs in CONVERSATION:
        length = 1 + len(" ".join(paragraphs).split()) // 2
        written = [with_notes(rng, each) if has_notes else each for each in paragraphs]
        turns.append(Turn(names[speaker], written, clock, clock + length))
        clock += length + 1
    return turns


def blocks(rng, turns):
    """The cover, the turns and the footer of a typed transcript."""
    opening, stamp, numbering = map(rng.choice, (OPENINGS, STAMPS, NUMBERINGS))
    between, width = rng.choice([" ", "\n", "\n\n"]), rng.choice([None, None, 60, 72])
    written = []
    for number, turn in enumerate(turns, 1):
        minutes, seconds = divmod(turn.start, 60)
        time = stamp.format(m=minutes, s=seconds)
        speech = between.join(turn.paragraphs)
        text = numbering.format(number) + opening.format(name=turn.name, stamp=time, speech=speech)
        if width and len(turn.name) < 20 and len(time) < 12:
            keep = {"expand_tabs": False, "replace_whitespace": False, "break_on_hyphens": False}
            text = "\n".join(textwrap.fill(line, width, **keep) for line in text.split("\n"))
        written.append(text)
    cover, footer = ("\n".join(rng.choice(lines)) for lines in (COVERS, FOOTERS))
    return [block for block in (cover, *written, footer) if block]


def table(rng, turns):
    def clock(time):
        return f"{time // 60}:{time % 60:02}"

    time = rng.choice([int, clock, lambda t: t * 1000, lambda t: f"00:0{clock(t)}.000"])
    timings = [
        {},
        {"Start": lambda t: time(t.start), "End": lambda t: time(t.end)},
        {"begin time": lambda t: time(t.start), "duration": lambda t: time(t.end - t.start)},
        {"Timespan": lambda t: f"{clock(t.start)} - {clock(t.end)}"},
        {"Time": lambda t: clock(t.start)},
    ]
    columns = {
        rng.choice(["Speaker", "Name", "Who", "role", "Said by"]): lambda t: t.name,
        rng.choice(["Text", "Dialogue", "Content", "Utterance", "Words"]): lambda t: t.speech,
        **rng.choice(timings),
        **rng.choice(
            [{}, {"Turn": lambda t: turns.index(t) + 1}, {"Participant": lambda t: "007"}]
        ),
        **rng.choice([{}, {"Notes": lambda t: "seems unsure of it" * (t.start % 3 == 0)}]),
    }
    headings = rng.sample(list(columns), len(columns))
    return [headings, *([columns[heading](turn) for heading in headings] for turn in turns)]


def captions(rng, turns, mark):
    form = rng.choice(["<v {}>{}</v>", "{}: {}", "[{}]: {}", ">> {}: {}", "{}:\n{}"])
    is_numbered, cues = mark == "," or rng.random() < 0.5, []
    for number, turn in enumerate(turns, 1):
        times = (f"00:{t // 60:02}:{t % 60:02}{mark}000" for t in (turn.start, turn.end))
        text = form.format(turn.name, "\n".join(turn.paragraphs))
        cues.append(f"{number}\n" * is_numbered + " --> ".join(times) + f"\n{text}\n")
    return "\n".join(cues)


def as_text(rng, turns, folder):
    text = rng.choice(["\n", "\n\n"]).join(blocks(rng, turns))
    text = text.replace("\n", rng.choice(["\n", "\r\n"]))
    return write(folder / "a.txt", text, rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def as_word(rng, turns, folder):
    return write_docx(folder / "a.docx", blocks(rng, turns))


def as_word_table(rng, turns, folder):
    cover, footer = rng.choice(COVERS), rng.choice(FOOTERS)
    return write_docx(folder / "a.docx", [*cover, table(rng, turns), *footer])


def as_csv(rng, turns, folder):
    rows = [*([line] for line in rng.choice(COVERS)), *table(rng, turns)]
    name, separator = rng.choice([("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t"), ("a.txt", "\t")])
    return write_csv(folder / name, rows, delimiter=separator)


def as_workbook(rng, turns, folder):
    cover = [[line] for line in rng.choice(COVERS)]
    return write_xlsx(folder / "a.xlsx", about=cover, visit=table(rng, turns))


def as_vtt(rng, turns, folder):
    return write(folder / "a.vtt", "WEBVTT\n\n" + captions(rng, turns, "."))


def as_srt(rng, turns, folder):
    return write(folder / "a.srt", captions(rng, turns, ","))


def as_json(rng, turns, folder):
    segments = [
        {"speaker": t.name, "start": t.start, "end": t.end, "text": t.speech} for t in turns
    ]
    return write(folder / "a.json", json.dumps({"segments": segments}))


# Typed text has most ways of differing.
WRITERS = {as_text: 30, as_word: 3, as_word_table: 2, as_csv: 8, as_workbook: 2}
WRITERS |= {as_vtt: 3, as_srt: 2, as_json: 1}


def outcome(seed, folder):
    """Whether the seed's file is read right, refused or misread."""
    rng = random.Random(seed)
    names = rng.choice(NAMES)
    (writer,) = rng.choices(list(WRITERS), list(WRITERS.values()))
    path = writer(rng, turns_with(rng, names), folder)
    try:
        found = turns_of(draft_of(path))
    except InputError:
        return "refused"
    said = [(names[speaker], " ".join(paragraphs)) for speaker, paragraphs in CONVERSATION]
    return "right" if found == said else "misread"


def test_none_is_misread_and_nearly_all_are_read(tmp_path):
    outcomes = [outcome(seed, tmp_path) for seed in range(FILES)]
    assert [seed for seed, each in enumerate(outcomes) if each == "misread"] == []
    assert outcomes.count("right") >= 0.95 * FILES
