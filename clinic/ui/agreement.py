"""The Cohort page's comparison of the machine's codings with the corrected ones."""

from collections.abc import Sequence

import streamlit as st

from clinic.agreement.codings import compare
from clinic.exports.agreement_files import agreement_files
from clinic.measures.row import Cells
from clinic.report.agreement import agreement_html
from clinic.report.wording import counted
from clinic.ui.common import html
from clinic.ui.server import workspace

_TITLES = "the machine's coding", "the corrected one"


def show(rows: Sequence[Cells]) -> None:
    keys = list(dict.fromkeys(str(row["id"]) for row in rows if row["corrections"]))
    if not keys:
        st.info(
            "Once you have corrected recordings in Review, this shows how far the machine agreed "
            "with you. For two coders, use `clinic compare`."
        )
        return
    st.caption("Whatever you left unchecked in a corrected recording counts as agreement.")
    if not st.button(f"Compare {counted(len(keys), 'corrected recording')}", type="primary"):
        return
    history = workspace().history
    comparison = compare(
        (history.first(key), latest) for key in keys if (latest := history.latest(key))
    )
    with st.container(horizontal=True):
        for name, content in agreement_files(comparison, *_TITLES).items():
            st.download_button(name, content, name, on_click="ignore")
    html(agreement_html(comparison, *_TITLES))
