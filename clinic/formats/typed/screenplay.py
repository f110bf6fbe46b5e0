"""Screenplays, in which indents tell the speech from the action."""

import re
from itertools import pairwise

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.typed.lines import Line

ACTION = "a screenplay's scene headings and action"
_SCENE_HEADING = re.compile(r"(?:INT|EXT)[./][^a-z?]* [-–—] [^a-z?]*|FADE (?:IN|OUT)\W?|CUT TO:")
_PARENTHETICAL = re.compile(r"\(([^():]*)\)")


def without_action(lines: list[Line], omissions: Omissions) -> list[Line]:
    """Keep only the names and the speech of a screenplay. Other text is returned as it is.

    A screenplay indents speech, and the name above it further. Action stands at the margin.
    """
    indents = [
        speech.indent
        for name, speech in pairwise(lines)
        if name.text.isupper() and name.indent > speech.indent > 0 and not speech.after_gap
    ]
    if len(indents) < 2:
        if heading := next((x for x in lines if _SCENE_HEADING.fullmatch(x.text)), None):
            raise InputError(
                f"{heading.place}: it is a screenplay, but no indents tell its speech from its "
                "action; remove the scene headings and the action"
            )
        return lines
    kept, margin = [], min(indents)
    for line in lines:
        is_action = line.indent < margin and not line.text.isupper()
        if is_action or _SCENE_HEADING.fullmatch(line.text):
            omissions.add(ACTION, line.place)
        elif direction := _PARENTHETICAL.fullmatch(line.text):
            kept.append(line._replace(text=f"[{direction[1]}]"))
        else:
            kept.append(line)
    return kept
