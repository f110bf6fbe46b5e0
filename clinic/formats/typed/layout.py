"""What holds throughout one typed transcript: how its turns open, who speaks, where times stand."""

import re
from collections import Counter
from functools import cached_property

from rapidfuzz.distance import OSA

from clinic.formats.labels.openings import (
    OWN_LINE,
    LabelForm,
    Opening,
    choose_form,
    find_openings,
    key_of,
    recurring_speakers,
    speaker_of,
)
from clinic.formats.notes import without_notes
from clinic.formats.stamps import LEADING_STAMP, TRAILING_STAMP, is_stamp
from clinic.formats.typed.lines import Line, with_whole_stamps, without_numbers
from clinic.formats.wording import (
    ends_sentence,
    is_capitalised,
    is_heading,
    is_name,
    mostly,
    names_role,
)

_WRAP_WIDTHS = range(30, 141)  # Characters, at which editors and e-mail programs break lines.
_NUMBERED_LABEL = re.compile(r"(?P<name>\D*[^\W\d_])[ ._(\[#-]{0,2}\d{1,5}[)\]]?")
_OPENS_BRACKET = re.compile(r"[(\[{][^][(){}]*+$")
_CLOSES_BRACKET = re.compile(r"[^][(){}]*+[])}]")
_LONGEST_CODE = 3  # Letters, as in "INV".
_LABEL_AFTER_SENTENCE = re.compile(
    r"(?:[.?!][\s/|*]++|[。？！]\s*+)(?=([^:：?!。？！]{1,80})[:：])"
)
_FULL_LINE = 0.8  # Of the width. Proportional type fills lines unevenly.
_SHORTEST_MISSPELT = 5  # Letters. Shorter labels differ by one without being slips.


def find_layout(lines: list[Line]) -> "Layout | None":
    """Find how a file's turns are laid out. Return None if no line has a speaker's label."""
    lines = with_whole_stamps(lines)
    bare, numbered = without_numbers(lines)
    if numbered and (form := choose_form([line.text for line in bare])):
        layout = Layout(bare, form, is_numbered=True)
        # A list in someone's speech has running numbers too, but they don't open turns.
        if mostly(bare[index].place in numbered for index in layout.turn_lines):
            return layout
    form = choose_form([line.text for line in lines])
    return Layout(lines, form) if form else None


