"""The Cohort page's table, in which labels and patient codes can be changed."""

from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from clinic.report.wording import feature_label
from clinic.screening.features import Row, text_of
from clinic.screening.label_sheet import label_key
from clinic.ui.common import reporting_errors
from clinic.ui.server import workspace

_COLUMNS = {
    "recording": "Recording",
    "speaker": "Speaker",
    "role": "Role",
    "patient": "Patient code",
    "visit": "Visit",
    "label": "Label",
    "reference_screen": "Screen",
    "words": "Words",
}
_EDITABLE = ("patient", "label")
_DATE_PIXELS = 100  # A column keeps the width that it had before its dates were attached.
_SAVED, _RESETS = "cohort-saved", "cohort-resets"

Cells = Mapping[tuple[int, str], str]
"""Texts by their rows' numbers and their columns."""


def show(rows: Sequence[Row], measures: Sequence[str]) -> None:
    """The table keeps its key while it can, since a new one loses its order, scroll and focus."""
    # An edit names its row by number, so the key holds which rows the user saw.
    seen = hash((*((row["id"], row["speaker"], row["role"]) for row in rows), *measures))
    of_table, saved = st.session_state.get(_SAVED, (seen, {}))
    # The table goes on showing what was typed, even if that was refused or has since changed.
    if of_table != seen or not _are_stored(saved, rows):
        st.session_state[_RESETS] = st.session_state.get(_RESETS, 0) + 1
        saved = {}
    st.session_state[_SAVED] = seen, saved
    key = f"cohort-table-{seen}-{st.session_state.get(_RESETS, 0)}"

    headings = _COLUMNS | {name: feature_label(name) for name in measures}
    frame = pd.DataFrame([{column: row.get(column) for column in headings} for row in rows])
    numbers = {n: st.column_config.NumberColumn(headings[n], format="%.2f") for n in measures}
    dates = {"visit": st.column_config.TextColumn(headings["visit"], width=_DATE_PIXELS)}
    st.data_editor(
        frame.replace({"reference_screen": {"not_assessed": "not assessed"}}),
        key=key,
        on_change=_save,
        args=(key, seen, rows),
        hide_index=True,
        column_config=headings | numbers | dates,
        disabled=[column for column in headings if column not in _EDITABLE],
    )


def _are_stored(cells: Cells, rows: Sequence[Row]) -> bool:
    stored = {(index, column): text_of(rows[index], column) for index, column in cells}
    return all(label_key(text) == label_key(stored[cell]) for cell, text in cells.items())


def _save(key: str, seen: int, rows: Sequence[Row]) -> None:
    """The table reports all its edits each time, so only the new ones are saved."""
    edited = st.session_state[key]["edited_rows"].items()
    typed = {(index, c): (text or "").strip() for index, own in edited for c, text in own.items()}
    for (index, column), text in typed.items() - st.session_state[_SAVED][1].items():
        with reporting_errors():
            if column == "label":
                workspace().label_speakers([(rows[index], text, "")])
            else:
                workspace().change_details(str(rows[index]["id"]), rows[index], {column: text})
    st.session_state[_SAVED] = seen, typed
