"""Disfluency analysis of patient-clinician conversations, on your own machine.

The names here are the library's public ones. They load on first use, so importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from clinic.batch.correcting import correct
    from clinic.core.analysis import Analysis
    from clinic.core.errors import ClinicError
    from clinic.pipeline.live.listener import Listener
    from clinic.pipeline.live.sources import listen
    from clinic.pipeline.run import analyze
    from clinic.results.comparing import compare
    from clinic.results.loading import Results, load
    from clinic.sharing.run import share
    from clinic.tagging.tagger import Tagger

__all__ = [
    "Analysis",
    "ClinicError",
    "Listener",
    "Results",
    "Tagger",
    "analyze",
    "compare",
    "correct",
    "listen",
    "load",
    "share",
]
_HOMES = {
    "Analysis": "core.analysis",
    "ClinicError": "core.errors",
    "Listener": "pipeline.live.listener",
    "Results": "results.loading",
    "Tagger": "tagging.tagger",
    "analyze": "pipeline.run",
    "compare": "results.comparing",
    "correct": "batch.correcting",
    "listen": "pipeline.live.sources",
    "load": "results.loading",
    "share": "sharing.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinic' has no attribute {name!r}")
    return getattr(import_module(f"clinic.{_HOMES[name]}"), name)
