"""A recording on its way through the queue, with what can be done about it."""

import json

import streamlit as st

from clinic.report.html import tag
from clinic.report.transcript import marked_text
from clinic.ui.common import go_to, html, sentence
from clinic.ui.server import workspace
from clinic.workspace.store import Recording, State

_ACTIVE = (State.QUEUED, State.RUNNING)
BUSY = (State.RECORDING, *_ACTIVE)


def show(recording: Recording, *, preview: bool = True) -> None:
    with st.container(border=True, key=f"job-{recording.id}"):
        _entry(recording, preview)


def _entry(recording: Recording, preview: bool) -> None:
    status = {
        "recording": "Being recorded",
        "queued": "Waiting",
        "running": recording.stage,
        "done": "Ready",
        "cancelled": "Cancelled",
        "failed": f"Not analysed. {sentence(recording.error)}",
    }[recording.state]
    if recording.state == State.RUNNING and (left := recording.seconds_left):
        status += f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
    with st.container(horizontal=True, vertical_alignment="center"):
        html(tag("strong", recording.name) + tag("div", status, classes="quiet"))
        if recording.state == State.DONE:
            if st.button("Open", key=f"open-{recording.id}", type="primary"):
                go_to("review", id=recording.id)
        elif recording.state in _ACTIVE:
            if st.button("Cancel", key=f"cancel-{recording.id}"):
                workspace().update(recording.id, *_ACTIVE, state=State.CANCELLED, preview="[]")
                st.rerun()
        elif recording.state != State.RECORDING:
            if st.button("Try again", key=f"retry-{recording.id}"):
                workspace().update(recording.id, State.FAILED, State.CANCELLED, state=State.QUEUED)
                st.rerun()
            # With an earlier result and its corrections, deleting is left to the Review page.
            if not recording.revision and st.button("Delete", key=f"delete-{recording.id}"):
                workspace().delete(recording.id)
                st.rerun()
    if recording.state == State.RUNNING:
        st.progress(recording.done)
        if preview and (words := json.loads(recording.preview)):
            html(
                tag("p", "The latest words, before the speakers are told apart:", classes="quiet")
                + marked_text(words)
            )
