"""Tells the user why a visit's new analysis did not happen, or what it could not keep."""

import streamlit as st

from clinic.pipeline.corrections.losses import describe
from clinic.ui.common import notice, reporting_errors, sentence
from clinic.ui.server import workspace
from clinic.workspace import reruns
from clinic.workspace.recording import Recording, State


def show_stopped(recording: Recording) -> None:
    """Say why a finished visit's later job failed or was cancelled, if it has such a job."""
    if not recording.stopped:
        return
    job = "The new analysis" if recording.rerun else "Preparing its sound for playback"
    reason = f"{sentence(recording.error)} " if recording.error else ""
    outcome = "failed" if recording.stopped == State.FAILED else "was cancelled"
    notice(f"{job} {outcome}. {reason}The visit is as it was before.", problem=True)
    with st.container(horizontal=True):
        for label, action in (("Try again", reruns.retry), ("Dismiss", reruns.dismiss)):
            if st.button(label, f"{action.__name__}-rerun-{recording.id}"):
                with reporting_errors():
                    action(workspace(), recording.id)
                st.rerun()


def show_outcome(recording: Recording) -> None:
    """Say in Review that another analysis is under way, was stopped, or lost some work."""
    # Always one element, so that what follows keeps its place and its state.
    with st.container():
        if recording.rerun and not recording.stopped:
            notice("This visit is being analysed again. Changes made meanwhile are carried over.")
        show_stopped(recording)
        if lost := describe(workspace().history.losses(recording.id)):
            with st.container(horizontal=True, vertical_alignment="center"):
                notice(lost, problem=True)
                st.button(
                    "Got it",
                    f"losses-seen-{recording.id}-{recording.revision}",
                    on_click=workspace().history.forget_losses,
                    args=(recording.id,),
                )
