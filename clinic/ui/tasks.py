"""Review's Tasks tab: each task's times, score and answers, all open to correction."""

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.core.tasks import Task, TaskKind, task_label
from clinic.core.times import clock
from clinic.pipeline.corrections.editor import Editor
from clinic.report.evidence import section_html
from clinic.report.figures import task_figure
from clinic.report.html import parts
from clinic.report.tables import section_measures_html
from clinic.scoring.sections import Sections
from clinic.sheets.tasks import timed_task
from clinic.ui import editing
from clinic.ui.common import chart, html
from clinic.workspace.recording import Recording

_BY_SELECTION = "Or select words in the transcript, and choose from Task."


def show(recording: Recording, analysis: Analysis, sections: Sections) -> None:
    if analysis.tasks and analysis.version.tasks_proposed:
        with st.container(horizontal=True, vertical_alignment="center"):
            html(parts.remark("These tasks were found automatically."))
            st.button(
                "They are right",
                f"tasks-right-{recording.id}-{recording.revision}",
                on_click=editing.correct,
                args=(recording.id, recording.revision, Editor.confirm_tasks),
            )
    is_timed = any(word.around for word in analysis.transcript.words)
    for number, section in enumerate(part for part in sections.parts if part.speakers):
        with st.container(border=True, key=f"task-{number}"):
            html(parts.caption(task_label(section.name)))
            for task in analysis.tasks if is_timed else ():
                if task.name == section.name:
                    _times_form(recording, analysis, task)
            html(section_html(analysis, section, editable=True))
            if analysis.patient and not analysis.in_doubt:
                html(section_measures_html(section, analysis.patient.name))
                if section.kind.is_fluency and (
                    plot := task_figure(section, analysis.patient.name)
                ):
                    chart(plot, f"task-plot-{number}")
    with st.container(border=True, key="new-task"):
        html(parts.caption("Measure from here to here", _BY_SELECTION))
        if is_timed:
            _times_form(recording, analysis, None)


def _times_form(recording: Recording, analysis: Analysis, task: Task | None) -> None:
    """Show a form for the name, start and end of this task, or of a new one."""
    key = f"times-{recording.id}-{recording.revision}-{task.positions[0] if task else 'new'}"
    span = analysis.transcript.span_of(task.positions) if task else None
    seen = {
        "Task": task_label(task.name) if task else "",
        "From": clock(span.start) if span else "",
        "To": clock(span.end) if span else "",
    }

    def save(editor: Editor) -> Analysis:
        typed = {label: st.session_state[f"{key}-{label}"] for label in seen}
        wanted = timed_task(typed["Task"] or "My stretch", typed["From"], typed["To"])
        # A time that the user left alone is exact, though it is shown in whole seconds.
        if span and typed["From"] == seen["From"]:
            wanted = wanted._replace(start=span.start)
        if span and typed["To"] == seen["To"]:
            wanted = wanted._replace(end=span.end)
        return editor.time_task(wanted, task)

    with st.form(key, border=False):
        columns = st.columns([3, 2, 2, 2], vertical_alignment="bottom", gap="xsmall")
        hints = (TaskKind.RECALL.label, "m:ss", "m:ss")
        for column, (label, value), hint in zip(columns, seen.items(), hints, strict=False):
            column.text_input(label, value, key=f"{key}-{label}", placeholder=hint)
        columns[-1].form_submit_button(
            "Change" if task else "Measure",
            on_click=editing.correct,
            args=(recording.id, recording.revision, save),
        )
