"""From the paths that a user gives to the visits in them, and to what in them is not read."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from clinic.batch.outcome import Outcome, listed
from clinic.core.errors import InputError
from clinic.formats.dispatch import ENDINGS, TRANSCRIPT_ENDINGS
from clinic.formats.inputs import VisitFiles, as_text, grouped, joined, recording_among
from clinic.formats.unread import UNREAD_KINDS, has_paperwork_name, why_unread
from clinic.pipeline.sides import join_sides
from clinic.results.output_folder import written_files
from clinic.results.records import Record, own_files, read_records

_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def find_visits(
    inputs: Sequence[Path],
    *,
    join: bool = False,
    except_for: Sequence[Path] = (),
    on_unread: Callable[[Outcome], None] = lambda _: None,
) -> list[VisitFiles]:
    """Find the visits in the given files and folders, other than the files `except_for`.

    With `join`, all the files are one visit. `on_unread` hears of all that is passed over.
    """
    singles: dict[Path, VisitFiles] = {}
    places = [given.resolve() for given in inputs]
    for given in inputs:
        if given.is_dir():
            shown = {
                path: Path(given.resolve().name, path.relative_to(given))
                for path in _list_folder(given, places, on_unread)
            }
        elif (message := why_unread(given)) and not join:
            on_unread(Outcome(InputError(message)))
            continue
        else:
            shown = {given: Path(given.resolve().parent.name, given.name)}
        for path, name in shown.items():
            single = VisitFiles(
                as_text(path.stem), (path,), as_text(name.as_posix()), path != given
            )
            singles.setdefault(path.resolve(), single)
    for path in except_for:
        singles.pop(path.resolve(), None)
    if join and singles:
        return [joined(list(singles.values()))]
    return join_sides(grouped(singles.values()))


def keep_joined(visits: Sequence[VisitFiles], records: Sequence[Record]) -> list[VisitFiles]:
    """Put together again the files that an earlier run joined, if all their sound is given."""
    result = list(visits)
    for record in records:
        places = [Path(file.place) for file in record.inputs]
        if sum(file.is_recording for file in record.inputs) < 2:
            continue
        own = [visit for visit in result if all(path.resolve() in places for path in visit.paths)]
        given = {path.resolve() for visit in own for path in visit.paths}
        sound = recording_among(record.inputs) if len(own) > 1 else None
        if sound and given.issuperset(sound.paths):
            own.sort(key=lambda visit: places.index(visit.paths[0].resolve()))
            result[result.index(own[0])] = joined(own)
            result = [visit for visit in result if visit not in own]
    return result


def _list_folder(
    folder: Path, given: Sequence[Path], on_unread: Callable[[Outcome], None]
) -> Iterator[Path]:
    """List the recordings and transcripts in a folder.

    `given` are the real places of all inputs.
    """

    def cannot_list(error: OSError) -> None:
        on_unread(Outcome(InputError(f"{error.filename}: {error.strerror}")))

    unknown = []
    for parent, folders, names in os.walk(folder, onerror=cannot_list):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            if not any(map(link.resolve().is_relative_to, given)):
                message = f"{link}: a linked folder is not followed; give it as an input of its own"
                on_unread(Outcome(InputError(message), skipped=True))
        paths = _users_files(Path(parent), names)
        transcripts = {p.stem.casefold() for p in paths if p.suffix.lower() in TRANSCRIPT_ENDINGS}
        for path in paths:
            if path.suffix.lower() in ENDINGS:
                yield path
            elif path.suffix.lower() in UNREAD_KINDS:
                on_unread(_unread(path, is_converted=path.stem.casefold() in transcripts))
            elif path.resolve() not in given:
                unknown.append(path.relative_to(folder).as_posix())
    if unknown:
        message = (
            f"{listed(unknown)} in {folder}: not a known kind of recording or "
            "transcript. To try one as a recording, give it as an input of its own"
        )
        on_unread(Outcome(InputError(message), skipped=True))


def _users_files(folder: Path, names: Sequence[str]) -> list[Path]:
    """List a folder's files, without clinic's own results and what the system keeps there."""
    results = own_files(read_records(folder))
    if results:  # Exports in a folder of their own are there to be edited and analysed again.
        results |= written_files(folder)
    # "~$" begins the lock file of a document that is open in Word or Excel.
    return [
        folder / name
        for name in sorted(set(names) - results)
        if not name.startswith((".", "~$")) and name.casefold() not in _SYSTEM_FILES
    ]


def _unread(path: Path, *, is_converted: bool) -> Outcome:
    """Report an unread file, as a failure if a transcript is probably missing from the results."""
    if is_converted:
        return Outcome(InputError(f"{path}: its namesake is read in its place"), skipped=True)
    is_missed = UNREAD_KINDS[path.suffix.lower()].is_usually_transcript
    return Outcome(InputError(why_unread(path)), skipped=has_paperwork_name(path) or not is_missed)
