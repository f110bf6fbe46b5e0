"""Write a live update in the form of one line of JSON."""

from typing import Any

from clinic.pipeline.live.listener import Update
from clinic.pipeline.live.transcript import LiveWord


def describe_update(update: Update) -> dict[str, Any]:
    """Convert an update to the plain values that its JSON line holds."""
    return {
        "heard": update.heard,
        "changes": [{"position": p} | _describe_word(word) for p, word in update.changes.items()],
        "settled": update.settled,
        "unintelligible": [[span.start, span.end] for span in update.unintelligible],
        "speakers": update.speakers,
        "asr_model": update.asr_model,
    }


def _describe_word(live: LiveWord | None) -> dict[str, Any]:
    if live is None:
        return {"removed": True}
    word, tags = live.word, live.tags
    said = {"word": word.text, "start": word.start, "end": word.end, "speaker": word.speaker}
    named = {name: tags and getattr(tags, name) for name in ("disfluency", "utterance", "pos")}
    return said | named | {"marks": live.marks}
