"""The models that a user chooses for an analysis, and whose marks it counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Importing it would slow the command's start.
    from clinic.core.explanations import Staleness

DEFAULT_TAGGER = "multitask"
TAGGERS = (DEFAULT_TAGGER, "transformer")
"""The names of the taggers that ship with clinic."""


@dataclass(frozen=True)
class Options:
    asr_model: str | Path | None = None
    """A recogniser, "parakeet" or a Whisper size, or its folder.

    By default it is the language's own, which for English is Parakeet.
    """
    tagger: str | Path = DEFAULT_TAGGER
    reference: str | Path | None = None
    """A folder from `clinic screen reference`, in place of the shipped reference group."""
    screen_model: str | Path | None = None
    """A folder from `clinic screen train`, to apply to the patient."""
    count_marks: bool = False
    """Count the transcriber's own disfluency marks instead of the tagger's."""
    model_outdated: "Staleness | None" = None
    """How the rows of `screen_model` have changed since it was trained. Each answer repeats it."""
    vocabulary: Sequence[str] = ()
    """Words to favour in a recording, such as drugs and names. They need Parakeet."""
