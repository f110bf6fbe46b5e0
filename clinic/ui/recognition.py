"""The worklist's settings for recordings: the recogniser, and the clinic's own words."""

import streamlit as st

from clinic.ui.common import attempt, show_refusal
from clinic.ui.server import workspace
from clinic.workspace.recognition import (
    RecognitionSettings,
    load_settings,
    previous_settings,
    save_settings,
)

_PARAKEET, _WHISPER = "Parakeet", "Whisper"
_FORM = "recognition"


def show() -> None:
    """Show the settings, with a button to save them and one to undo the last change."""
    seen = load_settings(workspace())
    # Other settings get other widgets, which then show them.
    key = f"recognition-{hash(seen)}"
    with st.expander("Your clinic's words, and the recogniser"):
        with st.form(_FORM, border=False):
            st.text_area(
                "Drugs, names and other words to listen for, one on each line",
                "\n".join(seen.words),
                key=f"{key}-words",
                help="Leave out the answers to a naming test, or a wrong try may pass as right.",
            )
            st.radio(
                "Recogniser",
                (_PARAKEET, _WHISPER),
                int(seen.uses_whisper),
                key=f"{key}-recogniser",
                captions=("Faster, and makes fewer errors.", "Does not use your words."),
            )
            st.caption(
                "These apply to recordings that are analysed from now on. Keep to one recogniser "
                "for all of a patient's visits."
            )
            st.form_submit_button("Save settings", on_click=_save_form, args=(seen, key))
        show_refusal(_FORM)
        if previous := previous_settings(workspace()):
            st.button("Undo the last change", f"{key}-undo", on_click=_save, args=(seen, previous))


def _save_form(seen: RecognitionSettings, key: str) -> None:
    lines = (line.strip() for line in st.session_state[f"{key}-words"].splitlines())
    uses_whisper = st.session_state[f"{key}-recogniser"] == _WHISPER
    _save(seen, RecognitionSettings(uses_whisper, tuple(filter(None, lines))))


def _save(seen: RecognitionSettings, wanted: RecognitionSettings) -> None:
    attempt(save_settings, workspace(), seen, wanted, done="The settings are saved.", form=_FORM)
