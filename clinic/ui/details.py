"""The boxes for a visit's details, which are text so that nothing typed is silently changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clinic.core.errors import InputError
from clinic.sheets.dates import ANY_ORDER
from clinic.sheets.values import SEXES
from clinic.sheets.visits import read_visit
from clinic.ui.common import refusal, reporting_errors, sentence
from clinic.ui.server import workspace
from clinic.workspace.recording import ConflictError, Recording

LABELS = {
    "patient": "Patient code",
    "visit": "Visit date",
    "age": "Age",
    "sex": "Sex",
    "education": "Years of education",
    "examiner": "Examiner",
}


@dataclass(frozen=True)
class _Refusal:
    """What the last press of a recording's Save button could not save."""

    message: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)


def show_box(place: DeltaGenerator, name: str, text: str, key: str, suffix: str = "") -> None:
    """Draw the box for one of the details, which holds `text` until the user changes it."""
    label = LABELS[name] + suffix
    if name == "sex":
        choices = sorted(SEXES)
        place.selectbox(label, choices, choices.index(text) if text in choices else 0, key=key)
    else:
        hint = "As in 2025-02-28" if name == "visit" else None
        place.text_input(label, text, key=key, placeholder=hint)


def find_problems(
    texts: Mapping[str, str], date_orders: Sequence[str] = ANY_ORDER
) -> dict[str, str]:
    """Return a message for each of the details in `texts` that can't be read, by its name."""
    messages = {}
    for name in LABELS:
        try:
            read_visit({name: texts.get(name)}, date_orders)
        except InputError as error:
            messages[name] = sentence(error.for_app)
    return messages


def form(recording: Recording) -> None:
    """Draw the form for a recording's details and label, whether or not it is analysed yet."""
    seen = recording.details.cells() | {"label": recording.label}
    stored = {name: "" if value is None else str(value) for name, value in seen.items()}
    # A box keeps its key, and what is typed in it, until its own stored value changes.
    keys = {name: f"details-{recording.id}-{name}-{hash(text)}" for name, text in stored.items()}
    texts = stored | dict(_refusal(recording).texts)

    with st.form(f"details-{recording.id}", border=False):
        columns = st.columns(2)
        for number, name in enumerate(LABELS):
            show_box(columns[number % 2], name, texts[name], keys[name])
        hint = "The group to train a model on, such as case or control."
        st.text_input("Label", texts["label"], key=keys["label"], help=hint)
        # Always one element, so that Save keeps its place and its focus.
        with st.container():
            show_refusal(recording)
        st.form_submit_button("Save", on_click=_save, args=(recording, seen, keys))


def show_refusal(recording: Recording) -> None:
    """Say what could not be saved of this recording's details, until it has been put right."""
    if message := _refusal(recording).message:
        refusal(message)


def _refusals() -> dict[str, _Refusal]:
    by_recording: dict[str, _Refusal] = st.session_state.setdefault("refused-details", {})
    return by_recording


def _refusal(recording: Recording) -> _Refusal:
    return _refusals().get(recording.id, _Refusal())


def _save(recording: Recording, seen: Mapping[str, object], keys: Mapping[str, str]) -> None:
    """Save every box that can be read. The others keep what was typed, and get a message."""
    texts = {name: st.session_state[key] for name, key in keys.items()}
    wrong = find_problems(texts)
    cells = read_visit({name: texts[name] for name in LABELS if name not in wrong}).cells()
    wanted = {name: value for name, value in cells.items() if name not in wrong}
    wanted["label"] = texts["label"].strip()

    refused = _Refusal()
    if wrong:
        message = " ".join([*wrong.values(), "Everything else was saved."])
        refused = _Refusal(message, {name: texts[name] for name in wrong})
    # A recording that was deleted meanwhile has no card, so that message goes to the page.
    with reporting_errors():
        try:
            workspace().change_details(recording.id, seen, wanted)
        except ConflictError as error:
            refused = _Refusal(sentence(error.for_app))
        _refusals()[recording.id] = refused
