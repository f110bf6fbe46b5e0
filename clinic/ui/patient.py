"""The Patient page: one person's measures across visits, a test or a task at a time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

import streamlit as st

from clinic.core.plurals import counted
from clinic.core.tasks import TaskKind
from clinic.core.transcript import Role
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import FeatureRow
from clinic.report.changes import changes_html
from clinic.report.figures import visits_figure
from clinic.report.gaps import why_no_change, why_no_point
from clinic.report.html import parts
from clinic.report.scores import history_html
from clinic.report.series import group_like_with_like, label_series
from clinic.report.wording import SHOWN_SCORES, feature_label, listed
from clinic.scoring.norms import UsualScores
from clinic.screening.change import changes, difference_in_method
from clinic.ui import address, editing, joining
from clinic.ui.common import chart, empty, go_to, html, notice, selected_point, showing_errors
from clinic.ui.reruns import show_stopped
from clinic.ui.server import workspace
from clinic.workspace.following import patient_rows, usual_scores
from clinic.workspace.recording import Recording, State
from clinic.workspace.references import References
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
        empty(
            "Give recordings a patient code and a visit date, when you add them or under Details "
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
    who, what, which = st.columns([2, 3, 7])
    with who:
        code = codes[address.choice("Patient code", "of", codes, _last_reviewed(by_code))]
    visits = sorted(visits_of(workspace(), code), key=lambda each: each.details.date)
    by_visit = {visit: patient_rows(workspace(), visit) for visit in visits}
    rows = [row for own in by_visit.values() for row in own]
    series = group_like_with_like(rows)
    scored = (key for key, own in series.items() if _main_scores(own))
    default = next(scored, TaskKind.CONVERSATION.value)
    with what:
        task = address.choice("Task", "task", label_series(series), default) if series else ""
    own = series.get(task, [])
    with which:
        labels = {name: feature_label(name) for name in (*MEASURES, *SHOWN_SCORES)}
        names = address.choices("Measures", "measure", labels, _usual(own))
    # Each is always one element, so that what follows keeps its place and its state.
    with st.container():
        _say_what_is_missing(by_visit, own, names)
    with st.container():
        _offer_to_join(visits)
    _plots(visits, own, names)
    if series:
        _last_change(own)
    _visits(visits, code)


def _last_reviewed(by_code: Mapping[str, Recording]) -> str:
    """Return the id that stands for the patient whose visit was last open in Review, if any."""
    visit = workspace().recording(st.session_state.get("reviewing", ""))
    same_patient = by_code.get(visit.details.patient.casefold()) if visit else None
    return same_patient.id if same_patient else ""


def _main_scores(rows: Sequence[FeatureRow]) -> list[str]:
    return [n for n in _MAIN_SCORES if any(row.measures.get(n) is not None for row in rows)]


def _usual(rows: Sequence[FeatureRow]) -> list[str]:
    """Choose what to plot at first: a test's score, or else the main rates of connected speech."""
    is_speech = all(row.task_kind and row.task_kind.is_connected_speech for row in rows)
    return _main_scores(rows) or (_RATES if is_speech else [])


def _say_what_is_missing(
    by_visit: Mapping[Recording, Sequence[FeatureRow]],
    own: Sequence[FeatureRow],
    names: Sequence[str],
) -> None:
    by_reason = defaultdict(list)
    for visit, rows in by_visit.items():
        if reason := why_no_point(rows, own, names):
            date = visit.details.date
            by_reason[reason].append(f"{visit.name} ({date})" if date else visit.name)
    if by_reason:
        title = f"No point for {counted(sum(map(len, by_reason.values())), 'visit')}"
        lines = [f"{listed(visits)}: {reason}" for reason, visits in by_reason.items()]
        html(parts.box(parts.strong(title) + parts.bullets(lines), ""))
    differences = sorted({str(d) for row in own if (d := difference_in_method(own[0], row))})
    if differences and any(name in MEASURES for name in names):
        notice(f"Rates may differ just because {listed(differences)}.", problem=True)


