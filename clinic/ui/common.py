"""What the pages share, above all the safe ways to show a user's text: labels are Markdown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from markupsafe import Markup
from plotly.graph_objects import Figure

from clinic.errors import ClinicError
from clinic.report.html import PLOT_OPTIONS, tag


def html(content: Markup) -> None:
    st.html(str(tag("div", content, classes="clinic")))


def plain(text: str) -> str:
    """For a label: Markdown that shows `text` as it is. A code span gets no links or emoji."""
    return f"`{' '.join(text.replace('`', chr(39)).split()) or ' '}`"


def file_name(text: str) -> str:
    return re.sub(r"[^\w. -]", "_", text).strip(". ") or "recording"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (not text.endswith("."))


def notice(text: str, *, problem: bool = False) -> None:
    html(tag("div", text, classes=f"box {'elevated' if problem else 'typical'}"))


def remember(text: str, *, problem: bool = False) -> None:
    """A message to show after the page has run again."""
    st.session_state.setdefault("messages", []).append((text, problem))


def show_messages() -> None:
    # Always one element, so that what follows keeps its place and its state.
    with st.container():
        for text, problem in st.session_state.pop("messages", []):
            notice(text, problem=problem)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except ClinicError as error:
        remember(sentence(str(error)), problem=True)


def go_to(page: str, **query: str) -> None:
    st.switch_page(st.session_state["pages"][page], query_params=query)


def nothing_yet(text: str) -> None:
    st.info(text)
    st.page_link(st.session_state["pages"]["add"], label="Add a recording", icon=":material/add:")


def chart(figure: Figure, key: str, *, clickable: bool = False) -> Any:
    """Shows a figure. Returns the `customdata` of the point that is selected, if any."""
    dark = st.context.theme.type == "dark"
    figure.update_layout(font_color="#e6e8ec" if dark else "#1c2430", dragmode=False)
    if not clickable:
        st.plotly_chart(figure, key=key, theme=None, config=PLOT_OPTIONS)
        return None
    figure.update_layout(clickmode="event+select")
    event = st.plotly_chart(
        figure, key=key, theme=None, config=PLOT_OPTIONS, on_select="rerun", selection_mode="points"
    )
    return next((point.get("customdata") for point in event["selection"]["points"]), None)
