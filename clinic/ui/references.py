"""The Screening page's reference groups: making, applying and deleting the clinic's own."""

from collections.abc import Sequence

import streamlit as st

from clinic.core.plurals import counted
from clinic.core.reference import Reference
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import FeatureRow
from clinic.report.html import parts
from clinic.screening.controls import MIN_SPEAKERS
from clinic.screening.screen import MIN_WORDS
from clinic.ui.common import (
    attempt,
    html,
    notice,
    remember,
    reporting_errors,
    sentence,
    show_refusal,
)
from clinic.ui.server import workspace
from clinic.workspace.references import ANY_LABEL, References

_FORM = "reference"


def show(rows: Sequence[FeatureRow]) -> None:
    references = References(workspace())
    form, known = st.columns([1, 2], gap="large")
    with form:
        st.subheader("Make a reference group", anchor=False)
        _form(references, [row for row in rows if row.is_patient])
    with known:
        st.subheader("Reference groups", anchor=False)
        _choice(references, rows)


def _form(references: References, patients: Sequence[FeatureRow]) -> None:
    def make() -> None:
        label, name, description = (st.session_state[f"reference-{n}"] for n in range(3))
        with reporting_errors(_FORM):
            _, left_out = references.make(
                patients, name.strip() or "Our controls", description, label
            )
            remember(" ".join(["The group was made.", *(f"Left out {each}" for each in left_out)]))

    st.caption(
        f"It takes {MIN_SPEAKERS} of your own controls, each with {MIN_WORDS} words or more. It "
        "gives a percentile for every measure, and allows for age and sex where they are known."
    )
    labels = sorted({str(row.cell("label")) for row in patients} - {ANY_LABEL}, key=str.casefold)
    with st.form(_FORM, border=False):
        st.selectbox(
            "Patients with the label",
            [*labels, ANY_LABEL],
            format_func=lambda label: label or "Any or none",
            key="reference-0",
        )
        st.text_input("Name", placeholder="Our controls", key="reference-1", max_chars=100)
        st.text_input(
            "Who they are", key="reference-2", max_chars=500, help="Every report shows it."
        )
        st.form_submit_button("Make the group", type="primary", on_click=make)
        show_refusal(_FORM)


def _choice(references: References, rows: Sequence[FeatureRow]) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        detail = "The shipped group, unless it was imported with another."
        html(parts.caption("Each visit's own", detail))
        _apply_button(references, "")
    for key, group in references.all().items():
        with st.container(border=True, key=f"reference-card-{key}"):
            with st.container(horizontal=True, vertical_alignment="center"):
                html(parts.caption(group.name, _describe(group)))
                _apply_button(references, key)
                _delete_button(references, key, group.name)
            if outdated := references.outdated(key, rows):
                notice(outdated, problem=True)


def _describe(group: Reference) -> str:
    origin = f"{counted(group.size, 'person', 'people')}, made on {group.made}."
    if not group.size:
        origin = "Its size, date and members were not recorded, so it may be out of date."
    measures = len(MEASURES.keys() & {*group.norms, *group.quantiles})
    description = sentence(group.description) if group.description else ""
    return f"{description} {origin} Percentiles for {counted(measures, 'measure')}.".strip()


def _apply_button(references: References, key: str) -> None:
    is_applied = key == references.active_key
    st.button(
        "Applied" if is_applied else "Compare with this group",
        f"reference-group-{key}",
        disabled=is_applied,
        on_click=attempt,
        args=(references.activate, key),
    )


def _delete_button(references: References, key: str, name: str) -> None:
    # The keys hold the group's, so that no click can reach the one that takes its place.
    with st.popover("Delete", key=f"delete-reference-{key}"):
        if key == references.active_key:
            st.write("Each visit will be compared with its own group again.")
        st.button(
            "Move this group to the bin",
            f"bin-reference-{key}",
            on_click=attempt,
            args=(references.put_in_bin, key),
            kwargs={"done": f"{name} was moved to the bin."},
        )
