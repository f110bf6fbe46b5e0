"""Takes each line of a typed transcript for what it is, or refuses it."""

import re
from typing import NoReturn

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.core.lexicon import ends_question
from clinic.formats.document import Passage
from clinic.formats.labels.inner_labels import NAME_IN_LINE, split_at_labels
from clinic.formats.labels.openings import COLON, TAB, Opening, key_of
from clinic.formats.limits import check_speakers
from clinic.formats.notes import without_notes
from clinic.formats.stamps import LEADING_STAMP, is_stamp
from clinic.formats.typed.layout import Layout
from clinic.formats.typed.lines import Line
from clinic.formats.typed.paragraphs import TypedTurn, check_paragraphs
from clinic.formats.typed.slips import find_bare_label, find_slipped_label, may_open_turn
from clinic.formats.wording import (
    drop_brackets,
    ends_sentence,
    ends_with_role,
    is_about_the_file,
    is_boilerplate,
    is_clause,
    is_conversational,
    is_field_value,
    is_heading,
    is_name,
    is_narration,
    is_note_label,
    is_section_title,
    names_role,
    sounds_spoken,
)

COVER = "lines above the first turn"
FOOTER = "lines below the last turn"
REMARKS = "headings and remarks between turns"

_RULE = re.compile(r"[-_=*~#—–. ]{3,}(?<!\.\.\.)")
_TIME_OR_DATE = re.compile(r"\d\d?:\d\d|\d\d?\.\d\d\.\d\d")
_NUMBER = re.compile(r"[\d.,]+")
_PUT_RIGHT = "give it a speaker as the other turns have, or put it in [square brackets]"
_MAY_BE_A_TURN = f"it may begin a new speaker's turn; {_PUT_RIGHT}"
_LACKS_MARK = "it begins with a speaker's name, but not as the other turns do"
_TITLE_WORDS = 8
_FEWEST_TO_RECUR = 6  # Turns, among which some speaker must have two.


def _refuse(line: Line, problem: str) -> NoReturn:
    raise InputError(f"{line.place}: {problem}")


def collect_turns(layout: Layout, first: int, omissions: Omissions) -> list[Passage]:
    """Read the turns from the line at index `first` on, and add what is left out to `omissions`."""
    return _TurnCollector(layout, omissions).read(first)


