"""The Cohort page's table, in which labels and patient codes can be changed."""

import json
from collections.abc import Sequence

import streamlit as st

from clinic.measures.row import Cells
from clinic.report.wording import feature_label
from clinic.sheets.visits import read_visit
from clinic.ui import grid
from clinic.ui.server import workspace

_SCREENS = {"reference_screen": "Screen", "word_finding_screen": "Word-finding"}
_COLUMNS = (
    grid.Column("recording", "Recording"),
    grid.Column("speaker", "Speaker"),
    grid.Column("role", "Role"),
    grid.Column("patient", "Patient code", characters=12),
    grid.Column("visit", "Visit"),
    grid.Column("label", "Label", characters=12),
    *(grid.Column(name, heading) for name, heading in _SCREENS.items()),
    grid.Column("words", "Words", decimals=0),
)
_IDENTITY = ("id", "speaker", "role")  # The cells that say whose row it is.
_LISTED = "cohort-listed"


def show(
    everyone: Sequence[Cells],
    matching: Sequence[Cells],
    from_sheet: Sequence[str],
    measures: Sequence[str],
    filters: str,
) -> None:
    """Show the speakers who match the page's filters, or have done so since those last changed.

    A row that was found by its label thus stays in the table when it is given another.
    """
    filters_before, listed = st.session_state.get(_LISTED, (filters, set()))
    if filters != filters_before:
        listed = set()
    listed = listed | {_row_id(row) for row in matching}
    st.session_state[_LISTED] = filters, listed

    own = [grid.Column(name, feature_label(name)) for name in from_sheet]
    numbers = [grid.Column(name, feature_label(name), decimals=2) for name in measures]
    rows = [_grid_row(row) for row in everyone if _row_id(row) in listed]
    grid.show("cohort-table", [*_COLUMNS, *own, *numbers], rows, _save, view=filters)


def _row_id(row: Cells) -> str:
    return json.dumps({name: row[name] for name in _IDENTITY})


def _grid_row(row: Cells) -> grid.EditableRow:
    screens = {name: str(row[name] or "").replace("_", " ") for name in _SCREENS}
    title = f"{row['recording']}, {row['speaker']}"
    return grid.EditableRow(_row_id(row), title, {**row, **screens})


def _save(edit: grid.CellEdit) -> None:
    seen = json.loads(edit.row) | {edit.column: edit.seen}
    if edit.column == "label":
        workspace().label_speakers([(seen, edit.text, "")])
    else:
        code = read_visit({"patient": edit.text}).patient
        workspace().change_details(seen["id"], seen, {"patient": code})
