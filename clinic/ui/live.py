"""The Live page: the Python side of live.js, and the full analysis that follows a recording."""

import streamlit as st

from clinic.core.reference import COUNTS
from clinic.core.scores import test_label
from clinic.languages import ENGLISH
from clinic.measures.catalogue import MEASURES
from clinic.report.summary import who_html
from clinic.report.tables import rates_html
from clinic.scoring.battery import write_battery
from clinic.ui import batteries, editing, jobs, language
from clinic.ui.common import component, html, notice, remember, showing_errors, speakers_input
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording, State

_KEY, _UNDER_WAY = "live", "live-under-way"
_SAVED = "It was saved, and is on the worklist."
_component = component("live")


def page() -> None:
    key = st.session_state.get(_KEY, {}).get("recording")
    recording = workspace().recording(key) if key else None
    state = recording.state if recording else None
    _track_recording(recording)
    first, second, third, fourth = st.columns([2, 2, 3, 2])
    # New keys empty the boxes, or the next patient would get this one's code and speakers.
    if key and state != State.RECORDING:
        st.session_state["last live"] = key
    last = st.session_state.get("last live")
    is_recording = state == State.RECORDING
    with first:
        patient = st.text_input(
            "Patient code (optional)", key=f"patient after {last}", disabled=is_recording
        ).strip()
    with second:
        speakers = speakers_input(f"speakers after {last}", disabled=is_recording)
    with third:
        battery = batteries.choose_battery("live-battery")
    with fourth:
        spoken = language.choose("live-language", ENGLISH.code, disabled=is_recording)
    # What was entered just before Start may have reached the page too late.
    if (
        recording
        and is_recording
        and (patient, speakers) != (recording.patient, recording.speakers)
    ):
        workspace().update(recording.id, State.RECORDING, patient=patient, speakers=speakers)
    data = {
        "patient": patient,
        "ended": last,
        "speakers": speakers,
        "language": spoken,
        "battery": write_battery(battery) if battery else "",
        "tests": [test_label(test) for test in battery.tests] if battery else [],
        "labels": {name: MEASURES[name].label for name in COUNTS},
        "replaced": key if not recording or state == State.DONE else None,
    }
    # Always one element, so that the component below keeps its place and its microphone.
    outcome = st.container()
    _component(key=_KEY, data=data, on_recording_change=lambda: None)
    if recording:
        with outcome:
            st.fragment(_show_job, run_every=1 if state in jobs.BUSY else None)(recording.id, state)


def _track_recording(recording: Recording | None) -> None:
    """Keep a running recording's id in the address, to say after a reload that it was saved."""
    is_running = bool(_recorded_elsewhere(recording))
    with st.container():
        st.fragment(_show_others, run_every=1 if is_running else None)(recording, is_running)
    if recording and recording.state == State.RECORDING:
        st.query_params["of"] = recording.id
        st.session_state[_UNDER_WAY] = recording.name
    elif recording:
        st.query_params.pop("of", None)
        st.session_state.pop(_UNDER_WAY, None)


def _recorded_elsewhere(own: Recording | None) -> list[Recording]:
    running = workspace().recordings(State.RECORDING)
    return [each for each in running if not (own and each.id == own.id)]


@showing_errors()
def _show_others(own: Recording | None, was_running: bool) -> None:
    """Say what another tab is recording, or what became of the recording in the address."""
    running = _recorded_elsewhere(own)
    if was_running and not running:
        st.rerun()
    for each in running:
        notice(f"{each.title} is being recorded in another tab. Stop it there.")
    before = None if own else workspace().recording(st.query_params.get("of", ""))
    if before and before.state != State.RECORDING:
        notice(f"The recording {before.name} has ended. {_SAVED}")


def say_if_left() -> None:
    """Tell the user, on another page, that leaving Live has ended its recording."""
    if name := st.session_state.pop(_UNDER_WAY, None):
        remember(f"The recording {name} ended when you left the page. {_SAVED}")


@showing_errors()
def _show_job(key: str, state: str | None) -> None:
    recording = workspace().recording(key)
    if not recording or recording.state != state:
        st.rerun()
    if recording.state != State.RECORDING:
        jobs.show(recording, preview=False)
    if recording.state == State.DONE:
        analysis = recording.with_details(editing.analysis_at(recording.id, recording.revision))
        st.subheader("From the full analysis", anchor=False)
        html(who_html(analysis) + rates_html(analysis))
