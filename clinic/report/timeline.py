"""The timeline of a visit: a lane for each speaker, with a point for each event."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plotly.graph_objects import Figure

from clinic.core.analysis import Analysis
from clinic.core.times import clock
from clinic.core.transcript import RepairKind, Transcript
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
_TICK_WORDS = tuple(digit * 10**power for power in range(1, 6) for digit in (1, 2, 5))
_MAX_TICKS = 10
_LETTER_SHARE = 0.012  # The share of a printed plot's width that a letter of a task's label takes.
_LANE_PIXELS, _LABEL_PIXELS = 60, 15
_KINDS = dict(zip(RepairKind, ("Repetition", "Revision", "False start"), strict=True))


@dataclass(frozen=True)
class Axis:
    """How words are placed along the timeline: in seconds or, without times, by their number."""

    transcript: Transcript
    is_timed: bool
    length: float

    @classmethod
    def of(cls, transcript: Transcript, *, is_timed: bool) -> "Axis":
        if not is_timed:
            return cls(transcript, is_timed, len(transcript.words))
        ends = (word.end or (word.passage.end if word.passage else 0) for word in transcript.words)
        return cls(transcript, is_timed, max(ends))

    @property
    def ticks(self) -> list[int]:
        steps = _TICK_SECONDS if self.is_timed else _TICK_WORDS
        step = next((each for each in steps if self.length / each <= _MAX_TICKS), steps[-1])
        return list(range(0, int(self.length) + step, step))

    def place(self, position: int) -> float | None:
        """Return where a word lies, or None if it should have a time and has none."""
        if not self.is_timed:
            return position + 1
        span = self.transcript.arounds[position]
        return span.start if span else None

    def extent(self, positions: Sequence[int]) -> tuple[float, float] | None:
        """Return where a run of words starts and ends, or None if none of them has a place."""
        if not self.is_timed:
            return positions[0] + 0.5, positions[-1] + 1.5
        span = self.transcript.span_of(positions)
        return (span.start, span.end) if span else None


class Event(NamedTuple):
    position: int
    """The position of its word, or of the word after a silence."""
    place: float
    speaker: str


class PlacedTask(NamedTuple):
    label: str
    start: float
    end: float


def list_events(
    analysis: Analysis, silences: Sequence[Silence], axis: Axis
) -> dict[str, list[Event]]:
    """List the events of each kind, leaving out those that another of the speaker's would hide."""
    transcript = analysis.transcript

    def at_words(positions: Iterable[int]) -> list[Event]:
        places = ((i, axis.place(i)) for i in positions if i not in analysis.left_out)
        return [Event(i, at, transcript.words[i].speaker) for i, at in places if at is not None]

    def thin_out(events: Iterable[Event]) -> list[Event]:
        slots: dict[tuple[str, float], Event] = {}
        for event in events:
            slot = event.place * _TIMELINE_SLOTS // (axis.length or 1)
            slots.setdefault((event.speaker, slot), event)
        return list(slots.values())

    events = {"Filler or aside": at_words(i for i, t in enumerate(transcript.tags) if t.edit_term)}
    for kind, name in _KINDS.items():
        events[name] = at_words(r.reparandum[0] for r in transcript.repairs if r.kind is kind)
    events["Long silence"] = [
        Event(each.next_word, each.span.start, each.span.speaker)
        for each in silences
        if each.next_word and each.next_word not in analysis.left_out
        if each.span.duration >= LONG_SECONDS
    ]
    return {name: thin_out(own) for name, own in events.items()}


def place_tasks(analysis: Analysis, axis: Axis) -> list[PlacedTask]:
    extents = ((label, axis.extent(positions)) for label, positions in label_tasks(analysis))
    return [PlacedTask(label, *extent) for label, extent in extents if extent]


def timeline_figure(analysis: Analysis, silences: Sequence[Silence]) -> Figure:
    """Draw each speaker's disfluencies and long silences, with the tasks' names under them."""
    transcript, speakers = analysis.transcript, shown_speakers(analysis)
    lanes = {speaker.name: lane for lane, speaker in enumerate(speakers)}
    axis = Axis.of(transcript, is_timed=transcript.has_word_times)
    traces = []
    for row, (name, events) in enumerate(list_events(analysis, silences, axis).items()):
        shown = [event for event in events if event.speaker in lanes]
        quotes = (transcript.words[event.position : event.position + 5] for event in shown)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": [round(event.place, 2) for event in shown],
                "y": [lanes[event.speaker] + 0.15 * (row - 2) for event in shown],
                "text": [as_text(" ".join(word.text for word in quote)) for quote in quotes],
                "marker": {"symbol": _EVENTS[name][0], "color": _EVENTS[name][1], "size": 8},
                "hovertemplate": "%{text} ...",
            }
        )

    width = axis.length + 1  # So that the last word's point is drawn whole.
    tasks = place_tasks(analysis, axis)
    bands, labels, bottom = [], [], len(lanes) - 0.5
    for task, (left, row) in zip(tasks, _arrange_labels(tasks, width), strict=True):
        # A band reaches down to its own label, which shows whose label it is.
        foot = len(lanes) - 0.5 + (row + 1) * _LABEL_PIXELS / _LANE_PIXELS
        bottom = max(bottom, foot)
        bands.append(
            {"type": "rect", "x0": task.start, "x1": task.end, "y0": -0.5, "y1": foot}
            | {"fillcolor": COLOURS[0], "opacity": 0.12, "line": {"width": 0}, "layer": "below"}
        )
        labels.append(
            {"text": as_text(task.label), "x": left, "y": foot, "font": {"size": 10}}
            | {"xanchor": "left", "yanchor": "bottom", "showarrow": False, "borderpad": 0}
        )

    y = {"tickvals": list(lanes.values()), "ticktext": [as_text(title_of(s)) for s in speakers]}
    y |= {"range": [bottom, -0.5], "showgrid": False}
    x: dict[str, Any] = {"tickvals": axis.ticks, "range": [0, width]}
    if axis.is_timed:
        x["ticktext"] = list(map(clock, axis.ticks))
    else:
        x["title"] = "Words into the conversation"
    height = 90 + round(_LANE_PIXELS * (bottom + 0.5))
    return figure(traces, height, x, y, shapes=bands, annotations=labels)


def _arrange_labels(tasks: Sequence[PlacedTask], width: float) -> list[tuple[float, int]]:
    """Give each task's label its left edge, and the first row in which it covers no other."""
    row_ends: list[float] = []
    arranged = []
    for task in tasks:
        length = (len(task.label) + 1) * _LETTER_SHARE * width
        left = max(min(task.start, width - length), 0)
        row = next((n for n, end in enumerate(row_ends) if end <= left), len(row_ends))
        row_ends[row : row + 1] = [left + length]
        arranged.append((left, row))
    return arranged
