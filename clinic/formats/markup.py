"""Disfluency marks in free text: Switchboard's `[ a + b ]` and DUEL's `( a + b )`."""

import re

from clinic.core.lexicon import is_word
from clinic.core.marks import Marked, MarkedSide
from clinic.formats.notes import TAG, is_event, without_unmarked_notes
from clinic.formats.speech_clues import LAYOUT_LANGUAGE
from clinic.languages.segmenting import segment

_EDIT_TERM = re.compile(r"\{[FDE] ")
_PLUS = re.compile(r"(?P<open>[\[(])(?P<before>[^][()+]{1,200})\s\+(?=[\s\])])(?P<after>[^][()+]*)")
_NOT_WORDS = re.compile(rf"<<[^<>]*+>>|{TAG}|\(\( | \)\)|#")
_TOKEN = re.compile(r"\{(?:[A-Z](?=\s))?|[][()}+]|-?/(?!\w)|(?:[^][(){}+/\s]|/(?=\w))+")


def has_markup(text: str) -> bool:
    if _EDIT_TERM.search(text):
        return True
    return "+" in text and any(map(_is_repair, _PLUS.finditer(text)))


def _is_repair(match: re.Match[str]) -> bool:
    """Tell whether brackets with a plus sign mark a repair.

    Ordinary writing has "(paracetamol + codeine)" and "[laughs + coughs]" too.
    """
    before, after = match["before"].split(), match["after"].split()
    if match["before"].startswith(" ") or not after:
        return True
    if match["open"] == "[":
        return not is_event(match[0])
    if not before or before[0].isdigit():
        return False
    return LAYOUT_LANGUAGE.repeats(before[0], after[0])


def marked_words(
    text: str, side: MarkedSide, ends_utterance: bool, *, is_spaced: bool = False
) -> list[Marked]:
    """Return a marked text's words, and add them to those of its speaker's `side`."""
    first = len(side.words)
    for token in _TOKEN.findall(without_unmarked_notes(_NOT_WORDS.sub(" ", text))):
        token = {"(": "[", ")": "]", "-/": "/"}.get(token, token)
        if token[0] in "[]{}+" or token == "/":
            side.read(token)
        elif is_word(token):
            for word in segment(token, by_dictionary=not is_spaced):
                side.read(word)
    if ends_utterance and not side.inside_markup:
        side.read("/")
    return side.words[first:]