def _offer_to_join(visits: Sequence[Recording]) -> None:
    """Offer to join the recordings of each day that has several, and follow such a job."""
    if busy := [each.id for each in visits if each.state != State.DONE]:
        st.fragment(_await_analysis, run_every=1)(busy[0])
    for _, same_date in groupby(visits, lambda each: each.details.date):
        day = list(same_date)
        if len(day) < 2 or not day[0].details.date or any(each.id in busy for each in day):
            continue
        for each in day:
            show_stopped(each)
        joining.offer_day(day)


@showing_errors()
def _await_analysis(key: str) -> None:
    recording = workspace().recording(key)
    if not recording or recording.state == State.DONE:
        st.rerun()
    html(parts.remark(f"{recording.name} is being analysed again."))
    st.progress(recording.done if recording.state == State.RUNNING else 0.0)


def _last_change(own: Sequence[FeatureRow]) -> None:
    """Show the change up to the last day with this task, or say why there is none."""
    if reason := why_no_change(own):
        html(parts.caption("Since the last visit") + parts.paragraph(reason))
        return
    found = list(changes(own))
    last_day = [row for row in own if row.visit.date == own[-1].visit.date]
    for row in last_day:
        title = "Since the last visit" + (f", in {row.recording}" if len(last_day) > 1 else "")
        table = changes_html([change for change in found if change.later is row])
        html(parts.caption(title) + (table or parts.paragraph("There is nothing to compare.")))


def _norms(visits: Sequence[Recording], dated: Sequence[FeatureRow]) -> dict[str, UsualScores]:
    """Return the usual scores in this test, by the date of each visit that has norms for it."""
    by_id = {visit.id: visit for visit in visits}
    return {
        row.visit.date: usual
        for row in dated
        if (usual := usual_scores(workspace(), by_id[row.recording_id], row))
    }


def _plots(visits: Sequence[Recording], own: Sequence[FeatureRow], names: Sequence[str]) -> None:
    """Plot each measure. A test's table of scores takes the next free place."""
    dated = [row for row in own if row.visit.date]
    measured = [name for name in names if any(row.measures.get(name) is not None for row in dated)]
    reference = References(workspace()).active() or editing.stages().reference
    is_conversation = all(row.task_kind is TaskKind.CONVERSATION for row in dated)
    is_alike = not any(reference.mismatch(row.method, row.language) for row in dated)
    typical = reference.typical if is_conversation and is_alike else {}
    norms = _norms(visits, dated) if set(measured) & set(_MAIN_SCORES) else {}
    columns = st.columns(2)
    for number, name in enumerate(measured):
        band = typical.get(MEASURES[name].counted) if name in MEASURES else None
        cells, bars = [row.cells() for row in dated], norms if name in _MAIN_SCORES else None
        with columns[number % 2]:
            chart(visits_figure(cells, name, band, bars), name, clickable=True)
        if recording := selected_point(name):
            go_to("review", id=recording)
    with columns[len(measured) % 2]:
        html(history_html(own))
    remarks = ["Click a point to open its visit."] if measured else []
    if any(f"{name}_low" in row.measures for row in dated for name in measured):
        remarks.append("Bars are 95% intervals.")
    if norms:
        remarks.append(
            "A grey bar spans the scores of the middle 90% of people like the patient, and its "
            "line is their median."
        )
    if measured and typical:
        remarks.append("A band is the reference group's middle 90%.")
    elif measured and is_conversation and not is_alike:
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
    rows = References(workspace()).screened_rows(code)
    screens = {row["id"]: row["reference_screen"] for row in rows if row["role"] == Role.PATIENT}
    for visit in visits:
        screen = str(screens.get(visit.id, "no patient")).replace("_", " ")
        with st.container(
            border=True, key=f"card-{visit.id}", horizontal=True, vertical_alignment="center"
        ):
            html(
                parts.caption(
                    visit.details.date or "No date", f"{visit.name}. Disfluency: {screen}."
                )
            )
            if st.button("Open", f"open-{visit.id}"):
                go_to("review", id=visit.id)
