"""Marking where a recording's parts meet, so that the silence there is in no measure."""

from collections.abc import Sequence
from dataclasses import replace

from clinic.core.transcript import Tags, Word
from clinic.formats.document import Document

SEAM = "[next part]"
"""The note at a seam. Nobody knows how long the recorder was off, or what was said meanwhile."""


def mark_seams(document: Document, seams: Sequence[float]) -> Document:
    """Put a note that is left out before the first word that starts after each of these seconds."""
    for seconds in seams:
        words = document.transcript.words
        later = (n for n, word in enumerate(words) if (word.start or 0) >= seconds)
        if position := next(later, 0):
            # The note fills the silence around the seam, so that no pause is shown there either.
            ends = (word.end for word in words[:position] if word.end is not None)
            end = words[position].start or seconds
            start = min(max(ends, default=seconds), end)
            note = Word(SEAM, words[position].speaker, start, end)
            document = _insert_note(document, position, note)
    return document


def _insert_note(document: Document, position: int, note: Word) -> Document:
    def move(old: int) -> int:
        return old + (old >= position)

    words, marks = document.transcript.words, document.marks
    task_names = {move(old): name for old, name in document.task_names.items()}
    if position - 1 in task_names and task_names[position - 1] == task_names.get(position + 1):
        task_names[position] = task_names[position - 1]
    unheard = [*document.transcript.unintelligible, *filter(None, [note.span])]
    transcript = replace(
        document.transcript,
        words=(*words[:position], note, *words[position:]),
        unintelligible=tuple(sorted(unheard, key=lambda span: span.start)),
    )
    return replace(
        document,
        transcript=transcript,
        marks=marks and (*marks[:position], Tags(), *marks[position:]),
        task_names=task_names,
        left_out=frozenset([position, *map(move, document.left_out)]),
    )
