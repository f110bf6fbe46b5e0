"""Telling a user which of their work a new analysis may lose, and which it did lose."""

import re
from collections.abc import Mapping
from enum import StrEnum

from clinic.core import edits
from clinic.core.analysis import Analysis
from clinic.core.plurals import counted


class Loss(StrEnum):
    """A kind of work that could not be carried over. Workspaces store these codes."""

    PATIENT = "patient"
    NAME = "name"
    ROLE = "role"
    LABEL = "label"
    COUNT = "count"
    MERGE = "merge"
    MOVE = "move"
    WORDS = "words"
    TAGS = "tags"
    LEFT_OUT = "left_out"
    FINDING = "finding"
    TASK = "task"
    ANSWER = "answer"
    SCORE = "score"
    LAYER = "layer"
    UNRECORDED = "unrecorded"
    """A correction of which release 0.1.0 stored only a description."""


Losses = Mapping[Loss, int]
"""How many of each kind were lost."""

# A noun in braces gets the count before it.
_PHRASES = {
    Loss.PATIENT: "who the patient is, which you are asked again",
    Loss.NAME: "{speaker name}",
    Loss.ROLE: "{other role}",
    Loss.LABEL: "{label} of other speakers",
    Loss.COUNT: "the number of speakers, which you are asked again",
    Loss.MERGE: "{merge} of speakers",
    Loss.MOVE: "{move} of words to another speaker",
    Loss.WORDS: "{correction} of words",
    Loss.TAGS: "{correction} of tags",
    Loss.LEFT_OUT: "{change} to what is left out",
    Loss.FINDING: "{correction} of findings",
    Loss.TASK: "{task}",
    Loss.ANSWER: "{mark} of answers",
    Loss.SCORE: "the confirmation of {score}, since the patient's words differ",
    Loss.LAYER: "counting the transcript's own marks",
    Loss.UNRECORDED: "{correction} made with clinic 0.1.0",
}


def describe(losses: Losses) -> str:
    """Say what was not carried over to a new analysis; the text is empty if all was."""
    if not losses:
        return ""
    lost = "; ".join(_phrase(kind, losses[kind]) for kind in Loss if kind in losses)
    return (
        f"Not carried over to the new analysis: {lost}. "
        "Undo in Review brings back the earlier analysis, with all of it."
    )


def forecast(analysis: Analysis | None) -> str:
    """Say beforehand what analysing again may lose; the text is empty if nothing was changed."""
    if analysis is None or not (analysis.edits or analysis.unrecorded_corrections):
        return ""
    kinds = {type(edit) for edit in analysis.edits}
    sentences = []
    if count := len(analysis.unrecorded_corrections):
        sentences.append(f"This can't be carried over: {_phrase(Loss.UNRECORDED, count)}.")
    if kinds:
        sentences.append("Analysing again carries over your changes and your comment.")
    if kinds & {edits.Rename, edits.SetRole, edits.Move}:
        sentences.append(
            "A speaker who is split or joined loses their name and role, so you may be asked again "
            "who the patient is."
        )
    if edits.Merge in kinds:
        sentences.append("A number of speakers that you give replaces your merges.")
    of_speakers = {edits.Rename, edits.SetRole, edits.Merge, edits.ConfirmCount}
    if kinds - of_speakers - {edits.Comment, edits.MarkNames}:
        sentences.append("A correction is lost if its words change or are split between speakers.")
    return " ".join([*sentences, "It can be undone."])


def _phrase(kind: Loss, count: int) -> str:
    return re.sub(r"\{(.+)\}", lambda noun: counted(count, noun[1]), _PHRASES[kind])
