"""A user's corrections as values. Applied in order to the first version, they give the latest.

An edit holds whatever a model contributed to it, so replaying one needs no model. Edits are
stored, so their tags and fields belong to the analysis format.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

from clinic.core.edits.base import Stretch
from clinic.core.edits.tags import (
    Accept,
    CountFrom,
    EndUtterance,
    JudgeFinding,
    LeaveOut,
    MarkEditTerm,
    MarkRepair,
    PutBack,
    Reject,
)
from clinic.core.edits.tasks import ChangeTasks, ConfirmTasks, MarkAnswer, NameTask
from clinic.core.edits.visit import Comment, ConfirmCount, MarkNames, SetRole
from clinic.core.edits.words import Merge, Move, Rename, Rewrite, WordEdit
from clinic.core.version import Version

__all__ = [
    "Accept",
    "ChangeTasks",
    "Comment",
    "ConfirmCount",
    "ConfirmTasks",
    "CountFrom",
    "Edit",
    "EndUtterance",
    "JudgeFinding",
    "LeaveOut",
    "MarkAnswer",
    "MarkEditTerm",
    "MarkNames",
    "MarkRepair",
    "Merge",
    "Move",
    "NameTask",
    "PutBack",
    "Reject",
    "Rename",
    "Rewrite",
    "SetRole",
    "Stretch",
    "WordEdit",
    "replayed",
]

Edit: TypeAlias = (
    Accept
    | MarkRepair
    | Reject
    | MarkEditTerm
    | EndUtterance
    | LeaveOut
    | PutBack
    | JudgeFinding
    | ChangeTasks
    | NameTask
    | ConfirmTasks
    | MarkAnswer
    | Comment
    | MarkNames
    | CountFrom
    | SetRole
    | ConfirmCount
    | Rewrite
    | Move
    | Rename
    | Merge
)


def replayed(version: Version, edits: Iterable[Edit]) -> Version:
    """Apply the edits in order, and return the version that they give."""
    for edit in edits:
        version = replace(edit.apply(version), first=version.first or version)
    return version
