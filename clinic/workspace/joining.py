"""Making one visit of several recordings: a day's parts, or a recording and its transcript.

The first of them is analysed again from all their files, and the others then go to the bin. One
Undo in its history separates them again.
"""

import json
import sqlite3
import wave
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.formats.inputs import VisitFiles, name_order
from clinic.pipeline.contents import VisitContents
from clinic.pipeline.seams import SEAM
from clinic.pipeline.typed_parts import are_parts
from clinic.workspace import reruns
from clinic.workspace.intake import Content, store_files
from clinic.workspace.recording import (
    Recording,
    State,
    StoredFile,
    files_of,
    require_recording,
    select,
)
from clinic.workspace.store import Workspace

_KEPT_APART = "kept_apart"  # A setting. JSON: see `kept_apart`.
_Files = dict[Recording, list[StoredFile]]


class TranscriptOffer(NamedTuple):
    """A recording without a transcript, and a transcript that was added apart from it."""

    sound: Recording
    transcript: Recording

    @property
    def keys(self) -> list[str]:
        """Return both ids. The older visit's comes first, since that visit is the one to stay."""
        return [each.id for each in sorted(self, key=lambda each: (not each.revision, each.added))]


def find_transcript_offers(workspace: Workspace) -> list[TranscriptOffer]:
    """Pair recordings with transcripts of the same name, or the same patient code and date."""
    query = """SELECT recording, min(name), max(is_recording) FROM files GROUP BY recording
               HAVING min(is_recording) = max(is_recording) AND min(stored_as) != ''"""
    with workspace.database.reading() as db:
        alone = {key: (name, has_sound) for key, name, has_sound in db.execute(query)}
        if len({has_sound for _, has_sound in alone.values()}) < 2:
            return []
        recordings = select(db, "deleted IS NULL AND part = ''")
    joining = _being_joined(recordings)
    # By what they have in common, the transcripts and then the recordings.
    groups: dict[object, tuple[list[Recording], list[Recording]]] = defaultdict(lambda: ([], []))
    for each in recordings:
        if each.id in alone and _is_idle(each) and each.id not in joining:
            (name, has_sound), details = alone[each.id], each.details
            groups[PurePath(name).stem.casefold()][has_sound].append(each)
            if details.patient and details.date:
                groups[details.patient.casefold(), details.date][has_sound].append(each)
    pairs = dict.fromkeys(
        TranscriptOffer(sound, transcript)
        for transcripts, sounds in groups.values()
        for transcript in transcripts
        for sound in sounds
        if (sound.revision or transcript.revision)
        and not sound.details.contradicts(transcript.details)
    )
    apart = kept_apart(workspace)
    return [offer for offer in pairs if sorted(offer.keys) not in apart]


def keep_apart(workspace: Workspace, keys: Sequence[str]) -> None:
    """Note that these recordings are different visits, so that joining is not offered again."""
    workspace.set_setting(_KEPT_APART, json.dumps([*kept_apart(workspace), sorted(keys)]))


def kept_apart(workspace: Workspace) -> list[list[str]]:
    """Return the sorted ids of each set of recordings that a user said are different visits."""
    groups: list[list[str]] = json.loads(workspace.setting(_KEPT_APART) or "[]")
    return groups


def in_likely_order(parts: Sequence[Recording]) -> list[Recording]:
    """Order parts by the numbers in their names, or else as they were added."""
    if len({name_order(part.name)[0] for part in parts}) == 1:
        return sorted(parts, key=lambda part: name_order(part.name))
    return sorted(parts, key=lambda part: part.added)


def join(workspace: Workspace, keys: Sequence[str]) -> None:
    """Queue the analysis of these recordings as one visit. Parts must be given in their order."""
    if len(set(keys)) < 2:
        raise InputError("choose at least two recordings to join")
    with workspace.changing_files():
        with workspace.database.reading() as db:
            if _are_joined(db, keys):
                return  # A second tab.
            files = {require_recording(db, key): files_of(db, key) for key in keys}
            joining = _being_joined(select(db, "rerun != '' AND deleted IS NULL"))
        first, *others = files
        if first.state != State.DONE and joining.issuperset(keys[1:]):
            return  # A double click, or a second tab.
        for each, own in files.items():
            if not _is_idle(each) or each.id in joining:
                raise InputError(f"{each.name} is being analysed; wait for that, or cancel it")
            if each.part or not (own and all(file.stored_as for file in own)):
                raise InputError(
                    f"{each.name} came without files of its own, so it can't be joined"
                )
            if each.details.contradicts(first.details):
                raise InputError(f"{each.name} has another patient code or date than {first.name}")
        tasks: tuple[TimedTask, ...] = ()
        if has_parts := _are_parts(files):
            files = _number_files(files)
            tasks = _check_parts(workspace, files)
        plan = reruns.RerunPlan(
            files=_copy_files(workspace, files),
            path=first.path,
            absorbs=[each.id for each in others],
            has_parts=has_parts,
            tasks=tasks,
        )
        with workspace.database.writing() as db:
            reruns.queue(db, first.id, plan)


