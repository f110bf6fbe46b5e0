"""Turns as people and transcription programs type them: `D: What brings you in?`"""

from pathlib import Path
from typing import NoReturn

from clinic.core.account import Omissions
from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.document import Draft, Passage
from clinic.formats.labels.openings import COLON
from clinic.formats.notations import refuse_jefferson, refuse_salt
from clinic.formats.stamps import LEADING_STAMP
from clinic.formats.tables.cells import cut_text_into_grids
from clinic.formats.tables.reader import find_speech_table
from clinic.formats.text import read_text
from clinic.formats.typed.cover import find_first_turn
from clinic.formats.typed.layout import find_layout
from clinic.formats.typed.lines import Line, split_lines
from clinic.formats.typed.screenplay import without_action
from clinic.formats.typed.turns import collect_turns
from clinic.formats.wording import ends_sentence, is_conversational, mostly, sounds_spoken

_NO_TURNS = (
    'it has no turns; begin each with its speaker, as in "P: Hello", or state that there is one '
    "speaker"
)
_FEWEST_SPOKEN_LINES = 3


def read_typed(path: Path) -> Draft | dict[str, Draft]:
    """Read a text file of typed turns, or the table that it holds."""
    text = read_text(path)
    lines = list(split_lines(text))  # This comes first, because it refuses a text that is too long.
    # NVivo, ELAN and Excel save tables under this ending too.
    if table := find_speech_table(cut_text_into_grids(text), only_plain=True):
        return table.read_drafts(Omissions())
    return read_typed_lines(lines, Omissions()) or refuse_unlabelled(lines)


def parse(text: str) -> Draft:
    """Read typed turns from a text."""
    lines = list(split_lines(text))
    return read_typed_lines(lines, Omissions()) or refuse_unlabelled(lines)


def parse_monologue(text: str) -> Draft | None:
    """Read a text as one person's speech, unless it has a table or a speaker's label."""
    lines = list(split_lines(text))
    if find_speech_table(cut_text_into_grids(text), only_plain=True):
        return None
    layout = find_layout(lines)
    has_label = layout and (layout.speakers or (layout.form is COLON and layout.openings[0]))
    is_list_of_fields = ":" in text and not (sounds_spoken(text) or ends_sentence(text))
    if has_label or is_list_of_fields:
        return None
    draft = Draft.of_passages(_as_passages(lines))
    return draft.with_account("one person's speech, without labels", Omissions())


def read_typed_lines(lines: list[Line], omissions: Omissions) -> Draft | None:
    """Read the turns in a file's lines. Return None if they hold none."""
    refuse_salt(_as_passages(lines))
    layout = find_layout(without_action(lines, omissions))
    if layout is None or (first := find_first_turn(layout)) is None:
        return None
    refuse_jefferson(_as_passages(layout.lines[first:]))
    passages = collect_turns(layout, first, omissions)
    return Draft.of_passages(passages).with_account(layout.description, omissions)


def refuse_unlabelled(lines: list[Line]) -> NoReturn:
    """Refuse lines that have no turns.

    Speech without speakers is an error, while a read-me in a folder is merely passed over.
    """
    spoken = [line for line in lines if is_conversational(line.text)]
    is_timed = sum(bool(LEADING_STAMP.match(line.text)) for line in lines) >= _FEWEST_SPOKEN_LINES
    is_talk = len(spoken) >= _FEWEST_SPOKEN_LINES and mostly(
        is_conversational(line.text) for line in lines
    )
    if spoken and (is_timed or is_talk):
        raise InputError(f"{spoken[0].place}: {_NO_TURNS}")
    raise NotATranscriptError(_NO_TURNS)


def _as_passages(lines: list[Line]) -> list[Passage]:
    return [Passage("", line.text, place=line.place) for line in lines]
