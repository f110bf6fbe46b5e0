"""What one of clinic's own exports says of each word, after a coder may have edited it."""

from msgspec import Struct

from clinic.core.transcript import RepairKind


class RepairTag(Struct, frozen=True):
    """What a `disfluency_tag` of words.csv says of a word's part in a repair."""

    reach: int = 0
    """At a repair's first word, how many of the speaker's words back its reparandum starts."""
    closes: RepairKind | None = None


class WordCodes(Struct, frozen=True):
    """One word's codes. A field is None or empty where the file says nothing of it.

    words.csv has two columns for most codes, and a coder may have changed only one of them.
    """

    place: str = ""
    """Where it is in its file, such as "row 3"."""
    edit_term: tuple[bool, ...] = ()
    ends_utterance: tuple[bool, ...] = ()
    """Like `edit_term`, this has what each column says."""
    reparandum: bool | None = None
    repair_onset: bool | None = None
    tag: RepairTag | None = None
    kind: RepairKind | None = None
    """At a repair's onset, the kind that a tier gives it."""
    recording: str = ""
    role: str = ""
    pos: str = ""
