"""Tables with a column for each speaker, which are turned into a row for each turn."""

import re
from collections.abc import Iterable, Iterator, Sequence

from clinic.core.lexicon import ends_question
from clinic.formats.tables.cells import GridRow, column_key
from clinic.formats.tables.columns import CONVERSATIONAL_SHARE, has_kind
from clinic.formats.wording import (
    ends_sentence,
    is_capitalised,
    is_clause,
    is_conversational,
    is_field_value,
    mostly,
    names_role,
    sounds_spoken,
)

_NAME = re.compile(r"[^\t;|:?]{1,80}:?")  # A row that was cut at the wrong separator has none.
_TIMES = ("start", "end", "length", "time")
# These head a side of an interview, though beside a speaker's column they mean something else.
_SIDES = ("question", "response")


def find_speaker_columns(header: GridRow, below: Sequence[GridRow]) -> list[int]:
    """Find the columns that each hold one speaker's turns. Empty unless there are two or more."""
    keys = [column_key(cell) for cell in header.cells]
    cells = {
        column: [
            row.cells[column] for row in below if column < len(row.cells) and row.cells[column]
        ]
        for column in range(len(keys))
    }
    if any(has_kind(key, "speaker", "word", "text") for key in keys if key not in _SIDES):
        return []
    named = [column for column, name in enumerate(header.cells) if _may_name_speaker(name)]
    spoken = [column for column in named if _holds_speech(cells[column])]
    talking = [column for column in spoken if _is_talk(cells[column])]
    roles = [column for column in spoken if names_role(header.cells[column])]
    # Beside two who are plainly speakers, a column of other sentences is someone's observations.
    found = sorted({*talking, *roles})
    if len(found) < 2:
        found = [column for column in spoken if mostly(map(_is_sentence, cells[column]))]
    return found if talking and len(found) > 1 else []


def _may_name_speaker(heading: str) -> bool:
    key = column_key(heading)
    if not _NAME.fullmatch(heading) or not any(map(str.isalpha, heading)):
        return False
    if key in (*_SIDES, "answer") or (names_role(heading) and not has_kind(key, "remark")):
        return True
    if has_kind(key, *_TIMES, "remark") or ends_sentence(heading):
        return False
    return is_capitalised(heading) and not is_clause(heading)


def _is_sentence(cell: str) -> bool:
    return sounds_spoken(cell) or ends_sentence(cell)


def _holds_speech(cells: Sequence[str]) -> bool:
    """Tell whether a column holds more than names, codes or numbers."""
    return bool(cells) and not mostly(map(_is_name_or_code, cells))


def _is_name_or_code(cell: str) -> bool:
    if _is_sentence(cell):
        return False
    return is_field_value(cell) or is_capitalised(cell) or (names_role(cell) and " " not in cell)


def _is_talk(cells: Sequence[str]) -> bool:
    return sum(map(is_conversational, cells)) >= CONVERSATIONAL_SHARE * len(cells)


def stack_turns(
    header: GridRow, rows: Iterable[GridRow], columns: Sequence[int]
) -> tuple[list[str], list[GridRow]]:
    """Give each filled cell of these columns a row, with a `speaker` and a `text` at its end.

    Returns the new headings and rows. All other columns keep their places.
    """
    rows = list(rows)
    headings = ["" if n in columns else column_key(cell) for n, cell in enumerate(header.cells)]
    unused = set(columns)
    if any(sum(bool(row.cells[column]) for column in columns) > 1 for row in rows):
        # A row is an exchange. Its times are neither speaker's, and whoever asks comes first.
        for column, heading in enumerate(headings):
            is_counter = len({row.cells[column] for row in rows}) == len(rows)
            if has_kind(heading, *_TIMES) or (
                is_counter and not has_kind(heading, "recording", "remark")
            ):
                headings[column] = "notes"
        if rows[0].cells[columns[0]]:
            asker = max(columns, key=lambda n: sum(ends_question(row.cells[n]) for row in rows))
            if ends_question(rows[0].cells[asker]):
                columns = sorted(columns, key=lambda column: column != asker)

    def turns(row: GridRow) -> Iterator[GridRow]:
        others = ["" if n in unused else cell for n, cell in enumerate(row.cells)]
        said = [(header.cells[n], row.cells[n]) for n in columns if row.cells[n]]
        for speaker, text in said or [("", "")]:
            yield GridRow(row.number, [*others, speaker, text])

    return [*headings, "speaker", "text"], [turn for row in rows for turn in turns(row)]
