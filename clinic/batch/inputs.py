"""From the paths that a user gives to conversations, each with the files that belong to it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic.batch.output import exported_files, own_files
from clinic.formats.readers import ENDINGS, is_recording
from clinic.roles import role_named


@dataclass(frozen=True)
class Job:
    stem: str
    files: tuple[Path, ...]
    path: str
    """The first file's place below the folder that was given, that folder's name included."""
    found: bool
    """Found in a folder, where a read-me or a list of labels is no mistake of the user's."""


def find_jobs(inputs: Sequence[Path], *, join: bool = False) -> list[Job]:
    """With `join`, all the files are one conversation."""
    singles: dict[Path, Job] = {}
    for given in inputs:
        for path in _below(given) if given.is_dir() else [given]:
            shown = Path(given.resolve().name, path.relative_to(given)) if path != given else None
            shown = shown or Path(path.resolve().parent.name, path.name)
            singles.setdefault(
                path.resolve(), Job(path.stem, (path,), shown.as_posix(), path != given)
            )
    jobs = list(singles.values())
    if join and jobs:
        return [_together(jobs[0].stem, jobs)]
    return group_jobs(jobs)


def group_jobs(jobs: Iterable[Job]) -> list[Job]:
    """Puts single files together where their names show that they are one conversation."""
    paired = _with_recordings(_by_speaker(jobs), lambda folder: folder)
    # Corpora keep the two apart, as in audio/control/ and transcription/control/.
    paired = _with_recordings(paired, lambda folder: (folder.parent.parent, folder.name))
    return sorted(paired, key=lambda job: job.files[0].resolve())


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        results = own_files(Path(parent))
        if results:  # Exports in a folder of their own are there to be edited and analysed again.
            results |= exported_files(Path(parent))
        for name in sorted(set(names) - results):
            # "~$" begins the lock file of a document that is open in Word or Excel.
            known = Path(name).suffix.lower() in ENDINGS
            if known and not name.startswith((".", "~$")):
                yield Path(parent, name)


def _together(stem: str, jobs: Sequence[Job]) -> Job:
    files = tuple(path for job in jobs for path in job.files)
    return Job(stem, files, jobs[0].path, all(job.found for job in jobs))


def _is_text(job: Job) -> bool:
    return not is_recording(job.files[0])


def _by_speaker(jobs: Iterable[Job]) -> Iterator[Job]:
    """Joins visit_doctor.TextGrid and visit_patient.TextGrid."""
    groups: dict[tuple[Path, str, str], list[Job]] = defaultdict(list)
    for job in jobs:
        match = re.fullmatch(r"(.+?)[-_ .]+([A-Za-z]+)", job.stem)
        if match and role_named(match[2]) and _is_text(job):
            groups[job.files[0].resolve().parent, match[1], job.files[0].suffix.lower()].append(job)
        else:
            yield job
    for (_, stem, _), group in groups.items():
        yield group[0] if len(group) == 1 else _together(stem, group)


def _with_recordings(jobs: Iterable[Job], place: Callable[[Path], object]) -> Iterator[Job]:
    """Pairs visit.wav with visit.cha or visit.rttm, where its place has just one such companion."""
    groups: dict[tuple[object, str], list[Job]] = defaultdict(list)
    for job in jobs:
        groups[place(job.files[0].resolve().parent), job.stem.casefold()].append(job)
    for group in groups.values():
        group.sort(key=_is_text)
        if list(map(_is_text, group)) == [False, True] and len(group[0].files) == 1:
            yield _together(group[0].stem, group)
        else:
            yield from group
