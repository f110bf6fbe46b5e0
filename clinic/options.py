"""The choices that a user can make about an analysis."""

from dataclasses import dataclass
from pathlib import Path

from clinic.core.errors import InputError
from clinic.files import DEFAULT_TAGGER

MAX_SPEAKERS = 4


@dataclass(frozen=True)
class Options:
    speakers: int | None = None
    """How many people speak in a recording; estimated if not given."""
    asr_model: str | Path | None = None
    """A Whisper model's name or folder; by default small.en, or large-v3-turbo with CUDA."""
    tagger: str | Path = DEFAULT_TAGGER
    reference: str | Path | None = None
    """A folder from `clinic screen reference`, in place of the shipped reference group."""
    screen_model: str | Path | None = None
    """A folder from `clinic screen train`, to apply to the patient."""
    count_marks: bool = False
    """Count the transcriber's own disfluency marks instead of the tagger's."""
    model_outdated: str = ""
    """How the rows of `screen_model` have changed since it was trained. Each answer repeats it."""

    def __post_init__(self) -> None:
        if self.speakers is not None and not 1 <= self.speakers <= MAX_SPEAKERS:
            raise InputError(f"the number of speakers must be from 1 to {MAX_SPEAKERS}")
