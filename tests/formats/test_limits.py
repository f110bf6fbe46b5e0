"""Input past a limit is refused by its size, or as it is read."""

import subprocess
import sys
import time

import pytest

from clinic.core.errors import InputError
from clinic.formats import limits
from tests.builders import write
from tests.formats.conversations import draft_of, read_as, write_docx, write_xlsx

TEN_WORDS = "well um I keep losing my things, you see, and"
# In a process of its own, whose peak of memory is that of the reader alone.
MEASURED = """
import pathlib, re, sys, time
from clinic.formats.dispatch import read_drafts
try:
    read_drafts(pathlib.Path(sys.argv[1]))
finally:
    status = pathlib.Path("/proc/self/status").read_text()
    print(time.process_time(), 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]))
"""
ONE_INTERVAL = '"ooTextFile" "TextGrid" 0 5 1 "IntervalTier" "P" 0 5 1 0 5 "'
# How each format begins, has ten words, and ends.
FORMATS = {
    "a.txt": ("", f"Speaker 1: {TEN_WORDS}\r\n", ""),
    "a.csv": ("speaker,text\n", f'P,"{TEN_WORDS}"\n', ""),
    "a.srt": ("", f"1\n00:00:01,000 --> 00:00:05,000\nP: {TEN_WORDS}\n\n", ""),
    "a.json": ('{"segments": [', f'{{"text": "{TEN_WORDS}"}},', '{"text": ""}]}'),
    "a.cha": ("@Begin\n", f"*PAR:\t{TEN_WORDS} .\n%com:\t{TEN_WORDS}\n", "@End\n"),
    "a.TextGrid": (ONE_INTERVAL, f"{TEN_WORDS} ", '"'),
}


def write_words(path, tens):
    if path.suffix == ".docx":
        return write_docx(path, [f"P: {TEN_WORDS}"] * tens)
    if path.suffix == ".xlsx":
        return write_xlsx(path, visit=[("speaker", "text")] + [("P", TEN_WORDS)] * tens)
    start, piece, end = FORMATS[path.name]
    return write(path, start + piece * tens + end)


@pytest.mark.parametrize("name", [*FORMATS, "a.docx", "a.xlsx"])
def test_only_speech_counts_towards_the_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_WORDS", 101)
    assert len(draft_of(write_words(tmp_path / name, 10)).words) == 100
    with pytest.raises(InputError, match="limit of 101 words"):
        draft_of(write_words(tmp_path / name, 11))


def test_a_workbook_of_too_many_rows_is_refused_without_being_parsed(tmp_path, monkeypatch):
    path = write_xlsx(tmp_path / "a.xlsx", visit=[("P", "so")] * 1200)
    monkeypatch.setattr(limits, "MAX_WORDS", 101)
    monkeypatch.setattr("openpyxl.load_workbook", None)
    with pytest.raises(InputError, match="limit of 101 words"):
        draft_of(path)


def test_a_word_file_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MB", 2)
    assert draft_of(write_docx(tmp_path / "a.docx", ["P: Hello."])).words
    with pytest.raises(InputError, match="text unpacks to more than the limit of 2 MB"):
        draft_of(write_docx(tmp_path / "a.docx", ["P: " + "so " * 700_000]))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory from /proc")
@pytest.mark.parametrize(
    ("name", "start", "piece"),
    [("a.txt", "P: ", "so "), ("a.csv", "speaker,text\n", f"P,{'so ' * 100}\n")],
    ids=["text", "table"],
)
def test_99_mb_are_refused_within_5_s_and_1_gb(tmp_path, name, start, piece):
    path = write(tmp_path / name, start + piece * (99_000_000 // len(piece)))
    result = subprocess.run([sys.executable, "-c", MEASURED, path], capture_output=True, text=True)
    path.unlink()
    assert "limit of 500,000 words" in result.stderr
    seconds, peak_bytes = map(float, result.stdout.split())
    assert seconds < 5
    assert peak_bytes < 1e9


def test_too_many_speakers(tmp_path):
    with pytest.raises(InputError, match="limit of 100 speakers"):
        read_as(tmp_path, "a.txt", "".join(f"Speaker {n}: Hello.\n" for n in range(101)))


@pytest.mark.parametrize("piece", [" ", "(", "[a ", "1:", "- ", "<a", "*", "1 minute ", "\t"])
def test_a_long_odd_line_takes_no_long_time(tmp_path, piece):
    began = time.process_time()
    draft = read_as(tmp_path, "a.txt", f"D: Hello.\nP: I {piece * 30_000} do.\nD: Oh.\n")
    assert draft.words[-1].text == "Oh."
    assert time.process_time() - began < 3
