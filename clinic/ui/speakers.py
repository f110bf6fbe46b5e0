"""Review's questions and boxes about who spoke."""

from collections.abc import Callable

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.core.questions import OpenQuestion, QuestionCode
from clinic.core.statements import MAX_SPEAKERS, Topic
from clinic.core.transcript import Role
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.losses import forecast
from clinic.report.summary import shown_speakers
from clinic.ui import editing
from clinic.ui.common import go_to, plain, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace import reruns
from clinic.workspace.recording import Recording

_FOLLOWED_BY, _REFUSALS = "speaker-revisions", "speaker-refusals"


def _change(recording: Recording, number: int, change: Callable[[Editor, str], Analysis]) -> None:
    """Make a change to the speaker who has this place in the list.

    A user may be in the next box before the page has caught up, so a change that this tab itself
    made to a name or a role is no conflict. A merge is, since it moves the places.
    """
    followed_by, revision = st.session_state.setdefault(_FOLLOWED_BY, set()), recording.revision
    while (recording.id, revision) in followed_by:
        revision += 1
    with reporting_errors():
        workspace().history.check(recording.id, revision)
        names = list(editing.analysis_at(recording.id, revision).roles)
        editing.apply(recording.id, revision, lambda editor: change(editor, names[number]))
        if len(editing.analysis_at(recording.id, revision + 1).roles) == len(names):
            followed_by.add((recording.id, revision))
        return
    st.session_state[_REFUSALS] = st.session_state.get(_REFUSALS, 0) + 1


def _make_patient(editor: Editor, name: str) -> Analysis:
    return editor.set_role(name, Role.PATIENT)


def show(recording: Recording, analysis: Analysis) -> None:
    roles = list(analysis.roles.values())
    # A box keeps its key, and what is typed in it, until its own value changes or is refused.
    seen = f"{recording.id}-{st.session_state.get(_REFUSALS, 0)}"
    with st.container(horizontal=True):
        if Role.CLINICIAN in roles:
            arguments = recording, roles.index(Role.CLINICIAN), _make_patient
            key = f"swap-{seen}-{arguments[1]}"
            st.button("Swap patient and clinician", key, on_click=_change, args=arguments)
        if Role.PATIENT in roles and analysis.roles_guessed:
            arguments = recording, roles.index(Role.PATIENT), _make_patient
            key = f"confirm-{seen}-{arguments[1]}"
            st.button("The roles are right", key, on_click=_change, args=arguments)
    for number, speaker in enumerate(analysis.speakers):
        name_key = f"name-{seen}-{number}-{hash(speaker.name)}"
        role_key = f"role-{seen}-{number}-{speaker.role}"
        left, right = st.columns(2)
        left.text_input(
            f"Name of {plain(speaker.name)}",
            speaker.name,
            key=name_key,
            on_change=_change,
            args=(recording, number, lambda e, n, key=name_key: e.rename(n, st.session_state[key])),
        )
        right.selectbox(
            "Role",
            list(Role),
            list(Role).index(speaker.role),
            key=role_key,
            on_change=_change,
            args=(
                recording,
                number,
                lambda e, n, key=role_key: e.set_role(n, st.session_state[key]),
            ),
        )
    st.caption("To merge two speakers, give one the other's name.")
    if analysis.provenance.source == "recognised" and workspace().playback(recording.id):
        _offer_other_count(recording, analysis)


def ask(question: OpenQuestion, recording: Recording, analysis: Analysis) -> None:
    """Show an open question about the speakers, with a button for each answer."""
    if question.topic is Topic.SPEAKERS:
        _ask_for_count(question, recording, analysis)
    else:
        _ask_for_patient(question, recording, analysis)


def _ask_for_count(question: OpenQuestion, recording: Recording, analysis: Analysis) -> None:
    """Confirm the number that was found in place, or analyse the recording again for another."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{question}**", width="content")
        found = len(analysis.speakers)
        for count in range(1, max(MAX_SPEAKERS, found) + 1):
            key = f"people-{recording.id}-{recording.revision}-{count}"
            if count == found:
                arguments = recording.id, recording.revision, Editor.confirm_count
                st.button(f"{count}, as found", key, on_click=editing.correct, args=arguments)
            elif workspace().playback(recording.id) and st.button(str(count), key):
                _regroup(recording, count)
    if workspace().playback(recording.id) and (warning := forecast(analysis)):
        st.caption(f"Another number analyses the recording again. {warning}")


def _ask_for_patient(question: OpenQuestion, recording: Recording, analysis: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_alone = question.code is QuestionCode.PATIENT_ALONE
        st.markdown(f"**{question}**", width="content")
        for number, speaker in enumerate(shown_speakers(analysis)):
            st.button(
                "Yes" if is_alone else plain(speaker.name),
                f"patient-{recording.id}-{recording.revision}-{number}",
                on_click=editing.correct,
                args=(
                    recording.id,
                    recording.revision,
                    lambda e, name=speaker.name: e.set_role(name, Role.PATIENT),
                ),
            )


def _offer_other_count(recording: Recording, analysis: Analysis) -> None:
    found = len(analysis.speakers)
    if warning := forecast(analysis):
        st.caption(warning)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.selectbox(
            "People speaking",
            range(1, max(MAX_SPEAKERS, found) + 1),
            found - 1,
            key=f"people-speaking-{recording.id}-{found}",
        )
        if st.button("Analyse again", f"again-{recording.id}", disabled=count > MAX_SPEAKERS):
            _regroup(recording, count)


def _regroup(recording: Recording, count: int) -> None:
    with reporting_errors():
        reruns.regroup(workspace(), recording.id, count)
        go_to("worklist")
    st.rerun()
