"""A transcript laid out by turns, with each word's marks as style classes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct

from clinic.core.analysis import Analysis
from clinic.core.lexicon import is_word
from clinic.core.times import clock
from clinic.core.transcript import mark_classes
from clinic.measures.silences import Silence
from clinic.measures.turns import SILENCE_SECONDS
from clinic.report.scores import label_tasks
from clinic.scoring.sections import Sections


class ShownItem(Struct, frozen=True, array_like=True):
    """A word, or a remark between words, with its style classes and its times in seconds.

    A long visit has 10,000, which are made again after each correction. A `Struct` is quicker to
    make and to encode than a named tuple, and its JSON is the same list.
    """

    text: str
    classes: str
    is_spoken: bool = False
    """False for a pause, unintelligible speech, or the start or end of a task."""
    start: float | None = None
    end: float | None = None


class ShownTurn(NamedTuple):
    speaker: str
    role: str
    clock: str
    pieces: list[ShownItem]


def silences_of(analysis: Analysis, sections: Sections) -> list[Silence]:
    """Return every silence, including those in stretches that are left out."""
    return (
        replace(sections.whole, left_out=()).silences
        if analysis.left_out
        else sections.whole.silences
    )


def blocks(analysis: Analysis, silences: Sequence[Silence]) -> Iterator[ShownTurn]:
    """Lay out each turn, with its pauses and the edges of its tasks among the words."""
    transcript, roles = analysis.transcript, analysis.roles
    classes = mark_classes(transcript.tags, list(transcript.streams.values()))
    further_classes = {
        "left-out": analysis.left_out,
        "checked": analysis.version.checked,
        "no-word": [i for i, word in enumerate(transcript.words) if not is_word(word.text)],
    }
    for name, marked in further_classes.items():
        for position in marked:
            classes[position] = f"{classes[position]} {name}".strip()
    before, after = _between_words(analysis, silences), {}
    for label, own in label_tasks(analysis):
        before[own[0]].append(ShownItem(f"Start: {label}", "task"))
        after[own[-1]] = ShownItem(f"End: {label}", "task")
    for speaker, positions in transcript.turns():
        pieces: list[ShownItem] = []
        for i in positions:
            span = transcript.arounds[i]
            times = (span.start, span.end) if span else (None, None)
            pieces += before.get(i, ())
            pieces.append(ShownItem(transcript.words[i].text, classes[i], True, *times))
            if i in after:
                pieces.append(after[i])
        first = transcript.arounds[positions[0]]
        yield ShownTurn(
            speaker, roles.get(speaker, ""), clock(first.start) if first else "", pieces
        )


def _between_words(analysis: Analysis, silences: Sequence[Silence]) -> dict[int, list[ShownItem]]:
    """Place each silence and each unintelligible stretch before the word that follows it."""
    transcript = analysis.transcript
    timed = sorted((span.start, i) for i, span in enumerate(transcript.arounds) if span)
    spans = [(each.span, _silence_text(each, analysis)) for each in silences]
    noted = {transcript.spans[i] for i in analysis.left_out}  # As "[Spanish]" is.
    spans += [
        (span, "unintelligible")
        for span in transcript.unintelligible
        if span.duration >= SILENCE_SECONDS and span not in noted
    ]
    pieces: dict[int, list[ShownItem]] = defaultdict(list)
    for span, text in sorted(spans, key=lambda each: each[0].start) if timed else ():
        following = timed[min(bisect_left(timed, (span.end - 0.001, 0)), len(timed) - 1)][1]
        pieces[following].append(ShownItem(text, "pause", False, span.start, span.end))
    return pieces


def _silence_text(silence: Silence, analysis: Analysis) -> str:
    """Give a silence's length, and whose it is unless that is who speaks next."""
    text, whose = f"{silence.span.duration:.1f} s", silence.span.speaker
    if silence.next_word is None or analysis.transcript.words[silence.next_word].speaker == whose:
        return text
    return f"{text}, {whose}"
