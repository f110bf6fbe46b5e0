"""Takes files into a workspace, as a new recording or as an addition to an existing one."""

import secrets
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from clinic.core.battery import Battery
from clinic.core.identity import Evidence, InputFile, checksums
from clinic.core.likeness import Wording
from clinic.core.statements import Statements
from clinic.core.visit import Visit
from clinic.formats.dispatch import ENDINGS, is_recording
from clinic.formats.inputs import VisitFiles, checksum_of, grouped, joined
from clinic.formats.unread import refuse_unread
from clinic.pipeline.contents import read_wording
from clinic.pipeline.corrections.losses import forecast
from clinic.pipeline.sides import find_equal_lengths, join_sides
from clinic.system.files import staged, write_files, writing_to
from clinic.workspace import reruns
from clinic.workspace.history import screen_again
from clinic.workspace.matching import find_visit
from clinic.workspace.recording import (
    Recording,
    State,
    StoredFile,
    encode_statements,
    files_of,
    free_name,
    set_columns,
    set_files,
)
from clinic.workspace.store import Workspace

_CHUNK_BYTES = 1 << 20
Content = tuple[InputFile, BufferedIOBase | None]
"""A file's description, and its content if that is available."""


class UploadResult(NamedTuple):
    """The id of the recording that an upload went to, with any remark for the user."""

    id: str
    remark: str = ""
    """What the user should know, if the visit was there already."""


def grouped_uploads(
    workspace: Workspace, files: Sequence[tuple[str, BufferedIOBase]], *, join: bool = False
) -> list[tuple[str, list[int]]]:
    """Sort uploaded files into visits. Return each visit's name and the indexes of its files.

    With `join`, all the files are one visit.
    """
    names = [Path(name).name for name, _ in files]
    # Two uploads may have one name, so each repeat is given a folder of its own.
    places = [Path(str(names[:n].count(name)), name) for n, name in enumerate(names)]
    singles = list(map(VisitFiles.single, places))
    if join and singles:
        visits = [joined(sorted(singles, key=lambda single: single.recording is None))]
    else:
        with _write_temporarily(workspace, files, _find_possible_sides(files)) as paths:
            stored_at = dict(zip(places, paths, strict=True)).__getitem__
            visits = join_sides(grouped(singles, stored_at), stored_at)
    return [(visit.name, [places.index(path) for path in visit.paths]) for visit in visits]


def _find_possible_sides(files: Sequence[tuple[str, BufferedIOBase]]) -> set[int]:
    """Find the indexes of the recordings that are as long as another, as a call's sides are."""
    recordings = {n: content for n, (name, content) in enumerate(files) if is_recording(Path(name))}
    if len(recordings) < 2:
        return set()
    from clinic.speech.audio import stated_seconds

    seconds = {number: stated_seconds(content) for number, content in recordings.items()}
    return {number for group in find_equal_lengths(seconds) for number in group}


@contextmanager
def _write_temporarily(
    workspace: Workspace,
    files: Sequence[tuple[str, BufferedIOBase]],
    recordings: Collection[int] = (),
) -> Iterator[list[Path]]:
    """Give each upload a path inside the workspace for a while.

    Only the transcripts are written there, and the `recordings` with these indexes.
    """
    names = [f"{number}{_safe_ending(name)}" for number, (name, _) in enumerate(files)]
    written = {
        name: _read_chunks(files[number][1])
        for number, name in enumerate(names)
        if number in recordings or not is_recording(Path(name))
    }
    with writing_to(workspace.folder), staged(workspace.folder, written) as folder:
        yield [folder / name for name in names]


def add_upload(
    workspace: Workspace,
    name: str,
    files: Sequence[tuple[str, BufferedIOBase]],
    visit: Visit | None = None,
    speakers: int | None = None,
    battery: Battery | None = None,
    language: str | None = None,
) -> UploadResult:
    """Queue one visit for analysis, given each file's name and content."""
    for file_name, _ in files:
        refuse_unread(Path(Path(file_name).name))
    contents = [(_describe_file(file_name, content), content) for file_name, content in files]
    inputs, visit = [file for file, _ in contents], visit or Visit()
    statements = Statements(language=language, battery=battery)
    with workspace.changing_files():
        new = Evidence(inputs, visit, partial(_read_wording, workspace, files))
        decision = find_visit(workspace, new)
        if known := decision.same:
            if not known.revision:
                stated = known.stated_for_analysis.updated_by(statements)
                workspace.update(known.id, statements=encode_statements(stated))
            result = _add_to_known_visit(
                workspace, known, decision.absorbed, name, contents, visit, speakers
            )
            if battery and known.revision and battery != known.stated_for_analysis.battery:
                advice = f"To analyse it with {battery.name}, delete it first and add it again."
                return result._replace(remark=f"{result.remark} {advice}".strip())
            if language and known.revision:
                advice = "If its language is wrong, change that in Review."
                return result._replace(remark=f"{result.remark} {advice}".strip())
            return result
        with new_recording(workspace) as key:
            stored = store_files(workspace, key, contents)
            job = {"state": State.QUEUED, "speakers": speakers, "path": inputs[0].name}
            encoded = encode_statements(statements)
            with workspace.database.writing() as db:
                insert(db, key, name, stored, **job, statements=encoded, **visit.cells())
        return UploadResult(key)


def _read_wording(
    workspace: Workspace, files: Sequence[tuple[str, BufferedIOBase]]
) -> dict[str, Wording]:
    names = tuple(Path(name).name for name, _ in files)
    with _write_temporarily(workspace, files) as paths:
        return read_wording(VisitFiles("", tuple(paths), "", file_names=names))


