"""Making and saving a correction, against the version that the user was looking at."""

from collections.abc import Callable
from functools import cache, lru_cache

from clinic.analysis import Analysis
from clinic.corrections import Editor
from clinic.errors import InputError
from clinic.options import Options
from clinic.pipeline import Stages
from clinic.ui.common import reporting_errors
from clinic.ui.server import workspace


@cache
def stages() -> Stages:
    return Stages.load(Options())


@lru_cache(maxsize=4)
def analysis_at(recording: str, revision: int) -> Analysis:
    """The latest version; `revision` only tells the cache when that has changed."""
    analysis = workspace().analysis(recording)
    if analysis is None:
        raise InputError("this recording was deleted")
    return analysis


def apply(recording: str, revision: int, change: Callable[[Editor], Analysis]) -> None:
    workspace().check_revision(recording, revision)
    workspace().save(
        recording, change(Editor(analysis_at(recording, revision), stages())), revision
    )


def correct(recording: str, revision: int, change: Callable[[Editor], Analysis]) -> None:
    """`apply` as a widget's callback."""
    with reporting_errors():
        apply(recording, revision, change)
