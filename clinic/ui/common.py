"""What the pages share, above all the safe ways to show a user's text: labels are Markdown."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from plotly.graph_objects import Figure

from clinic.core.errors import ClinicError
from clinic.core.statements import MAX_SPEAKERS
from clinic.report.html import parts, plot_options, stylesheet

_FILE_NAME_BYTES = 200  # Of the 255 that a file system allows, with room for endings.
# Every component's script has this, which makes a node whose strings stay text.
_ELEMENT = """function element(name, className, ...content) {
  const node = document.createElement(name);
  node.className = className;
  node.append(...content);
  return node;
}
"""


def html(content: Markup) -> None:
    st.html(str(parts.styled(content)))


def component(name: str) -> Any:
    """The one that the .html, .css and .js files of this name make up."""
    markup, css, js = (
        Path(__file__).with_name(f"{name}.{ending}").read_text("utf-8")
        for ending in ("html", "css", "js")
    )
    return st.components.v2.component(
        f"clinic_{name}",
        html=markup.replace("<!-- legend -->", str(parts.legend())),
        css=stylesheet("content") + css,
        js=_ELEMENT + js,
    )


def speakers_input(key: str, stated: int | None = None, *, disabled: bool = False) -> int | None:
    """Ask how many people speak. Each visit needs its own `key`, or the answer carries over."""
    count = st.selectbox(
        "People speaking",
        range(MAX_SPEAKERS + 1),
        stated or 0,
        format_func=lambda n: str(n or "Work it out"),
        key=key,
        disabled=disabled,
    )
    return count or None


def plain(text: str) -> str:
    """For a label: Markdown that shows `text` as it is. A code span gets no links or emoji."""
    return f"`{' '.join(text.replace('`', chr(39)).split()) or ' '}`"


def file_name(text: str) -> str:
    short = text.encode()[:_FILE_NAME_BYTES].decode(errors="ignore")
    return re.sub(r"[^\w. -]", "_", short).strip(". ") or "recording"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def notice(text: str, *, problem: bool = False) -> None:
    html(parts.box(text, "elevated" if problem else "done"))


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


def attempt(action: Callable[..., object], *arguments: object, done: str = "") -> None:
    """A button's callback. Its `arguments` name the record that the user saw when they clicked."""
    with reporting_errors():
        action(*arguments)
        if done:
            remember(done)


@contextmanager
def showing_errors() -> Iterator[None]:
    """Around a page or a fragment, which then ends in a message and not a traceback."""
    try:
        yield
    except ClinicError as error:
        notice(sentence(str(error)), problem=True)


def go_to(page: str, **query: str) -> None:
    """Streamlit first gives the page that is left the new query. Back needs its own in there."""
    own = {name: st.query_params.get_all(name) for name in st.query_params}
    st.switch_page(st.session_state["pages"][page], query_params=own | query)


def nothing_yet(text: str) -> None:
    st.info(text)
    st.page_link(st.session_state["pages"]["add"], label="Add a recording", icon=":material/add:")


def chart(figure: Figure, key: str, *, clickable: bool = False, saved_as: str = "") -> None:
    """Its text takes the page's colour from app.css, so it follows a change of theme at once."""
    figure.update_layout(dragmode=False)
    show = partial(st.plotly_chart, figure, key=key, theme=None, config=plot_options(saved_as))
    if clickable:
        figure.update_layout(clickmode="event+select")
        show(on_select="rerun", selection_mode="points")
    else:
        show()


def selected_point(key: str) -> Any:
    """The `customdata` of the point that was clicked in a chart, if any."""
    points = st.session_state[key]["selection"]["points"] if key in st.session_state else ()
    return next((point.get("customdata") for point in points), None)
