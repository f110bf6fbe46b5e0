"""Review's Note tab: the paragraph for the notes, the clinician's comment, and the note to file."""

from collections.abc import Sequence

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.exports import letter
from clinic.pipeline.corrections.editor import MAX_COMMENT
from clinic.report.changes import changes_html
from clinic.report.html import parts
from clinic.report.paragraph import paragraph
from clinic.screening.change import Change
from clinic.ui.common import attempt, component, file_name, html
from clinic.ui.server import workspace
from clinic.workspace.following import explain_lack_of_change
from clinic.workspace.recording import Recording
from clinic.workspace.worklist import Worklist

_comment_box = component("comment")


def with_typed_comment(key: str, analysis: Analysis) -> Analysis:
    """Give an analysis its recording's present comment, since typing doesn't run the page again."""
    recording = workspace().recording(key)
    if recording and recording.comment is not None:
        return analysis.with_comment(recording.comment)
    return analysis


def show(recording: Recording, analysis: Analysis, changes: Sequence[Change]) -> None:
    box = {
        "address": f"comment/{recording.id}",
        "comment": analysis.version.comment,
        "maxLength": MAX_COMMENT,
    }
    _comment_box(key=f"comment-{recording.id}", data=box)
    worklist = Worklist(workspace())
    seen = recording.id, worklist.progress(recording.id).results

    def write_letter() -> bytes:
        written = letter.write(with_typed_comment(recording.id, analysis), changes)
        worklist.mark_printed(*seen)
        return written

    # A browser doesn't tell whether paper came out, so taking the note either way counts.
    with st.container(horizontal=True):
        st.link_button(
            "Open the note to print",
            f"report/{recording.id}",
            key=f"note-link-{recording.id}",
            on_click=attempt,
            args=(worklist.mark_printed, *seen),
        )
        st.download_button(
            "Download as a Word letter",
            write_letter,
            file_name(recording.name) + letter.ENDING,
            key=f"letter-{recording.id}",
            on_click="ignore",
        )
    html(parts.caption("For the notes", "The button in its corner copies it."))
    st.code(paragraph(analysis, changes), language=None, wrap_lines=True)
    if changes and not analysis.in_doubt:
        html(parts.caption("Since the last visit") + changes_html(changes))
    elif reasons := explain_lack_of_change(workspace(), recording):
        html(parts.caption("Not compared with the last visit") + parts.bullets(reasons))
