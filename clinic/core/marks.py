"""Disfluency marks made by people, and their translation into the tagger's scheme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import astuple

from clinic.core.chat_codes import ChatCodes
from clinic.core.coding import WordCodes
from clinic.core.errors import InputError
from clinic.core.transcript import RepairKind, Span, Tags, Word, repair_kind, shared_tags
from clinic.languages import ENGLISH, Language

MAX_NESTING = 50


@dataclass(eq=False)
class Marked:
    """A word with its labels, as a reader builds them up."""

    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    passage: Span | None = None
    pos: str = ""
    edit_term: bool = False
    ends_utterance: bool = False
    task: str = ""
    left_out: bool = False
    """The file says that no measure should count it."""
    codes: WordCodes | None = None
    """Its tags, where the file is one of clinic's own exports."""
    chat: ChatCodes | None = None

    def word(self) -> Word:
        return Word(self.text, self.speaker, self.start, self.end, self.passage, chat=self.chat)


@dataclass
class Bracket:
    """A marked repair, `[ reparandum + repair ]`. Each part includes its nested repairs' words."""

    reparandum: list[Marked] = field(default_factory=list)
    repair: list[Marked] = field(default_factory=list)


@dataclass
class MarkedSide:
    """One speaker's words. `read` takes Switchboard's markup, a token at a time."""

    words: list[Marked] = field(default_factory=list)
    brackets: list[Bracket] = field(default_factory=list)
    _braces: list[str] = field(default_factory=list)
    _opened: list[tuple[Bracket, list[Marked]]] = field(default_factory=list)
    """The brackets that are still open, each with its part that is being filled."""

    @property
    def inside_markup(self) -> bool:
        return bool(self._braces or self._opened)

    def read(self, token: str) -> None:
        """Add the next token, which is a word or a sign of the markup."""
        if token[0] == "{":
            self._braces.append(token[1:])
        elif token == "}":
            del self._braces[-1:]
        elif token == "[":
            bracket = Bracket()
            self._opened.append((bracket, bracket.reparandum))
        elif token == "+":
            self._begin_repair()
        elif token == "]":
            del self._opened[-1:]
        elif token == "/":
            # Markup still open here is a slip, which must not swallow the next utterance.
            self._braces.clear()
            self._opened.clear()
            if self.words:
                self.words[-1].ends_utterance = True
        else:
            # {C and} is a conjunction and {A ...} an aside; every other brace is an edit term.
            word = Marked(token, edit_term=any(brace not in ("C", "A") for brace in self._braces))
            self.words.append(word)
            for _, part in self._opened:
                part.append(word)
        if max(len(self._opened), len(self._braces)) > MAX_NESTING:
            raise InputError(f"its disfluency marks nest more than {MAX_NESTING} deep")

    def _begin_repair(self) -> None:
        """End the innermost open reparandum. A "+" anywhere else is a slip, and is ignored."""
        if not self._opened:
            return
        bracket, part = self._opened[-1]
        if part is bracket.reparandum:
            self.brackets.append(bracket)
            self._opened[-1] = bracket, bracket.repair


def in_time_order(words: Sequence[Marked]) -> list[Marked]:
    """Sort words by their start times, or else by those of their passages.

    An untimed word follows the one before it, but keeps its place among its speaker's own.
    """
    clocks: dict[Marked, float] = {}
    untimed: dict[str, list[Marked]] = {}  # By speaker, since their last timed word.
    latest: dict[str, float] = {}
    clock = 0.0
    for word in words:
        start = word.passage.start if word.start is None and word.passage else word.start
        if start is None:
            clock = max(clock, latest.get(word.speaker, clock))
            untimed.setdefault(word.speaker, []).append(word)
        else:
            clock = start
            for earlier in untimed.pop(word.speaker, ()):
                clocks[earlier] = min(clocks[earlier], start)
        clocks[word] = latest[word.speaker] = clock
    return sorted(words, key=clocks.__getitem__)


class RepairPart(Struct, frozen=True, gc=False):
    """The fields of `Tags` that say what a word does in a repair."""

    reach: int = 0
    in_repair: bool = False
    closes: RepairKind | None = None


def repair_parts(
    spans: Mapping[int, tuple[int, int]],
    texts: Sequence[str] | Mapping[int, str],
    edit_terms: Sequence[bool] | Mapping[int, bool],
    language: Language,
) -> dict[int, RepairPart]:
    """Work out what each word of one speaker's repairs does in its repair.

    `spans` maps each onset to the first reparandum word and the last repair word (-1 for a delete).
    The result's keys are places in the speaker's stream.
    """
    parts: dict[int, RepairPart] = {}
    repaired: set[int] = set()
    onsets = sorted(spans)
    next_onsets = dict(pairwise(onsets))
    for onset in onsets:
        first, last = spans[onset]
        # "[[I + I] + I]" is a chain: the second repair replaces only what still stands.
        reparandum = [i for i in range(first, onset) if not edit_terms[i] and i not in repaired]
        if not reparandum:
            continue
        # Tags can't show a repair inside a repair, so the outer one ends where the inner begins.
        stop = min(last + 1, next_onsets.get(onset, last + 1))
        repair = [i for i in range(onset, stop) if not edit_terms[i]]
        repaired.update(reparandum)
        kind = repair_kind([texts[i] for i in reparandum], [texts[i] for i in repair], language)
        tagged = repair or [onset]
        for i in tagged:
            reach = onset - reparandum[0] if i == onset else 0
            parts[i] = RepairPart(reach, True, kind if i == tagged[-1] else None)
    return parts


def tags_of(
    words: Sequence[Marked], brackets: Sequence[Bracket], language: Language = ENGLISH
) -> list[Tags]:
    """Translate one speaker's marks into tags. Other speakers' brackets are ignored."""
    texts, edit_terms = [word.text for word in words], [word.edit_term for word in words]
    parts = repair_parts(_find_spans(words, brackets), texts, edit_terms, language)
    fluent = RepairPart()
    ends = [word.ends_utterance for word in words[:-1]] + [True]
    return [
        shared_tags(word.pos, word.edit_term, *astuple(parts.get(i, fluent)), ends[i - 1], ends[i])
        for i, word in enumerate(words)
    ]


def _find_spans(words: Sequence[Marked], brackets: Sequence[Bracket]) -> dict[int, tuple[int, int]]:
    """Map each onset to the first reparandum word and the last repair word (-1 for a delete)."""
    positions = {word: i for i, word in enumerate(words) if not word.edit_term}
    spans: dict[int, tuple[int, int]] = {}
    for bracket in brackets:
        reparandum, repair = (
            [positions[word] for word in part if word in positions]
            for part in (bracket.reparandum, bracket.repair)
        )
        if not reparandum:
            continue
        later = range(reparandum[-1] + 1, len(words))
        onset = next((i for i in later if not words[i].edit_term), None)
        # An utterance that is abandoned, not resumed, holds no repair.
        if onset and not any(word.ends_utterance for word in words[reparandum[0] : onset]):
            first, last = spans.get(onset, (onset, -1))
            spans[onset] = min(first, reparandum[0]), max([last, *repair])
    return spans
