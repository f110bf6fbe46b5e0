"""RTTM, the speaker turns that diarisation tools write."""

from pathlib import Path

from clinic.core.errors import InputError
from clinic.core.transcript import Span
from clinic.formats.text import read_text


def read_turns(path: Path) -> list[Span]:
    rows = [line.split() for line in read_text(path).splitlines()]
    rows = [row for row in rows if row and row[0].upper() == "SPEAKER"]
    try:
        if len({row[1] for row in rows}) > 1:
            raise InputError("it holds the turns of several recordings; give each its own file")
        return [Span(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
    except (ValueError, IndexError):
        raise InputError("a SPEAKER line lacks its start, length or name") from None
