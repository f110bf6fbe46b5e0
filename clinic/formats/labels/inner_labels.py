"""Speakers' labels that stand inside a turn, as in "We went (Doctor: mm hm) to the shop"."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, NoReturn

from clinic.core.errors import InputError
from clinic.formats.document import Passage
from clinic.formats.labels.openings import (
    BRACKETS,
    COLON,
    DASH,
    OWN_LINE,
    SEMICOLON,
    SPACE,
    LabelForm,
    Opening,
    is_tag,
    key_of,
)
from clinic.formats.notes import is_event
from clinic.formats.speech_clues import CLUES
from clinic.formats.wording import (
    drop_brackets,
    ends_sentence,
    is_capitalised,
    is_clause,
    is_conversational,
    is_heading,
    is_name,
    mostly,
    names_role,
)

_ENCLOSED = re.compile(
    r"\(\([^()]*+\)\)|\([^()]*+\)|\[[^][]*+]|\{[^{}]*+}|<[^<>]*+>|//[^/]{1,80}//"
)
_INTERJECTION = re.compile(
    r"(?P<label>[^:;]{1,80}?) ?(?:(?P<colon>[:;])(?!\d\d)|[–—]| - )(?P<speech>.*)", re.DOTALL
)
_COLON = re.compile(r"(?<=[^\s:]) ?[:：](?!\d|//)(?:\*\*)?")
_SENTENCE_BREAK = re.compile(r"""[.?!…。？！]["'”’]?\s*(?:[/|–—-]+\s+)?|\s[/|–—-]+\s|\t""")
_OTHER_MARK = re.compile(r"[^?!,]{1,40}?(?:[;–—\])]| - )")
_WORD_START = re.compile(r"(?<![^\s.?!…。？！，(\[{<])[^\s.?!…。？！，(\[{<]")
_TURN_NUMBER = re.compile(r"[.?!] +\d+[.)]$")
_TITLE = re.compile(r"\b(?:Dr|Mrs?|Ms|Prof|[A-Z])\.\s*$")
_LONGEST_LABEL = 100  # Characters, with a remark or a time.
_LONGEST_NEW_LABEL_WORDS = 4
_EVENT_WORDS = 2

NAME_IN_LINE = "a speaker's name stands in mid-line; begin a new line there"
_UNSURE_LABEL = (
    "what stands before a colon in mid-line may be a speaker; begin a new line there, or remove "
    "the colon"
)
_TWO_LABELS = 'it has two labels; begin it with a name alone, as in "P: Hello"'
_NAMELESS_INTERJECTION = (
    "the words in brackets may be the listener's; name their speaker, as in (Doctor: mm hm), or "
    "put them in [square brackets]"
)
_UNKNOWN_INTERJECTOR = (
    "the name in brackets is on no other turn; write it as the turns do, or give its words a line "
    "of their own"
)


class _InnerLabel(NamedTuple):
    """What stands before a colon within a turn, and may be a speaker's label."""

    name: str
    start: int
    end: int
    """Where the speech after the colon begins."""
    is_first: bool
    """Nothing was said before it in its turn."""
    opens_sentence: bool


class _TurnText:
    """A turn's lines as one text, in which each position still has its place in the file."""

    def __init__(self, lines: Sequence[Passage]) -> None:
        self.lines = lines
        self.text = " ".join(line.text for line in lines)
        self.outside = _ENCLOSED.sub(lambda match: " " * len(match[0]), self.text)
        """The text with spaces in place of everything in brackets."""

    def refuse(self, position: int, problem: str) -> NoReturn:
        ends = list(accumulate(len(line.text) + 1 for line in self.lines))
        raise InputError(f"{self.lines[bisect_right(ends, position)].place}: {problem}")


def split_at_labels(turns: Sequence[Sequence[Passage]], form: LabelForm = COLON) -> list[Passage]:
    """Join each turn's lines, and give what follows a label within it to that speaker.

    `form` is how the file's turns open. A label that can't be read for sure is refused.
    """
    splitter = _Splitter([_TurnText(lines) for lines in turns], form)
    return list(splitter.passages())


