"""Disfluency analysis of patient-clinician conversations, on your own machine.

The names here are the library's public ones. They load on first use, so importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from clinic.batch.results import Results, load
    from clinic.core.analysis import Analysis
    from clinic.core.errors import ClinicError
    from clinic.live.listener import Listener
    from clinic.live.sources import listen
    from clinic.pipeline import analyze
    from clinic.tagging.tagger import Tagger

__all__ = ["Analysis", "ClinicError", "Listener", "Results", "Tagger", "analyze", "listen", "load"]
_HOMES = {
    "Analysis": "core.analysis",
    "ClinicError": "core.errors",
    "Listener": "live.listener",
    "Results": "batch.results",
    "Tagger": "tagging.tagger",
    "analyze": "pipeline",
    "listen": "live.sources",
    "load": "batch.results",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinic' has no attribute {name!r}")
    return getattr(import_module(f"clinic.{_HOMES[name]}"), name)
