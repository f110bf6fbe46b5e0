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
from clinic.formats.chat.lines import ChatLine, split_chat_lines
from clinic.formats.chat.main_tier import MainTier, SpeakerSoFar
from clinic.formats.chat.retraces import find_repairs
from clinic.formats.chat.times import add_word_times
from clinic.formats.document import Draft
from clinic.formats.limits import WordCounter, check_lines
from clinic.formats.text import read_text

_LAYOUT = "CHAT: speech on the main tiers, times in bullets and %wor, and notes on other tiers"
_CODE_AT_LINE_START = re.compile(r"\n(\w+):\s")


def tier_lines(text: str) -> list[tuple[str, str]]:
    """List each line's name, such as "*PAR" or "@ID", with its content on one line."""
    return [(line.name, " ".join(line.content.split())) for line in split_chat_lines(text)]


def read_chat(path: Path) -> Draft:
    """Read a CHAT file."""
    return parse(read_text(path))


def parse(text: str) -> Draft:
    """Read the text of a CHAT file."""
    check_lines(text.count("\n"))
    # Parsing takes far longer than counting, so a file that is too long is refused first.
    counter = WordCounter()
    for line in split_chat_lines(text):
        if line.name.startswith("*"):
            counter.add(line.content)
    reader = _DraftBuilder()
    for line in split_chat_lines(text):
        reader.read(line)
    return reader.finish()


class _DraftBuilder:
    def __init__(self) -> None:
        self._draft = Draft(layout=_LAYOUT)
        self._headers = Headers(self._draft.omissions)
        self._sides: dict[str, SpeakerSoFar] = {}
        self._tier: MainTier | None = None
        """The latest main tier, to which a %wor tier may yet give times."""
        self._seen: set[str] = set()
        """The names of the headers so far, in lower case."""
        self._stray: list[ChatLine] = []
        """Lines before any of CHAT's own. They are a title only if @Begin is yet to come."""

    def read(self, line: ChatLine) -> None:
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
            add_word_times(self._tier.tokens, line.content, self._headers.language)
        for code in _CODE_AT_LINE_START.findall(line.content):
            if name[:1] in "*%" and self._headers.is_declared(code):
                raise line.refused("a speaker's code in the lines under it has no * before it")

    def finish(self) -> Draft:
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
            raise InputError("all its lines are marked as excluded, or as in another language")
        for side in self._sides.values():
            draft.brackets += find_repairs(side.words, side.retraces, self._headers.language)
            draft.has_marks |= side.has_marks or self._headers.is_our_export
        speakers = {word.speaker for word in spoken}
        draft.roles, draft.visit = self._headers.roles(speakers), self._headers.visit(speakers)
        draft.language = self._headers.stated_language
        return draft

    def _read_stray(self, line: ChatLine) -> None:
        if "@end" in self._seen:
            self._draft.omissions.add("lines below @End", line.place)
        elif self._tier or "@begin" in self._seen:
            raise _no_chat(line)
        else:
            self._stray.append(line)

    def _read_main_tier(self, line: ChatLine) -> None:
        self._keep_tier()
        if not (code := line.name[1:].strip()):
            raise line.refused("it has no speaker's code after the *")
        self._tier = MainTier(
            line, self._side(code), self._side, self._draft.omissions, self._headers.language
        )
        self._tier.read()
        for word in self._tier.words:
            word.task = self._headers.task

    def _side(self, code: str) -> SpeakerSoFar:
        return self._sides.setdefault(code.casefold(), SpeakerSoFar(self._headers.speaker(code)))

    def _keep_tier(self) -> None:
        """Add the latest tier's words. An "xxx" with a bullet to itself is kept as a time alone."""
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


def _no_chat(line: ChatLine) -> InputError:
    return line.refused(
        'it is no header, speaker\'s line or tier; begin it as in "*PAR:", or with a tab if it '
        "continues the line above"
    )
