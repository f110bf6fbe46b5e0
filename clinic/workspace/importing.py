"""Imports a batch's results into a workspace, or updates those that were imported before."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from clinic.batch.recovery import given_visit, recover_statements
from clinic.core.analysis import Analysis
from clinic.core.identity import Evidence, InputFile, Inputs, checksums
from clinic.core.likeness import wording_of
from clinic.core.visit import Visit
from clinic.measures.catalogue import is_newer
from clinic.pipeline.corrections.losses import describe
from clinic.results.records import Record, read_records
from clinic.results.stored_version import StoredVersion
from clinic.sheets.headings import Field, likeliest_of
from clinic.system.files import file_digest
from clinic.workspace import reruns
from clinic.workspace.history import add_analysis, replace_analysis, screen_again
from clinic.workspace.intake import insert, new_recording, store_files
from clinic.workspace.matching import ImportSnapshot, find_visit, last_import
from clinic.workspace.recording import (
    Recording,
    State,
    StoredFile,
    files_of,
    free_name,
    set_columns,
    set_files,
)
from clinic.workspace.store import PLAYBACK_FILE, Workspace


class ImportChange(StrEnum):
    """What importing one analysis did to the workspace."""

    ADDED = "added"
    UPDATED = "updated"
    NONE = "already there"


class ImportResult(NamedTuple):
    """The imported recording's id, what changed, and any remarks for the user."""

    id: str
    change: ImportChange
    remarks: Sequence[str] = ()


def results_in(folder: Path) -> Iterator[tuple[Path, Record, str]]:
    """Yield each analysis's file, its record, and which of a table's recordings it is, if any."""
    for record in read_records(folder):
        for name in record.analysis_files:
            yield folder / name, record, Path(name).stem.removeprefix(record.name)


def import_analysis(
    workspace: Workspace, analysis: Analysis, source: Record | Inputs = (), part: str = ""
) -> ImportResult:
    """Add an analysis, or update its visit. `source` is its batch's record, or else its inputs.

    Inputs that are still in their places, unchanged, are copied.
    """
    record = source if isinstance(source, Record) else Record("", tuple(source), statements={})
    if record.statements is None:
        statements = recover_statements(analysis, record.inputs)
        analysis = replace(analysis, provenance=replace(analysis.provenance, statements=statements))
    visit = given_visit(analysis)
    path = str(analysis.provenance.settings.get("path", ""))
    brought = ImportSnapshot(
        _fingerprint(analysis), analysis.recording, visit, analysis.provenance.statements
    )
    columns = {"path": path, "part": part, "imported": msgspec.json.encode(brought).decode()}
    wording = {"": wording_of(analysis.version.speech)}
    new = Evidence(record.inputs, visit, lambda: wording, record.former_inputs)
    with workspace.changing_files():
        decision = find_visit(workspace, new, part, analysis.recording, path)
        if known := decision.same:
            change, remarks = _update(workspace, known, analysis, record.inputs, brought, columns)
            with workspace.database.writing() as db:
                reruns.commit(
                    db, known.id, reruns.RerunPlan(absorbs=[r.id for r in decision.absorbed])
                )
            remarks += [
                f"{r.name} is replaced, and was moved to the bin" for r in decision.absorbed
            ]
            return ImportResult(known.id, change, remarks)
        with new_recording(workspace) as key:
            stored = _copy_inputs(workspace, key, record.inputs, part)
            state = _state_after_import(workspace, key, stored)
            with workspace.database.writing() as db:
                insert(db, key, analysis.recording, stored, **columns, state=state, **visit.cells())
                set_columns(db, key, **_sheet_columns(visit.columns))
                add_analysis(db, key, analysis)
        return ImportResult(key, ImportChange.ADDED)


def _update(
    workspace: Workspace,
    known: Recording,
    analysis: Analysis,
    inputs: Inputs,
    brought: ImportSnapshot,
    columns: dict[str, str],
) -> tuple[ImportChange, list[str]]:
    """Bring a recording up to date with the batch. Return what changed, and any remarks."""
    with workspace.database.reading() as db:
        had = files_of(db, known.id)
    last, remarks = last_import(known), list[str]()
    is_new = _has_new_results(workspace, known, last, brought)
    speakers = _speakers_given_in_app(workspace, known, last, brought) if is_new else None
    details = _merge_details(known, last, brought.visit, remarks)
    # The app may have more files, or later ones, than the batch whose results it already has.
    only_in_app = checksums([each.file for each in had]) - checksums(inputs)
    if only_in_app and not is_new:
        stored = had
    else:
        stored = _copy_inputs(workspace, known.id, inputs, known.part, had)
    own = _merge_sheet_columns(known, last, brought.visit)
    is_renamed = bool(last and last.name != analysis.recording)
    with workspace.database.writing() as db:
        set_columns(db, known.id, **details, **own)
        if is_renamed:
            set_columns(db, known.id, name=free_name(db, analysis.recording, known.id))
        if is_new:
            if lost := describe(replace_analysis(db, known.id, analysis)):
                remarks.append(f"{known.name}: {lost}")
            reruns.clear(db, known.id)
            set_columns(db, known.id, state=_state_after_import(workspace, known.id, stored))
            if speakers and any(each.stored_as and each.file.is_recording for each in stored):
                reruns.queue(db, known.id, reruns.RerunPlan(speakers))
                remarks.append(f"{known.name} keeps the number of speakers that the app was given")
        elif details != known.given.cells():
            screen_again(db, known.id)
        # These come last, since Undo restores the files that the visit had at its new analysis.
        set_files(db, known.id, stored)
        set_columns(db, known.id, **columns)
    is_moved = bool(last and columns["path"] != known.path)
    is_refiled = is_renamed or is_moved or details != known.given.cells()
    merged = replace(known, label=own["label"], covariates=own["covariates"])
    is_refiled |= (merged.label, merged.sheet_columns) != (known.label, known.sheet_columns)
    return ImportChange.UPDATED if is_new or is_refiled else ImportChange.NONE, remarks


