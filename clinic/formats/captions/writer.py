"""WebVTT subtitles."""

import html

from clinic.core.analysis import Analysis
from clinic.formats.export_notes import note
from clinic.formats.tiers.writer import spoken_lines, task_intervals


def write(analysis: Analysis) -> bytes:
    """Write a cue for each utterance, or for each passage where only those were timed."""
    notes = [note(analysis)]
    for start, end, name in task_intervals(analysis):
        notes.append(f"Task {name}, from {_stamp(start)} to {_stamp(end)}")
    cues = ["WEBVTT", *("NOTE " + text.replace(">", "") for text in notes)]
    for span, text in spoken_lines(analysis.transcript):
        voice, words = (html.escape(part, quote=False) for part in (span.speaker, text))
        cues.append(f"{_stamp(span.start)} --> {_stamp(span.end)}\n<v {voice}>{words}</v>")
    return ("\n\n".join(cues) + "\n").encode()


def _stamp(time: float) -> str:
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
