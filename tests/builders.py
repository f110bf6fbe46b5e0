"""Small conversations for tests. All the speech in the tests is invented."""

import csv
import io
from pathlib import Path

from clinic.core.marks import MarkedSide, tags_of
from clinic.formats.inputs import VisitFiles, grouped, input_file
from clinic.workspace.intake import add_upload

CASES = Path(__file__).with_name("cases")
CONSULTATION = CASES / "sound" / "consultation.mp3"
"""A short synthetic one, in the Piper voices en_US-ljspeech and en_US-john."""
CONSULTATION_SCRIPT = CONSULTATION.with_suffix(".txt")
TURNS = [
    ("Doctor", "How have you been since the last visit?"),
    ("Patient", "Um, I, I don't sleep well, and I had a fall on Monday, uh, on Tuesday."),
    ("Doctor", "Where did you fall?"),
    ("Patient", "It was in the, in the café, you know, near the sh- shops."),
]


def timed_words(turns=TURNS):
    """(speaker, start, end, word): a word takes 0.25 s, and a second passes between turns."""
    rows, clock = [], 0.0
    for speaker, text in turns:
        for word in text.split():
            rows.append((speaker, clock, clock + 0.25, word))
            clock += 0.25
        clock += 1
    return rows


def timed_turns(turns=TURNS):
    """(speaker, start, end, text), at the times of `timed_words`."""
    words, rows = timed_words(turns), []
    for speaker, text in turns:
        own, words = words[: len(text.split())], words[len(text.split()) :]
        rows.append((speaker, own[0][1], own[-1][2], text))
    return rows


def typed(turns=TURNS):
    return "".join(f"{speaker}: {text}\n" for speaker, text in turns)


def write(path: Path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def write_csv(path: Path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def word_table(path: Path, turns=TURNS):
    return write_csv(path, [("speaker", "start", "end", "word"), *timed_words(turns)])


def speakers_tables(folder: Path, name="visit", turns=TURNS):
    """A table of timed turns for each speaker, such as visit_doctor.csv, that names nobody."""
    paths = []
    for speaker in dict(turns):
        rows = [row[1:] for row in timed_turns(turns) if row[0] == speaker]
        path = folder / f"{name}_{speaker.lower()}.csv"
        paths.append(write_csv(path, [("start", "end", "text"), *rows]))
    return paths


def upload(workspace, *paths, **options):
    """Queues these files as one visit, as the upload form does."""
    (group,) = grouped(map(VisitFiles.single, paths))
    files = [(path.name, io.BytesIO(path.read_bytes())) for path in group.paths]
    return add_upload(workspace, group.name, files, **options)


def recorded(path: Path):
    """An input file as a batch's record has it."""
    return input_file(path, path.name, str(path))


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def marked(markup):
    """The words and true tags of one speaker, from Switchboard's markup."""
    side = MarkedSide()
    for token in markup.split():
        side.read(token)
    return [word.text for word in side.words], tags_of(side.words, side.brackets)


def spoken(analysis):
    return [(word.speaker, word.text) for word in analysis.transcript.words]


def assert_same_rows(workspace, by_command):
    """The workspace has these rows of a features.csv, but for the folder: no browser tells it."""
    for ours, theirs in zip(workspace.history.features(), by_command, strict=True):
        cells = {name: "" if ours.get(name) is None else str(ours[name]) for name in theirs}
        assert cells == theirs | {"path": Path(theirs["path"]).name}