class Layout:
    """A file's lines as one form of opening sees them. Lines are referred to by index."""

    def __init__(self, lines: list[Line], form: LabelForm, *, is_numbered: bool = False) -> None:
        self.lines, self.form, self.is_numbered = lines, form, is_numbered
        openings = find_openings(form, [line.text for line in lines])
        self.openings = _without_turn_numbers(
            [None if each and self.is_in_brackets(i) else each for i, each in enumerate(openings)]
        )
        if form is OWN_LINE:
            self._drop_short_answers()
        labels = [opening.label for opening in self.openings if opening]
        self.counts = Counter(map(key_of, labels))
        self.speakers = recurring_speakers(self.openings)
        """The keys of the labels that are beyond doubt."""

    def _drop_short_answers(self) -> None:
        """Tell one-word answers from names alone on a line, by what stands around them."""
        found = [(i, opening) for i, opening in enumerate(self.openings) if opening]
        speakers = recurring_speakers(self.openings)
        sure = [(i, o) for i, o in found if key_of(o.label) in speakers or o.has_stamp] or found
        timed = mostly(self.is_timed(i) for i, _ in sure)
        capitalised = mostly(is_capitalised(opening.label) for _, opening in sure)
        counts = Counter(key_of(opening.label) for _, opening in found)
        # Where an empty line comes before most names, a line without one goes on from the last.
        are_apart = mostly(self.lines[i].after_gap for i, _ in sure[1:])
        awaits_speech = False
        for index, opening in enumerate(self.openings):
            if opening and not (opening.has_stamp and key_of(opening.label) in speakers):
                key = key_of(opening.label)
                recurs = key in speakers and counts[key] > 1
                is_named = opening.has_stamp or is_name(opening.label)
                is_named |= recurs and is_capitalised(opening.label)
                is_odd = (timed and not self.is_timed(index)) or (capitalised and not is_named)
                is_joined = are_apart and index > 0 and not self.lines[index].after_gap
                is_odd |= is_joined and not recurs and not is_capitalised(opening.label)
                if is_odd or (
                    awaits_speech and (is_joined or not (recurs and names_role(opening.label)))
                ):
                    self.openings[index] = opening = None
            if opening:
                awaits_speech = key_of(opening.label) in speakers
            elif not is_stamp(self.lines[index].text):
                awaits_speech = False

    def is_in_brackets(self, index: int) -> bool:
        """True if the line closes a bracket that the line above left open."""
        line = self.lines[index]
        if index == 0 or line.after_gap or not _CLOSES_BRACKET.match(line.text):
            return False
        return _OPENS_BRACKET.search(self.lines[index - 1].text) is not None

    def is_field(self, index: int) -> bool:
        """True if the line is labelled as a cover's are, such as "Date:", and not by a speaker."""
        opening = self.openings[index] if index < len(self.lines) else None
        if opening is None:
            return False
        return is_heading(opening.label) and key_of(opening.label) not in self.speakers

    def is_timed(self, index: int) -> bool:
        """True if the line has a time beside its label, above it or below it."""
        opening, near = self.openings[index], self.lines[max(0, index - 1) : index + 2]
        return bool(opening and opening.has_stamp) or any(is_stamp(line.text) for line in near)

    @property
    def description(self) -> str:
        parts = [self.form.description]
        if self.is_numbered:
            parts.append("numbered")
        if self.has_stamp_lines or self.stamps_open or self.stamps_lead or self.stamps_trail:
            parts.append("with time stamps")
        return ", ".join(parts)

    @cached_property
    def turn_lines(self) -> list[int]:
        """The lines that most likely open turns, from which the file's habits are learnt."""
        found = [(i, opening.label) for i, opening in enumerate(self.openings) if opening]
        sure = [i for i, label in found if key_of(label) in self.speakers]
        return sure or [i for i, label in found if is_name(label)]

    @cached_property
    def _turn_openings(self) -> list[Opening]:
        return [opening for i in self.turn_lines if (opening := self.openings[i])]

    @cached_property
    def _last_lines(self) -> list[str]:
        """How each turn ends."""
        ends = [*self.turn_lines[1:], len(self.lines)]
        last_lines = []
        for start, end in zip(self.turn_lines, ends, strict=False):
            texts = (self.lines[i].text for i in reversed(range(start, end)))
            last_lines.append(next((text for text in texts if not is_stamp(text)), ""))
        return last_lines

    @cached_property
    def has_stamp_lines(self) -> bool:
        """True if times have lines of their own. One such line alone could be an answer."""
        return sum(is_stamp(line.text) for line in self.lines) > 1

    @cached_property
    def stamps_open(self) -> bool:
        """True if times stand beside the labels."""
        return mostly(opening.has_stamp for opening in self._turn_openings)

    @cached_property
    def stamps_lead(self) -> bool:
        """True if times stand before the speech."""
        return len(self.turn_lines) > 1 and mostly(
            LEADING_STAMP.match(self._raw_speech(index)) for index in self.turn_lines
        )

    @cached_property
    def stamps_trail(self) -> bool:
        """True if times stand after the speech."""
        return len(self.turn_lines) > 1 and mostly(map(TRAILING_STAMP.search, self._last_lines))

    @cached_property
    def is_punctuated(self) -> bool:
        """True if turns end as sentences do. Then any other line was cut off or is no speech."""
        return mostly(
            ends_sentence(without_notes(self.speech(t)).strip()) for t in self._last_lines
        )

    @cached_property
    def is_screenplay(self) -> bool:
        """True if names stand alone, in capitals and without times, above their speech."""
        if self.form is not OWN_LINE or self.stamps_open or self.has_stamp_lines:
            return False
        labels = [opening.label for opening in self._turn_openings]
        return all(map(str.isupper, labels)) and any(len(label) > _LONGEST_CODE for label in labels)

    @cached_property
    def has_capitalised_labels(self) -> bool:
        return mostly(not opening.label[0].islower() for opening in self._turn_openings)

    @cached_property
    def _width(self) -> int:
        lengths = sorted(len(line.text) for line in self.lines)
        return lengths[len(lengths) * 9 // 10]

    def is_wrapped(self, index: int) -> bool:
        """True if the line above is so full that this one's first word had no room on it."""
        line, above = self.lines[index], self.lines[index - 1]
        if line.after_gap or self._width not in _WRAP_WIDTHS:
            return False
        return len(above.text) + len(line.text.split()[0]) >= _FULL_LINE * self._width

    def had_no_room(self, index: int) -> bool:
        """Tell whether a line was surely wrapped, even if a sentence ends on the line above."""
        needed = len(self.lines[index - 1].text) + 1 + len(self.lines[index].text.split()[0])
        return self.is_wrapped(index) and 0 < self._wrap_width < needed

    @cached_property
    def _wrap_width(self) -> int:
        """The length of a full line, or 0 if no line was wrapped in mid-sentence."""
        wrapped = (line.text for i, line in enumerate(self.lines) if self.is_wrapped_below(i))
        broken = (text for text in wrapped if not ends_sentence(without_notes(text).strip()))
        limit = max(map(len, broken), default=0) / _FULL_LINE
        return max((len(line.text) for line in self.lines if len(line.text) <= limit), default=0)

    def is_wrapped_below(self, index: int) -> bool:
        """True if the line's speech goes on in the next for lack of room."""
        below = index + 1
        return below < len(self.lines) and self.is_wrapped(below) and not self.openings[below]

    def speech(self, text: str) -> str:
        """Return the text without a time at the place where this file has its times."""
        if self.stamps_lead:
            text = LEADING_STAMP.sub("", text)
        return TRAILING_STAMP.sub("", text) if self.stamps_trail else text

    def _raw_speech(self, index: int) -> str:
        """Return what follows a label, on its line or else on the next."""
        if (opening := self.openings[index]) and opening.speech:
            return opening.speech
        for below in range(index + 1, min(index + 4, len(self.lines))):
            if (other := self.openings[below]) and not other.speech:
                break
            if other and (key_of(other.label) in self.speakers or is_heading(other.label)):
                break
            if not is_stamp(self.lines[below].text):
                return self.lines[below].text
        return ""

    def first_speech(self, index: int) -> str:
        """Return the first line of what is said after the label at `index`, without notes."""
        return without_notes(self.speech(self._raw_speech(index))).strip()

    def speaker(self, label: str) -> str:
        """Say who a label stands for: "Patient (laughing)" is "Patient" if the file has one."""
        return speaker_of(label, self.counts)

    def is_wrapped_label(self, index: int, label: str) -> bool:
        """True if wrapping cut a known label in two, or joined one to the end of another's turn."""
        if index == 0 or not self.is_wrapped(index):
            return False
        last_word = self.lines[index - 1].text.split()[-1].strip("*_[(/")
        if key_of(f"{last_word} {label}") in self.speakers:
            return True
        words = key_of(label).replace("*", "").split()
        endings = (" ".join(words[start:]) for start in range(1, len(words)))
        is_rare = self.counts[key_of(label)] == 1
        goes_on = last_word.endswith(":") or self.had_no_room(index)
        return is_rare and goes_on and any(each in self.counts for each in endings)

    def has_label_within(self, index: int) -> bool:
        """True if another line's label and its colon follow a sentence's end in this line."""
        labels = _LABEL_AFTER_SENTENCE.findall(self.lines[index].text)
        return any(key_of(label) in self.counts for label in labels)

    def is_misspelt(self, label: str) -> bool:
        """True for a rare "Pateint" beside a common "Patient"."""
        key = key_of(label)
        if names_role(label) or not key.isalpha() or len(key) < _SHORTEST_MISSPELT:
            return False
        return any(
            names_role(other) and self.counts[other] > self.counts[key]
            for other in self.speakers
            if OSA.distance(key, other, score_cutoff=1) == 1
        )


def _without_turn_numbers(openings: list[Opening | None]) -> list[Opening | None]:
    """Remove the numbers from labels such as Q1, A1, Q2, A2, which count turns and not people."""
    labels = [opening.label for opening in openings if opening]
    numbered = [match for label in labels if (match := _NUMBERED_LABEL.fullmatch(label))]
    names = {match["name"] for match in numbered}
    are_distinct = len({match[0] for match in numbered}) == len(numbered)
    if not (are_distinct and 2 <= len(names) <= len(numbered) / 2):
        return openings
    bare = {match[0]: match["name"] for match in numbered}
    return [each and each._replace(label=bare.get(each.label, each.label)) for each in openings]
