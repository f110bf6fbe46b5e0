"""The bar that leads through a visit: its questions, its tests and its note, and then Done."""

from functools import partial

import streamlit as st

from clinic.core.plurals import counted
from clinic.report.html import parts
from clinic.ui import editing
from clinic.ui.common import attempt, component, go_to, html, remember
from clinic.ui.editing import Message
from clinic.ui.server import workspace
from clinic.workspace.progress import Progress
from clinic.workspace.recording import Recording
from clinic.workspace.worklist import Worklist

NOTE_TO_PRINT = "Note to print"
_component = component("steps")


def list_work_left(progress: Progress) -> list[str]:
    """Word what is still to do in a visit, as in "2 tests to confirm"."""
    work = []
    if progress.questions:
        work.append(f"{counted(progress.questions, 'question')} to answer")
    if progress.unconfirmed:
        work.append(f"{counted(progress.unconfirmed, 'test')} to confirm")
    if not progress.is_printed:
        work.append("Changed since the note was printed" if progress.printed else NOTE_TO_PRINT)
    return work


def show(recording: Recording) -> None:
    progress = Worklist(workspace()).progress(recording.id)
    data = {
        "address": f"report/{recording.id}",
        "results": progress.results,
        "steps": _describe_steps(progress),
        "isReadyToPrint": not (progress.questions or progress.unconfirmed or progress.is_printed),
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="steps"):
        mark_printed = partial(_mark_printed, recording.id)
        editing.converse(_component, f"steps-{recording.id}", data, mark_printed)
        _show_done(recording, progress)


def _describe_steps(progress: Progress) -> list[Message]:
    """Give each step's label, the tab on which it is done, and whether it is finished."""
    questions = counted(progress.questions, "question") if progress.questions else "No questions"
    tests = f"Tests {progress.confirmed} of {progress.tests}" if progress.tests else "No tests"
    note = "Printed" if progress.is_printed else "Note"
    return [
        {"label": questions, "tab": "Tests", "isFinished": not progress.questions},
        {"label": tests, "tab": "Tests", "isFinished": not progress.unconfirmed},
        {"label": note, "tab": "Note", "isFinished": progress.is_printed},
    ]


def _mark_printed(key: str, request: Message) -> Message:
    Worklist(workspace()).mark_printed(key, request["results"])
    return {}


def _show_done(recording: Recording, progress: Progress) -> None:
    """Offer Done, which asks first while work is left. Its keys name the results that are seen."""
    seen = f"{recording.id}-{progress.results}"
    if progress.is_closed:
        arguments = Worklist(workspace()).reopen, recording.id
        hint = "This visit is done. Put it back on the worklist."
        st.button("Reopen", f"reopen-{seen}", hint, on_click=attempt, args=arguments)
    elif progress.has_work_left:
        with st.popover("Done", key=f"ask-done-{seen}"):
            html(
                parts.caption("This visit is not finished")
                + parts.bullets(list_work_left(progress))
            )
            if st.button("Mark it as done anyway", f"done-anyway-{seen}"):
                _finish(recording, progress)
    elif st.button("Done", f"done-{seen}", type="primary"):
        _finish(recording, progress)


def _finish(recording: Recording, progress: Progress) -> None:
    """Take the visit off the worklist, and open the next one."""
    worklist = Worklist(workspace())
    if not worklist.close({recording.id: progress.results}):
        remember("This visit has just changed, so it is not marked as done.", problem=True)
        st.rerun()
    if following := worklist.next_after(recording.id):
        remember(f"{recording.title} is done. This is the next visit, {following.title}.")
        go_to("review", id=following.id)
    else:
        remember(f"{recording.title} is done.")
        go_to("worklist")
