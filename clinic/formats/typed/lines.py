"""The lines of a typed transcript, without what a word processor or a typist adds to each."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from clinic.formats.limits import WordCounter, check_lines
from clinic.formats.stamps import LEADING_STAMP, is_stamp
from clinic.formats.text import tidy_spaces
from clinic.formats.wording import ends_sentence, is_name

_LINE = re.compile(r"(?P<before>\s*+)(?P<text>[^\n\v\f\x85\u2028\u2029]+)")
_NUMBER = re.compile(
    r"""(?P<opener>[\[(\#]?) (?P<value>\d{1,6}) (?P<closer>[.):\]]{0,2})
    (?: \s+ | $ | (?<=[.)])(?=[A-Z]) )""",
    re.VERBOSE,
)
_MINUTES_AND_SECONDS = re.compile(r"\d minutes? \d\d? seconds?[\d:]*$")
_PART_OF_STAMP = re.compile(r"(?P<name>[^:]{1,80} )?\d{1,3} (?:minute|second)s?(?: ?\d+:\d\d)?")
_LARGEST_STEP = 5  # From one line's number to the next: empty lines may have had theirs.
_NUMBERED_SHARE = 0.1  # Of the lines, where only turns are numbered and each runs over many.


class Line(NamedTuple):
    """A line that is not empty."""

    text: str
    place: str
    """Such as "line 3" or "paragraph 3"."""
    after_gap: bool = False
    """An empty line comes before it, or it begins a paragraph in Word."""
    is_title: bool = False
    """It has one of Word's heading styles."""
    indent: int = 0
    """The width of the spaces and tabs before it, in characters."""


def split_lines(text: str) -> Iterator[Line]:
    """Split a text into its lines that are not empty, and refuse one that is too long."""
    check_lines(text.count("\n"))
    number, counter = 1, WordCounter()
    for match in _LINE.finditer(text.rstrip()):
        breaks = match["before"].count("\n")
        number += breaks
        counter.add_line(match["text"])
        if content := tidy_spaces(match["text"]):
            indent = len(match["before"].rpartition("\n")[2].expandtabs())
            yield Line(content, f"line {number}", after_gap=breaks > 1, indent=indent)


def with_whole_stamps(lines: list[Line]) -> list[Line]:
    """Turn a time stamp that lacks its seconds or minutes into a whole one.

    Where times read "1 minute 2 seconds", a bare "2 minutes" after a name is one too.
    """
    if not any(_MINUTES_AND_SECONDS.search(line.text) for line in lines):
        return lines
    whole = lines[:1]
    for above, line in pairwise(lines):
        match = _PART_OF_STAMP.fullmatch(line.text)
        name = (match["name"] or above.text).strip() if match else ""
        is_whole = _MINUTES_AND_SECONDS.search(line.text)
        if match and not is_whole and is_name(name) and not ends_sentence(name):
            line = line._replace(text=f"{match['name'] or ''}0 minutes 0 seconds")
        whole.append(line)
    return whole


def _find_running_numbers(lines: list[Line]) -> dict[int, re.Match[str]]:
    """Find the numbers at the starts of lines that count up in one style, by the lines' indices."""
    by_style: dict[tuple[str, str], list[tuple[int, re.Match[str]]]] = {}
    for index, line in enumerate(lines):
        match = _NUMBER.match(line.text)
        if not match or LEADING_STAMP.match(line.text):
            continue
        found = by_style.setdefault((match["opener"], match["closer"]), [])
        if found and found[-1][1]["value"] == match["value"]:
            # One of the two is speech that was wrapped, as in "3 times a day".
            if line.text[match.end() :][:1].islower():
                continue
            found.pop()
        found.append((index, match))
    found = max(by_style.values(), key=len, default=[])

    values = [int(match["value"]) for _, match in found]
    running: dict[int, re.Match[str]] = {}
    last = -1
    for (index, match), (value, following) in zip(found, pairwise([*values, -1]), strict=True):
        # Numbers may begin anywhere, and begin again on each page.
        begins = (not running or value == 1) and value < following <= value + _LARGEST_STEP
        goes_on = bool(running) and last < value <= last + _LARGEST_STEP
        if begins or (goes_on and not last < following < value):
            running[index], last = match, value
    distinct = {match["value"] for match in running.values()}
    is_counter = len(distinct) > 2 or len(distinct) == len(running)  # "1:" and "2:" take turns.
    return running if is_counter else {}


def without_numbers(lines: list[Line]) -> tuple[list[Line], set[str]]:
    """Remove the lines' running numbers, and return also the places of the lines that had one.

    A number alone on its line passes to the next. One that is out of step stays: it may be speech.
    """
    running = _find_running_numbers(lines)
    if len(running) < max(2, _NUMBERED_SHARE * len(lines)):
        return lines, set()
    kept, numbered = [], set()
    is_numbered = after_gap = False
    for index, line in enumerate(lines):
        text = line.text[running[index].end() :] if index in running else line.text
        is_numbered, after_gap = is_numbered or index in running, after_gap or line.after_gap
        if text:
            kept.append(line._replace(text=text, after_gap=after_gap))
            after_gap = False
        if is_numbered and text and not is_stamp(text):
            numbered.add(line.place)
            is_numbered = False
    return kept, numbered
