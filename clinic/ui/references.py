"""The Screening page's reference groups: making one of the clinic's own, and applying it."""

from collections.abc import Sequence

import streamlit as st

from clinic.report.html import parts
from clinic.screening.features import Row, has_role, text_of
from clinic.screening.reference import MIN_SPEAKERS, MIN_WORDS
from clinic.ui.common import attempt, html, remember, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.references import References

_EVERYONE = ""


def show(rows: Sequence[Row]) -> None:
    references = References(workspace())
    form, known = st.columns([1, 2], gap="large")
    with form:
        st.subheader("Make a reference group", anchor=False)
        _form(references, [row for row in rows if has_role(row, "patient")])
    with known:
        st.subheader("Reference groups", anchor=False)
        _choice(references)


def _form(references: References, patients: Sequence[Row]) -> None:
    def make() -> None:
        label, name, description = (st.session_state[f"reference-{n}"] for n in range(3))
        chosen = [row for row in patients if label in (_EVERYONE, text_of(row, "label"))]
        with reporting_errors():
            _, left_out = references.make(chosen, name.strip() or "Our controls", description)
            remember(" ".join(["The group was made.", *(f"Left out {each}" for each in left_out)]))

    st.caption(
        f"It takes {MIN_SPEAKERS} of your own controls, each with {MIN_WORDS} words or more. It "
        "gives a percentile for every measure, and allows for age and sex where they are known."
    )
    labels = sorted({text_of(row, "label") for row in patients} - {_EVERYONE}, key=str.casefold)
    with st.form("reference", border=False):
        st.selectbox(
            "Patients with the label",
            [*labels, _EVERYONE],
            format_func=lambda label: label or "Any or none",
            key="reference-0",
        )
        st.text_input("Name", placeholder="Our controls", key="reference-1", max_chars=100)
        st.text_input(
            "Who they are", key="reference-2", max_chars=500, help="Every report shows it."
        )
        st.form_submit_button("Make the group", type="primary", on_click=make)


def _choice(references: References) -> None:
    groups = {"": ("Each visit's own", "The shipped group, unless it was imported with another.")}
    for key, group in references.all().items():
        measures = len(group.norms) + len(group.quantiles)
        groups[key] = group.name, f"{group.description} Percentiles for {measures} measures."
    for key, (name, detail) in groups.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            html(parts.caption(name, detail))
            is_applied = key == references.active_key
            st.button(
                "Applied" if is_applied else "Compare with this group",
                f"reference-group-{key}",
                disabled=is_applied,
                on_click=attempt,
                args=(references.activate, key),
            )
