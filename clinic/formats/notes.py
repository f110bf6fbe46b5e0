"""A transcriber's notes among the words, such as [coughs], (nods) or <UNIN/>."""

import re
from collections.abc import Iterator

from clinic.core.lexicon import UNINTELLIGIBLE
from clinic.formats.speech_clues import CLUES, LAYOUT_LANGUAGE, OTHER_CLUES
from clinic.formats.stamps import without_stamps
from clinic.formats.wording import ends_sentence, is_conversational, names_role
from clinic.languages.segmenting import has_chinese

TAG = r"</?[A-Za-z][^<>]*+>"

_ALWAYS_NOTE = re.compile(rf"{TAG}|\[[^][]*+]|\{{[^{{}}]*+}}|\(\([^()]*+\)\)|【[^【】]*+】")
_CHINESE_BRACKETS = re.compile(r"[（(]([^（）()]*+)[）)]")
_BRACKETED = re.compile(r"(?<!\w)\((?P<round>[^()]*+)\)(?!\w)|\*(?P<starred>[^*]{1,60})\*")
_PAUSE_LENGTH = re.compile(r"[\d.,:…? ]*(?:s|secs?|seconds?)?")
_UNINTELLIGIBLE = re.compile(
    r"[<\[({](unin|inaud|unclear|unk|indisc|unv|inintel|incompr|听不清|聽不清)|\b(xxx|yyy|spn)\b",
    re.IGNORECASE,
)
# What may stand for unintelligible speech in a correction: "xxx", "???", or a note in brackets.
_STAND_IN = re.compile(
    r"(?:(?<![a-z])(?:x{3,}|yyy)(?![a-z-])|(?<!\S)\?{2,}|(?P<note>[<\[({][^][<>(){}]*+[>\])}]))"
    r"(?P<punctuation>[.,?!]*)",
    re.IGNORECASE,
)
_ANY_BRACKET = re.compile(r"[<\[({*（【]")
_PLAIN_BRACKET = re.compile(r"\[[^][(){}+]*+]|\([^][(){}+]*+\)")
_NEARBY = 12  # Characters, in which to look for the end or the start of a sentence.


def without_notes(text: str) -> str:
    """Return the text without its notes and time stamps."""
    return _without_notes(without_stamps(text))


def without_unmarked_notes(text: str) -> str:
    """Remove notes from text whose brackets also mark repairs, which have a plus sign."""
    return _PLAIN_BRACKET.sub(" ", without_stamps(text))


def has_notes(text: str, *, marked: bool = False) -> bool:
    if not _ANY_BRACKET.search(text):
        return False
    text = without_stamps(text)
    return text != (without_unmarked_notes(text) if marked else _without_notes(text))


def is_event(text: str) -> bool:
    """True if it names something that happens and is not said, such as "long pause"."""
    return any(clues.event.is_in(text) for clues in (CLUES, *OTHER_CLUES))


def has_unintelligible_note(text: str) -> bool:
    """True if it has a note that stands for speech which could not be made out."""
    return _UNINTELLIGIBLE.search(text) is not None


def split_at_unintelligible(text: str) -> Iterator[tuple[str, str]]:
    """Yield each part of a text with the "xxx" that follows it, or with "" for the last part."""
    start = 0
    for found in _STAND_IN.finditer(text):
        if not found["note"] or has_unintelligible_note(found["note"]):
            yield text[start : found.start()], UNINTELLIGIBLE + found["punctuation"]
            start = found.end()
    yield text[start:], ""


def _without_notes(text: str) -> str:
    if not _ANY_BRACKET.search(text):
        return text
    plain = _ALWAYS_NOTE.sub(" ", text)
    if has_chinese(plain):
        return _CHINESE_BRACKETS.sub(lambda match: " " if is_event(match[1]) else match[0], plain)
    return _BRACKETED.sub(lambda match: " " if _is_note(match) else match[0], plain)


def _is_note(match: re.Match[str]) -> bool:
    """Tell whether the text in round brackets or between stars is a note.

    Round brackets hold notes, but also asides and words that the typist was unsure of.
    """
    if match["starred"]:
        return is_event(match["starred"]) and not is_conversational(match["starred"])
    inside = match["round"].strip()
    if _PAUSE_LENGTH.fullmatch(inside):
        return True
    if is_conversational(inside):
        return is_event(inside) and inside.endswith("?")
    if CLUES.afterthought.regex.match(inside):
        return False
    addressee = inside.removeprefix("to ")
    if (
        is_event(inside)
        or CLUES.action.regex.match(inside)
        or (addressee != inside and names_role(addressee))
    ):
        return True
    before = match.string[max(0, match.start() - _NEARBY) : match.start()].strip()
    after = match.string[match.end() : match.end() + _NEARBY].strip()
    if after and LAYOUT_LANGUAGE.repeats(inside.split()[0], after.split()[0]):
        return False  # A false start: "(The) The boy fell."
    ends_before = not before or ends_sentence(before) or before.endswith(")")
    return ends_before and (not after or after[0].isupper() or after[0] == "(")
