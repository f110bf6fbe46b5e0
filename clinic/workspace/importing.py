"""Bringing a batch's results into a workspace, or up to date there."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from clinic.batch.records import read_records
from clinic.core.analysis import Analysis
from clinic.core.identity import InputFile, Inputs
from clinic.core.visit import Visit
from clinic.files import file_digest
from clinic.storage.stored_version import StoredVersion
from clinic.workspace.files import StoredFile, files_of, same_visits, set_files
from clinic.workspace.history import add_analysis, screen_again
from clinic.workspace.intake import insert, new_recording, store_files
from clinic.workspace.recording import Recording, State, free_name, select, set_columns
from clinic.workspace.store import PLAYBACK_FILE, Workspace


class Change(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    NONE = "already there"


class Imported(NamedTuple):
    id: str
    change: Change
    remarks: Sequence[str] = ()


class _Brought(msgspec.Struct):
    """What an import brought, so that the next can tell what the batch has changed since."""

    results: str
    name: str
    visit: Visit


def results_in(folder: Path) -> Iterator[tuple[Path, Inputs, str]]:
    """Each analysis's file, its inputs, and which of their several recordings it is, if any."""
    for record in read_records(folder):
        for name in record.analysis_files:
            yield folder / name, record.inputs, Path(name).stem.removeprefix(record.name)


def import_analysis(
    workspace: Workspace, analysis: Analysis, inputs: Inputs = (), part: str = ""
) -> Imported:
    """Copies those of the `inputs` that are still in their places, unchanged."""
    visit = _given(analysis)
    brought = _Brought(_fingerprint(analysis), analysis.recording, visit)
    path = str(analysis.provenance.settings.get("path", ""))
    columns = {"path": path, "part": part, "imported": msgspec.json.encode(brought).decode()}
    with workspace.changing_files():
        with workspace.database.reading() as db:
            matches = same_visits(db, inputs, part) or _same_path(db, analysis.recording, path)
            # The words of other sound can't be a version of the same recording.
            known = next((each for each in matches if _has_same_sound(db, each, inputs)), None)
            had = files_of(db, known.id) if known else []
        others = [each for each in matches if each is not known]
        remarks = [f"{each.name} is replaced, and was moved to the bin" for each in others]
        if known is None:
            with new_recording(workspace) as key:
                stored = _store(workspace, key, inputs, part)
                with workspace.database.writing() as db:
                    _to_bin(db, others)
                    columns |= {"state": _state(workspace, key, stored)}
                    insert(db, key, analysis.recording, stored, **columns, **visit.cells())
                    add_analysis(db, key, analysis)
            return Imported(key, Change.UPDATED if others else Change.ADDED, remarks)

        last = msgspec.json.decode(known.imported, type=_Brought) if known.imported else None
        is_new = _are_new(workspace, known, last, brought)
        if is_new and (latest := workspace.history.latest(known.id)) and latest.corrections:
            remarks.append(f"{known.name} had corrections in the app; Undo there brings them back")
        details = _details(known, last, visit, remarks)
        stored = _store(workspace, known.id, inputs, part, had)
        # A record from version 1 names only the first of a visit's files.
        if {each.file.checksum for each in had} > {file.checksum for file in inputs} and not is_new:
            stored = had
        is_renamed = bool(last and last.name != analysis.recording)
        with workspace.database.writing() as db:
            _to_bin(db, others)
            set_files(db, known.id, stored)
            set_columns(db, known.id, **columns, **details)
            if is_renamed:
                set_columns(db, known.id, name=free_name(db, analysis.recording, known.id))
            if is_new:
                add_analysis(db, known.id, analysis)
                set_columns(db, known.id, state=_state(workspace, known.id, stored), rerun="")
            elif details != known.given.cells():
                screen_again(db, known.id)
        is_refiled = (
            is_renamed or details != known.given.cells() or bool(last and path != known.path)
        )
        return Imported(known.id, Change.UPDATED if is_new or is_refiled else Change.NONE, remarks)


def _given(analysis: Analysis) -> Visit:
    """Its visit, without the details that only repeat what its transcript states."""
    stated = asdict(analysis.provenance.stated_visit)
    details = asdict(analysis.visit)
    return Visit(**{name: value for name, value in details.items() if value != stated[name]})


def _fingerprint(analysis: Analysis) -> str:
    """Of its words, marks and results, whatever it is called and wherever it lay."""
    results = StoredVersion.of(analysis), analysis.reference.name
    return hashlib.sha256(msgspec.json.encode(results, order="sorted")).hexdigest()


def _are_new(
    workspace: Workspace, known: Recording, last: _Brought | None, brought: _Brought
) -> bool:
    """False if these results are what the recording's corrections were made to."""
    if last:
        return last.results != brought.results
    return not known.revision or _fingerprint(workspace.history.first(known.id)) != brought.results


def _same_path(db: sqlite3.Connection, name: str, path: str) -> list[Recording]:
    """For recordings whose inputs' places weren't stored, the path in their results must serve."""
    condition = """name = ? COLLATE NOCASE AND path = ? AND deleted IS NULL AND revision > 0
                   AND NOT EXISTS (SELECT 1 FROM files WHERE recording = id AND place != '')"""
    # An upload's path is a bare name, which anyone's visit may have.
    return select(db, condition, name, path) if "/" in path else []


def _has_same_sound(db: sqlite3.Connection, recording: Recording, inputs: Inputs) -> bool:
    ours = {each.file.checksum for each in files_of(db, recording.id) if each.file.is_recording}
    theirs = {file.checksum for file in inputs if file.is_recording}
    return not (ours and theirs) or ours == theirs


def _details(
    known: Recording, last: _Brought | None, visit: Visit, remarks: list[str]
) -> dict[str, Any]:
    """The batch's, except where a user has set another in the app."""
    details, before = known.given.cells(), (last.visit if last else Visit()).cells()
    for name, value in visit.cells().items():
        if details[name] == before[name]:
            details[name] = value
        elif value not in (None, "", details[name]):
            remarks.append(f"{known.name} keeps the {name} that it was given in the app")
    return details


def _store(
    workspace: Workspace, key: str, inputs: Inputs, part: str, had: Sequence[StoredFile] = ()
) -> list[StoredFile]:
    held = {each.file.checksum for each in had if each.stored_as}

    def is_wanted(file: InputFile) -> bool:
        """A table of several recordings holds other people's speech too."""
        if part or file.checksum in held or not Path(file.place).is_file():
            return False
        return file_digest(Path(file.place)) == file.checksum

    with ExitStack() as stack:
        contents = [
            (file, stack.enter_context(open(file.place, "rb")) if is_wanted(file) else None)
            for file in inputs
        ]
        return store_files(workspace, key, contents, had)


def _state(workspace: Workspace, key: str, stored: Sequence[StoredFile]) -> State:
    """A job is needed only to make its sound playable."""
    has_sound = any(each.stored_as and each.file.is_recording for each in stored)
    is_playable = (workspace.folder_of(key) / PLAYBACK_FILE).exists()
    return State.QUEUED if has_sound and not is_playable else State.DONE


def _to_bin(db: sqlite3.Connection, recordings: Sequence[Recording]) -> None:
    for recording in recordings:
        set_columns(db, recording.id, deleted=time.time())
