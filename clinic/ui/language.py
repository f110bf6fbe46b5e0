"""The boxes and the question by which a user states the language of a visit."""

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.core.facts import Standing
from clinic.core.questions import OpenQuestion
from clinic.core.statements import Topic
from clinic.languages import all_languages
from clinic.pipeline.corrections.losses import forecast
from clinic.ui.common import go_to, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace import reruns
from clinic.workspace.recording import Recording


def choose(key: str, chosen: str = "", *, unstated: str = "", disabled: bool = False) -> str | None:
    """Ask for a language, and return its code. `unstated` labels the choice of giving none."""
    names = {"": unstated} if unstated else {}
    names |= {language.code: language.name for language in all_languages()}
    codes = list(names)
    index = codes.index(chosen) if chosen in names else 0
    code: str = st.selectbox(
        "Language", codes, index, names.__getitem__, key=key, disabled=disabled
    )
    return code or None


def show(recording: Recording, analysis: Analysis, place: str = "details") -> None:
    """Show a visit's language, and offer to analyse the visit again in another."""
    found = analysis.transcript.language.code
    is_stated = analysis.version.standing(Topic.LANGUAGE) is Standing.STATED
    with st.container(horizontal=True, vertical_alignment="bottom"):
        code = choose(f"language-{place}-{recording.id}-{found}", found) or found
        label = "Confirm the language" if code == found else "Analyse in this language"
        key = f"state-language-{place}-{recording.id}"
        if st.button(label, key, disabled=is_stated and code == found):
            with reporting_errors():
                reruns.state_language(workspace(), recording.id, code)
                go_to("worklist")
            st.rerun()
    if warning := forecast(analysis):
        st.caption(f"The visit is then analysed again. {warning}")


def ask(question: OpenQuestion, recording: Recording, analysis: Analysis) -> None:
    st.markdown(f"**{question}**")
    show(recording, analysis, "question")
