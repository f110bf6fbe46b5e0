"""One conversation gives one result, in every format and however it was saved."""

import json

import docx
import openpyxl
import pytest
from praatio import textgrid
from pympi import Eaf

import clinic
from clinic.exports.formats import EXPORTS
from clinic.formats.text import read_text
from clinic.measures.catalogue import MEASURES
from clinic.measures.needs import Need
from tests.builders import (
    TURNS,
    read_csv,
    spoken,
    timed_turns,
    timed_words,
    typed,
    word_table,
    write,
    write_csv,
)

HEADER = ("speaker", "start", "end", "word")
SPEAKERS = ("Doctor", "Patient")
COUNTS = ("words", "utterances", "edit_terms", "filled_pauses", "repeats")
CHAT = """@UTF8
@Begin
@Languages:\teng
@Participants:\tDoctor Investigator, Patient Participant
*Doctor:\tHow have you been since the last visit ?
%mor:\tbroken|||
*Patient:\t&-Um , I , [/] I don't sleep well , &=coughs and I had a fall
\t<on Monday ,> [//] &-uh , on (.) Tuesday .
*Doctor:\tWhere did you fall ?
*Patient:\tIt was <in the ,> [/] in the café , you know , near the &+sh shops . [+ gram]
@End
"""


def grid(path, rows, suffix=""):
    whole = textgrid.Textgrid(0, 30)
    for name in SPEAKERS:
        own = [row[1:] for row in rows if row[0] == name]
        whole.addTier(textgrid.IntervalTier(name + suffix, own, 0, 30))
        whole.addTier(textgrid.IntervalTier(f"{name} - phones", [(0, 1, "HH")], 0, 30))
    whole.save(str(path), "short_textgrid", True)


def eaf(path, rows):
    whole = Eaf()
    for name in SPEAKERS:
        whole.add_tier(name)
    for name, start, end, text in rows:
        whole.add_annotation(name, int(start * 1000), int(end * 1000), text)
    whole.to_file(str(path))


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about the study"])
    sheet = book.create_sheet()
    for row in [["Visit 1"], [], ["Speaker", "Start (s)", "End (s)", "Word"], *timed_words()]:
        sheet.append(row)
    book.save(path)


def word_file(path, *, table=False):
    document = docx.Document()
    document.add_heading("Interview with a patient")
    for speaker, text in TURNS:
        if table:
            cells = document.add_table(1, 2).rows[0].cells
            cells[0].text, cells[1].text = speaker, text
        else:
            document.add_paragraph(f"{speaker}:\t{text.replace(chr(39), '’')}")
            document.add_paragraph()
    document.save(path)


def cues(layout, mark="."):
    def stamp(time):
        return f"00:00:{time:06.3f}".replace(".", mark)

    return "".join(
        f"{n}\n{stamp(start)} --> {stamp(end)}\n{layout.format(speaker, text)}\n\n"
        for n, (speaker, start, end, text) in enumerate(timed_turns(), 1)
    )


def whisperx(path):
    keys = [dict(zip(HEADER, row, strict=True)) for row in timed_words()]
    write(path, json.dumps({"segments": [{"text": "ignored", "words": keys}]}))


def european(path):
    rows = [
        [str(cell).replace(".", ",") for cell in row[1:3]] + [row[0], row[3]]
        for row in timed_words()
    ]
    lines = ["Visit 1;;;", ";;;", "START;END;Speaker;Word", *map(";".join, rows), ";;;"]
    write(path, "\r\n".join(lines).replace("'", "’"), "cp1252")


WITH_WORD_TIMES = {
    "words.tsv": lambda p: write_csv(p, [HEADER, *timed_words()], delimiter="\t"),
    "shuffled.csv": lambda p: write_csv(p, [HEADER, *timed_words()[::-1]]),
    "ms.csv": lambda p: write_csv(
        p, [HEADER, *((s, int(a * 1000), int(b * 1000), w) for s, a, b, w in timed_words())]
    ),
    "excel.csv": european,
    "excel.xlsx": workbook,
    "mfa.TextGrid": lambda p: grid(p, timed_words(), " - words"),
    "words.eaf": lambda p: eaf(p, timed_words()),
    "whisperx.json": whisperx,
}
WITHOUT = {
    "turns.csv": lambda p: write_csv(p, [("speaker", "begin", "end", "text"), *timed_turns()]),
    "turns.TEXTGRID": lambda p: grid(p, timed_turns()),
    "turns.eaf": lambda p: eaf(p, timed_turns()),
    "teams.vtt": lambda p: write(p, "WEBVTT\n\n" + cues("<v {}>{}</v>"), "utf-8-sig"),
    "zoom.vtt": lambda p: write(p, "WEBVTT\n\n" + cues("{}: {}")),
    "zoom.srt": lambda p: write(p, cues("{}: {}", ",").replace("\n", "\r\n")),
    "clan.cha": lambda p: write(p, CHAT),
    "notepad.txt": lambda p: write(p, f"Date: 3 May\n\n{typed()}".replace("\n", "\r\n"), "utf-16"),
    "ansi.txt": lambda p: write(p, typed().replace("'", "’"), "cp1252"),
    "slips.txt": lambda p: write(
        p, typed().replace("Doctor: Where", "doctor; Where").replace(" and I", " [coughs]\nand I")
    ),
    "word.docx": word_file,
    "table.docx": lambda p: word_file(p, table=True),
}


