"""The transcript that plays and takes corrections: the Python side of player.js."""

from collections.abc import Callable
from functools import lru_cache, partial

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.signs import Sign
from clinic.core.transcript import mark_classes
from clinic.measures.silences import Silence
from clinic.pipeline.corrections.description import describe_step
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.models import tagger_for
from clinic.report.transcript import blocks, silences_of
from clinic.scoring.sections import Sections
from clinic.ui import editing
from clinic.ui.common import component
from clinic.ui.editing import Message
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording

_REPLAY_WORDS = 40
_ACTIONS: dict[str, Callable[[Editor, range, str], Analysis]] = {
    "accept": lambda editor, words, _: editor.accept(words),
    "reject": lambda editor, words, _: editor.reject(words),
    "filler": lambda editor, words, _: editor.mark_edit_term(words),
    "repair": lambda editor, words, _: editor.mark_repair(words, replaced=True),
    "false-start": lambda editor, words, _: editor.mark_repair(words, replaced=False),
    "end-repair": lambda editor, words, _: editor.end_repair(words),
    "request": lambda editor, words, _: editor.judge_finding(
        words, Sign.CLARIFICATION_REQUEST, is_one=True
    ),
    "not-one": lambda editor, words, sign: editor.judge_finding(words, sign, is_one=False),
    "rewrite": Editor.rewrite,
    "move": Editor.move,
    "task": Editor.name_task,
    "leave-out": lambda editor, words, _: editor.leave_out(words, out=True),
    "put-back": lambda editor, words, _: editor.leave_out(words, out=False),
}


_component = component(
    "player",
    *("controls.css", "controls.js", "requests.js"),
    *(f"player_{part}.js" for part in ("words", "toolbar", "keys", "layout", "replay")),
)


@lru_cache(maxsize=2)
def silences(recording: str, revision: int) -> list[Silence]:
    analysis = editing.analysis_at(recording, revision)
    return silences_of(analysis, Sections.of(analysis.version))


@lru_cache(maxsize=2)
def _turns(recording: str, revision: int) -> str:
    """Write each turn as a line of JSON, so that the browser reads only those that changed."""
    turns = blocks(editing.analysis_at(recording, revision), silences(recording, revision))
    return msgspec.json.Encoder().encode_lines(turns).decode()


def forget() -> None:
    """Drop every transcript that is held in memory."""
    _turns.cache_clear()
    silences.cache_clear()
    editing.forget()


def show(recording: Recording, analysis: Analysis) -> None:
    data = {
        "recording": recording.id,
        "revision": recording.revision,
        "turns": _turns(recording.id, recording.revision),
        "speakers": list(analysis.roles),
        "uncertain": _least_certain(analysis),
        "undo": describe_step(workspace().history.next_undo(recording.id), analysis.version),
        "redo": describe_step(workspace().history.next_redo(recording.id), analysis.version),
    }
    editing.converse(_component, f"player-{recording.id}", data, partial(_carry_out, recording.id))


def _least_certain(analysis: Analysis) -> list[tuple[int, int, float]]:
    """List the tagger's unchecked repairs, as their first and last words and their probability."""
    settled = analysis.version.checked | analysis.left_out
    repairs = [
        (repair.reparandum[0], repair.last, round(repair.probability, 2))
        for repair in analysis.transcript.repairs
        if repair.probability is not None and settled.isdisjoint(repair.reparandum)
    ]
    return sorted(repairs, key=lambda each: each[-1])


def _carry_out(recording: str, request: Message) -> Message:
    action, revision = request["action"], request["revision"]
    words = range(request["first"], request["last"] + 1)
    if action == "replay":
        workspace().history.check(recording, revision)
        return {"replay": _replay(editing.analysis_at(recording, revision), words.start)}
    with editing.answering(recording, revision) as answer:
        if action in ("undo", "redo"):
            answer["status"] = _step(recording, revision, is_undo=action == "undo")
        else:
            editing.apply(
                recording, revision, lambda editor: _ACTIONS[action](editor, words, request["text"])
            )
    return answer


def _step(recording: str, revision: int, *, is_undo: bool) -> str:
    """Undo or redo one change, and say which it was."""
    history, version = workspace().history, editing.analysis_at(recording, revision).version
    if is_undo:
        change = describe_step(history.next_undo(recording), version)
        editing.undo(recording, revision)
        return f"Undone: {change}."
    change = describe_step(history.next_redo(recording), version)
    editing.redo(recording, revision)
    return f"Redone: {change}."


def _replay(analysis: Analysis, position: int) -> Message:
    """Record the tagger's view after each word, from the start of this word's utterance."""
    from clinic.tagging.features import token_streams

    transcript = analysis.transcript
    if not transcript.language.models.tagger:
        raise InputError(f"there is no tagger for {transcript.language.name}")
    first = next(
        (u[0] for u in transcript.utterances if position in u), transcript.utterances[0][0]
    )
    speaker = transcript.words[first].speaker
    start = transcript.streams[speaker].index(first)
    stream, steps = tagger_for(analysis.provenance.recipe)[0].stream(), []
    for token in token_streams(transcript)[speaker][start : start + _REPLAY_WORDS]:
        stream.add(*token)
        steps.append(
            {
                "classes": mark_classes(stream.tags, [range(len(stream.tags))]),
                "settled": stream.settled,
            }
        )
    return {"speaker": speaker, "words": [token.text for token in stream.tokens], "steps": steps}
