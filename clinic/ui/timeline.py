"""Review's timeline, with the sound and its waveform: the Python side of timeline.js."""

from collections.abc import Iterable, Sequence

from clinic.core.analysis import Analysis
from clinic.measures.silences import Silence
from clinic.report.summary import shown_speakers, title_of
from clinic.report.timeline import Axis, list_events, place_tasks
from clinic.ui.common import component
from clinic.ui.editing import Message
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording

_FINEST_SHARE = 0.001  # Of the width, about a pixel. A smaller gap between turns isn't drawn.

_component = component("timeline", "controls.css", "sound.js")


def show(recording: Recording, analysis: Analysis, silences: Sequence[Silence]) -> None:
    path = workspace().playback(recording.id)
    # The browser fetches these two itself, and again only if a new analysis replaces the sound.
    addresses = {
        name: f"{name}/{recording.id}?v={path.stat().st_mtime_ns}" if path else None
        for name in ("audio", "waveform")
    }
    data = describe_timeline(analysis, silences, has_sound=path is not None)
    _component(
        key=f"timeline-{recording.id}", data={"revision": recording.revision, **addresses, **data}
    )


def describe_timeline(
    analysis: Analysis, silences: Sequence[Silence], *, has_sound: bool
) -> Message:
    """Return what the timeline draws besides the waveform. Its size is bounded by its width."""
    transcript = analysis.transcript
    axis = Axis.of(transcript, is_timed=has_sound or transcript.has_word_times)
    events = list_events(analysis, silences, axis)
    turns: dict[str, list[tuple[float, float]]] = {}
    for speaker, positions in transcript.turns():
        if extent := axis.extent(positions):
            turns.setdefault(speaker, []).append(extent)
    lanes = [
        {
            "title": title_of(speaker),
            "turns": _join_near(turns.get(speaker.name, []), axis.length * _FINEST_SHARE),
            "events": [
                {"kind": kind, "place": event.place, "position": event.position}
                for kind, own in events.items()
                for event in own
                if event.speaker == speaker.name
            ],
        }
        for speaker in shown_speakers(analysis)
    ]
    return {
        "isTimed": axis.is_timed,
        "length": axis.length,
        "ticks": axis.ticks,
        "lanes": lanes,
        "tasks": [task._asdict() for task in place_tasks(analysis, axis)],
    }


def _join_near(extents: Iterable[tuple[float, float]], gap: float) -> list[list[float]]:
    joined: list[list[float]] = []
    for start, end in sorted(extents):
        if joined and start - joined[-1][1] < gap:
            joined[-1][1] = max(joined[-1][1], round(end, 2))
        else:
            joined.append([round(start, 2), round(end, 2)])
    return joined
