"""The clinician's comment on a visit, which is saved as it is typed.

It is no step of the history, so typing neither ends Redo nor makes an open page stale.
"""

from clinic.core.errors import InputError
from clinic.pipeline.corrections.editor import MAX_COMMENT
from clinic.workspace.recording import present, set_columns
from clinic.workspace.store import Workspace


def save_comment(workspace: Workspace, key: str, text: str, seen: str) -> str:
    """Store `text` in place of the comment that the user had `seen`, and return what is stored.

    If another tab has written a different comment meanwhile, both are kept, the other first.
    """
    text, seen = text.strip(), seen.strip()
    if len(text) > max(MAX_COMMENT, len(seen)):  # Two that were both kept can still be shortened.
        raise InputError(f"a comment can have {MAX_COMMENT:,} characters")
    with workspace.database.writing() as db:
        stored = present(db, key).comment
        if stored and stored != seen and stored not in text:
            text = f"{stored}\n\n{text}".strip()
        set_columns(db, key, comment=text)
    return text
