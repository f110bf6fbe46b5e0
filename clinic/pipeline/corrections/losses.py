"""Telling a user which of their work a new analysis may lose, and which it did lose."""

from collections.abc import Mapping
from enum import StrEnum

from clinic.core import edits
from clinic.core.analysis import Analysis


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

_PHRASES = {
    Loss.PATIENT: "who the patient is, which you are asked again",
    Loss.NAME: "{n} speaker name{s}",
    Loss.ROLE: "{n} other role{s}",
    Loss.LABEL: "{n} label{s} of other speakers",
    Loss.COUNT: "the number of speakers, which you are asked again",
    Loss.MERGE: "{n} merge{s} of speakers",
    Loss.MOVE: "{n} move{s} of words to another speaker",
    Loss.WORDS: "{n} correction{s} of words",
    Loss.TAGS: "{n} correction{s} of tags",
    Loss.LEFT_OUT: "{n} change{s} to what is left out",
    Loss.FINDING: "{n} correction{s} of findings",
    Loss.TASK: "{n} task{s}",
    Loss.ANSWER: "{n} mark{s} of answers",
    Loss.SCORE: "the confirmation of {n} score{s}, since the patient's words differ",
    Loss.LAYER: "counting the transcript's own marks",
    Loss.UNRECORDED: "{n} correction{s} made with clinic 0.1.0",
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
    return _PHRASES[kind].format(n=count, s="" if count == 1 else "s")
