"""The cues of a WebVTT or SRT file, with every line accounted for."""

import re
from dataclasses import dataclass, field

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.limits import WordCounter, check_lines
from clinic.formats.text import seconds

_TIME = r"\d{1,3}:\d\d?:\d\d?(?:[.,]\d{1,7})? | \d{1,3}:\d\d[.,]\d{1,3}"
_TIMES = re.compile(rf"(?P<start>{_TIME}) \s*-->\s* (?P<end>{_TIME}) (?:\s.*)?", re.VERBOSE)
_LIKE_TIMES = re.compile(r"[\d:.,;]{3,16}\s{0,3}(?:-{1,3}\s?>|[–—]>|→)")
_OTHER_BLOCK = re.compile(r"(?P<kind>WEBVTT|NOTE|STYLE|REGION)(?:\s.*)?")
_TAG = re.compile(r"<[^<>]*>")
_OUR_NOTE = re.compile(r"NOTE (?:Made by |Task .*, from \d)")


@dataclass
class Cue:
    start: float
    end: float
    place: str
    lines: list[str] = field(default_factory=list)
    """The lines of text, with their tags."""


def split_cues(text: str, omissions: Omissions) -> list[Cue]:
    """Split a file into cues, and refuse text without times, which libraries drop in silence."""
    check_lines(text.count("\n"))
    lines, counter = text.rstrip().split("\n"), WordCounter()
    cues: list[Cue] = []
    in_block = False  # A header, a comment or a style sheet.
    after_gap = after_empty = True
    for index, raw in enumerate(lines):
        line, place = raw.strip(), f"line {index + 1}"
        if not line:
            # YouTube has lines of one space within its cues.
            in_block, after_gap, after_empty = False, True, after_empty or not raw
            continue
        if times := _TIMES.fullmatch(line):
            cues.append(Cue(seconds(times["start"]) or 0, seconds(times["end"]) or 0, place))
            in_block = False
        elif _LIKE_TIMES.match(line):
            raise InputError(
                f"{place}: its times are not of the form 00:01:02.500 --> 00:01:04.000"
            )
        elif in_block or _is_identifier(lines, index, after_gap, cues):
            pass
        elif after_gap and (block := _OTHER_BLOCK.fullmatch(line)):
            in_block = True
            if block["kind"] == "NOTE" and not _OUR_NOTE.match(line):
                omissions.add("comments", place)
        elif line.isdigit() and after_empty and (not cues or cues[-1].lines):
            raise InputError(f"{place}: caption {line[:9]} has no start and end time")
        elif not cues:
            omissions.add("lines above the first caption", place)
        elif after_empty and cues[-1].lines:
            raise InputError(f"{place}: it is in no caption; give it times, or remove it")
        else:
            counter.add_line(_TAG.sub("", line))
            cues[-1].lines.append(line)
        after_gap = after_empty = False
    if not cues:
        raise InputError("it has no captions with times such as 00:01:02.500 --> 00:01:04.000")
    return cues


def _is_identifier(lines: list[str], index: int, after_gap: bool, cues: list[Cue]) -> bool:
    """Tell whether a line is a cue's number or name. Zoom may omit the empty line above it."""
    below = [line.strip() for line in lines[index + 1 : index + 3]] + ["", ""]
    is_number = lines[index].strip().isdigit()
    is_between = not cues or bool(cues[-1].lines)
    if _LIKE_TIMES.match(below[0]):
        return after_gap or (is_number and (is_between or int(lines[index]) == len(cues) + 1))
    return is_number and after_gap and is_between and not below[0] and "-->" in below[1]
