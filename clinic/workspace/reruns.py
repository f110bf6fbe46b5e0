"""Queues, stops and completes a further analysis of a visit.

Until that analysis succeeds, the visit keeps its present one, its files and its sound.
"""

import sqlite3
import time

import msgspec

from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.workspace.recording import (
    Recording,
    State,
    StoredFile,
    require_recording,
    select,
    set_columns,
    set_files,
)
from clinic.workspace.store import Workspace

_ACTIVE = (State.QUEUED, State.RUNNING)


class RerunPlan(msgspec.Struct, frozen=True):
    """The changes that come with a visit's next analysis, stored as JSON in the `rerun` column."""

    speakers: int | None = None
    """The number of speakers that the user has just given, if any."""
    files: list[StoredFile] = []
    """The visit's files from then on, if they change. They are in its folder already."""
    path: str = ""
    """What features.csv shows of those files."""
    absorbs: list[str] = []
    """The ids of recordings whose files are part of this visit, and which go to the bin."""
    language: str | None = None
    """The code of the language that the user has just given, if any."""
    has_parts: bool = False
    """Whether those that it `absorbs` are its later parts, whose corrections are carried over."""
    tasks: tuple[TimedTask, ...] = ()
    """The stated tasks of all its parts, in place of its own."""


def plan_of(recording: Recording) -> RerunPlan | None:
    """Return the plan of an analysis that is waiting, running or stopped, if there is one."""
    return msgspec.json.decode(recording.rerun, type=RerunPlan) if recording.rerun else None


def queue(db: sqlite3.Connection, key: str, plan: RerunPlan) -> None:
    """Queue another analysis of an analysed visit, in place of any that is under way."""
    rerun = msgspec.json.encode(plan).decode()
    set_columns(db, key, state=State.QUEUED, rerun=rerun, stopped="", error="")


def regroup(workspace: Workspace, key: str, speakers: int) -> None:
    """Queue an analysis of the same files with this many speakers."""
    _queue_once(workspace, key, RerunPlan(speakers))


def state_language(workspace: Workspace, key: str, language: str) -> None:
    """Queue an analysis of the same files in the language that has this code."""
    _queue_once(workspace, key, RerunPlan(language=language))


def _queue_once(workspace: Workspace, key: str, plan: RerunPlan) -> None:
    with workspace.database.writing() as db:
        recording = require_recording(db, key)
        if recording.state not in _ACTIVE:
            queue(db, key, plan)
        elif plan_of(recording) != plan:
            raise InputError("this recording is being analysed; wait for that, or cancel it")


def commit(db: sqlite3.Connection, key: str, plan: RerunPlan) -> None:
    """Make a plan's files the visit's own, once their analysis has succeeded."""
    if plan.files:
        set_files(db, key, plan.files)
        set_columns(db, key, path=plan.path)
    for other in plan.absorbs:
        if select(db, "id = ? AND deleted IS NULL", other):
            stop(db, other, State.CANCELLED)
            set_columns(db, other, deleted=time.time())


def clear(db: sqlite3.Connection, key: str) -> None:
    """Forget a visit's plan, and why it was not carried out."""
    set_columns(db, key, rerun="", stopped="", error="")


def stop(db: sqlite3.Connection, key: str, outcome: State, error: str = "") -> None:
    """End a waiting or running job as failed or cancelled. An analysed visit stays finished."""
    for recording in select(db, "id = ? AND state IN (?, ?)", key, *_ACTIVE):
        if recording.revision:
            set_columns(db, key, state=State.DONE, stopped=outcome, error=error, preview="[]")
        else:
            set_columns(db, key, state=outcome, error=error, preview="[]")


def cancel(workspace: Workspace, key: str) -> None:
    """Cancel a recording's job, if it is waiting or running."""
    with workspace.database.writing() as db:
        stop(db, key, State.CANCELLED)


def retry(workspace: Workspace, key: str) -> None:
    """Queue a failed or cancelled job again, whether it is a visit's first or a later one."""
    with workspace.database.writing() as db:
        recording = require_recording(db, key)
        if recording.stopped or recording.state in (State.FAILED, State.CANCELLED):
            set_columns(db, key, state=State.QUEUED, stopped="", error="")


def dismiss(workspace: Workspace, key: str) -> None:
    """Give up a later analysis that failed or was cancelled."""
    with workspace.database.writing() as db:
        if require_recording(db, key).stopped:
            clear(db, key)
