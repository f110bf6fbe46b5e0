"""A table to type and paste into: the Python side of grid.js.

Streamlit's own editor knows a row by its place on the screen, so an edit goes to another row
whenever a save sorts or filters the table. Here every edit names its row by id.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from clinic.core.errors import ClinicError
from clinic.ui.common import component, sentence

_component = component("grid")
# A page's new run begins before the one that it interrupts has ended, and sees the same edits.
_saving = threading.Lock()


@dataclass(frozen=True)
class Column:
    """A column of the table."""

    name: str
    heading: str
    characters: int = 0
    """The least width of a column that can be typed in. With 0, it can only be read."""
    decimals: int | None = None
    """The decimal places of a column of numbers."""


@dataclass(frozen=True)
class EditableRow:
    """A row of the table, which edits name by its id."""

    id: str
    title: str
    """What messages and screen readers call the row."""
    cells: Mapping[str, object]
    problems: Mapping[str, str] = field(default_factory=dict)
    """A message for each cell that is to be marked as wrong, by its column's name."""


@dataclass(frozen=True)
class CellEdit:
    """The text that a user typed or pasted into one cell."""

    id: str
    row: str
    column: str
    seen: str
    """The text that the user saw in the cell before typing."""
    text: str


def show(
    key: str,
    columns: Sequence[Column],
    rows: Sequence[EditableRow],
    save: Callable[[CellEdit], None],
    view: str,
) -> None:
    """Show the table, and call `save` once for each edit, in the order in which they were made.

    If `save` raises a `ClinicError`, its message is shown with that row. While `view` stays the
    same, no row moves: a new one comes last, and one that has gone is struck through.
    """
    # Each handled edit's id, with the reason for which it was refused or else "".
    answers: dict[str, str] = st.session_state.setdefault(f"{key}-answers", {})

    def received() -> list[CellEdit]:
        return [CellEdit(**edit) for edit in st.session_state.get(key, {}).get("edits") or ()]

    def save_received() -> None:
        _save_new(received(), save, answers)

    answered = {edit.id: answers[edit.id] for edit in received() if edit.id in answers}
    data = {
        "columns": [vars(column) for column in columns],
        "rows": [
            vars(row) | {"cells": {column.name: row.cells.get(column.name) for column in columns}}
            for row in rows
        ],
        "view": view,
        "key": key,
        "answers": answered,
    }
    _component(key=key, data=data, on_edits_change=save_received)
    # The callback is missed if its run was interrupted, or if the app was restarted meanwhile.
    if any(edit.id not in answered for edit in received()):
        save_received()
        st.rerun()


def _save_new(
    edits: Sequence[CellEdit], save: Callable[[CellEdit], None], answers: dict[str, str]
) -> None:
    with _saving:
        for edit in edits:
            if edit.id in answers:
                continue
            try:
                save(edit)
                answers[edit.id] = ""
            except ClinicError as error:
                answers[edit.id] = sentence(error.for_app)