def _add_to_known_visit(
    workspace: Workspace,
    known: Recording,
    absorbed: Sequence[Recording],
    name: str,
    contents: Sequence[Content],
    visit: Visit,
    speakers: int | None,
) -> UploadResult:
    """Handle an upload that extends, corrects or merely repeats a visit in the workspace."""
    with workspace.database.reading() as db:
        had = files_of(db, known.id)
    inputs = [file for file, _ in contents]
    held = checksums([each.file for each in had if each.stored_as])
    is_more = not checksums(inputs) <= held
    is_stopped = known.state in (State.FAILED, State.CANCELLED)
    if is_stopped and not known.revision:
        # Nothing came of the earlier upload, whose name or details may have been the mistake.
        details, remarks = visit.cells(), []
    else:
        for other in absorbed if is_more else ():
            visit = visit.completed_by(other.given)
        details, remarks = (
            _complete_details(known, visit),
            [_describe_repeat(name, known, visit, is_more)],
        )
    if not (is_stopped or is_more):
        with workspace.database.writing() as db:
            _set_details(db, known, details)
        return UploadResult(known.id, " ".join(remarks))

    stored = store_files(workspace, known.id, contents, had)
    if waiting := reruns.plan_of(known):
        speakers = speakers or waiting.speakers
    plan = reruns.RerunPlan(speakers, stored, inputs[0].name, [other.id for other in absorbed])
    if analysis := workspace.history.latest(known.id):
        remarks.append(forecast(analysis))
    remarks += [f"{other.name} is part of it, and goes to the bin." for other in absorbed]
    with workspace.database.writing() as db:
        _set_details(db, known, details)
        if known.revision:
            reruns.queue(db, known.id, plan)
        else:
            reruns.commit(db, known.id, plan)
            set_columns(db, known.id, state=State.QUEUED, name=free_name(db, name, known.id))
            if speakers or is_stopped:
                set_columns(db, known.id, speakers=speakers)
    return UploadResult(known.id, " ".join(filter(None, remarks)))


def _set_details(db: sqlite3.Connection, known: Recording, details: dict[str, Any]) -> None:
    set_columns(db, known.id, **details)
    if details != known.given.cells():
        screen_again(db, known.id)


def _complete_details(known: Recording, visit: Visit) -> dict[str, Any]:
    """Return the recording's details, with the missing ones taken from `visit`."""
    return known.given.completed_by(visit).cells()


def _describe_repeat(name: str, known: Recording, visit: Visit, is_more: bool) -> str:
    """Tell the user what was done with an upload of a visit that was already there."""
    if not is_more and known.state not in (State.FAILED, State.CANCELLED):
        alias = "" if name == known.name else f" as {known.name}"
        remark = f"{name} is already here{alias}, so it was not added again."
    elif known.revision:
        remark = f"{known.name} is analysed again from these files. Undo brings back what it was."
    else:
        remark = f"{name} was already waiting, and is analysed from these files."
    kept = _complete_details(known, visit)
    if any(value not in (None, "", kept[field]) for field, value in visit.cells().items()):
        remark += f" It stays filed as {known.details}; change that under Details in Review."
    return remark


def _describe_file(name: str, content: BufferedIOBase) -> InputFile:
    return InputFile(Path(name).name, checksum_of(content), is_recording(Path(name)))


@contextmanager
def new_recording(workspace: Workspace) -> Iterator[str]:
    """Yield a new recording's id, for a block that writes its files and then its row.

    If the block fails, nothing is left of the recording.
    """
    key = secrets.token_hex(16)  # Unguessable, since it is also the audio's address.
    with workspace.changing_files():
        workspace.mark_disposable(key)
        try:
            workspace.folder_of(key).mkdir()
            yield key
        except BaseException:
            workspace.tidy()
            raise
        workspace.unmark(key)


def insert(
    db: sqlite3.Connection, key: str, name: str, files: Sequence[StoredFile], **columns: Any
) -> None:
    """Add a recording's row and its files' rows, under a name that is still free."""
    row = {"id": key, "name": free_name(db, name, key), "added": time.time()} | columns
    marks = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO recordings ({', '.join(row)}) VALUES ({marks})", [*row.values()])
    set_files(db, key, files)


def store_files(
    workspace: Workspace, key: str, contents: Sequence[Content], had: Sequence[StoredFile] = ()
) -> list[StoredFile]:
    """Write the files that the recording doesn't have yet. No stored file is ever replaced."""
    folder, stored = workspace.folder_of(key), []
    held = {(each.file.checksum, _safe_ending(each.stored_as)): each.stored_as for each in had}
    numbers = (
        n for n in count(1) if not any(folder.glob(f"{n}.*")) and not (folder / f"{n}").exists()
    )
    for file, content in contents:
        stored_as = held.get((file.checksum, _safe_ending(file.name)), "")
        if content and not stored_as:
            stored_as = f"{next(numbers)}{_safe_ending(file.name)}"
            write_files(folder, {stored_as: _read_chunks(content)})
        stored.append(StoredFile(stored_as, file))
    return stored


def _safe_ending(name: str) -> str:
    """Return a file's ending if it is a known one. Nothing else of its name reaches the disk."""
    ending = Path(name).suffix.lower()
    return ending if ending in ENDINGS else ""


def _read_chunks(content: BufferedIOBase) -> Iterable[bytes]:
    content.seek(0)
    yield from iter(lambda: content.read(_CHUNK_BYTES), b"")
