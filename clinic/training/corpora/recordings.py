"""Human transcripts of test recordings: AMI's timed words, timed turns, or typed turns."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from clinic.core.errors import InputError
from clinic.core.transcript import Word

_TYPED_TURN = re.compile(r"\s*([A-Z])\s*[:;](.*)")


@dataclass(frozen=True)
class ReferenceTranscript:
    """A person's transcript of a recording, against which the recogniser is scored."""

    words: list[Word]
    repair_onsets: list[float] | None = None
    """The time of each repair's onset in seconds, or None if nobody labelled disfluencies."""


def read_reference(recording: Path) -> ReferenceTranscript:
    """Reads the .json or .txt file of the same name as the recording."""
    try:
        if recording.with_suffix(".json").exists():
            content = json.loads(recording.with_suffix(".json").read_bytes())
            return (
                _parse_timed_turns(content)
                if isinstance(content, list)
                else _parse_timed_words(content)
            )
        return _parse_typed_turns(
            recording.with_suffix(".txt").read_text("utf-8", errors="replace")
        )
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{recording}: no readable .json or .txt transcript beside it") from error


def _parse_timed_words(content: dict[str, Any]) -> ReferenceTranscript:
    # A word with little coverage was silenced when the recording was put together.
    rows = [row for row in content["words"] if row.get("audio_coverage", 1) >= 0.5]
    rows.sort(key=lambda row: row["start"])
    words = []
    for row in rows:
        text = row["word"] + "-" if row.get("truncated") else row["word"]
        words.append(Word(text, row["speaker"], row["start"], row["end"]))
    if not content.get("has_disfluency_labels"):
        return ReferenceTranscript(words)
    onsets = []
    for speaker in {row["speaker"] for row in rows}:
        own = [row for row in rows if row["speaker"] == speaker]
        onsets += [
            b["start"] for a, b in pairwise(own) if _count_reparanda(a) > _count_reparanda(b)
        ]
    return ReferenceTranscript(words, onsets)


def _count_reparanda(row: dict[str, Any]) -> int:
    """Count the reparanda that hold a word. AMI's "mistake" is a slip that nobody repairs."""
    labels = row.get("disfluency", [])
    return sum(label.count("reparandum") for label in labels if not label.startswith("mistake"))


def _parse_timed_turns(turns: list[dict[str, Any]]) -> ReferenceTranscript:
    spoken = (
        (t["speaker"], re.sub(r"\[.*?\]|<.*?>", "", t["text"]))
        for t in sorted(turns, key=lambda t: t["start"])
    )
    return ReferenceTranscript(
        [Word(word, speaker) for speaker, text in spoken for word in text.split()]
    )


def _parse_typed_turns(text: str) -> ReferenceTranscript:
    words, speaker = [], ""
    for line in text.splitlines():
        if turn := _TYPED_TURN.fullmatch(line):
            speaker, line = turn.groups()
        words += [Word(word, speaker) for word in line.split()]
    return ReferenceTranscript(words)
