"""The Cohort page's comparison of the machine's codings with the corrected ones."""

from collections.abc import Sequence

import streamlit as st

from clinic.agreement.codings import Comparison, compare
from clinic.core.plurals import counted
from clinic.exports.agreement_files import agreement_files
from clinic.measures.row import Cells
from clinic.report.agreement import agreement_html
from clinic.ui.common import empty, html
from clinic.ui.server import workspace

_TITLES = "the machine's coding", "the corrected one"


def show(rows: Sequence[Cells]) -> None:
    keys = list(dict.fromkeys(str(row["id"]) for row in rows if row["corrections"]))
    if not keys:
        empty(
            "Once you have corrected recordings in Review, this shows how far the machine agreed "
            "with you. For two coders, see the tab Coders."
        )
        return
    st.caption("Whatever you left unchecked in a corrected recording counts as agreement.")
    if not st.button(f"Compare {counted(len(keys), 'corrected recording')}", type="primary"):
        return
    history = workspace().history
    comparison = compare(
        (history.first(key), latest) for key in keys if (latest := history.latest(key))
    )
    show_comparison(comparison, *_TITLES)


def show_comparison(comparison: Comparison, a: str, b: str) -> None:
    """Show a comparison with its files. `a` and `b` are what the two codings are called."""
    with st.container(horizontal=True):
        for name, content in agreement_files(comparison, a, b).items():
            st.download_button(name, content, name, key=f"{a}-{name}", on_click="ignore")
    html(agreement_html(comparison, a, b))
