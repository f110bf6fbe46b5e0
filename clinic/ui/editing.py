"""Making and saving a correction, against the version that the user was looking at."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import streamlit as st

from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError, InputError
from clinic.core.options import Options
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.models import ModelSet
from clinic.report.figures import figure
from clinic.tagging.features import Token
from clinic.ui.common import reporting_errors, sentence
from clinic.ui.server import workspace
from clinic.workspace.recording import DeletedError

Message = dict[str, Any]
"""JSON that goes to a component's script, or comes from it."""


@cache
def stages() -> ModelSet:
    return ModelSet.load(Options())


_latest: dict[tuple[str, int], Analysis] = {}  # The one in use, by recording and revision.


def analysis_at(recording: str, revision: int) -> Analysis:
    """Return the latest version. `revision` only tells when that has changed."""
    analysis = _latest.get((recording, revision)) or workspace().history.latest(recording)
    if analysis is None:
        raise InputError("this recording has not been analysed yet")
    return _remember(recording, revision, analysis)


def _remember(recording: str, revision: int, analysis: Analysis) -> Analysis:
    forget()
    _latest[recording, revision] = analysis
    return analysis


def forget() -> None:
    _latest.clear()


def apply(recording: str, revision: int, change: Callable[[Editor], Analysis]) -> None:
    workspace().history.check(recording, revision)
    edited = change(Editor(analysis_at(recording, revision)))
    workspace().history.save_edit(recording, revision, edited)
    _remember(recording, revision + 1, edited)


def undo(recording: str, revision: int) -> None:
    left = workspace().history.undo(recording, revision, _latest.get((recording, revision)))
    _remember(recording, revision + 1, left)


def redo(recording: str, revision: int) -> None:
    _remember(recording, revision + 1, workspace().history.redo(recording, revision))


@cache
def load_early() -> None:
    """Load Plotly and the tagger in the background, so that no page or correction waits."""

    def load() -> None:
        figure([{"type": kind} for kind in ("scatter", "bar", "box")], 100, {}, {})
        stages().tagger.tag([Token("uh")])
        # By default the collector would walk all of torch several times in each correction.
        gc.freeze()
        gc.set_threshold(100_000)

    threading.Thread(target=load, daemon=True).start()


def correct(recording: str, revision: int, change: Callable[[Editor], Analysis]) -> None:
    """Apply a change from a widget's callback, and show any error on the page."""
    with reporting_errors():
        apply(recording, revision, change)


@contextmanager
def answering(recording: str, revision: int) -> Iterator[Message]:
    """Give a block that makes one change the answer for requests.js, which is filled in after it.

    The answer says whether requests that were made before the change still name the same words.
    """

    def word_ids(at: int) -> list[int]:
        return [word.id for word in analysis_at(recording, at).version.speech.words]

    workspace().history.check(recording, revision)
    before, answer = word_ids(revision), Message()
    yield answer
    answer |= {"revision": revision + 1, "keepsPositions": word_ids(revision + 1) == before}


def converse(
    component: Any, key: str, data: Message, carry_out: Callable[[Message], Message]
) -> None:
    """Show a component, and carry out each of its requests once.

    On the page's next run, the component's data has an `answer`: the id of the request that it is
    `to`, and either what `carry_out` returned or an `error`.
    """
    answer_key = f"{key}-answer"

    def handle() -> None:
        request = st.session_state[key]["request"]
        if not request or is_answered(request):
            return
        answer = {"to": request["id"]}
        with reporting_errors():
            try:
                answer |= carry_out(request)
            except DeletedError:  # The page that follows has no component to show it in.
                raise
            except ClinicError as error:
                answer["error"] = sentence(error.for_app)
        st.session_state[answer_key] = answer

    def is_answered(request: Message) -> bool:
        return bool(request["id"] == st.session_state.get(answer_key, {}).get("to"))

    data = data | {"answer": st.session_state.get(answer_key)}
    shown = component(key=key, data=data, on_request_change=handle)
    # After the app was restarted, the first request comes before there is any callback for it.
    if shown.request and not is_answered(shown.request):
        handle()
        st.rerun()
