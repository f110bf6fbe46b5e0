"""The timeline of a visit: a lane for each speaker, with a point for each event."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from plotly.graph_objects import Figure

from clinic.core.analysis import Analysis
from clinic.core.times import clock
from clinic.core.transcript import RepairKind
from clinic.measures.silences import LONG_SECONDS, Silence
from clinic.report.figures import COLOURS, as_text, figure
from clinic.report.scores import label_tasks
from clinic.report.summary import shown_speakers, title_of

_EVENTS = {
    "Filler or aside": ("circle", COLOURS[1]),
    "Repetition": ("square", COLOURS[0]),
    "Revision": ("diamond", COLOURS[4]),
    "False start": ("x", COLOURS[3]),
    "Long silence": ("line-ns-open", COLOURS[5]),
}
_TIMELINE_SLOTS = 200  # Points nearer than this allows would hide each other, and slow the page.
_TICK_SECONDS = (5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MAX_TICKS = 10
_LETTER_SHARE = 0.012  # The share of a printed plot's width that a letter of a task's label takes.
_KINDS = dict(zip(RepairKind, ("Repetition", "Revision", "False start"), strict=True))


class _Event(NamedTuple):
    position: int
    """The position of its word, or of the word after a silence."""
    place: float
    """In seconds; without word times, in words."""
    speaker: str


def _events(analysis: Analysis, silences: Sequence[Silence]) -> dict[str, list[_Event]]:
    transcript = analysis.transcript

    def at_words(positions: Iterable[int]) -> list[_Event]:
        words = ((i, transcript.words[i]) for i in positions if i not in analysis.left_out)
        if not transcript.has_word_times:
            return [_Event(i, i + 1, word.speaker) for i, word in words]
        return [_Event(i, word.start, word.speaker) for i, word in words if word.start is not None]

    events = {"Filler or aside": at_words(i for i, t in enumerate(transcript.tags) if t.edit_term)}
    for kind, name in _KINDS.items():
        events[name] = at_words(r.reparandum[0] for r in transcript.repairs if r.kind is kind)
    events["Long silence"] = [
        _Event(each.next_word, each.span.start, each.span.speaker)
        for each in silences
        if each.next_word and each.next_word not in analysis.left_out
        if each.span.duration >= LONG_SECONDS
    ]
    return events


def timeline_figure(analysis: Analysis, silences: Sequence[Silence]) -> Figure:
    """Draw each speaker's disfluencies and long silences through the visit.

    Each point's `customdata` is the position of its word. Without times, x is that too.
    """
    transcript, speakers = analysis.transcript, shown_speakers(analysis)
    lanes = {speaker.name: lane for lane, speaker in enumerate(speakers)}
    timed = transcript.has_word_times
    length = max(s.end for s in transcript.spans if s) if timed else len(transcript.words)
    traces = []
    for row, (name, events) in enumerate(_events(analysis, silences).items()):
        slots = {(e.speaker, e.place * _TIMELINE_SLOTS // (length or 1)): e for e in events[::-1]}
        shown = [event for event in reversed(slots.values()) if event.speaker in lanes]
        quotes = (transcript.words[event.position : event.position + 5] for event in shown)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": [round(event.place, 2) for event in shown],
                "y": [lanes[event.speaker] + 0.15 * (row - 2) for event in shown],
                "customdata": [event.position for event in shown],
                "text": [as_text(" ".join(word.text for word in quote)) for quote in quotes],
                "marker": {"symbol": _EVENTS[name][0], "color": _EVENTS[name][1], "size": 8},
                "hovertemplate": "%{text} ...",
            }
        )
    y = {"tickvals": list(lanes.values()), "ticktext": [as_text(title_of(s)) for s in speakers]}
    y |= {"range": [len(lanes) - 0.5, -0.5], "showgrid": False}
    x: dict[str, Any] = {"title": "Words into the conversation", "rangemode": "tozero"}
    if timed:
        step = next(
            (each for each in _TICK_SECONDS if length / each <= _MAX_TICKS), _TICK_SECONDS[-1]
        )
        ticks = list(range(0, int(length) + step, step))
        x = {"tickvals": ticks, "ticktext": list(map(clock, ticks)), "rangemode": "tozero"}
    return figure(traces, 90 + 60 * len(lanes), x, y, shapes=list(_task_bands(analysis, length)))


def _task_bands(analysis: Analysis, length: float) -> Iterator[dict[str, Any]]:
    for name, positions in label_tasks(analysis):
        start, end = positions.start + 0.5, positions.stop + 0.5
        if analysis.transcript.has_word_times and (span := analysis.transcript.span_of(positions)):
            start, end = span.start, span.end
        label: dict[str, Any] = {
            "text": as_text(name),
            "textposition": "middle center",
            "textangle": -90,
        }
        if end - start > len(name) * _LETTER_SHARE * length:
            label |= {"textposition": "bottom center", "textangle": 0}
        yield {
            **{"type": "rect", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1},
            **{"fillcolor": "rgba(53, 132, 228, 0.1)", "line": {"width": 0}, "layer": "below"},
            "label": label | {"font": {"size": 10}},
        }