def said(analysis):
    return [(speaker, text.replace("’", "'")) for speaker, text in spoken(analysis)]


@pytest.mark.parametrize("name", WITH_WORD_TIMES)
def test_formats_with_word_times(tmp_path, name):
    WITH_WORD_TIMES[name](tmp_path / name)
    found, clean = clinic.analyze(tmp_path / name), clinic.analyze(word_table(tmp_path / "a.csv"))
    assert said(found) == [(speaker, word) for speaker, _, _, word in timed_words()]
    assert found.speakers == clean.speakers
    assert found.patient.measures["gap_mean_seconds"] == 1


@pytest.mark.parametrize("name", WITHOUT)
def test_formats_without_word_times(tmp_path, name):
    WITHOUT[name](tmp_path / name)
    found = clinic.analyze(tmp_path / name)
    clean = clinic.analyze(write(tmp_path / "a.txt", typed()))
    assert said(found) == [(speaker, word) for speaker, _, _, word in timed_words()]
    untimed = [name for name in MEASURES if Need.TURN_TIMES not in MEASURES[name].needs]
    for ours, theirs in zip(found.speakers, clean.speakers, strict=True):
        assert (ours.name, ours.role, ours.screen) == (theirs.name, theirs.role, theirs.screen)
        assert all(ours.measures[name] == theirs.measures[name] for name in untimed)
    assert {word.start for word in found.transcript.words} == {None}
    assert [found.patient.measures[name] for name in COUNTS] == [29, 3, 4, 2, 3]


def test_a_file_for_each_speaker_is_one_conversation(tmp_path, run):
    for name in SPEAKERS:
        rows = [row[1:] for row in timed_turns() if row[0] == name]
        write_csv(tmp_path / "in" / f"visit_{name.lower()}.csv", [("start", "end", "text"), *rows])
    run("analyze", tmp_path / "in", "--out", tmp_path / "out")
    rows = read_csv(tmp_path / "out" / "words.csv")
    assert [(r["recording"], r["speaker"], r["word"]) for r in rows] == [
        ("visit", speaker, word) for speaker, _, _, word in timed_words()
    ]


def test_a_word_table_gives_one_row_for_each_of_its_own(tmp_path, run):
    words = ["I", "[cough]", "I", "...", "New York", "null", "NA"]
    path = write_csv(
        tmp_path / "a.csv", [HEADER, *(("P", n, n + 1, w) for n, w in enumerate(words))]
    )
    run("analyze", path, "--out", tmp_path / "out")
    assert [row["word"] for row in read_csv(tmp_path / "out" / "words.csv")] == words
    assert read_csv(tmp_path / "out" / "features.csv")[0]["words"] == "5"


def test_whisperx_words_may_lack_a_time_or_a_speaker(tmp_path):
    words = [
        {"word": "about", "start": 0, "end": 1},
        {"word": "1984"},
        {"word": "yes", "speaker": "B"},
    ]
    path = write(tmp_path / "a.json", json.dumps({"segments": [{"speaker": "A", "words": words}]}))
    found = [(w.speaker, w.text, w.start) for w in clinic.analyze(path).transcript.words]
    assert found == [("A", "about", 0), ("A", "1984", None), ("B", "yes", None)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cha", "*P:\twe saw <the red> [//] &-uh the blue one [/] one .\n"),
        ("swda.txt", "P: we saw [ the red + {F uh } the blue ] [ one + one ] /\n"),
        ("duel.txt", "P: we saw ( the red + {F uh } the blue ) ( one + one )\n"),
    ],
)
def test_peoples_marks_are_a_reference_and_can_be_counted(tmp_path, name, text):
    analysis = clinic.analyze(write(tmp_path / name, text), count_marks=True)
    tags = " ".join(each.disfluency for each in analysis.transcript.tags)
    assert tags == "f f f f e rpS-3 rpnSub f rpS-1_rpnRep"
    assert analysis.agreement("P")["edit_terms"] == 1


def test_a_time_range_is_measured_alone(tmp_path):
    analysis = clinic.analyze(word_table(tmp_path / "a.csv"), start=7.5)
    assert [speaker.measures["words"] for speaker in analysis.speakers] == [4, 13]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("word", ["don’t", "£5", "café…", "\x1510_20\x15 " * 30])
def test_text_is_never_misread(tmp_path, encoding, word):
    text = typed(TURNS[:3]) + word
    assert read_text(write(tmp_path / "a.txt", text, encoding)) == text


@pytest.mark.parametrize("export", ["words", "xlsx"])
def test_a_word_table_export_reads_back_with_what_was_left_out(tmp_path, export):
    first = clinic.analyze(word_table(tmp_path / "a.csv"), start=7.5)
    path = tmp_path / f"b{EXPORTS[export].ending}"
    path.write_bytes(EXPORTS[export].write(first))
    again = clinic.analyze(path)
    assert len(first.left_out) == 24
    assert (spoken(again), again.left_out) == (spoken(first), first.left_out)
    assert again.speakers == first.speakers
