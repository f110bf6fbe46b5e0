"""Finds the recording in a workspace to which some new files belong."""

import sqlite3
from dataclasses import replace
from functools import partial

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.identity import Decision, Evidence, InputFile, Match, compare_files, decide
from clinic.core.likeness import Wording, wording_of
from clinic.core.statements import Statements
from clinic.core.visit import Visit
from clinic.formats.inputs import VisitFiles
from clinic.pipeline.contents import read_wording
from clinic.workspace.recording import Recording, files_of, select
from clinic.workspace.reruns import RerunPlan, plan_of
from clinic.workspace.store import Workspace


class ImportSnapshot(msgspec.Struct):
    """What an import stored, so that the next one can tell what the batch has changed since."""

    results: str
    name: str
    visit: Visit
    statements: Statements | None = None
    """None before version 4 of the workspace."""


def last_import(recording: Recording) -> ImportSnapshot | None:
    return (
        msgspec.json.decode(recording.imported, type=ImportSnapshot) if recording.imported else None
    )


def find_visit(
    workspace: Workspace, new: Evidence, part: str = "", name: str = "", path: str = ""
) -> Decision[Recording]:
    """Decide which recording outside the bin, if any, is the same visit as the `new` files.

    `name` and `path` are given for an import only.
    """
    sharing = """id IN (SELECT recording FROM files
                        WHERE checksum = ? OR place = ? OR name = ? COLLATE NOCASE)
                 AND part = ? AND deleted IS NULL"""
    known = {}
    with workspace.database.reading() as db:
        for file in (*new.inputs, *new.former_inputs):
            for each in select(db, sharing, file.checksum, file.place or None, file.name, part):
                known[each] = gather_evidence(workspace, db, each)
        # Files that wait for a visit's next analysis are that visit's already.
        for each in select(db, "rerun != '' AND part = ? AND deleted IS NULL", part):
            waiting = [stored.file for stored in (plan_of(each) or RerunPlan()).files]
            if compare_files(new.inputs, waiting) > Match.NAME:
                known[each] = Evidence(waiting)
        for each in _find_by_path(db, name, path) if new.inputs and not known else ():
            old = gather_evidence(workspace, db, each)
            files = old.inputs or [InputFile("", each.id)]
            known[each] = replace(old, inputs=[replace(f, name=new.inputs[0].name) for f in files])
    for recording, old in known.items():
        # An import is compared with the last, since details that were set in the app differ.
        if path and (last := last_import(recording)):
            known[recording] = replace(old, visit=last.visit)
    return decide(new, known)


def gather_evidence(workspace: Workspace, db: sqlite3.Connection, recording: Recording) -> Evidence:
    """Collect the files, details and words by which a stored recording is recognised."""
    stored = files_of(db, recording.id)
    folder = workspace.folder_of(recording.id)
    held = [each for each in stored if each.stored_as]
    paths = tuple(folder / each.stored_as for each in held)
    files = VisitFiles(recording.name, paths, "", file_names=tuple(e.file.name for e in held))
    words = partial(_read_stored_wording, workspace, recording, files)
    inputs, tested = [each.file for each in stored], partial(_is_mostly_tests, workspace, recording)
    return Evidence(inputs, recording.given, words, is_mostly_tests=tested)


def _read_stored_wording(
    workspace: Workspace, recording: Recording, files: VisitFiles
) -> dict[str, Wording]:
    """Read a recording's words from its transcripts, or from its analysis if it has none."""
    if wording := read_wording(files):
        return wording
    analysis = _read_analysis(workspace, recording)
    return {"": wording_of(analysis.version.speech)} if analysis else {}


def _is_mostly_tests(workspace: Workspace, recording: Recording) -> bool:
    analysis = _read_analysis(workspace, recording)
    return analysis is not None and analysis.is_mostly_tests


def _read_analysis(workspace: Workspace, recording: Recording) -> Analysis | None:
    """Return a recording's latest analysis, or None if it has none that can be read."""
    try:
        return None if recording.deleted else workspace.history.latest(recording.id)
    except InputError:
        return None


def _find_by_path(db: sqlite3.Connection, name: str, path: str) -> list[Recording]:
    """Find imported recordings by name and path, where their inputs' places weren't stored."""
    condition = """name = ? COLLATE NOCASE AND path = ? AND deleted IS NULL AND revision > 0
                   AND NOT EXISTS (SELECT 1 FROM files WHERE recording = id AND place != '')"""
    # An upload's path is a bare name, which anyone's visit may have.
    return select(db, condition, name, path) if "/" in path else []
