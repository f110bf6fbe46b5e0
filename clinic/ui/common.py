"""What the pages share: their messages, and the safe ways to show a user's text.

A message about an action is kept by `remember`, and shown where the user is looking: under the form
that was refused, or else in a bar that stays in view at the top of the page.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from clinic.core.errors import ClinicError
from clinic.core.statements import MAX_SPEAKERS
from clinic.report.html import parts, plot_options, stylesheet
from clinic.workspace.recording import ConflictError, DeletedError

_MESSAGES, _BAR = "messages", "bar-of-messages"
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


@cache
def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def component(name: str, *shared: str) -> Any:
    """Build a Streamlit component from the .html, .css and .js files of this name.

    The .css and .js files that are named in `shared` come before its own.
    """

    def join(ending: str) -> str:
        return "".join(_read(each) for each in (*shared, name + ending) if each.endswith(ending))

    return st.components.v2.component(
        f"clinic_{name}",
        html=_read(f"{name}.html").replace("<!-- legend -->", str(parts.legend())),
        css=stylesheet("content") + join(".css"),
        js=_ELEMENT + join(".js"),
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
    """Show a standing fact in a box, which has a warning's colour for a `problem`."""
    html(parts.box(text, "elevated" if problem else "done"))


def refusal(text: str, occasion: str = "") -> None:
    """Say here why an action was refused, and scroll to it: once for each text or `occasion`."""
    markup = Markup('<div class="box elevated" role="alert" data-refusal="{}">{}</div>')
    html(markup.format(occasion or hash(text), text))


@dataclass
class _Message:
    text: str
    is_problem: bool
    is_lasting: bool
    form: str
    page: str | None = None
    """The page on which it was first shown."""
    id: str = field(default_factory=partial(secrets.token_hex, 4))


def _messages() -> list[_Message]:
    messages: list[_Message] = st.session_state.setdefault(_MESSAGES, [])
    return messages


def _forget(is_over: Callable[[_Message], bool]) -> None:
    _messages()[:] = [each for each in _messages() if not is_over(each)]


def _forget_earlier_actions() -> None:
    _forget(lambda each: each.page is not None and not each.is_lasting)


def remember(text: str, *, problem: bool = False, lasting: bool = False, form: str = "") -> None:
    """Keep a message, to show from the page's next run on.

    It stays until the user dismisses it, takes another action or leaves the page; a `lasting` one
    until it is dismissed. With a `form`, it is shown by `show_refusal` and not in the bar.
    """
    _forget_earlier_actions()
    _forget(lambda each: (each.text, each.form) == (text, form))
    _messages().append(_Message(text, problem, lasting, form))


def show_messages(page: str) -> None:
    """Draw the bar at the top of this page, with the messages that belong to no form."""
    _forget(lambda each: each.page not in (None, page) and not each.is_lasting)
    for message in _messages():
        message.page = page
    st.html(f"<style>{_read('messages.css')}</style>")
    st.html(f"<script>{_read('messages.js')}</script>", unsafe_allow_javascript=True)
    # Always one element, so that what follows keeps its place and its state.
    bar = st.container(key="messages", gap=None)
    row, st.session_state[_BAR] = bar.container(), bar.container()
    if not (shown := [each for each in _messages() if not each.form]):
        return
    box = Markup('<div class="box {}" role="{}">{}</div>')
    looks = {True: ("elevated", "alert"), False: ("done", "status")}
    with row.container(horizontal=True, vertical_alignment="center"):
        html(Markup().join(box.format(*looks[each.is_problem], each.text) for each in shown))
        # It names what the user saw, so that a click can't dismiss a message that came later.
        st.button("OK", "dismiss-messages", on_click=_forget, args=(shown.__contains__,))


def in_view() -> DeltaGenerator:
    """Return a place in the bar at the top of the page, as for the progress of long work."""
    place: DeltaGenerator = st.session_state[_BAR]
    return place


def show_refusal(form: str) -> None:
    """Say why this form was refused, if it was. Call it just before or after the form's button."""
    # Always one element, so that the button keeps its place and its focus.
    with st.container():
        for message in _messages():
            if message.form == form:
                refusal(message.text, message.id)


@contextmanager
def reporting_errors(form: str = "") -> Iterator[None]:
    """Run an action of the user's, and keep any `ClinicError` as a message for this `form`."""
    _forget_earlier_actions()
    if form:
        _forget(lambda each: each.form == form)
    try:
        yield
    except (ConflictError, DeletedError) as error:  # The form has changed, or gone.
        remember(sentence(error.for_app), problem=True)
    except ClinicError as error:
        remember(sentence(error.for_app), problem=True, form=form)


def attempt(
    action: Callable[..., object], *arguments: object, done: str = "", form: str = ""
) -> None:
    """Run a button's action, and report its error or else the message `done`.

    The `arguments` should name the record that the user saw when they clicked.
    """
    with reporting_errors(form):
        action(*arguments)
        if done:
            remember(done)


def report_fault(_: Exception) -> bool:
    """Tell the user of an error that clinic did not expect, in place of Streamlit's own words."""
    refusal(
        "Something went wrong in clinic itself. What was saved is safe. Reload the page, and if "
        "it happens again, tell whoever looks after clinic: its log has the details."
    )
    return True


@contextmanager
def showing_errors() -> Iterator[None]:
    """End a page or a fragment that raises a `ClinicError` in a message, not a traceback."""
    try:
        yield
    except ClinicError as error:
        refusal(sentence(error.for_app))


def go_to(page: str, **query: str) -> None:
    """Switch to another page, with this query in its address.

    Streamlit first gives the new query to the page that is left. That page's own query is kept in
    it, so that Back finds the page as it was.
    """
    own = {name: st.query_params.get_all(name) for name in st.query_params}
    st.switch_page(st.session_state["pages"][page], query_params=own | query)


def empty(text: str) -> None:
    """Say why there is nothing to show in this place."""
    html(parts.empty(text))


def nothing_yet(text: str) -> None:
    """Explain that a page is empty, and link to the worklist."""
    empty(text)
    st.page_link(
        st.session_state["pages"]["worklist"], label="Add a recording", icon=":material/add:"
    )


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
