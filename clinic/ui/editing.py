"""Making and saving a correction, against the version that the user was looking at."""

import gc
import threading
from collections.abc import Callable
from functools import cache

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.options import Options
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.models import ModelSet
from clinic.report.figures import figure
from clinic.tagging.features import Token
from clinic.ui.common import reporting_errors
from clinic.ui.server import workspace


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