class _Splitter:
    def __init__(self, turns: list[_TurnText], form: LabelForm) -> None:
        self.turns, self.form = turns, form
        names = {turn.lines[0].speaker for turn in turns} - {""}
        self.speakers = {key_of(name): name for name in names}
        self.known_name = re.compile(rf"(?<=\s)[\[(]?(?:{'|'.join(map(re.escape, names))})\b")
        self.turns_have_capitals = mostly(turn.outside.lstrip()[:1].isupper() for turn in turns)
        self.labels = [list(self._find_labels(turn)) for turn in turns]
        self.counts = Counter(key_of(label.name) for own in self.labels for label in own)

    def passages(self) -> Iterator[Passage]:
        # Those who speak only in mid-line must be known before their interjections are read.
        changes = [
            [label for label in labels if self._changes_speaker(turn, label)]
            for turn, labels in zip(self.turns, self.labels, strict=True)
        ]
        self._check_other_marks()
        for turn, labels in zip(self.turns, changes, strict=True):
            speaker, start = turn.lines[0].speaker, 0
            for label in labels:
                yield from self._split_interjections(turn, speaker, start, label.start)
                speaker, start = self.speakers[key_of(label.name)], label.end
            yield from self._split_interjections(turn, speaker, start, len(turn.text))

    def _find_labels(self, turn: _TurnText) -> Iterator[_InnerLabel]:
        for colon in _COLON.finditer(turn.text):
            if turn.outside[colon.end() - 1] == " ":
                continue  # It is in brackets.
            offset = max(0, colon.start() - _LONGEST_LABEL)
            before = turn.outside[offset : colon.start()].rstrip()
            start = self._find_label_start(before)
            name, lead = before[start:].strip("* "), before[:start].rstrip(" ")
            if not name or "".join(lead.lower().split()[-1:]) in CLUES.introducers:
                continue
            is_first = offset == 0 and not lead.strip()
            follows_break = not lead or ends_sentence(lead) or lead[-1] in "\t|"
            opens_sentence = follows_break and not _TURN_NUMBER.search(lead)
            yield _InnerLabel(name, offset + start, colon.end(), is_first, opens_sentence)

    def _find_label_start(self, text: str) -> int:
        """Find where the label begins with which the text would end.

        It is a known speaker's, or else the last sentence if that is a name, or else the last word.
        """
        starts = [word.start() for word in _WORD_START.finditer(text)] or [0]
        for start in starts:
            if key_of(text[start:].strip("* ")) in self.speakers:
                return start
        breaks = [gap.end() for gap in _SENTENCE_BREAK.finditer(text) if gap.end() < len(text)]
        sentence = max((n for n in breaks if not _TITLE.search(text[:n])), default=starts[0])
        name = text[sentence:].strip("* ")
        is_short = len(name.split()) <= _LONGEST_NEW_LABEL_WORDS and ":" not in name
        return sentence if is_short and (is_name(name) or is_capitalised(name)) else starts[-1]

    def _changes_speaker(self, turn: _TurnText, label: _InnerLabel) -> bool:
        """Decide whether the label is a speaker's, and note a new one. Refuse it if unsure."""
        key, own = key_of(label.name), key_of(turn.lines[0].speaker)
        count = self.counts[key]
        takes_turns = count > 1 and 2 * count >= len(self.turns) and not is_clause(label.name)
        is_role = names_role(label.name) and not label.name.isdigit()
        is_speaker = key in self.speakers or takes_turns
        is_speaker |= is_role and label.opens_sentence and is_capitalised(label.name)
        if not is_speaker:
            if self._may_be_label(turn, label, is_role=is_role):
                turn.refuse(label.start, _UNSURE_LABEL)
            return False
        if label.is_first and own and key != own:
            turn.refuse(label.start, _TWO_LABELS)
        if not label.opens_sentence:
            turn.refuse(label.start, _UNSURE_LABEL)
        self.speakers.setdefault(key, label.name)
        return True

    def _may_be_label(self, turn: _TurnText, label: _InnerLabel, *, is_role: bool) -> bool:
        """True if a name that is no known speaker's stands as this file's labels do."""
        is_plain_role = is_role and set(label.name.lower().split()).isdisjoint(CLUES.introducers)
        if is_plain_role and label.opens_sentence:
            return True
        said = turn.text[label.end : label.end + _LONGEST_LABEL].lstrip()
        if self.turns_have_capitals and not said[:1].isupper():
            return False  # "I take these. Aspirin: two a day."
        is_named = is_capitalised(label.name) and not is_clause(label.name)
        is_placed = label.opens_sentence and not label.is_first
        return is_role or (is_named and is_placed and not label.name.isdigit())

    def _check_other_marks(self) -> None:
        """Refuse a label in mid-line that has a dash or brackets, which speech has too."""
        new_names: set[str] = set()
        for turn in self.turns:
            for position, form, opening in self._find_other_openings(turn):
                key, is_usual = key_of(opening.label), form is self.form
                is_stammer = opening.speech.casefold().startswith(key[:2].ljust(2))
                if key in ("i", "a") and (is_stammer or not is_usual):
                    continue
                is_role = is_usual and names_role(opening.label) and len(self.speakers) == 1
                if key in self.speakers or key in new_names or is_role:
                    turn.refuse(position, NAME_IN_LINE)
                if is_usual and is_capitalised(opening.label) and not is_clause(opening.label):
                    new_names.add(key)

    def _find_other_openings(self, turn: _TurnText) -> Iterator[tuple[int, LabelForm, Opening]]:
        """Find where a sentence begins as a turn could, with another mark than a colon."""
        starts = {gap.end() for gap in _SENTENCE_BREAK.finditer(turn.text)}
        forms = [SEMICOLON, DASH, BRACKETS]
        if self.form in (COLON, OWN_LINE, SPACE):
            starts = {start for start in starts if _OTHER_MARK.match(turn.text, start)}
        else:
            forms.append(self.form)
        if self.form in (DASH, BRACKETS):
            starts |= {name.start() for name in self.known_name.finditer(turn.text)}
        for start in sorted(starts):
            rest = turn.text[start : start + _LONGEST_LABEL]
            for form in dict.fromkeys(forms):
                opening = form.opening(rest)
                if opening and opening.speech[:1].isupper() and not is_tag(form, opening, rest):
                    yield start, form, opening

    def _split_interjections(
        self, turn: _TurnText, speaker: str, start: int, end: int
    ) -> Iterator[Passage]:
        """Cut one speaker's stretch of a turn around what others say in brackets."""
        first, said = turn.lines[0], ""
        for match in _ENCLOSED.finditer(turn.text, start, end):
            other, speech = self._read_bracket(turn, match)
            said += turn.text[start : match.start()]
            start = match.end()
            if other:
                yield first._replace(speaker=speaker, text=said)
                yield first._replace(speaker=other, text=speech)
                said = ""
            else:
                said += speech
        yield first._replace(speaker=speaker, text=said + turn.text[start:end])

    def _read_bracket(self, turn: _TurnText, match: re.Match[str]) -> tuple[str, str]:
        """Return who speaks in the brackets and what they say, or "" and the text to keep."""
        inside = match[0].strip("()[]{}<>/ ")
        may_be_speech = match[0][0] in "(/" and not match[0].startswith("((")
        parts = _INTERJECTION.fullmatch(inside)
        if parts is None:
            label, _, rest = inside.partition(" ")
            if key_of(label) in self.speakers and CLUES.listening.is_all_of(rest):
                return self.speakers[key_of(label)], rest
            if may_be_speech and len(self.speakers) > 1 and CLUES.listening.is_all_of(inside):
                turn.refuse(match.start(), _NAMELESS_INTERJECTION)
            return "", match[0]
        label, speech = drop_brackets(parts["label"]), parts["speech"].strip()
        is_label = bool(parts["colon"]) or len(label) > 1  # "(I - I think)" has none.
        if not is_label:
            return "", match[0]
        # "(Doctor: clears throat)" is a note, and "(Doctor: any cough at all)" is speech.
        telling = speech if len(speech.split()) <= _EVENT_WORDS else speech.split()[0]
        if is_event(f"{label} {telling}") and not is_conversational(speech):
            return "", f"[{inside}]"
        if key_of(label) in self.speakers:
            return self.speakers[key_of(label)], speech
        if is_heading(label) and parts["colon"]:
            return "", f"[{inside}]"
        if may_be_speech and (names_role(label) or (parts["colon"] and is_name(label))):
            turn.refuse(match.start(), _UNKNOWN_INTERJECTOR)
        return "", match[0]