def _are_joined(db: sqlite3.Connection, keys: Sequence[str]) -> bool:
    """Tell whether only one of these recordings is outside the bin, and has everyone's files."""
    held = {key: {each.file.checksum for each in files_of(db, key)} for key in keys}
    left = [key for key in keys if select(db, "id = ? AND deleted IS NULL", key)]
    return len(left) == 1 and all(own and own <= held[left[0]] for own in held.values())


def _is_idle(recording: Recording) -> bool:
    return recording.state in (State.DONE, State.FAILED)


def _being_joined(recordings: Sequence[Recording]) -> set[str]:
    """Return the ids of the recordings that a waiting or running job is to absorb."""
    plans = (reruns.plan_of(each) for each in recordings if not _is_idle(each))
    return {key for plan in plans if plan for key in plan.absorbs}


def _are_parts(files: _Files) -> bool:
    """Tell parts of one kind from a recording and its transcript, and refuse any other mixture."""
    kinds = [{each.file.is_recording for each in own} for own in files.values()]
    if kinds in ([{True}, {False}], [{False}, {True}]):
        return False
    if len(set.union(*kinds)) > 1:
        raise InputError("parts can be joined only if all are recordings, or all are transcripts")
    return True


def _number_files(files: _Files) -> _Files:
    """Name the files so that their names give the order, as the analysis needs."""
    stem, number, numbered = next(iter(files)).name, 0, {}
    for recording, own in files.items():
        renamed = []
        for stored_as, file in sorted(own, key=lambda each: name_order(each.file.name)):
            number += 1
            name = f"{stem} part {number}{PurePath(file.name).suffix}"
            renamed.append(StoredFile(stored_as, replace(file, name=name)))
        numbered[recording] = renamed
    return numbered


def _check_parts(workspace: Workspace, files: _Files) -> tuple[TimedTask, ...]:
    """Refuse parts that can't follow one another. Return their stated tasks, in the joined time."""
    analyses = {}
    for recording, own in files.items():
        if (analysis := workspace.history.latest(recording.id)) is None:
            raise InputError(f"{recording.name} has not been analysed")
        if len(own) != 1 + sum(word.text == SEAM for word in analysis.version.speech.words):
            raise InputError(f"{recording.name} has a file for each speaker, so it can't be joined")
        if analysis.provenance.statements.has_range:
            raise InputError(f"only a stretch of {recording.name} counts, so it can't be joined")
        analyses[recording] = analysis
    if len({each.transcript.language.code for each in analyses.values()}) > 1:
        raise InputError("parts in different languages can't be joined")
    named = [
        (workspace.folder_of(recording.id) / stored_as, file.name)
        for recording, own in files.items()
        for stored_as, file in own
    ]
    paths, names = zip(*named, strict=True)
    contents = VisitContents.read(VisitFiles("", paths, "", file_names=names))
    if contents.drafts:
        if not are_parts([(name, parts[""]) for name, parts in contents.drafts]):
            raise InputError("a transcript with only one speaker can't be joined")
        contents.documents()  # It refuses at once what the job would refuse.
    return _stated_tasks(workspace, analyses)


def _stated_tasks(
    workspace: Workspace, analyses: dict[Recording, Analysis]
) -> tuple[TimedTask, ...]:
    """Put together the tasks that were stated for each part, as tests are on Live."""
    if not any(each.provenance.statements.tasks for each in analyses.values()):
        return ()
    tasks, offset = list[TimedTask](), 0.0
    for recording, analysis in analyses.items():
        stated, playback = analysis.provenance.statements.tasks, workspace.playback(recording.id)
        # An analysis with stated tasks looks for no others, so those of this part would be lost.
        if (analysis.scores and not stated) or not playback or any(t.by_turn for t in stated):
            raise InputError(
                "the tests of these parts were not all marked on Live, so they can't be joined"
            )
        with wave.open(str(playback)) as sound:
            seconds = sound.getnframes() / sound.getframerate()
        tasks += [task._replace(end=task.end or seconds).moved_by(offset) for task in stated]
        offset += seconds
    return tuple(tasks)


def _copy_files(workspace: Workspace, files: _Files) -> list[StoredFile]:
    """Copy the others' files into the first recording's folder, and return all of them."""
    first = next(iter(files))
    with ExitStack() as stack:
        contents: list[Content] = [
            (file, stack.enter_context((workspace.folder_of(each.id) / stored_as).open("rb")))
            for each, own in files.items()
            for stored_as, file in own
        ]
        return store_files(workspace, first.id, contents, files[first])
