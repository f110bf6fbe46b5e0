"""The markup of the DUEL corpus (Hough et al. 2016), in German, French and Mandarin.

`( reparandum + {F äh} repair )` is a repair, and may nest. Elements such as `<v='ist'>is'</v>`
surround a variant, a fragment or laughed speech. A colon draws a sound out, and dots are pauses.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from clinic.core.errors import InputError
from clinic.core.lexicon import is_word
from clinic.core.marks import MAX_NESTING, Bracket, Marked, MarkedSide
from clinic.languages.segmenting import has_chinese, segment

UTTERANCE_TIER = re.compile(r"(?P<speaker>\w+)-utts")
_SIGNS = re.compile(r"<[vpm][=>]|<laughter(?:Offset)?/?>|<nv[ /]|\{BC[\s<]")
_TOKEN = re.compile(
    r"""<(?P<closing>/)?(?P<element>[A-Za-z]+)(?P<attribute>[^<>]*)>
    | \{\s*(?P<brace>(?:BC|[FXRAEDC])(?=[\s<}]|$|[^\x00-\u024f])|f(?=\s)|[Ff](?=euh|äh)|)
    | (?P<sign>[()+}])
    | (?P<text>[^\s<>(){}+]+)""",
    re.VERBOSE,
)
_PAUSE = re.compile(r"^\.+|\.{2,}|(?<=\w)\.(?=[^\W\d])")
_LAST_COLONS = re.compile(r":+(?![a-z:])")
_TONE = re.compile(r"(?<!\d)[1-5]{1,3}(?!\d)")  # Of a Mandarin interjection, as in {BC 嗯 4}.
# A brace without a letter holds a phrase such as "I mean". The other letters are for a listener's
# sounds (BC, R), exclamations (X), asides (A) and conjunctions (C).
_EDIT_TERM_BRACES = ("", "F", "E", "D")


@dataclass(eq=False)
class DuelWord(Marked):
    """A word with all that DUEL's transcribers said of it."""

    standard: str = ""
    """The dictionary's form of a variant, a fragment or a mispronounced word, if they gave it."""
    is_filled_pause: bool = False
    is_laughed: bool = False

    @property
    def is_lengthened(self) -> bool:
        return ":" in self.text


def is_duel(text: str) -> bool:
    """Say whether a text has marks that only DUEL uses."""
    return _SIGNS.search(text) is not None


def duel_words(text: str, side: MarkedSide) -> list[Marked]:
    """Return the words of one utterance, and add them and its repairs to its speaker's `side`."""
    utterance = _Utterance()
    for token in _TOKEN.finditer(normalize("NFKC", text)):
        utterance.read(token)
    if utterance.words:
        utterance.words[-1].ends_utterance = True
    side.words += utterance.words
    side.brackets += utterance.brackets
    return utterance.words


@dataclass
class _OpenRepair:
    words: list[Marked] = field(default_factory=list)
    bracket: Bracket | None = None
    """The repair whose reparandum ended at the latest plus sign."""


@dataclass
class _Utterance:
    """Reads an utterance's tokens. Whatever a transcriber left open ends with the utterance."""

    words: list[Marked] = field(default_factory=list)
    brackets: list[Bracket] = field(default_factory=list)
    _repairs: list[_OpenRepair] = field(default_factory=list)
    _braces: list[str] = field(default_factory=list)
    _standard: str = ""
    _is_fragment: bool = False
    _is_laughed: bool = False

    def read(self, token: re.Match[str]) -> None:
        if token["element"]:
            self._read_element(token["element"], token["attribute"], bool(token["closing"]))
        elif token["brace"] is not None:
            self._braces.append(token["brace"].upper())
        elif token["text"]:
            self._read_text(token["text"])
        elif token["sign"] == "}":
            del self._braces[-1:]
        elif token["sign"] == "(":
            self._repairs.append(_OpenRepair())
        elif token["sign"] == ")":
            del self._repairs[-1:]
        elif self._repairs:
            # A second plus sign takes back all that came before it: (a + b + c) is ((a + b) + c).
            repair = self._repairs[-1]
            repair.bracket = Bracket(list(repair.words))
            self.brackets.append(repair.bracket)
        if max(len(self._repairs), len(self._braces)) > MAX_NESTING:
            raise InputError(f"its disfluency marks nest more than {MAX_NESTING} deep")

    def _read_element(self, name: str, attribute: str, is_closing: bool) -> None:
        if attribute.endswith("/"):
            return  # A sound by itself, such as a laugh or a breath.
        if name == "laughter":
            self._is_laughed = not is_closing
        elif name in ("v", "p", "m") and is_closing:
            # Transcribers sometimes close one of these three with another's name.
            if self._is_fragment and self.words and not self.words[-1].text.endswith("-"):
                self.words[-1].text += "-"
            self._standard, self._is_fragment = "", False
        elif name in ("v", "p", "m"):
            self._standard = self._standard or attribute.strip("='\" ")
            self._is_fragment |= name == "p"

    def _read_text(self, text: str) -> None:
        text = _PAUSE.sub("", text)
        if self._braces and (has_chinese(text) or not any(map(str.isalpha, text))):
            text = _TONE.sub("", text)
        # One colon at a word's end would pass for punctuation.
        text = _LAST_COLONS.sub("::", text)
        if is_word(text):
            self._add(segment(text, by_dictionary=False))
        elif self.words and text[:1] in (":", "?", "!") and not self.words[-1].text.endswith(text):
            self.words[-1].text += text

    def _add(self, texts: Sequence[str]) -> None:
        for text in texts:
            word = DuelWord(
                text,
                edit_term=any(brace in _EDIT_TERM_BRACES for brace in self._braces),
                standard=self._standard,
                is_filled_pause="F" in self._braces,
                is_laughed=self._is_laughed,
            )
            self.words.append(word)
            for repair in self._repairs:
                repair.words.append(word)
                if repair.bracket:
                    repair.bracket.repair.append(word)
