"""The card of a recording on the worklist, with its state and its buttons."""

import json
from dataclasses import replace
from pathlib import Path

import streamlit as st

from clinic.core.plurals import counted
from clinic.formats.dispatch import ENDINGS
from clinic.report.html import parts
from clinic.report.transcript import ShownItem
from clinic.ui import details
from clinic.ui.common import attempt, go_to, html, remember, reporting_errors, sentence
from clinic.ui.reruns import show_stopped
from clinic.ui.server import workspace
from clinic.ui.steps import NOTE_TO_PRINT, list_work_left
from clinic.workspace import reruns
from clinic.workspace.bin import Bin
from clinic.workspace.progress import Progress
from clinic.workspace.recording import Recording, State

_ACTIVE = (State.QUEUED, State.RUNNING)
BUSY = (State.RECORDING, *_ACTIVE)


def show(recording: Recording, progress: Progress | None = None, *, preview: bool = True) -> None:
    """Draw the recording's card. With `preview`, a running job shows its latest words."""
    with st.container(border=True, key=f"job-{recording.id}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if progress and progress.is_open and recording.state == State.DONE:
                badges = parts.badges(list_work_left(progress), NOTE_TO_PRINT)
                html(parts.caption(recording.title) + badges)
            else:
                html(parts.caption(_title(recording), _status(recording, progress)))
            if recording.state != State.RECORDING:
                with st.popover("Details", key=_details_key(recording.id), on_change="rerun"):
                    if is_details_open(recording.id):
                        details.form(recording)
                _show_buttons(recording)
        if not is_details_open(recording.id):  # While Details is open, it has the message.
            details.show_refusal(recording)
        show_stopped(recording)
        if recording.state == State.RUNNING:
            st.progress(recording.done)
            if preview and (words := json.loads(recording.preview)):
                note = "The latest words, before the speakers are told apart:"
                pieces = [ShownItem(text, classes) for text, classes in words]
                html(parts.remark(note) + parts.marked_text(pieces))


def _details_key(key: str) -> str:
    return f"job-details-{key}"


def is_details_open(key: str) -> bool:
    """Tell whether the Details form is open on the card of the recording with this id."""
    return bool(st.session_state.get(_details_key(key)))


def _error_names_a_file(recording: Recording) -> bool:
    """Tell whether the error begins with a file's name, as it does if the visit has several."""
    return Path(recording.error.partition(": ")[0]).suffix.lower() in ENDINGS


def _title(recording: Recording) -> str:
    if recording.state == State.FAILED and not _error_names_a_file(recording):
        return replace(recording, name=recording.path or recording.name).title
    return recording.title


def _status(recording: Recording, progress: Progress | None) -> str:
    reason = f"{recording.error}." if _error_names_a_file(recording) else sentence(recording.error)
    status = {
        "recording": "Being recorded",
        "queued": "Waiting to be analysed again" if recording.rerun else "Waiting",
        "running": recording.stage,
        "done": _describe_finished(progress),
        "cancelled": "Cancelled",
        "failed": f"Not analysed. {reason}",
    }[recording.state]
    if recording.state == State.RUNNING and (left := recording.seconds_left):
        status += f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
    return status


def _describe_finished(progress: Progress | None) -> str:
    if progress is None:
        return "Analysed"
    status = "Note printed" if progress.is_printed else "Note not printed"
    if progress.unconfirmed:
        status += f", {counted(progress.unconfirmed, 'test')} not confirmed"
    return status


def _show_buttons(recording: Recording) -> None:
    """Offer what can be done with the job. Only one that has no analysis can be deleted here."""
    if recording.state == State.DONE:
        if st.button("Open", key=f"open-{recording.id}"):
            go_to("review", id=recording.id)
    elif recording.state in _ACTIVE:
        if st.button("Cancel", key=f"cancel-{recording.id}"):
            reruns.cancel(workspace(), recording.id)
            st.rerun()
    else:
        # Delete comes first, so that it isn't where Cancel was.
        delete_button(recording)
        if st.button("Try again", key=f"retry-{recording.id}"):
            attempt(reruns.retry, workspace(), recording.id)
            st.rerun()


def delete_button(recording: Recording) -> None:
    """Show a Delete button that asks first. Its keys hold the id, so no click can go astray."""
    with st.popover("Delete", key=f"delete-{recording.id}"):
        html(parts.paragraph(f"{recording.name} will wait in the bin, where you can restore it."))
        if st.button("Move to the bin", key=f"bin-{recording.id}", type="primary"):
            with reporting_errors():
                Bin(workspace()).put(recording.id)
                remember(f"{recording.name} was moved to the bin.")
            st.rerun()
