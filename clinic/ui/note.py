"""Review's Note tab: the paragraph for the notes, the clinician's comment, and the change."""

from collections.abc import Sequence

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.pipeline.corrections.editor import MAX_COMMENT
from clinic.report.html import parts
from clinic.report.note import changes_html, paragraph
from clinic.scoring.sections import Sections
from clinic.screening.change import Change
from clinic.ui.common import component, html
from clinic.workspace.recording import Recording

_comment_box = component("comment")


def show(
    recording: Recording, analysis: Analysis, sections: Sections, changes: Sequence[Change]
) -> None:
    html(parts.caption("For the notes", "The button in its corner copies it."))
    st.code(paragraph(analysis, sections, changes), language=None, wrap_lines=True)
    box = {
        "address": f"comment/{recording.id}",
        "comment": analysis.version.comment,
        "maxLength": MAX_COMMENT,
    }
    _comment_box(key=f"comment-{recording.id}", data=box)
    st.link_button("Open the note to print", f"report/{recording.id}", type="primary")
    if changes and not analysis.in_doubt:
        html(parts.caption("Since the last visit") + changes_html(changes))
