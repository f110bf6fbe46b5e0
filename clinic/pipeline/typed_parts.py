"""Joining the transcripts of a visit's parts, which follow one another."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

from clinic.core.errors import InputError
from clinic.core.marks import Marked
from clinic.core.transcript import Span
from clinic.formats.document import Document, Draft
from clinic.formats.inputs import name_order
from clinic.formats.role_names import role_named
from clinic.pipeline.seams import SEAM


def are_parts(files: Sequence[tuple[str, Draft]]) -> bool:
    """Tell whether each named transcript holds a dialogue, and their names give an order."""
    orders = [name_order(PurePath(name).stem) for name, _ in files]
    is_ordered = len({letters for letters, _ in orders}) == 1 and len(set(orders)) == len(files)
    return is_ordered and all(len(_speakers(draft)) > 1 for _, draft in files)


def join_parts(files: Sequence[tuple[str, Draft]]) -> Document:
    """Put transcripts one after another, in the order of the numbers in their names.

    Each part's times are moved to follow the last speech before it, in the drafts themselves.
    """
    drafts = [
        draft for _, draft in sorted(files, key=lambda file: name_order(PurePath(file[0]).stem))
    ]
    _check_alike(drafts)
    for earlier, later in pairwise(drafts):
        _move_behind(earlier, later)
    tasks = tuple(task for draft in drafts for task in draft.tasks)
    return replace(Document.of(drafts), tasks=tasks)


def _speakers(draft: Draft) -> set[str]:
    return {word.speaker for word in draft.words}


def _spans(draft: Draft) -> list[Span]:
    spoken = (word.word().around for word in draft.words)
    return [*filter(None, spoken), *draft.unintelligible]


def _check_alike(drafts: Sequence[Draft]) -> None:
    shared = set.intersection(*map(_speakers, drafts))
    # "Speaker 1" may be the doctor in one part and the patient in the next.
    if len(shared) < 2 or not any(role_named(name) or name in drafts[0].roles for name in shared):
        raise InputError(
            "to be joined, the transcripts must call the speakers by the same names, and these "
            'must show who is who, as "Doctor" and "Patient" do'
        )

    def form(draft: Draft) -> tuple[object, ...]:
        has_word_times = any(word.start is not None for word in draft.words)
        has_codes = any(word.codes for word in draft.words)
        return bool(_spans(draft)), has_word_times, has_codes, draft.has_marks, draft.language

    if any(form(draft) != form(drafts[0]) for draft in drafts):
        raise InputError(
            "to be joined, the transcripts must be alike in their language, times and marks"
        )
    if any(task.by_turn for draft in drafts for task in draft.tasks):
        raise InputError("transcripts that give their tasks by turn can't be joined")


def _move_behind(earlier: Draft, later: Draft) -> None:
    """Move the later part's times, and begin it with a note that keeps the seam out of measures."""
    offset = max((span.end for span in _spans(earlier)), default=0)

    def move(seconds: float | None) -> float | None:
        return None if seconds is None else seconds + offset

    def move_span(span: Span) -> Span:
        return Span(span.start + offset, span.end + offset, span.speaker)

    for word in later.words:
        word.start, word.end = move(word.start), move(word.end)
        word.passage = word.passage and move_span(word.passage)
    later.unintelligible = list(map(move_span, later.unintelligible))
    earlier.tasks = tuple(task._replace(end=task.end or offset) for task in earlier.tasks)
    later.tasks = tuple(task.moved_by(offset) for task in later.tasks)

    note = Marked(SEAM, later.words[0].speaker, left_out=True)
    if spans := _spans(later):
        note.start, note.end = offset, min(span.start for span in spans)
        later.unintelligible.insert(0, Span(note.start, note.end, note.speaker))
    later.words.insert(0, note)
