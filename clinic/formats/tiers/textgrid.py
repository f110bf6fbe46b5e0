"""Praat TextGrids, in the long and the short text form.

Praat defines both as one series of numbers and quoted strings, between which all else is comment.
praatio goes by the lines instead, and so fails on an exponent and overlooks a missing end.
"""

import re
import tempfile
from pathlib import Path

from clinic.core.account import Omissions
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.formats.document import Draft
from clinic.formats.text import read_text
from clinic.formats.tiers.contents import Interval, Tier
from clinic.formats.tiers.reader import check_size, read_tiers
from clinic.formats.tiers.writer import build_tiers

_VALUE = re.compile(
    r'"([^"]*(?:""[^"]*)*)"|(?<![^\s=])([-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\S)|!.*'
)
_LATEST_SECONDS = 1e9


def read_textgrid(path: Path) -> Draft:
    """Read a TextGrid file."""
    return parse(read_text(path))


def parse(text: str) -> Draft:
    """Read the conversation in the text of a TextGrid."""
    return read_tiers(*parse_tiers(text))


def parse_tiers(text: str) -> tuple[list[Tier], Omissions]:
    """Read a TextGrid's interval tiers, and refuse one that is damaged."""
    if "ooTextFile" not in text[:200]:
        raise InputError("not a TextGrid in text form; in Praat, choose Save as text file")
    values = _Values(text)
    values.string()
    if not values.string().startswith("TextGrid"):
        raise InputError("it holds another of Praat's objects than a TextGrid")
    values.times()
    tiers, omissions, labels = [], Omissions(), 0
    count = int(values.number())
    check_size(tiers=count)
    for number in range(1, count + 1):
        kind, name = values.string(), values.string()
        values.times()
        size = int(values.number())
        labels += size
        check_size(labels=labels)
        if kind == "IntervalTier":
            intervals = [Interval(*values.times(), values.string().strip()) for _ in range(size)]
            tiers.append(Tier(name, sorted(each for each in intervals if each.text), number=number))
        elif size:
            for _ in range(size):
                values.number()
                values.string()
            omissions.add("point tiers", f"tier {number}")
    values.check_finished()
    return tiers, omissions


class _Values:
    def __init__(self, text: str) -> None:
        self._text = text
        self._found = (found for found in _VALUE.finditer(text) if found.lastindex)

    def string(self) -> str:
        found = self._next()
        if found[1] is None:
            raise self._refused(found, "a label in quotes should stand here")
        return found[1].replace('""', '"')

    def number(self) -> float:
        return self._number(self._next())

    def times(self) -> tuple[float, float]:
        start, found = self.number(), self._next()
        if (end := self._number(found)) < start:
            raise self._refused(found, "this ends before it starts")
        return start, end

    def check_finished(self) -> None:
        if found := next(self._found, None):
            raise self._refused(found, "there are more tiers or intervals than the file states")

    def _number(self, found: re.Match[str]) -> float:
        if found[2] is None or abs(number := float(found[2].replace(",", "."))) > _LATEST_SECONDS:
            raise self._refused(found, 'a time should stand here; within a label, write " twice')
        return number

    def _next(self) -> re.Match[str]:
        if found := next(self._found, None):
            return found
        raise InputError("the TextGrid is cut short")

    def _refused(self, found: re.Match[str], cause: str) -> InputError:
        line = self._text.count("\n", 0, found.start()) + 1
        return InputError(f"line {line}: {cause}")


def write(analysis: Analysis) -> bytes:
    """Write an analysis as a TextGrid in the long form."""
    from praatio import textgrid

    tiers = list(build_tiers(analysis))
    end = max(interval[1] for tier in tiers for interval in tier.intervals)
    grid = textgrid.Textgrid(0, end)
    for tier in tiers:
        grid.addTier(textgrid.IntervalTier(tier.name, list(tier.intervals), 0, end))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.TextGrid")
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
        return path.read_bytes()