class _TurnCollector:
    def __init__(self, layout: Layout, omissions: Omissions) -> None:
        self.layout, self.omissions = layout, omissions
        self.turns: list[TypedTurn] = []
        self.keys = set(layout.speakers)
        """The keys of the speakers so far, and of those that are sure to come."""
        self.last_opening = layout.turn_lines[-1] if layout.turn_lines else 0
        self.aside = ""
        """Why the line above was left out, if it was."""

    def read(self, first: int) -> list[Passage]:
        check_speakers(len({drop_brackets(key) for key in self.keys}))
        for index, line in enumerate(self.layout.lines):
            if index >= first or self.turns:
                self._take(index, line)
            else:
                self._take_above(index, line)
        self._check_labels()
        check_paragraphs(self.turns, self.layout)
        return split_at_labels([turn.lines for turn in self.turns], self.layout.form)

    def _take_above(self, index: int, line: Line) -> None:
        """Take a line for the cover's, unless it is a first turn with a slip in its label."""
        is_field = self.layout.is_field(index)
        opening = find_slipped_label(line.text, self.keys)
        if opening and is_conversational(opening.speech):
            self._open(line, opening)
        elif self.layout.has_label_within(index) and sounds_spoken(line.text) and not is_field:
            _refuse(line, NAME_IN_LINE)
        elif ends_question(line.text) and not line.is_title and not is_field:
            _refuse(line, f"it is a question, but stands above the first turn; {_PUT_RIGHT}")
        elif not is_stamp(line.text) and not _RULE.fullmatch(line.text):
            self.omissions.add(COVER, line.place)

    def _take(self, index: int, line: Line) -> None:
        opening = self.layout.openings[index]
        if not self.turns and opening:
            self._open(line, opening)
        elif is_stamp(line.text) and not self._is_spoken_time(index):
            pass
        elif _RULE.fullmatch(line.text):
            self.aside = FOOTER if index > self.last_opening else ""
        elif is_boilerplate(line.text) and not self._is_said(index, line):
            self._leave_out(index, line)
        elif opening and self._is_label(index, line, opening):
            self._open(line, opening)
        elif opening and is_heading(opening.label) and not self._is_said(index, line):
            if self._may_be_speech(index) and not is_note_label(opening.label):
                _refuse(line, _MAY_BE_A_TURN)
            self._leave_out(index, line)
        elif not self._runs_on(index) and (other := find_slipped_label(line.text, self.keys)):
            self._open(line, other)
        else:
            self._take_unlabelled(index, line)

    def _may_be_speech(self, index: int) -> bool:
        """True if what follows a field's name, such as "Source:", could be a person's turn."""
        said = self.layout.first_speech(index)
        if is_conversational(said):
            return True
        is_asked = ends_question(self.turns[-1].last_said) and not self.aside
        is_between = index < self.last_opening and not is_field_value(said)
        return ends_sentence(said) and (is_asked or is_between)

    def _is_spoken_time(self, index: int) -> bool:
        """Tell whether a bare "10:30" is an answer, or the end of a wrapped sentence."""
        text = self.layout.lines[index].text
        if self.layout.has_stamp_lines and not self._is_all_of_turn(index):
            return False
        if not _TIME_OR_DATE.match(text) or not without_notes(text).strip():
            return False
        return not self.turns[-1].last_said or self._runs_on(index)

    def _is_all_of_turn(self, index: int) -> bool:
        """True for a time of day or a date that is all there is between two labels."""
        lines, below = self.layout.lines, index + 1
        is_last = below == len(lines) or self.layout.openings[below] or is_stamp(lines[below].text)
        is_first = self.turns[-1].is_empty
        return bool(is_first and is_last and _TIME_OR_DATE.fullmatch(lines[index].text))

    def _is_said(self, index: int, line: Line) -> bool:
        """True if a line that looks like paperwork stands where only speech can."""
        opening = self.layout.openings[index]
        if opening and key_of(opening.label) in self.keys:
            return True
        is_first = self.turns[-1].is_empty and not self.aside
        return is_first or (self._runs_on(index) and line.text[0].islower())

    def _runs_on(self, index: int) -> bool:
        """True if the line above broke off in mid-sentence for lack of room."""
        said = self.turns[-1].last_said
        if not self.aside and self.layout.is_in_brackets(index):
            return True
        if self.aside or not said or ends_sentence(said):
            return False
        return self.layout.is_wrapped(index)

    def _is_label(self, index: int, line: Line, opening: Opening) -> bool:
        """Decide whether what has a label's form is one. Refuse the line if that is unsure."""
        layout, label = self.layout, opening.label
        is_known = key_of(layout.speaker(label)) in self.keys
        runs_on = self._runs_on(index) and not opening.has_stamp
        if runs_on and label[0].islower() and layout.has_capitalised_labels:
            if is_known and layout.counts[key_of(label)] > 2:
                _refuse(line, "it may begin a turn or go on from the line above; retype its start")
            return False
        if layout.is_misspelt(label):
            _refuse(line, "its speaker's name is one letter off another's; correct it")
        if layout.is_wrapped_label(index, label):
            _refuse(line, NAME_IN_LINE)
        if is_known or names_role(label):
            return True
        if is_heading(label) or is_section_title(line.text):
            return False
        if is_clause(label):
            # "my wife:" may be a label, though "I told my wife:" is not.
            is_short_role = ends_with_role(label) and len(label.split()) <= 2
            recurs = layout.counts[key_of(label)] > 1
            if (is_short_role or recurs) and not runs_on:
                _refuse(line, _MAY_BE_A_TURN)
            return False
        if not is_name(label) and not opening.has_stamp and (runs_on or layout.form is not COLON):
            return False
        if not runs_on and self._opens_speech(index, line, opening):
            return True
        if runs_on or index < self.last_opening or is_conversational(line.text):
            _refuse(line, _MAY_BE_A_TURN)
        self.aside = FOOTER
        return False

    def _opens_speech(self, index: int, line: Line, opening: Opening) -> bool:
        """Tell whether speech follows a new name, and not a field's value."""
        said = self.layout.first_speech(index)
        if not (is_name(opening.label) or opening.has_stamp) or not said:
            return False
        if self.aside == FOOTER or (line.is_title and not opening.has_stamp):
            return is_conversational(said) and not line.is_title
        return sounds_spoken(said) or ends_sentence(said) or not self.layout.is_punctuated

    def _open(self, line: Line, opening: Opening) -> None:
        first, *cells = self.layout.speech(opening.speech).strip().split("\t")
        if cells and (self.layout.form is TAB or _NUMBER.fullmatch(first)):
            _refuse(line, "it has more cells than a name and speech; head the columns as a table's")
        speaker = self.layout.speaker(opening.label)
        self.keys.add(key_of(speaker))
        self.turns.append(TypedTurn(speaker, line.after_gap))
        self.aside = ""
        self._add(line, opening.speech)

    def _add(self, line: Line, text: str) -> None:
        self.turns[-1].add(self.layout.speech(text), line.place)

    def _leave_out(self, index: int, line: Line) -> None:
        opens_later = any(self.layout.openings[index + 1 : index + 3])
        is_footer = index > self.last_opening and not (opens_later and self.aside != FOOTER)
        self.aside = FOOTER if is_footer else REMARKS
        self.omissions.add(FOOTER if index > self.last_opening else REMARKS, line.place)

    def _take_unlabelled(self, index: int, line: Line) -> None:
        layout, turn = self.layout, self.turns[-1]
        text = line.text
        if layout.stamps_open and not self._runs_on(index) and turn.last_said:
            text = LEADING_STAMP.sub("", text)
        said = without_notes(layout.speech(text)).strip()
        is_in_note = turn.lines[-1].text.count("[") > turn.lines[-1].text.count("]")
        if self._runs_on(index) or is_in_note:
            # In mid-sentence a name is likely speech, unless it is a code or has a semicolon.
            label = find_bare_label(line.text, self.keys)
            if label.endswith(";") or len(label) == 1:
                _refuse(line, _LACKS_MARK)
            if len(layout.speakers) == 1 and not layout.is_punctuated:
                turn.begin_paragraph(line, may_be_wrapped=True)  # It may be the other's answer.
            self._add(line, text)
        elif not any(character.isalnum() for character in said):
            turn.add(text, line.place)  # A note, which is accounted for with those among the words.
        elif self.aside == FOOTER and not is_conversational(said):
            self.omissions.add(FOOTER, line.place)
        elif turn.is_empty and not self.aside:
            self._add(line, text)
        elif self._is_title(line) or (index > self.last_opening and is_about_the_file(said)):
            self._leave_out(index, line)
        else:
            self._check_goes_on(index, line, said)
            broke_off = layout.is_punctuated and not ends_sentence(turn.last_said)
            if turn.last_said and not (broke_off and said[0].islower()):
                turn.begin_paragraph(line, may_be_wrapped=layout.had_no_room(index))
            self.aside = ""
            self._add(line, text)

    def _is_title(self, line: Line) -> bool:
        if line.is_title or is_section_title(line.text):
            return True
        shouts = line.text.isupper() and not self.turns[-1].last_said.isupper()
        is_short = len(line.text.split()) <= _TITLE_WORDS and not ends_sentence(line.text)
        return shouts and is_short and not (sounds_spoken(line.text) or may_open_turn(line.text))

    def _check_goes_on(self, index: int, line: Line, said: str) -> None:
        """Refuse a new paragraph, unless it can be taken for more of the latest turn."""
        layout = self.layout
        if find_bare_label(line.text, self.keys):
            _refuse(line, _LACKS_MARK)
        if may_open_turn(line.text):
            _refuse(line, _MAY_BE_A_TURN)
        follows_field = bool(self.aside) and not is_boilerplate(layout.lines[index - 1].text)
        if follows_field or self.aside == FOOTER:
            _refuse(line, f"it follows a heading or remark, so has no speaker; {_PUT_RIGHT}")
        if is_conversational(said) or layout.is_wrapped(index):
            return
        if index > self.last_opening and line.after_gap and not sounds_spoken(said):
            is_speech = False  # A footer can say anything.
        elif layout.is_screenplay and line.after_gap:
            is_speech = False  # So can a screenplay's action.
        elif layout.is_punctuated:
            goes_on = said[0].islower() or not ends_sentence(self.turns[-1].last_said)
            is_unfinished = said.endswith(",") or layout.is_wrapped_below(index)
            is_speech = ends_sentence(said) or goes_on or is_unfinished
        else:
            is_speech = sounds_spoken(said) or said[0].islower() or not line.after_gap
        if not is_speech or is_about_the_file(said) or is_narration(said):
            _refuse(line, f"it may be speech, a heading or a remark; {_PUT_RIGHT}")

    def _check_labels(self) -> None:
        """Refuse a file whose labels hold something in place of a name, such as a counter."""
        speakers = {key_of(turn.speaker) for turn in self.turns}
        check_speakers(len(speakers))
        if len(speakers) == len(self.turns) >= _FEWEST_TO_RECUR:
            raise InputError(
                f"{self.turns[0].lines[0].place}: no two turns have the same speaker; "
                'begin each with a name alone, as in "P: Hello"'
            )
