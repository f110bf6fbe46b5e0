"""Taking files into a workspace, as a new recording or as more of one that is there."""

import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from clinic.core.identity import Evidence, InputFile, checksums
from clinic.core.likeness import Wording
from clinic.core.visit import Visit
from clinic.formats.dispatch import ENDINGS, is_recording
from clinic.formats.inputs import VisitFiles, checksum_of, grouped
from clinic.formats.unread import refuse_unread
from clinic.pipeline.corrections.losses import forecast
from clinic.pipeline.run import read_wording
from clinic.system.files import staged, write_files, writing_to
from clinic.workspace import reruns
from clinic.workspace.files import StoredFile, files_of, set_files
from clinic.workspace.history import screen_again
from clinic.workspace.matching import find_visit
from clinic.workspace.recording import Recording, State, free_name, set_columns
from clinic.workspace.store import Workspace

_CHUNK = 1 << 20
Content = tuple[InputFile, BufferedIOBase | None]
"""A file, and what it holds if that is at hand."""


class Added(NamedTuple):
    id: str
    remark: str = ""
    """What the user should know, if the visit was there already."""


def grouped_uploads(
    workspace: Workspace, files: Sequence[tuple[str, BufferedIOBase]]
) -> list[tuple[str, list[int]]]:
    """Sort uploaded files into visits. Return each visit's name and the indexes of its files."""
    names = [Path(name).name for name, _ in files]
    with _on_disk(workspace, files) as paths:
        # Two uploads may have one name, so each repeat is given a folder of its own.
        places = [Path(str(names[:n].count(name)), name) for n, name in enumerate(names)]
        stored = dict(zip(places, paths, strict=True))
        visits = grouped(map(VisitFiles.single, places), stored.__getitem__)
    return [(visit.name, [places.index(path) for path in visit.paths]) for visit in visits]


@contextmanager
def _on_disk(
    workspace: Workspace, files: Sequence[tuple[str, BufferedIOBase]]
) -> Iterator[list[Path]]:
    """Give each upload a path inside the workspace for a while. Only transcripts are written."""
    names = [f"{number}{_ending(name)}" for number, (name, _) in enumerate(files)]
    transcripts = {
        name: _chunks(content)
        for name, (_, content) in zip(names, files, strict=True)
        if not is_recording(Path(name))
    }
    with writing_to(workspace.folder), staged(workspace.folder, transcripts) as folder:
        yield [folder / name for name in names]


def add_upload(
    workspace: Workspace,
    name: str,
    files: Sequence[tuple[str, BufferedIOBase]],
    visit: Visit | None = None,
    speakers: int | None = None,
) -> Added:
    """Queues one visit, given each file's name and content."""
    for file_name, _ in files:
        refuse_unread(Path(Path(file_name).name))
    contents = [(_described(file_name, content), content) for file_name, content in files]
    inputs, visit = [file for file, _ in contents], visit or Visit()
    with workspace.changing_files():
        new = Evidence(inputs, visit, partial(_read_wording, workspace, files))
        decision = find_visit(workspace, new)
        if decision.same:
            return _add_to(
                workspace, decision.same, decision.absorbed, name, contents, visit, speakers
            )
        with new_recording(workspace) as key:
            stored = store_files(workspace, key, contents)
            job = {"state": State.QUEUED, "speakers": speakers, "path": inputs[0].name}
            with workspace.database.writing() as db:
                insert(db, key, name, stored, **job, **visit.cells())
        return Added(key)


def _read_wording(
    workspace: Workspace, files: Sequence[tuple[str, BufferedIOBase]]
) -> dict[str, Wording]:
    names = tuple(Path(name).name for name, _ in files)
    with _on_disk(workspace, files) as paths:
        return read_wording(VisitFiles("", tuple(paths), "", file_names=names))


def _add_to(
    workspace: Workspace,
    known: Recording,
    absorbed: Sequence[Recording],
    name: str,
    contents: Sequence[Content],
    visit: Visit,
    speakers: int | None,
) -> Added:
    """Take an upload as more of a visit that is there, as its correction, or as a mere copy."""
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
        details, remarks = _filled_in(known, visit), [_remark(name, known, visit, is_more)]
    if not (is_stopped or is_more):
        with workspace.database.writing() as db:
            _set_details(db, known, details)
        return Added(known.id, " ".join(remarks))

    stored = store_files(workspace, known.id, contents, had)
    if waiting := reruns.plan_of(known):
        speakers = speakers or waiting.speakers
    plan = reruns.Plan(speakers, stored, inputs[0].name, [other.id for other in absorbed])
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
            set_columns(
                db, known.id, speakers=speakers if is_stopped else speakers or known.speakers
            )
    return Added(known.id, " ".join(filter(None, remarks)))


def _set_details(db: sqlite3.Connection, known: Recording, details: dict[str, Any]) -> None:
    set_columns(db, known.id, **details)
    if details != known.given.cells():
        screen_again(db, known.id)


def _filled_in(known: Recording, visit: Visit) -> dict[str, Any]:
    """The details that the recording was given, with those that it lacked."""
    return known.given.completed_by(visit).cells()


def _remark(name: str, known: Recording, visit: Visit, is_more: bool) -> str:
    if not is_more and known.state not in (State.FAILED, State.CANCELLED):
        remark = f"{name} is already here as {known.name}, so it was not added again."
    elif known.revision:
        remark = f"{known.name} is analysed again from these files. Undo brings back what it was."
    else:
        remark = f"{name} was already waiting, and is analysed from these files."
    kept = _filled_in(known, visit)
    if any(value not in (None, "", kept[field]) for field, value in visit.cells().items()):
        remark += f" It stays filed as {known.details}; change that under Details in Review."
    return remark


def _described(name: str, content: BufferedIOBase) -> InputFile:
    return InputFile(Path(name).name, checksum_of(content), is_recording(Path(name)))


@contextmanager
def new_recording(workspace: Workspace) -> Iterator[str]:
    """Gives an id. The block writes the files and then the row, or else nothing is left of it."""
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
    row = {"id": key, "name": free_name(db, name, key), "added": time.time()} | columns
    marks = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO recordings ({', '.join(row)}) VALUES ({marks})", [*row.values()])
    set_files(db, key, files)


def store_files(
    workspace: Workspace, key: str, contents: Sequence[Content], had: Sequence[StoredFile] = ()
) -> list[StoredFile]:
    """Writes those that aren't among what the recording `had`. No file is ever replaced."""
    folder, stored = workspace.folder_of(key), []
    held = {(each.file.checksum, _ending(each.stored_as)): each.stored_as for each in had}
    numbers = (
        n for n in count(1) if not any(folder.glob(f"{n}.*")) and not (folder / f"{n}").exists()
    )
    for file, content in contents:
        stored_as = held.get((file.checksum, _ending(file.name)), "")
        if content and not stored_as:
            stored_as = f"{next(numbers)}{_ending(file.name)}"
            write_files(folder, {stored_as: _chunks(content)})
        stored.append(StoredFile(stored_as, file))
    return stored


def _ending(name: str) -> str:
    """Of the user's file name, only a known ending reaches the disk."""
    ending = Path(name).suffix.lower()
    return ending if ending in ENDINGS else ""


def _chunks(content: BufferedIOBase) -> Iterable[bytes]:
    content.seek(0)
    yield from iter(lambda: content.read(_CHUNK), b"")
