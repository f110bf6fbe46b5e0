"""Reading CHAT, TalkBank's format: the words that were spoken, with the transcriber's marks.

pylangacq leaves out retraced words and fillers, which are what we count, so this reads the
main tier itself.
"""

import re
from itertools import groupby
from pathlib import Path

from clinic.core.errors import InputError
from clinic.core.lexicon import is_word
from clinic.formats.chat.headers import Headers
from clinic.formats.chat.lines import Line, lines_of
from clinic.formats.chat.main_tier import MainTier, Side
from clinic.formats.chat.retraces import brackets_of
from clinic.formats.chat.times import add_word_times
from clinic.formats.document import Draft
from clinic.formats.text import read_text

_LAYOUT = "CHAT: speech on the main tiers, times in bullets and %wor, and notes on other tiers"
_CODE_AT_LINE_START = re.compile(r"\n(\w+):\s")


def tier_lines(text: str) -> list[tuple[str, str]]:
    """Each line's name, such as "*PAR" or "@ID", and its content with continuations joined."""
    return [(line.name, " ".join(line.content.split())) for line in lines_of(text)]


def read(path: Path) -> Draft:
    return parse(read_text(path))


def parse(text: str) -> Draft:
    reader = _Reader()
    for line in lines_of(text):
        reader.read(line)
    return reader.finished()


class _Reader:
    def __init__(self) -> None:
        self._draft = Draft(layout=_LAYOUT)
        self._headers = Headers(self._draft.omissions)
        self._sides: dict[str, Side] = {}
        self._tier: MainTier | None = None
        """The latest, to which a %wor tier may yet give times."""
        self._seen: set[str] = set()
        """The names of the headers so far, in lower case."""
        self._stray: list[Line] = []
        """Lines before any of CHAT's own. They are a title only if @Begin is yet to come."""

    def read(self, line: Line) -> None:
        name = line.name.lower()
        if "@end" in self._seen and name.startswith(("*", "@begin")):
            raise line.refused("more follows @End; give each conversation a file of its own")
        if not name:
            self._read_stray(line)
        elif name.startswith("@"):
            self._seen.add(name)
            self._headers.read(line)
        elif name.startswith("*"):
            self._read_main_tier(line)
        elif name in ("%wor", "%xwor") and self._tier:
            add_word_times(self._tier.tokens, line.content)
        for code in _CODE_AT_LINE_START.findall(line.content):
            if name[:1] in "*%" and self._headers.is_declared(code):
                raise line.refused("a speaker's code in the lines under it has no * before it")

    def finished(self) -> Draft:
        self._keep_tier()
        self._headers.check_gems_ended()
        draft = self._draft
        for line in self._stray:
            if "@begin" not in self._seen:
                raise _no_chat(line)
            draft.omissions.add("lines above the headers", line.place)
        if "@begin" in self._seen and "@end" not in self._seen:
            draft.omissions.add("anything that was cut off the file, which has no @End")
        spoken = [word for side in self._sides.values() for word in side.words]
        if spoken and all(word.left_out for word in spoken):
            raise InputError("all its lines are marked as excluded, or as not English")
        for side in self._sides.values():
            draft.brackets += brackets_of(side.words, side.retraces)
            draft.has_marks |= side.has_marks or self._headers.is_our_export
        speakers = {word.speaker for word in spoken}
        draft.roles, draft.visit = self._headers.roles(speakers), self._headers.visit(speakers)
        return draft

    def _read_stray(self, line: Line) -> None:
        if "@end" in self._seen:
            self._draft.omissions.add("lines below @End", line.place)
        elif self._tier or "@begin" in self._seen:
            raise _no_chat(line)
        else:
            self._stray.append(line)

    def _read_main_tier(self, line: Line) -> None:
        self._keep_tier()
        if not (code := line.name[1:].strip()):
            raise line.refused("it has no speaker's code after the *")
        self._tier = MainTier(line, self._side(code), self._side, self._draft.omissions)
        self._tier.read()
        for word in self._tier.words:
            word.task = self._headers.task

    def _side(self, code: str) -> Side:
        return self._sides.setdefault(code.casefold(), Side(self._headers.speaker(code)))

    def _keep_tier(self) -> None:
        """Adds its words. An "xxx" that has a bullet to itself is kept as a time alone."""
        words = self._tier.words if self._tier else []
        has_word_times = any(word.start is not None for word in words)
        for bullet, run in groupby(words, lambda word: None if has_word_times else word.passage):
            own = list(run)
            if bullet and bullet.duration and not any(is_word(word.text) for word in own):
                self._draft.unintelligible.append(bullet)
                continue
            self._draft.words += own
            if has_word_times:
                spans = (word.word().around for word in own if not is_word(word.text))
                self._draft.unintelligible += [s for s in dict.fromkeys(spans) if s and s.duration]


def _no_chat(line: Line) -> InputError:
    return line.refused(
        "it is no header, speaker's line or tier; begin it as in `*PAR:`, or with a tab if it "
        "continues the line above"
    )
