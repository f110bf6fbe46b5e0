"""Keeping a main tier's codes that no measure uses, and writing them back."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from clinic.core.chat_codes import ChatCodes
from clinic.core.lexicon import is_word
from clinic.core.marks import Marked
from clinic.core.transcript import Repair, Word

# Only well-formed codes are kept, so that an export is valid even if the file was not.
_BETWEEN_WORDS = re.compile(r"\((\.{1,3}|(\d+:)?\d+\.\d*)\)|&=[^\W\d][\w:]*|0[^\W\d_]+")
_TEXT = r"[^\s\]\x00-\x1f•][^\]\x00-\x1f•]*"
_SCOPED = re.compile(rf"\[(\*|!!?|\?|(\*|::?|=[!?]?) {_TEXT})]")
_POSTCODE = re.compile(rf"\[\+ {_TEXT}]")
_PLAIN_WORD = r"[^\W\d_]+(['_+-][^\W\d_]+)*'?(@[a-z]{1,2})?"
_REPLACEMENT = re.compile(rf"\[:( (?!(xxx|yyy|www)\b){_PLAIN_WORD})+]")
_TERMINATORS = ("+...", "+..?", "+!?", "+/.", "+/?", "+//.", "+//?", '+"/.', '+".', "+.")
_INTERRUPTIONS = ("+/.", "+/?")


@dataclass
class CodeKeeper:
    """Puts the codes of one line on its speaker's words."""

    _words: list[Marked] = field(default_factory=list)
    _waiting: list[str] = field(default_factory=list)
    """What has come between the last word and the next."""
    _follows_event: bool = False
    """A code here would be about an event or an omitted word."""

    def add_words(self, words: Sequence[Marked]) -> None:
        if self._waiting:
            words[0].chat = ChatCodes(before=tuple(self._waiting))
        self._words += words
        self._waiting, self._follows_event = [], False

    def drop_words(self, count: int) -> None:
        del self._words[len(self._words) - count :]

    def add_token(self, token: str) -> None:
        """Take in a token that is no speech."""
        if _BETWEEN_WORDS.fullmatch(token):
            self._waiting.append(token)
            self._follows_event = not token.startswith("(")
        elif token in _TERMINATORS and self._words:
            self._words[-1].chat = replace(self._last, terminator=token)

    def add_code(self, code: str, scope: Sequence[Marked], *, follows_group: bool) -> None:
        """Take in a code in square brackets, given the word or the <group> before it."""
        if _POSTCODE.fullmatch(code) and self._words:
            self._words[-1].chat = replace(self._last, postcodes=(*self._last.postcodes, code))
        elif not _SCOPED.fullmatch(code):
            return
        elif self._follows_event and not follows_group:
            self._waiting[-1] += f" {_as_explanation(code)}"
        elif scope and self._words:
            scoped = *self._last.scoped, (code, len(scope))
            self._words[-1].chat = replace(self._last, scoped=scoped)

    def finish(self) -> None:
        if self._waiting and self._words:
            self._words[-1].chat = replace(self._last, after=tuple(self._waiting))

    @property
    def _last(self) -> ChatCodes:
        return self._words[-1].chat or ChatCodes()


def forget_interruption(word: Marked) -> None:
    """Drop the "+/." after a word whose utterance goes on. An export writes that by itself."""
    if word.chat and word.chat.terminator in _INTERRUPTIONS:
        codes = replace(word.chat, terminator="")
        word.chat = None if codes == ChatCodes() else codes


def add_scoped_codes(
    tokens: dict[int, str], words: Sequence[Word], repairs: Collection[Repair]
) -> None:
    """Write each word's codes after its token, or after a <group> if they are about several.

    `tokens` are one line's, by position, and don't yet have the retraces of the `repairs`.
    """
    positions = list(tokens)
    for index, position in enumerate(positions):
        codes = words[position].chat
        # CHAT has a replacement come straight after its word, and allows none for a filler.
        is_plain_word = is_word(words[position].text) and re.fullmatch(r"[^&\s]+", tokens[position])
        for number, (code, length) in enumerate(codes.scoped if codes else ()):
            group = positions[max(index + 1 - length, 0) : index + 1]
            if len(group) > 1 and not any(_crosses(repair, group) for repair in repairs):
                tokens[group[0]] = f"<{tokens[group[0]]}"
                tokens[position] += ">"
            can_replace = is_plain_word and number == 0 and length == 1
            is_valid = can_replace and _REPLACEMENT.fullmatch(code)
            tokens[position] += f" {code if is_valid else _as_explanation(code)}"


def _crosses(repair: Repair, group: Sequence[int]) -> bool:
    """Say whether a reparandum begins or ends inside a group, so that brackets would cross."""
    return repair.reparandum[0] in group[1:] or repair.reparandum[-1] in group[:-1]


def _as_explanation(code: str) -> str:
    """Turn a replacement into an explanation, which may follow anything. Other codes stay."""
    return re.sub(r"^\[::? ", "[= ", code)
