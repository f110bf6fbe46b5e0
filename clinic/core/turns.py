"""A transcript's turns by number, by which a visit without times is given its tasks."""

from clinic.core.errors import InputError
from clinic.core.plurals import counted
from clinic.core.transcript import Transcript


def positions_of_turns(transcript: Transcript, first: int, last: int | None) -> range:
    """Find the words from one turn to another, or to the end. The first is turn 1."""
    turns = [positions for _, positions in transcript.turns()]
    last = len(turns) if last is None else last
    if max(first, last) > len(turns):
        raise InputError(f"it has only {counted(len(turns), 'turn')}")
    if not 1 <= first <= last:
        raise InputError("turns are counted from 1, and the last can't come before the first")
    return range(turns[first - 1][0], turns[last - 1][-1] + 1)
