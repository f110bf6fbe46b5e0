"""A file's text, and the times written in it."""

import re
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from clinic.core.errors import InputError

# Those of Excel, Notepad, Word and Praat. Each Windows also has one of its own.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be"]
# No Western text has four accented letters in a row, twice. Given both, the library mixes them up.
_TWO_CHINESE_WORDS = re.compile(rb"[\xa1-\xfe]{4}.{0,200}?[\xa1-\xfe]{4}", re.DOTALL)
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d?(?:[.,]\d+)?)")
_DECIMAL = re.compile(r"[-+]?(\d{1,12}(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d\d?)?")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+\.\d*|\d{1,3}(?:\.\d{3})+,\d*")
_SPACES = re.compile(r"[^\S\t\n]")
_INVISIBLE = re.compile(
    r"""\x1b\[[\d;]*m   # A terminal's colour.
    | [\x00-\x08\x0e-\x1b\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]""",
    re.VERBOSE,
)


def read_text(path: Path) -> str:
    """Read a file's text, with "\\n" for line ends."""
    return decode_text(path.read_bytes())


def decode_text(content: bytes) -> str:
    """Decode a file's bytes, with "\\n" for line ends."""
    # Only the opening is judged for oddness, with a high threshold. Further on, CHAT's control
    # characters and transcribers' symbols would make valid UTF-8 look like a wrong guess.
    encodings = [*_ENCODINGS, "gb18030" if _TWO_CHINESE_WORDS.search(content) else "cp1252"]
    text = from_bytes(content, cp_isolation=encodings, steps=1, chunk_size=32, threshold=2.5).best()
    if text is None:
        raise InputError("not a text file")
    return unicodedata.normalize("NFC", str(text)).replace("\r\n", "\n").replace("\r", "\n")


def number(text: str) -> float | None:
    """Read "62.5", "62,5" or "1,062.5". Return None for "" or "NA", and else raise ValueError."""
    text = "".join(text.lower().split())
    if text in ("", "na", "n/a", "nan", "none", "null", "-"):
        return None
    if _GROUPED.fullmatch(text):
        text = text.replace(re.sub(r"\d", "", text)[0], "")
    if not _DECIMAL.fullmatch(text):
        raise ValueError("not a number")
    return float(text.replace(",", "."))


def seconds(text: str) -> float | None:
    """Read a `number` of seconds, or a time such as "1:02.5" or "00:01:02,500"."""
    if clock := _CLOCK.fullmatch(text.strip()):
        hours, minutes, rest = clock.groups("0")
        return int(hours) * 3600 + int(minutes) * 60 + float(rest.replace(",", "."))
    time = number(text.strip().removesuffix("ec").removesuffix("s"))
    if time and time < 0:
        raise ValueError("not a time")
    return time


def tidy_spaces(text: str) -> str:
    """Make all spaces plain ones, and remove invisible characters."""
    return _SPACES.sub(" ", _INVISIBLE.sub("", text)).strip()
