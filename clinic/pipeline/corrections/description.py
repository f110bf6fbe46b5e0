"""Naming an edit so that its author knows it again, for Undo and Redo."""

from clinic.core import edits
from clinic.core.tasks import task_label
from clinic.core.version import Version

_QUOTED_WORDS = 4


def describe_step(step: edits.Edit | str | None, version: Version) -> str:
    """Say what a step did, and to what. `version` is the one just before or just after it.

    Unlike `str(edit)` this quotes speech, so it is for the screen alone.
    """
    if step is None or isinstance(step, str):
        return step or ""
    subject = _subject(step, version)
    return f"{step} ({subject})" if subject else str(step)


def _subject(edit: edits.Edit, version: Version) -> str:
    if isinstance(edit, edits.Merge):
        return f"{edit.speaker} and {edit.name}"
    if isinstance(edit, edits.Rename):
        return f"{edit.speaker} to {edit.name}"
    if isinstance(edit, edits.SetRole):
        return f"{edit.speaker} as {edit.role}"
    if isinstance(edit, edits.ChangeTasks):
        return edit.subject
    if isinstance(edit, edits.MarkNames):
        return _quote(" ".join(edit.verdicts).split())
    if isinstance(edit, edits.NameTask) and edit.name:
        return task_label(edit.name)
    if isinstance(edit, edits.Rewrite):
        return _quote([word.text for word in edit.new]) or "deleted"
    if isinstance(edit, edits.MarkAnswer):
        stretch = edits.Stretch(edit.word, edit.word)
    elif hasattr(edit, "words"):
        stretch = edit.words
    else:
        return ""
    return _quote([version.speech.words[i].text for i in stretch.positions(version)])


def _quote(texts: list[str]) -> str:
    shown = " ".join(texts[:_QUOTED_WORDS]) + (" …" if len(texts) > _QUOTED_WORDS else "")
    return f"“{shown}”" if texts else ""
