"""What Streamlit runs for each page view."""

import streamlit as st

from clinic.report.html import stylesheet
from clinic.ui import add, cohort, editing, live, patient, review, screening
from clinic.ui.common import show_messages

_LAYOUT = "[data-testid=stMainBlockContainer] {padding: 4rem 3rem 3rem; max-width: 1280px}"

st.set_page_config(page_title="clinic", layout="wide")
st.html(f"<style>{stylesheet('content')}{_LAYOUT} .clinic h2 {{font-size: 1.2rem}}</style>")
pages = {
    "add": st.Page(add.page, title="Add", url_path="add", default=True),
    "live": st.Page(live.page, title="Live", url_path="live"),
    "review": st.Page(review.page, title="Review", url_path="review"),
    "patient": st.Page(patient.page, title="Patient", url_path="patient"),
    "cohort": st.Page(cohort.page, title="Cohort", url_path="cohort"),
    "screening": st.Page(screening.page, title="Screening", url_path="screening"),
}
st.session_state["pages"] = pages
current = st.navigation(list(pages.values()), position="top")
show_messages()
current.run()
editing.load_early()
