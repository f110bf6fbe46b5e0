"""Recognised words that are kept on disk, since recognising is the slowest step of making a model.

A recording's words are kept under its name, so empty the folder after a change to the recogniser.
"""

import csv
from collections.abc import Iterable
from pathlib import Path

import clinic
from clinic.core.lexicon import is_word
from clinic.core.transcript import Word
from clinic.formats.tables.writer import csv_rows


def write_word_table(words: Iterable[Word], path: Path) -> Path:
    """Write timed words as a table that clinic can analyse."""
    rows = [(word.speaker, word.start, word.end, word.text) for word in words]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(csv_rows([("speaker", "start", "end", "word"), *rows]))
    return path


def recognise_once(recording: Path, cache: Path, speakers: int | None = None) -> Path:
    """Return the table of a recording's words in `cache`, and make it if it is missing."""
    table = cache / f"{recording.stem}.csv"
    if not table.exists():
        words = clinic.analyze(recording, speakers=speakers).transcript.words
        write_word_table((word for word in words if is_word(word.text)), table)
    return table


def recognised_words(recording: Path, cache: Path, speakers: int | None = None) -> list[Word]:
    """Return a recording's timed words, which are recognised only if `cache` lacks them."""
    with recognise_once(recording, cache, speakers).open(encoding="utf-8-sig", newline="") as file:
        return [
            Word(row["word"], row["speaker"], float(row["start"]), float(row["end"]))
            for row in csv.DictReader(file)
        ]
