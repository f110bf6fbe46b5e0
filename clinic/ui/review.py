"""The Review page: one recording's summary, its transcript to hear and correct, and its exports."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.core.layers import LayerName
from clinic.core.reference import COUNTS
from clinic.core.statements import Topic
from clinic.exports import letter
from clinic.exports.formats import EXPORTS
from clinic.measures.catalogue import MEASURES
from clinic.report.evidence import clarification_html, word_finding_html
from clinic.report.figures import rates_figure
from clinic.report.html import parts
from clinic.report.page import report
from clinic.report.scores import scores_html
from clinic.report.summary import account_html, notes_html, who_html
from clinic.report.tables import counts_html, measures_html, rates_html
from clinic.report.timeline import timeline_figure
from clinic.report.verdicts import screen_html
from clinic.report.wording import feature_label
from clinic.scoring.sections import Sections
from clinic.screening.change import Change
from clinic.ui import (
    address,
    checklist,
    details,
    editing,
    jobs,
    language,
    names,
    note,
    player,
    reruns,
    speakers,
    tasks,
)
from clinic.ui.checklist_form import has_times
from clinic.ui.common import (
    chart,
    file_name,
    go_to,
    html,
    nothing_yet,
    notice,
)
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording
from clinic.workspace.views import changes_at, shown_analysis

_TERMS = (
    "Researchers call a filler or aside an edit term, a repetition a repeat, a revision a "
    "substitution and a false start a delete. What is taken back is the reparandum, a filler "
    "within a repair the interregnum, and what is said instead the repair."
)
_FIGURES_PIXELS = 570  # With the bar above them, they fill a laptop's first screen.
_TABS = ("Tests", "Summary", "Tasks", "Word-finding", "Note", "Names")
_LAYERS = {LayerName.TAGGER: "tagger's tags", LayerName.TRANSCRIBER: "transcript's own marks"}


def page() -> None:
    recordings = {each.id: each for each in reversed(workspace().recordings()) if each.revision}
    wanted = st.query_params.get("id")
    if wanted and wanted not in recordings:
        _show_deleted()
        return
    if not recordings:
        nothing_yet("There is nothing to review yet.")
        return
    last = recordings.get(wanted or st.session_state.get("reviewing", ""))
    recording = last or next(iter(recordings.values()))
    st.query_params["id"] = st.session_state["reviewing"] = recording.id
    stored = editing.analysis_at(recording.id, recording.revision)
    analysis = shown_analysis(workspace(), recording, stored)
    sections = player.sections(recording.id, recording.revision)
    changes = changes_at(workspace(), recording)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Recording",
            recordings,
            list(recordings).index(recording.id),
            lambda key: recordings[key].title,
            key=f"recording-{recording.id}",
            label_visibility="collapsed",
            filter_mode=address.EXACT_SEARCH,
        )
        if chosen != recording.id:
            st.query_params["id"] = chosen
            st.rerun()
        with st.popover("Speakers"):
            speakers.show(recording, analysis)
        with st.popover("Details"):
            _details(recording, analysis)
        with st.popover("Download"):
            _downloads(recording, analysis, changes)
        jobs.delete_button(recording)
    reruns.show_outcome(recording)

    transcript, figures = st.columns([6, 5], gap="medium")
    # The transcript goes out first, since a long timeline keeps the browser busy.
    with transcript:
        player.show(recording, stored)
    with figures:
        # Always one element, so that the tabs keep their place and their state.
        with st.container():
            for question in analysis.next_questions:
                if question.is_about_speakers:
                    speakers.ask(question, recording, analysis)
                elif question.topic is Topic.LANGUAGE:
                    language.ask(question, recording, analysis)
        # The choice is kept, so that adding or removing a test doesn't turn to another tab.
        opening = st.session_state.setdefault(
            f"opening-tab-{recording.id}", "Tests" if analysis.scores else "Summary"
        )
        tests, summary, by_task, quotes, to_file, to_share = st.tabs(_TABS, default=opening)
        with tests:
            checklist.show(recording, analysis)
        panel = partial(st.container, height=_FIGURES_PIXELS, border=False)
        with summary, panel(key="figures"):
            _summary(analysis, sections, changes)
        with by_task, panel():
            tasks.show(recording, analysis, sections)
        with quotes, panel():
            signs = word_finding_html(analysis, sections, editable=True)
            html(signs + clarification_html(analysis, sections, editable=True))
        with to_file, panel():
            note.show(recording, analysis, changes)
        with to_share, panel(key="names"):
            names.show(recording, analysis)
    timeline, measures = st.tabs(["Timeline", "Rates and measures"])
    with timeline:
        chart(
            timeline_figure(stored, player.silences(recording.id, recording.revision)), "timeline"
        )
    with measures:
        _measures(analysis)


def _summary(analysis: Analysis, sections: Sections, changes: Sequence[Change]) -> None:
    html(
        scores_html(analysis, changes)
        + screen_html(analysis, sections)
        + counts_html(analysis)
        + (parts.paragraph(f"Visit: {analysis.visit}.") if str(analysis.visit) else "")
        + who_html(analysis)
        + account_html(analysis)
        + notes_html(analysis)
    )


def _measures(analysis: Analysis) -> None:
    html(rates_html(analysis))
    if not analysis.in_doubt:
        chart(rates_figure(analysis), "rates")
    html(measures_html(analysis, [name for name in MEASURES if name not in COUNTS]))
    with st.expander("What the measures mean"):
        rows = (
            [feature_label(name), measure.definition.replace("`", "")]
            for name, measure in MEASURES.items()
            if not measure.counted
        )
        html(parts.paragraph(_TERMS) + parts.table(["Measure", "Definition"], rows))


def _show_deleted() -> None:
    """Say that the recording was deleted. Showing another here would give it the next click."""
    notice("This recording was deleted. Until the bin is emptied, you can restore it there.")
    pages = st.session_state["pages"]
    st.page_link(pages["bin"], label="Open the bin")
    st.page_link(pages["review"], label="Review the other recordings", query_params={})


def _details(recording: Recording, analysis: Analysis) -> None:
    details.form(recording)
    language.show(recording, analysis)
    if recording.patient and st.button("See this patient's visits"):
        go_to("patient", of=recording.id)
    for layer in analysis.version.layers.keys() - {analysis.version.counted_from}:
        st.button(
            f"Count the {_LAYERS[layer]}",
            f"count-{recording.id}-{recording.revision}",
            on_click=editing.correct,
            args=(recording.id, recording.revision, lambda e, to=layer: e.count_from(to)),
        )
    html(parts.remark(f"Made by {analysis.provenance}."))


def _write_export(write: Callable[[Analysis], bytes], key: str, analysis: Analysis) -> bytes:
    return write(note.with_typed_comment(key, analysis))


def _downloads(recording: Recording, analysis: Analysis, changes: Sequence[Change]) -> None:
    timed = has_times(analysis.transcript)
    button = partial(st.download_button, on_click="ignore", width="stretch")
    # Only the app knows the patient's other visits, with which these two compare.
    with_changes = {
        "html": partial(report, changes=changes),
        "letter": partial(letter.write, changes=changes),
    }
    for name, export in EXPORTS.items():
        write = with_changes.get(name, export.write)
        if timed or not export.needs_times:
            button(
                export.label,
                partial(_write_export, write, recording.id, analysis),
                file_name(recording.name) + export.ending,
            )
    if analysis.corrections:

        def machine() -> bytes:
            return EXPORTS["json"].write(workspace().history.first(recording.id))

        button("The machine's version (JSON)", machine, f"{file_name(recording.name)}.machine.json")
