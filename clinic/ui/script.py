"""The script that Streamlit runs for each page view."""

from pathlib import Path
from urllib.parse import quote

import streamlit as st

from clinic.report.html import stylesheet
from clinic.ui import (
    batteries,
    cohort,
    deleted,
    editing,
    live,
    patient,
    review,
    screening,
    sharing,
    worklist,
)
from clinic.ui.common import show_messages, showing_errors

_STYLE, _CLICKS, _ACCESSIBLE = (
    Path(__file__).with_name(name).read_text("utf-8")
    for name in ("app.css", "clicks.js", "accessible.js")
)
_LOGO = Path(__file__).with_name("logo.svg")
# Streamlit marks the present page in the header only if it is in no menu. The first menu is 1.
_CURRENT_MENU = """<style>[data-testid=stTopNav] > :nth-child({} of :has([aria-haspopup]))
    [aria-haspopup] {{ font-weight: 600; background: var(--surface); }}</style>"""


st.set_page_config(page_title="clinic", page_icon=_LOGO, layout="wide")
logo = f":root {{ --logo: url('data:image/svg+xml,{quote(_LOGO.read_text('utf-8'))}'); }}"
st.html(f"<style>{stylesheet('content')}{logo}{_STYLE}</style>")
# A clinician's pages are always in view. The others are in a menu under their section's name.
sections = {
    "": [
        st.Page(worklist.page, title="Worklist", default=True),
        st.Page(review.page, title="Review", url_path="review"),
        st.Page(patient.page, title="Patient", url_path="patient"),
        st.Page(live.page, title="Live", url_path="live"),
    ],
    "Research": [
        st.Page(cohort.page, title="Cohort", url_path="cohort"),
        st.Page(screening.page, title="Screening", url_path="screening"),
        st.Page(sharing.page, title="Share", url_path="share"),
    ],
    "Manage": [
        st.Page(batteries.page, title="Batteries", url_path="batteries"),
        st.Page(deleted.page, title="Bin", url_path="bin"),
    ],
}
pages = {page.title.lower(): page for listed in sections.values() for page in listed}
st.session_state["pages"] = pages
current = st.navigation(sections, position="top")
st.set_page_config(page_title=f"{current.title} · clinic")
menu = next(number for number, listed in enumerate(sections.values()) if current in listed)
st.html(_CURRENT_MENU.format(menu))
if current.title != pages["live"].title:
    live.say_if_left()
with st.container(gap=None):
    st.html(f"<script>{_CLICKS}{_ACCESSIBLE}</script>", unsafe_allow_javascript=True)
    show_messages(current.title)
with showing_errors():
    current.run()
editing.load_early()
