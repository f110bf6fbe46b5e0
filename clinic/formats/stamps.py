"""Time stamps, as transcription programs and typists write them among the words."""

import re

_CLOCK = r"""
    (?: \d{1,4}[./-]\d\d?[./-]\d{1,4} ,?[\ T] )?     # Chat programs give the date too.
    (?: \d{1,3}:\d\d?:\d\d?(?:[.,:;-]\d{1,7})? | \d{1,3}:\d\d(?:[.,]\d{1,3}|-\d)? )
  | \d\d?\.\d\d\.\d\d
"""
_IN_WORDS = r"""
    (?:\d{1,2}\ hours?,?\ )? \d{1,3}\ minutes?,?\ \d\d?\ seconds?   # Teams: 1 minute 2 seconds,
    (?:\d{1,2}(?::\d\d){1,2})?                                      # and 1:02 joined to that.
  | (?:\d{1,2}h\ ?)? \d{1,3}m\ ?\d\d?s
"""
_TIME = rf"(?: (?:{_CLOCK}) (?:\ ?[AaPp][Mm]\b)? | {_IN_WORDS} )"
_TO = r"\s{0,3} (?:-->|->|--|[-–—→]|to) \s{0,3}"
_TIMES = rf"{_TIME} (?:{_TO}{_TIME})?"
_SECONDS = r"\d{1,5}(?:\.\d{1,3}s?|s)"
_ENCLOSED = rf"""
    [\[(<{{\#] \ ? {_TIMES} \ ? [\])>}}\#]       # f4 writes #00:00:03-1#
  | [\[(] {_SECONDS} (?:{_TO}{_SECONDS})? [\])]
"""

STAMP = rf"(?: {_ENCLOSED} | (?<![\d:]) (?>{_TIMES}) (?!:?\d) )"
"""A time or a range of times, as part of a verbose pattern."""

_UNSPEAKABLE = re.compile(
    rf"{_ENCLOSED} | (?<!\S) (?=\d{{1,3}}:\d\d:\d\d) {_TIMES} (?!\S)", re.VERBOSE
)
_ONLY_STAMPS = re.compile(rf"(?: {STAMP} [\s|:–-]{{0,4}} ){{1,3}}", re.VERBOSE)
LEADING_STAMP = re.compile(rf"^ {STAMP} (?:\s+[|–-])? (?:\s+|$)", re.VERBOSE)
TRAILING_STAMP = re.compile(rf"(?<!\S) {STAMP} $", re.VERBOSE)


def is_stamp(text: str) -> bool:
    """True if the text is a time or a range of times, and nothing else."""
    return _ONLY_STAMPS.fullmatch(text) is not None


def without_stamps(speech: str) -> str:
    """Remove the times that nobody would say: "[10:30]" and "0:10:30", but not "at 10:30"."""
    return _UNSPEAKABLE.sub(" ", speech) if ":" in speech or "." in speech else speech
