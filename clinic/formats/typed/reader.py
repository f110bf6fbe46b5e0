"""Turns as people and transcription programs type them: `D: What brings you in?`"""

from pathlib import Path
from typing import NoReturn

from clinic.core.account import Omissions
from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.document import Draft
from clinic.formats.tables.cells import text_sheets
from clinic.formats.tables.reader import table_of
from clinic.formats.text import read_text
from clinic.formats.typed.conventions import refuse_jefferson, refuse_salt, without_action
from clinic.formats.typed.cover import first_turn
from clinic.formats.typed.layout import layout_of, mostly
from clinic.formats.typed.lines import Line, lines_of
from clinic.formats.typed.stamps import LEADING_STAMP
from clinic.formats.typed.turns import read_turns
from clinic.formats.typed.wording import is_conversational

_NO_TURNS = "it has no turns; begin each with its speaker, as in `P: Hello`"
_FEWEST_SPOKEN_LINES = 3


def read(path: Path) -> Draft | dict[str, Draft]:
    text = read_text(path)
    # NVivo, ELAN and Excel save tables under this ending too.
    if table := table_of(text_sheets(text), only_plain=True):
        return table.drafts(Omissions())
    return parse(text)


def parse(text: str) -> Draft:
    lines = list(lines_of(text))
    return draft_of(lines, Omissions()) or refuse_unlabelled(lines)


def draft_of(lines: list[Line], omissions: Omissions) -> Draft | None:
    """None if the lines hold no turns."""
    refuse_salt(lines)
    layout = layout_of(without_action(lines, omissions))
    if layout is None or (first := first_turn(layout)) is None:
        return None
    refuse_jefferson(layout.lines[first:])
    passages = read_turns(layout, first, omissions)
    return Draft.of_passages(passages).accounted(layout.description, omissions)


def refuse_unlabelled(lines: list[Line]) -> NoReturn:
    """Speech without speakers is an error, while a read-me in a folder is merely passed over."""
    spoken = [line for line in lines if is_conversational(line.text)]
    is_timed = sum(bool(LEADING_STAMP.match(line.text)) for line in lines) >= _FEWEST_SPOKEN_LINES
    is_talk = len(spoken) >= _FEWEST_SPOKEN_LINES and mostly(
        is_conversational(line.text) for line in lines
    )
    if spoken and (is_timed or is_talk):
        raise InputError(f"{spoken[0].place}: {_NO_TURNS}")
    raise NotATranscriptError(_NO_TURNS)
