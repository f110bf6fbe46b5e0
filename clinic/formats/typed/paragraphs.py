"""Whether a paragraph without a label is more of the turn above it, or has lost its label."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, NoReturn

from clinic.core.errors import InputError
from clinic.core.lexicon import ends_question
from clinic.formats.document import Passage
from clinic.formats.labels.openings import OWN_LINE, key_of
from clinic.formats.notes import without_notes
from clinic.formats.speech_clues import CLUES, LAYOUT_LANGUAGE
from clinic.formats.typed.layout import Layout
from clinic.formats.typed.lines import Line
from clinic.formats.wording import mostly

_LONG_PARAGRAPH_WORDS = 20  # A typist has reason to break speech into paragraphs of this length.
_LIST_ITEM_WORDS, _FEWEST_LIST_ITEMS = 3, 3


class Paragraph(NamedTuple):
    """An unlabelled line that does not finish the sentence above it."""

    line: int
    """The index of its first line, among those of its turn."""
    follows_question: bool
    after_gap: bool
    may_be_wrapped: bool
    """Its first word had no room on the line above."""


@dataclass
class TypedTurn:
    """A label, and the lines up to the next label."""

    speaker: str
    after_gap: bool
    lines: list[Passage] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    last_said: str = ""
    """The latest of the lines that has words, without its notes."""

    @property
    def is_empty(self) -> bool:
        return not any(line.text for line in self.lines)

    def add(self, text: str, place: str) -> None:
        self.lines.append(Passage(self.speaker, text, place=place))
        self.last_said = without_notes(text).strip() or self.last_said

    def begin_paragraph(self, line: Line, *, may_be_wrapped: bool) -> None:
        is_answer = ends_question(self.last_said)
        self.paragraphs.append(
            Paragraph(len(self.lines), is_answer, line.after_gap, may_be_wrapped)
        )

    @property
    def sure_paragraphs(self) -> list[Paragraph]:
        """The paragraphs that the typist began on purpose."""
        return [paragraph for paragraph in self.paragraphs if not paragraph.may_be_wrapped]

    def paragraph_lengths(self) -> list[int]:
        """Count the words of the labelled paragraph and of each further one."""
        edges = [0, *(paragraph.line for paragraph in self.sure_paragraphs), len(self.lines)]
        counts = [len(LAYOUT_LANGUAGE.tokens(line.text)) for line in self.lines]
        return [sum(counts[start:end]) for start, end in pairwise(edges)]


def check_paragraphs(turns: Sequence[TypedTurn], layout: Layout) -> None:
    """Refuse the first unlabelled paragraph that may be another speaker's."""
    turns = [turn for turn in turns if not turn.is_empty]
    speakers = len({key_of(turn.speaker) for turn in turns})
    hands_over = [key_of(a.speaker) != key_of(b.speaker) for a, b in pairwise(turns)]

    # Where labels mark changes of speaker, the same label again shows that someone spoke between.
    resumed = [turn for turn, changes in zip(turns, hands_over, strict=False) if not changes]
    is_monologue = speakers == 1 and layout.is_punctuated
    if mostly(turn.sure_paragraphs if is_monologue else turn.paragraphs for turn in resumed):
        turn = next(turn for turn in resumed if turn.paragraphs)
        _refuse(turn, turn.paragraphs[0], "stands between two turns of the same one")

    # Turns that end in another's label show how many paragraphs this typist gives a turn.
    usual = [
        len(turn.sure_paragraphs)
        for turn, changes in zip(turns, hands_over, strict=False)
        if changes and turn.sure_paragraphs
    ]
    is_timed = speakers > 1 and mostly(map(layout.is_timed, layout.turn_lines))
    if is_timed and (layout.form is OWN_LINE or len(usual) > 1):
        return  # Teams and Otter label every change of speaker, and break turns anywhere.

    gaps_part_turns = speakers > 1 and all(turn.after_gap for turn in turns[1:])
    most_for_last_turn = max(usual) + 1 if usual else 0
    for turn, changes in zip(turns, [*hands_over, False], strict=False):
        loose = [each for each in turn.sure_paragraphs if each.after_gap or not gaps_part_turns]
        if not loose:
            continue
        later = [each for each in turn.paragraphs if each.line >= loose[0].line]
        answer = next((each for each in later if each.follows_question), None)
        # Between two who take turns, a single paragraph can't be the other's.
        if answer and not (changes and speakers == 2 and len(turn.paragraphs) == 1):
            _refuse(turn, answer, "may be the answer to the question above it")
        is_enclosed = changes and len(loose) == 1
        is_usual = len(usual) > 1 if changes else len(loose) <= most_for_last_turn
        if not (
            is_enclosed or _is_narrative(turn, is_alone=speakers == 1) or is_usual or _is_list(turn)
        ):
            _refuse(turn, loose[0], "nothing shows that the same one goes on")


def _is_narrative(turn: TypedTurn, *, is_alone: bool) -> bool:
    """True for long paragraphs, unless the only label may be on an examiner's instruction."""
    labelled = " ".join(line.text for line in turn.lines[: turn.sure_paragraphs[0].line])
    if is_alone and CLUES.addressing.is_in(labelled):
        return False
    return min(turn.paragraph_lengths()) >= _LONG_PARAGRAPH_WORDS


def _is_list(turn: TypedTurn) -> bool:
    """True for answers such as animals' names, typed one below the other."""
    lengths = turn.paragraph_lengths()
    return len(lengths) >= _FEWEST_LIST_ITEMS and max(lengths) <= _LIST_ITEM_WORDS


def _refuse(turn: TypedTurn, paragraph: Paragraph, cause: str) -> NoReturn:
    raise InputError(
        f"{turn.lines[paragraph.line].place}: it has no speaker, and {cause}; "
        'begin each paragraph with its speaker, as in "P: Hello"'
    )
