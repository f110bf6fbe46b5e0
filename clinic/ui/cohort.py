"""The Cohort page: every speaker in the workspace, to plot, sort, label and export."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from clinic.core.transcript import Role
from clinic.measures.catalogue import MEASURES
from clinic.report.figures import cohort_figure
from clinic.report.wording import feature_label
from clinic.screening.features import Row, text_of
from clinic.ui.common import chart, go_to, nothing_yet, reporting_errors, selected_point
from clinic.ui.label_upload import attach_labels
from clinic.ui.server import workspace
from clinic.workspace.views import shown_rows, with_answers
from clinic.writers.exports import dictionary_csv
from clinic.writers.rows import FEATURE_COLUMNS
from clinic.writers.table import to_csv

_GROUPS = {
    "label": "Label",
    "role": "Role",
    "reference_screen": "Screen",
    "patient": "Patient code",
}
_COLUMNS = {
    "recording": "Recording",
    "speaker": "Speaker",
    "role": "Role",
    "patient": "Patient code",
    "visit": "Visit",
    "label": "Label",
    "reference_screen": "Screen",
    "words": "Words",
}
_EDITABLE = ("patient", "label")


def page() -> None:
    everyone = shown_rows(workspace())
    if not everyone:
        nothing_yet(
            "The cohort is empty. Add recordings here, or bring in a batch with `clinic import`."
        )
        return
    measure, group, role, search = st.columns([3, 2, 3, 2])
    names = list(MEASURES)
    name = measure.selectbox("Measure", names, names.index("repairs_per_100_words"), feature_label)
    by = group.selectbox(
        "Group by", _GROUPS, 0 if any(r["label"] for r in everyone) else 1, _GROUPS.__getitem__
    )
    roles = role.multiselect("Roles", list(Role), [Role.PATIENT], placeholder="All")
    text = search.text_input("Find", placeholder="Name, code or label").strip().casefold()
    rows = [
        row
        for row in everyone
        if row["role"] in (roles or list(Role))
        and any(text in text_of(row, column).casefold() for column in ("recording", *_EDITABLE))
    ]
    if not rows:
        st.info("No speaker matches these filters.")
        return
    chart(cohort_figure(rows, name, by), "cohort", clickable=True)
    if recording := selected_point("cohort"):
        go_to("review", id=recording)
    st.caption(
        "Click a point to open its recording. Click a heading to sort, and a patient code or "
        "label to change it."
    )
    with st.container(horizontal=True):
        st.download_button(
            "Download these speakers (CSV)", lambda: _csv(rows), "features.csv", on_click="ignore"
        )
        st.download_button(
            "Data dictionary (CSV)", dictionary_csv, "dictionary.csv", on_click="ignore"
        )
        if st.button("Attach labels from a table"):
            attach_labels(everyone)
    _table(rows, name)


def _table(rows: Sequence[Row], name: str) -> None:
    headings = _COLUMNS | {name: feature_label(name)}
    # An edit names its row by number, so the key holds which rows the user saw.
    seen = hash(tuple((row["id"], row["speaker"], row["role"]) for row in rows))
    key = f"cohort-table-{seen}-{st.session_state.setdefault('cohort-edits', 0)}"

    def save() -> None:
        for index, changes in st.session_state[key]["edited_rows"].items():
            row, wanted = rows[index], {c: (text or "").strip() for c, text in changes.items()}
            with reporting_errors():
                if "label" in wanted:
                    workspace().label_speakers([(row, wanted.pop("label"), "")])
                workspace().change_details(str(row["id"]), row, wanted)
        st.session_state["cohort-edits"] += 1

    st.data_editor(
        pd.DataFrame([{column: row.get(column) for column in headings} for row in rows]).replace(
            {"reference_screen": {"not_assessed": "not assessed"}}
        ),
        key=key,
        on_change=save,
        hide_index=True,
        column_config=headings
        | {name: st.column_config.NumberColumn(headings[name], format="%.2f")},
        disabled=[column for column in headings if column not in _EDITABLE],
    )


def _csv(rows: list[Row]) -> bytes:
    return to_csv([*FEATURE_COLUMNS, "label"], with_answers(workspace(), rows))
