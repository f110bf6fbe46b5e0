"""The boxes for a visit's details, which are text so that nothing typed is silently changed."""

from collections.abc import Iterable

import streamlit as st

from clinic.core.visit import Visit
from clinic.readers.visits import SEXES, read_visit
from clinic.ui.common import reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording

_LABELS = {
    "patient": "Patient code",
    "visit": "Visit date",
    "age": "Age",
    "sex": "Sex",
    "education": "Years of education",
    "examiner": "Examiner",
}
MAIN, FURTHER = tuple(_LABELS)[:2], tuple(_LABELS)[2:]


def boxes(names: Iterable[str], key: str, visit: Visit, suffix: str = "") -> None:
    """Two to a row. Each box's key is `key` and its name."""
    columns = st.columns(2)
    for number, name in enumerate(names):
        column, label, value = columns[number % 2], _LABELS[name] + suffix, visit.cells()[name]
        if name == "sex":
            choices = sorted(SEXES)
            column.selectbox(label, choices, choices.index(visit.sex), key=f"{key}-{name}")
        else:
            hint = "As in 2025-02-28" if name == "visit" else None
            text = "" if value is None else str(value)
            column.text_input(label, text, key=f"{key}-{name}", placeholder=hint)


def entered(key: str) -> Visit:
    """What the boxes hold. Raises `InputError` for a date that is none, say."""
    return read_visit({name: st.session_state[f"{key}-{name}"] for name in _LABELS})


def form(recording: Recording) -> None:
    """For changing a recording's details and label, whether or not it is analysed yet."""
    seen = recording.details.cells() | {"label": recording.label}
    key = f"details-{recording.id}-{hash(repr(seen))}"

    def save() -> None:
        with reporting_errors():
            label = st.session_state[f"{key}-label"].strip()
            workspace().change_details(recording.id, seen, entered(key).cells() | {"label": label})

    with st.form(key, border=False):
        boxes(MAIN + FURTHER, key, recording.details)
        hint = "The group to train a model on, such as case or control."
        st.text_input("Label", recording.label, key=f"{key}-label", help=hint)
        st.form_submit_button("Save", on_click=save)
