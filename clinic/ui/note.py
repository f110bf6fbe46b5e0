"""Review's Note tab: the paragraph for the notes, the clinician's comment, and the change."""

from collections.abc import Sequence

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.corrections.editor import MAX_COMMENT
from clinic.report.html import parts
from clinic.report.note import changes_html, paragraph
from clinic.screening.change import Change
from clinic.tasks.sections import Sections
from clinic.ui import editing
from clinic.ui.common import html
from clinic.workspace.recording import Recording


def show(
    recording: Recording, analysis: Analysis, sections: Sections, changes: Sequence[Change]
) -> None:
    html(parts.caption("For the notes", "The button in its corner copies it."))
    st.code(paragraph(analysis, sections, changes), language=None, wrap_lines=True)
    key = f"comment-{recording.id}-{hash(analysis.version.comment)}"
    with st.form(f"{key}-form", border=False):
        st.text_area("Your comment", analysis.version.comment, key=key, max_chars=MAX_COMMENT)
        st.form_submit_button(
            "Save the comment",
            on_click=editing.correct,
            args=(recording.id, recording.revision, lambda e: e.comment(st.session_state[key])),
        )
        if analysis.version.comment:
            st.caption("The comment is saved.")
    st.link_button("Open the note to print", f"report/{recording.id}", type="primary")
    if changes:
        html(parts.caption("Since the last visit") + changes_html(changes))
