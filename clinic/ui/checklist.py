"""Review's Tests tab, which leads from the open questions through each test to Confirm.

This is the Python side of answers.js. Each request names a test by its key, and the revision of
the analysis that the user saw.
"""

from collections.abc import Callable
from functools import partial

from clinic.core.administrations import Mark
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.pipeline.corrections.editor import Editor
from clinic.sheets.visits import read_visit
from clinic.ui import checklist_form, checklist_view, editing
from clinic.ui.common import component
from clinic.ui.editing import Message
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording

_MAX_SCORE_DIGITS = 9  # Only so that the text is read quickly. The editor has the real limit.


def _type_score(editor: Editor, request: Message) -> Analysis:
    text = request["score"].strip()
    if not (text.isdecimal() and len(text) <= _MAX_SCORE_DIGITS):
        raise InputError("type the score as a whole number, such as 12")
    return editor.type_score(request["key"], int(text))


_EDITS: dict[str, Callable[[Editor, Message], Analysis]] = {
    "mark": lambda editor, asked: editor.mark_answer(asked["position"], Mark(asked["mark"])),
    "unit": lambda editor, asked: editor.mark_unit(
        asked["key"], asked["unit"], granted=asked["mark"] == Mark.CORRECT
    ),
    "state": lambda editor, asked: editor.state_test(asked["key"]),
    "remove": lambda editor, asked: editor.remove_test(asked["key"]),
    "confirm": lambda editor, asked: editor.confirm_score(asked["key"]),
    "type-score": _type_score,
    "drop-score": lambda editor, asked: editor.type_score(asked["key"], None),
}

_component = component("answers", "controls.css", "controls.js", "requests.js", "answers_forms.js")


def show(recording: Recording, analysis: Analysis) -> None:
    data = {
        "recording": recording.id,
        "revision": recording.revision,
        "hasSound": workspace().playback(recording.id) is not None,
        **checklist_view.describe_visit(analysis),
        "choices": checklist_form.list_choices(analysis),
    }
    editing.converse(_component, f"tests-{recording.id}", data, partial(_carry_out, recording.id))


def _carry_out(recording: str, request: Message) -> Message:
    """Make the requested change, and return the answer for requests.js."""
    action, revision = request["action"], request["revision"]
    if action == "details":
        wanted = read_visit(request["typed"]).cells()
        wanted = {name: wanted[name] for name in request["typed"]}
        workspace().change_details(recording, request["seen"], wanted)
        return {}
    with editing.answering(recording, revision) as answer:
        if action == "save-test":
            analysis = editing.analysis_at(recording, revision)
            change = partial(checklist_form.save_test, analysis=analysis, request=request)
            editing.apply(recording, revision, change)
        else:
            editing.apply(recording, revision, lambda editor: _EDITS[action](editor, request))
    return answer
