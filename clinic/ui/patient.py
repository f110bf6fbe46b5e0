"""The Patient page: one person's measures across visits, a test or a task at a time."""

from collections.abc import Sequence

import streamlit as st

from clinic.core.facts import Standing
from clinic.core.tasks import TaskKind
from clinic.core.transcript import Role
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import FeatureRow
from clinic.report.changes import changes_html
from clinic.report.figures import visits_figure
from clinic.report.html import parts
from clinic.report.scores import history_html
from clinic.report.series import group_like_with_like, label_series
from clinic.report.wording import SHOWN_SCORES, feature_label, listed
from clinic.screening.change import changes, difference_in_method
from clinic.ui import address, editing
from clinic.ui.common import chart, go_to, html, notice, selected_point
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording
from clinic.workspace.references import References
from clinic.workspace.studies import task_rows_of
from clinic.workspace.views import visits_of

_RATES = [
    f"{name}_per_100_words" for name in ("edit_terms", "repairs", "word_searches", "long_pauses")
]
_MAIN_SCORES = ("fluency_correct", "picture_units", "test_correct")


def page() -> None:
    # The address names a patient by one of their recordings, so no code enters a browser's history.
    by_code = {
        each.details.patient.casefold(): each
        for each in reversed(workspace().recordings())
        if each.details.patient and each.revision
    }
    if not by_code:
        st.info(
            "Give recordings a patient code and a visit date, on the Add page or under Details "
            "in Review, to follow a person over time."
        )
        return
    codes = {each.id: each.details.patient for _, each in sorted(by_code.items())}
    if wanted := st.query_params.get("of"):
        named = workspace().recording(wanted)
        if not (named and named.details.patient.casefold() in by_code):
            notice("The recording in this link was deleted, or has no patient code any more.")
            st.page_link(
                st.session_state["pages"]["patient"], label="Choose a patient", query_params={}
            )
            return
        st.query_params["of"] = by_code[named.details.patient.casefold()].id
    who, what, which = st.columns([2, 4, 4])
    with who:
        code = codes[address.choice("Patient code", "of", codes)]
    visits = sorted(visits_of(workspace(), code), key=lambda each: each.details.date)
    rows = [r for each in visits for r in task_rows_of(workspace(), each) if r.is_patient]
    series = group_like_with_like(rows)
    scored = (key for key, own in series.items() if _main_scores(own))
    default = next(scored, TaskKind.CONVERSATION.value)
    with what:
        task = address.choice("Task", "task", label_series(series), default) if series else ""
    own = series.get(task, [])
    with which:
        labels = {name: feature_label(name) for name in (*MEASURES, *SHOWN_SCORES)}
        names = address.choices("Measures", "measure", labels, _usual(own))
    _say_what_is_missing(visits, rows, own, names)
    _plots([row for row in own if row.visit.date], names)
    html(history_html(own))
    latest = [change for change in changes(own) if change.later.visit.date == own[-1].visit.date]
    if table := changes_html(latest):
        html(parts.caption("Since the last visit") + table)
    _visits(visits, code)


def _main_scores(rows: Sequence[FeatureRow]) -> list[str]:
    return [n for n in _MAIN_SCORES if any(row.measures.get(n) is not None for row in rows)]


def _usual(rows: Sequence[FeatureRow]) -> list[str]:
    """Choose what to plot at first: a test's score, or else the main rates of connected speech."""
    is_speech = all(row.task_kind and row.task_kind.is_connected_speech for row in rows)
    return _main_scores(rows) or (_RATES if is_speech else [])


def _say_what_is_missing(
    visits: Sequence[Recording],
    rows: Sequence[FeatureRow],
    own: Sequence[FeatureRow],
    names: Sequence[str],
) -> None:
    with_patient = {row.recording_id for row in rows}
    if without := [each.name for each in visits if each.id not in with_patient]:
        notice(f"Not plotted, since no speaker is marked as the patient: {listed(without)}.")
    if doubtful := dict.fromkeys(row.recording for row in rows if row.in_doubt):
        notice(f"Not plotted until it is sure which words are the patient's: {listed(doubtful)}.")
    unsure = (row for row in rows if row.score and row.score.standing is Standing.OPEN)
    if recordings := dict.fromkeys(row.recording for row in unsure):
        notice(f"A test is not plotted until Review knows which it was, in {listed(recordings)}.")
    if undated := [row.recording for row in own if not row.visit.date]:
        notice(f"Not plotted until it has a date, under Details in Review: {listed(undated)}.")
    differences = sorted({str(d) for row in own if (d := difference_in_method(own[0], row))})
    if differences and any(name in MEASURES for name in names):
        notice(f"Rates may differ just because {listed(differences)}.", problem=True)


def _plots(dated: Sequence[FeatureRow], names: Sequence[str]) -> None:
    measured = [name for name in names if any(row.measures.get(name) is not None for row in dated)]
    reference = References(workspace()).active() or editing.stages().reference
    is_conversation = all(row.task_kind is TaskKind.CONVERSATION for row in dated)
    is_alike = not any(reference.mismatch(row.method, row.language) for row in dated)
    typical = reference.typical if is_conversation and is_alike else {}
    columns = st.columns(2)
    for number, name in enumerate(measured):
        band = typical.get(MEASURES[name].counted) if name in MEASURES else None
        with columns[number % 2]:
            chart(visits_figure([row.cells() for row in dated], name, band), name, clickable=True)
        if recording := selected_point(name):
            go_to("review", id=recording)
    remarks = ["Click a point to open its visit."] if measured else []
    if any(f"{name}_low" in row.measures for row in dated for name in measured):
        remarks.append("Bars are 95% intervals.")
    if measured and typical:
        remarks.append("A band is the reference group's middle 90%.")
    elif measured and not is_alike:
        remarks.append(
            "The reference group is not shown, since it was not transcribed and tagged in the "
            "same way as these visits."
        )
    if dated and (
        absent := [feature_label(name).lower() for name in names if name not in measured]
    ):
        remarks.append(f"Not measured in this task at any visit: {listed(absent)}.")
    html(parts.remark(" ".join(remarks)))


def _visits(visits: Sequence[Recording], code: str) -> None:
    rows = References(workspace()).screen_again(workspace().history.features(code))
    screens = {row["id"]: row["reference_screen"] for row in rows if row["role"] == Role.PATIENT}
    for visit in visits:
        screen = str(screens.get(visit.id, "no patient")).replace("_", " ")
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            html(
                parts.caption(
                    visit.details.date or "No date", f"{visit.name}. Disfluency: {screen}."
                )
            )
            if st.button("Open", f"open-{visit.id}"):
                go_to("review", id=visit.id)
