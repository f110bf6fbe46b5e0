"""One main tier of CHAT: its words, and what its codes say of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from clinic.core.account import Omissions
from clinic.core.lexicon import is_word
from clinic.core.marks import MAX_NESTING, Marked
from clinic.core.transcript import Span
from clinic.formats.chat.kept_codes import CodeKeeper, forget_interruption
from clinic.formats.chat.lines import ChatLine
from clinic.formats.chat.retraces import REPETITION, RETRACES, REVISION, Retrace
from clinic.formats.chat.times import BULLET, span_of
from clinic.formats.chat.words import UNTRANSCRIBED, read_token, spell
from clinic.languages import Language, find_language

EXCLUDED_LINE, EXCLUDED_WORDS, CONTINUES = "[+ exc]", "[e]", "+,"
# Our exports say in a postcode and comments what CHAT has no code for.
SAME_BULLET = "[+ same_bullet]"
NO_EDIT_TERM = "[% no edit term]"
_REPAIR_COMMENT = re.compile(r"\[% repair of (\d{1,6})(?: from (\d{1,6}) back)?]")

_TOKEN = re.compile(rf"{BULLET}|\x15[^\x15]*\x15|\[[^][]*]|\+<|[<>[]|[^\s<>\[\x15•]+")
_PUNCTUATION = re.compile(r"[,.?!，。？！]|\+\S*\?")
_INTERPOSED = re.compile(r"&\*([^:]+):(.+)")
_SAID_N_TIMES = re.compile(r"\[x ?(\d{1,9})]")
_OTHER_LANGUAGE = re.compile(r"@s(?!\w)(?P<codes>\S*)")
_MAX_REPEATED_WORDS = 100


def repair_comment(repair_words: int, reach: int = 0) -> str:
    """Write the comment that says how long a repair is.

    It follows a retrace code; or with a `reach`, it follows the onset and replaces that code.
    """
    return f"[% repair of {repair_words}{f' from {reach} back' if reach else ''}]"


@dataclass
class SpeakerSoFar:
    """All that one speaker has said so far."""

    speaker: str
    words: list[Marked] = field(default_factory=list)
    """Their words, without "xxx"."""
    retraces: list[Retrace] = field(default_factory=list)
    bullet: Span | None = None
    """Their latest time bullet."""
    has_marks: bool = False


@dataclass
class MainTier:
    line: ChatLine
    side: SpeakerSoFar
    side_of: Callable[[str], SpeakerSoFar]
    """Finds a speaker by their code."""
    omissions: Omissions
    language: Language
    words: list[Marked] = field(default_factory=list)
    """The tier's words, with "xxx" and with the words that others put in."""
    tokens: list[list[Marked]] = field(default_factory=list)
    """The speaker's own words, by the token that they were written as."""
    _scope: tuple[int, int] | None = None
    """Where the word or <group> begins that a code applies to: in `words`, and in the side's."""
    _groups: list[tuple[int, int]] = field(default_factory=list)
    _previous: str = ""
    """The last token that was speech."""
    _timed: int = 0
    """How many of the `words` stand before the latest bullet."""
    _foreign_tokens: int = 0
    _left_out_as: str = ""
    _kept: CodeKeeper = field(default_factory=CodeKeeper)
    _follows_group: bool = False

    def read(self) -> None:
        said_before = len(self.side.words)
        self._scope = self._here()
        for found in _TOKEN.finditer(self.line.content):
            token = found[0]
            if found[1]:
                self._bullet(span_of(found[1], found[2], self.side.speaker))
            elif token in "<>":
                self._group(token)
            elif token[0] == "[":
                self._code(" ".join(token.split()))
            elif token == CONTINUES and self.side.words and not self.tokens:
                self.side.words[-1].ends_utterance = False
                forget_interruption(self.side.words[-1])
                said_before = 0
            else:
                self._follows_group = False
                self._word(token)
        self._kept.finish()
        if len(self.side.words) > said_before:
            self.side.words[-1].ends_utterance = True
        if self.tokens and self._foreign_tokens == len(self.tokens):
            self._left_out_as = "lines in another language"
        if self._left_out_as:
            self.omissions.add(self._left_out_as, self.line.place)
            for word in self.words:
                word.left_out = True

    def _here(self) -> tuple[int, int]:
        return len(self.words), len(self.side.words)

    def _scoped(self) -> tuple[int, int]:
        if self._scope is None:
            raise self.line.refused("a > has no <, so it isn't clear which words its code is for")
        return self._scope

    def _bullet(self, span: Span) -> None:
        if span.duration < 0:
            self.omissions.add("times that end before they start", self.line.place)
        else:
            self.side.bullet = span
            for word in self.words[self._timed :]:
                word.passage = Span(span.start, span.end, word.speaker)
        self._timed = len(self.words)

    def _group(self, bracket: str) -> None:
        if bracket == ">":
            self._scope = self._groups.pop() if self._groups else None
            self._follows_group = True
            return
        self._groups.append(self._here())
        if len(self._groups) > MAX_NESTING:
            raise self.line.refused(f"its <groups> nest more than {MAX_NESTING} deep")

    def _code(self, code: str) -> None:
        side = self.side
        if code == "[":
            raise self.line.refused("a [ has no ], so it isn't clear where the speech goes on")
        if code in RETRACES:
            side.retraces.append(Retrace(code, self._scoped()[1], len(side.words)))
            side.has_marks = True
        elif times := _SAID_N_TIMES.fullmatch(code):
            self._repeat(int(times[1]))
        elif code.lower().replace(" ", "") == EXCLUDED_LINE.replace(" ", ""):
            self._left_out_as = f"lines marked {EXCLUDED_LINE}"
        elif code.startswith("[- ") and find_language(code[3:-1]) is not self.language:
            self._left_out_as = "lines in another language"
        elif code == EXCLUDED_WORDS:
            self.omissions.add(f"words marked {EXCLUDED_WORDS}", self.line.place)
            for word in self.words[self._scoped()[0] :]:
                word.left_out = True
        elif code == SAME_BULLET:
            if side.bullet:
                self._bullet(side.bullet)
        elif not self._apply_own_comment(code):
            scope = self.words[self._scope[0] :] if self._scope else []
            own = [word for word in scope if word.speaker == side.speaker]
            self._kept.add_code(code, own, follows_group=self._follows_group)

    def _apply_own_comment(self, code: str) -> bool:
        """Apply a comment that our exports write, and say whether it was one."""
        if not (self.tokens and is_word(self.tokens[-1][0].text)):
            return False
        side, token = self.side, self.tokens[-1]
        if code == NO_EDIT_TERM:
            token[0].edit_term = False
        elif repair := _REPAIR_COMMENT.fullmatch(code):
            onset = len(side.words) - 1
            if repair[2]:
                first = max(onset - int(repair[2]), 0)
                side.retraces.append(Retrace(REVISION, first, onset, int(repair[1])))
            elif side.retraces:
                side.retraces[-1] = side.retraces[-1]._replace(repair_words=int(repair[1]))
        elif code.startswith("[= ") and self._is_spelling_of(code[3:-1]):
            surplus = len(token) - 1
            del self.words[len(self.words) - surplus :], side.words[len(side.words) - surplus :]
            del token[1:]
            token[0].text = code[3:-1]
            self._kept.drop_words(surplus)
        else:
            return False
        return True

    def _is_spelling_of(self, text: str) -> bool:
        """Tell whether an explanation has the word as written, as in `seventy_four [= 74]`."""
        letters = re.sub(r"^&[-+]|-$", "", self._previous)
        return is_word(text) and spell(text, self.language).lower() == letters.lower()

    def _repeat(self, times: int) -> None:
        said = self.side.words[self._scoped()[1] :]
        if times * len(said) > _MAX_REPEATED_WORDS:
            cause = f"an [x N] code stands for more than {_MAX_REPEATED_WORDS} words"
            raise self.line.refused(cause)
        for _ in range(times - 1 if said else 0):
            stop = len(self.side.words)
            self.side.retraces.append(Retrace(REPETITION, stop - len(said), stop))
            self.side.has_marks = True
            for word in said:
                self._add([Marked(word.text, word.speaker, edit_term=word.edit_term)])

    def _word(self, token: str) -> None:
        if interposed := _INTERPOSED.fullmatch(token):
            line = self.line._replace(content=interposed[2].removeprefix("&*"))
            other = MainTier(
                line, self.side_of(interposed[1]), self.side_of, self.omissions, self.language
            )
            other.read()
            self.words += other.words
            self._previous = ""
        elif _PUNCTUATION.fullmatch(token):
            if self.tokens:
                self.tokens[-1][-1].text += token[-1]
            self._kept.add_token(token)
        elif texts := read_token(token, self.language):
            self._scope, self._previous = self._here(), token
            is_filler = token.startswith("&-")
            self.side.has_marks |= is_filler
            if marked := _OTHER_LANGUAGE.search(token):
                self._foreign_tokens += self.language.settings.iso_639_3 not in marked["codes"]
            words = [
                Marked(
                    text,
                    self.side.speaker,
                    edit_term=is_filler or self.language.is_filled_pause(text),
                )
                for text in texts
            ]
            self._add(words)
            if token.startswith(UNTRANSCRIBED) and not is_word(texts[0]):
                self.omissions.add("speech that was not transcribed (www)", self.line.place)
            elif not is_word(texts[0]):
                self.omissions.add("unintelligible speech (xxx)", self.line.place)
        else:
            self._kept.add_token(token)

    def _add(self, token: list[Marked]) -> None:
        self.tokens.append(token)
        self._kept.add_words(token)
        self.words += token
        self.side.words += [word for word in token if is_word(word.text)]
