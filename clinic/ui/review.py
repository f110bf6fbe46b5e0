"""The Review page: one recording's summary, its transcript to hear and correct, and its exports."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import streamlit as st
from markupsafe import Markup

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
from clinic.report.verdicts import screen_html
from clinic.report.wording import feature_label, plain_definition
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
    steps,
    tasks,
    timeline,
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
_STYLE = Path(__file__).with_name("review.css")
_PICKER_PIXELS = 420
_TABS = ("Tests", "Summary", "Tasks", "Word-finding", "Note", "Names")
_LAYERS = {LayerName.TAGGER: "tagger's tags", LayerName.TRANSCRIBER: "transcript's own marks"}


def page() -> None:
    if not (recording := _find_recording()):
        return
    st.query_params["id"] = st.session_state["reviewing"] = recording.id
    stored = editing.analysis_at(recording.id, recording.revision)
    analysis = shown_analysis(workspace(), recording, stored)
    changes = changes_at(workspace(), recording, analysis)

    st.html(_STYLE)
    with st.container(key="review", gap="xsmall"):
        _header(recording, analysis, changes)
        reruns.show_outcome(recording)
        above = st.container()
        transcript, figures = st.columns([6, 5])
        # The transcript goes out first, since that is where the user waits for a correction.
        with transcript, st.container(gap=None):
            _offer_other_marks(recording, analysis)
            player.show(recording, stored)
        with above:
            timeline.show(recording, stored, player.silences(recording.id, recording.revision))
        with figures, st.container(key="beside", gap=None):
            steps.show(recording)
            _questions(recording, analysis)
            _tabs(recording, analysis, changes)
    measures = st.expander("Rates and measures", key="measures", on_change="rerun")
    if measures.open:
        with measures:
            _measures(analysis)


def _find_recording() -> Recording | None:
    """Return the visit in the address, or else the last one reviewed, or else the newest.

    If there is none to show, say so.
    """
    wanted = st.query_params.get("id")
    recording = workspace().recording(wanted or st.session_state.get("reviewing", ""))
    if recording and recording.revision:
        return recording
    if wanted:
        _show_deleted()
    elif analysed := _list_analysed():
        return analysed[0]
    else:
        nothing_yet("There is nothing to review yet.")
    return None


def _list_analysed() -> list[Recording]:
    return [each for each in reversed(workspace().recordings()) if each.revision]


def _header(recording: Recording, analysis: Analysis, changes: Sequence[Change]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(Markup('<h1 title="{0}">{0}</h1>').format(recording.title), width="stretch")
        # The list is read only while it is open, so that no correction waits for it.
        others = st.popover("Other visits", key=f"others-{recording.id}", on_change="rerun")
        if others.open:
            with others:
                _offer_others(recording)
        with st.popover("Speakers"):
            speakers.show(recording, analysis)
        with st.popover("Details"):
            _details(recording, analysis)
        with st.popover("Download"):
            _downloads(recording, analysis, changes)
        jobs.delete_button(recording)


def _offer_others(recording: Recording) -> None:
    titles = {each.id: each.title for each in _list_analysed() if each.id != recording.id}
    chosen = st.selectbox(
        "Recording",
        titles,
        None,
        titles.__getitem__,
        key=f"recording-{recording.id}",
        placeholder="Type a name, a patient code or a date",
        filter_mode=address.EXACT_SEARCH,
        width=_PICKER_PIXELS,
    )
    if chosen:
        st.query_params["id"] = chosen
        st.rerun()


def _offer_other_marks(recording: Recording, analysis: Analysis) -> None:
    """Where a transcript came with disfluency marks, say whose are counted, and offer the other."""
    counted_from = analysis.version.counted_from
    # Always one element, so that the transcript keeps its place and its state.
    with st.container(horizontal=True, vertical_alignment="center"):
        for layer in analysis.version.layers.keys() - {counted_from}:
            st.caption(f"This transcript has marks. The {_LAYERS[counted_from]} are counted.")
            st.button(
                f"Count the {_LAYERS[layer]}",
                f"count-{recording.id}-{recording.revision}",
                on_click=editing.correct,
                args=(recording.id, recording.revision, lambda e, to=layer: e.count_from(to)),
            )


def _questions(recording: Recording, analysis: Analysis) -> None:
    # Always one element, so that the tabs keep their place and their state.
    with st.container(key="questions", gap="xsmall"):
        for question in analysis.next_questions:
            if question.is_about_speakers:
                speakers.ask(question, recording, analysis)
            elif question.topic is Topic.LANGUAGE:
                language.ask(question, recording, analysis)


def _tabs(recording: Recording, analysis: Analysis, changes: Sequence[Change]) -> None:
    sections = Sections.of(analysis.version)
    # The choice is kept, so that adding or removing a test doesn't turn to another tab.
    opening = st.session_state.setdefault(
        f"opening-tab-{recording.id}", "Tests" if analysis.scores else "Summary"
    )
    tests, summary, by_task, quotes, to_file, to_share = st.tabs(_TABS, default=opening)
    with tests:
        checklist.show(recording, analysis)
    with summary, st.container(key="figures"):
        _summary(analysis, sections, changes)
    with by_task:
        tasks.show(recording, analysis, sections)
    with quotes:
        signs = word_finding_html(analysis, sections, editable=True)
        html(signs + clarification_html(analysis, sections, editable=True))
    with to_file:
        note.show(recording, analysis, changes)
    with to_share, st.container(key="names"):
        names.show(recording, analysis)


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
            [feature_label(name), plain_definition(name)]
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