def _fingerprint(analysis: Analysis) -> str:
    """Hash an analysis's words, marks and results, leaving out its name and its path."""
    stored = msgspec.structs.asdict(StoredVersion.of(analysis))
    if analysis.version.released:  # Hash it as release 0.2.0 did, which may have imported it.
        del stored["administrations"]
        stored["tasks"] = stored.pop("stretches")
        stored["speakers"] = [
            replace(each, measures={k: v for k, v in each.measures.items() if not is_newer(k)})
            for each in stored["speakers"]
        ]
    # Only keys that are text can be sorted.
    results = msgspec.to_builtins((stored, analysis.reference.name), str_keys=True)
    return hashlib.sha256(msgspec.json.encode(results, order="sorted")).hexdigest()


def _has_new_results(
    workspace: Workspace, known: Recording, last: ImportSnapshot | None, brought: ImportSnapshot
) -> bool:
    """Say whether the results, or what was stated for them, differ from those that are here."""
    if last:
        return last.results != brought.results or last.statements not in (None, brought.statements)
    if not known.revision:
        return True
    first = workspace.history.first(known.id)
    stated = first.provenance.statements
    states_more = stated.updated_by(brought.statements or stated) != stated
    return states_more or _fingerprint(first) != brought.results


def _speakers_given_in_app(
    workspace: Workspace, known: Recording, last: ImportSnapshot | None, brought: ImportSnapshot
) -> int | None:
    """Return the number of speakers that was stated in the app, unless the batch has a newer."""
    latest = workspace.history.latest(known.id)
    in_app = latest.provenance.statements.speakers if latest else known.speakers
    before = last.statements.speakers if last and last.statements else None
    now = brought.statements.speakers if brought.statements else None
    return in_app if in_app != before and now == before else None


def _merge_details(
    known: Recording, last: ImportSnapshot | None, visit: Visit, remarks: list[str]
) -> dict[str, Any]:
    """Return the batch's details of a visit, but keep any that a user changed in the app."""
    details, before = known.given.cells(), (last.visit if last else Visit()).cells()
    for name, value in visit.cells().items():
        if details[name] == before[name]:
            details[name] = value
        elif value not in (None, "", details[name]):
            remarks.append(f"{known.name} keeps the {name} that it was given in the app")
    return details


def _sheet_columns(columns: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return a recording's `covariates` and `label` for these columns from a sheet."""
    filled = {name: text for name, text in columns if text}
    label = filled.get(likeliest_of(Field.LABEL, filled) or "", "")
    return {"covariates": msgspec.json.encode(filled).decode(), "label": label}


def _merge_sheet_columns(
    known: Recording, last: ImportSnapshot | None, visit: Visit
) -> dict[str, str]:
    """Return the batch's columns of a visit, but keep any that a user changed in the app."""
    before, now = dict(last.visit.columns if last else ()), dict(visit.columns)
    columns = known.sheet_columns
    for name in (*before, *now):
        if columns.get(name, "") == before.get(name, ""):
            columns[name] = now.get(name, "")
    merged = _sheet_columns(columns.items())
    is_batchs = known.label == _sheet_columns(before.items())["label"]
    return merged | {"label": _sheet_columns(now.items())["label"] if is_batchs else known.label}


def _copy_inputs(
    workspace: Workspace, key: str, inputs: Inputs, part: str, had: Sequence[StoredFile] = ()
) -> list[StoredFile]:
    """Copy into the workspace the inputs that are still in their places, unchanged."""
    held = {each.file.checksum for each in had if each.stored_as}

    def is_wanted(file: InputFile) -> bool:
        # A table of several recordings is not copied, since it holds other people's speech too.
        if part or file.checksum in held or not Path(file.place).is_file():
            return False
        return file_digest(Path(file.place)) == file.checksum

    with ExitStack() as stack:
        contents = [
            (file, stack.enter_context(open(file.place, "rb")) if is_wanted(file) else None)
            for file in inputs
        ]
        return store_files(workspace, key, contents, had)


def _state_after_import(workspace: Workspace, key: str, stored: Sequence[StoredFile]) -> State:
    """Return QUEUED if a job has yet to make the recording's sound playable, or else DONE."""
    has_sound = any(each.stored_as and each.file.is_recording for each in stored)
    is_playable = (workspace.folder_of(key) / PLAYBACK_FILE).exists()
    return State.QUEUED if has_sound and not is_playable else State.DONE
