"""Review's Tasks tab: the patient's measures in each part of the visit, and stretches to name."""

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.tasks import Task, task_label
from clinic.core.times import clock
from clinic.pipeline.corrections.editor import Editor
from clinic.report.html import parts
from clinic.report.tables import section_measures_html
from clinic.scoring.sections import Sections
from clinic.sheets.tasks import timed_task
from clinic.ui import editing
from clinic.ui.checklist_form import has_times
from clinic.ui.common import html, reporting_errors, show_refusal
from clinic.workspace.recording import Recording

_BY_SELECTION = "Or select words in the transcript, and choose from Task."
_DEFAULT_NAME = "My stretch"


def show(recording: Recording, analysis: Analysis, sections: Sections) -> None:
    is_timed = has_times(analysis.transcript)
    with st.container(border=True, key="new-task"):
        html(parts.caption("Measure from here to here", _BY_SELECTION))
        if is_timed:
            _times_form(recording, analysis, None)
    labels = {scored.key: scored.label for scored in analysis.scores}
    for number, section in enumerate(part for part in sections.parts if part.speakers):
        with st.container(border=True, key=f"task-{number}"):
            if section.key is not None:
                html(parts.caption(labels[section.key], "Its answers and times are under Tests."))
            else:
                html(parts.caption(task_label(section.name)))
                for task in analysis.tasks if is_timed else ():
                    if task.positions[0] in section.positions:
                        _times_form(recording, analysis, task)
            if analysis.patient and not analysis.in_doubt:
                html(section_measures_html(section, analysis.patient.name))


def _times_form(recording: Recording, analysis: Analysis, task: Task | None) -> None:
    """Show a form for the name, start and end of this task, or of a new one."""
    # A form keeps its key, and what is typed in it, until it is saved or its task changes.
    saves = f"stretches-saved-{recording.id}"
    key = f"times-{recording.id}-{st.session_state.get(saves, 0)}-{hash(task) if task else 'new'}"
    span = analysis.transcript.span_of(task.positions) if task else None
    seen = {
        "Task": task_label(task.name) if task else "",
        "From": clock(span.start) if span else "",
        "To": clock(span.end) if span else "",
    }

    def change(editor: Editor) -> Analysis:
        typed = {label: st.session_state[f"{key}-{label}"].strip() for label in seen}
        if not (typed["From"] or typed["To"]):
            raise InputError("say where the stretch starts and where it ends")
        wanted = timed_task(typed["Task"] or _DEFAULT_NAME, typed["From"], typed["To"])
        # A time that the user left alone is exact, though it is shown in whole seconds.
        if span and typed["From"] == seen["From"]:
            wanted = wanted._replace(start=span.start)
        if span and typed["To"] == seen["To"]:
            wanted = wanted._replace(end=span.end)
        return editor.time_task(wanted, task)

    def save() -> None:
        with reporting_errors(key):
            editing.apply(recording.id, recording.revision, change)
            st.session_state[saves] = st.session_state.get(saves, 0) + 1

    with st.form(key, border=False):
        columns = st.columns([3, 2, 2, 2], vertical_alignment="bottom", gap="xsmall")
        hints = (_DEFAULT_NAME, "m:ss", "m:ss")
        for column, (label, value), hint in zip(columns, seen.items(), hints, strict=False):
            column.text_input(label, value, key=f"{key}-{label}", placeholder=hint)
        columns[-1].form_submit_button("Change" if task else "Measure", on_click=save)
        show_refusal(key)
