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
    """Show markup, which is already escaped, in the report's style."""
    st.html(str(parts.styled(content)))


def component(name: str) -> Any:
    """Build a Streamlit component from the .html, .css and .js files of this name."""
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
    """Escape text for a Markdown label, as a code span, which gets no links or emoji."""
    return f"`{' '.join(text.replace('`', chr(39)).split()) or ' '}`"


def file_name(text: str) -> str:
    """Turn a user's text into a name that is safe for a downloaded file."""
    short = text.encode()[:_FILE_NAME_BYTES].decode(errors="ignore")
    return re.sub(r"[^\w. -]", "_", short).strip(". ") or "recording"


def sentence(text: str) -> str:
    """Give a message a capital letter and a full stop."""
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def notice(text: str, *, problem: bool = False) -> None:
    """Show a message in a box, which has a warning's colour for a `problem`."""
    html(parts.box(text, "elevated" if problem else "done"))


def remember(text: str, *, problem: bool = False) -> None:
    """Keep a message, to show it after the page has run again."""
    st.session_state.setdefault("messages", []).append((text, problem))


def show_messages() -> None:
    """Show the messages that `remember` has kept, once."""
    # Always one element, so that what follows keeps its place and its state.
    with st.container():
        for text, problem in st.session_state.pop("messages", []):
            notice(text, problem=problem)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Catch a `ClinicError` from the block, and show its message on the page's next run."""
    try:
        yield
    except ClinicError as error:
        remember(sentence(str(error)), problem=True)


def attempt(action: Callable[..., object], *arguments: object, done: str = "") -> None:
    """Run a button's action, and report its error or else the message `done`.

    The `arguments` should name the record that the user saw when they clicked.
    """
    with reporting_errors():
        action(*arguments)
        if done:
            remember(done)


@contextmanager
def showing_errors() -> Iterator[None]:
    """End a page or a fragment that raises a `ClinicError` in a message, not a traceback."""
    try:
        yield
    except ClinicError as error:
        notice(sentence(str(error)), problem=True)


def go_to(page: str, **query: str) -> None:
    """Switch to another page, with this query in its address.

    Streamlit first gives the new query to the page that is left. That page's own query is kept in
    it, so that Back finds the page as it was.
    """
    own = {name: st.query_params.get_all(name) for name in st.query_params}
    st.switch_page(st.session_state["pages"][page], query_params=own | query)


def nothing_yet(text: str) -> None:
    """Explain that a page is empty, and link to the Add page."""
    st.info(text)
    st.page_link(st.session_state["pages"]["add"], label="Add a recording", icon=":material/add:")


def chart(figure: Figure, key: str, *, clickable: bool = False, saved_as: str = "") -> None:
    """Show a chart. Its text takes its colour from app.css, and so follows the theme at once."""
    figure.update_layout(dragmode=False)
    show = partial(st.plotly_chart, figure, key=key, theme=None, config=plot_options(saved_as))
    if clickable:
        figure.update_layout(clickmode="event+select")
        show(on_select="rerun", selection_mode="points")
    else:
        show()


def selected_point(key: str) -> Any:
    """Return the `customdata` of the point that was clicked in a chart, if any."""
    points = st.session_state[key]["selection"]["points"] if key in st.session_state else ()
    return next((point.get("customdata") for point in points), None)
