"""The script that Streamlit runs for each page view."""

from pathlib import Path

import streamlit as st

from clinic.report.html import stylesheet
from clinic.ui import (
    add,
    batteries,
    cohort,
    deleted,
    editing,
    live,
    patient,
    review,
    screening,
    sharing,
)
from clinic.ui.common import show_messages, showing_errors

_STYLE, _GUARD = (Path(__file__).with_name(n).read_text("utf-8") for n in ("app.css", "clicks.js"))

st.set_page_config(page_title="clinic", layout="wide")
st.html(f"<style>{stylesheet('content')}{_STYLE}</style>")
pages = {
    "add": st.Page(add.page, title="Add", url_path="add", default=True),
    "live": st.Page(live.page, title="Live", url_path="live"),
    "review": st.Page(review.page, title="Review", url_path="review"),
    "patient": st.Page(patient.page, title="Patient", url_path="patient"),
    "cohort": st.Page(cohort.page, title="Cohort", url_path="cohort"),
    "screening": st.Page(screening.page, title="Screening", url_path="screening"),
    "share": st.Page(sharing.page, title="Share", url_path="share"),
    "batteries": st.Page(batteries.page, title="Batteries", url_path="batteries"),
    "bin": st.Page(deleted.page, title="Bin", url_path="bin"),
}
st.session_state["pages"] = pages
current = st.navigation(list(pages.values()), position="top")
if current.title != pages["live"].title:
    live.say_if_left()
with st.container():
    st.html(f"<script>{_GUARD}</script>", unsafe_allow_javascript=True)
    show_messages(current.title)
with showing_errors():
    current.run()
editing.load_early()
