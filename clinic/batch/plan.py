"""Plans a batch: matches its inputs to the folder's earlier visits, and names their results."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from clinic.core.errors import ClinicError, InputError
from clinic.core.identity import Evidence, InputFile, Inputs, Match, VisitIndex, decide
from clinic.core.visit import Visit
from clinic.formats.inputs import VisitFiles, as_text, input_file
from clinic.formats.unread import refuse_unread
from clinic.pipeline.contents import read_wording
from clinic.results.folder import Output
from clinic.results.records import Record

MAX_NAME_BYTES = 250
"""File systems allow 255, and a result's ending takes 5."""
_FOLDERS_IN_NAME = 3
_STEM_CHARACTERS = 50  # Before a checksum.


class CopyError(InputError):
    """An input duplicates another. It is skipped, and doesn't count as a failure."""


@dataclass
class BatchEntry:
    """One visit of a batch, with the name and the earlier records that planning gave it."""

    files: VisitFiles
    inputs: tuple[InputFile, ...] = ()
    earlier: list[Record] = field(default_factory=list)
    """The records that its results replace: several if files that stood alone are now joined."""
    predecessors: list[Record] = field(default_factory=list)
    """Other visits, whose files once lay where its own do. Their results stay."""
    name: str = ""
    copy_of: "BatchEntry | None" = None
    """The entry that holds the same, and is counted in its place."""
    error: ClinicError | None = None
    """The reason why it can't be analysed, if there is one."""


def make_entry(files: VisitFiles) -> BatchEntry:
    """Take the checksums of a visit's files, or note why they can't be analysed."""
    try:
        for path in files.paths:
            refuse_unread(path)
        if len(files.name.encode()) > MAX_NAME_BYTES:
            raise InputError(
                f"{files.paths[0]}: its name is over the limit of {MAX_NAME_BYTES} bytes"
            )
        inputs = (input_file(path, name, str(path.resolve())) for path, name in files.named_paths())
        return BatchEntry(files, tuple(inputs))
    except ClinicError as error:
        return BatchEntry(files, error=error)


def plan_batch(
    unplanned: Sequence[BatchEntry],
    records: Sequence[Record],
    output: Output,
    details: Mapping[VisitFiles, Visit],
) -> list[BatchEntry]:
    """Return the entries with their earlier records and their names.

    `output` holds the records' analyses, and `details` are what the user's sheet says of an input.
    """
    entries = [replace(entry) for entry in unplanned]
    _skip_copies([entry for entry in entries if not entry.error], records)
    doable = [entry for entry in entries if not entry.error]
    index = VisitIndex[int]()
    unmatched = {}
    for number, record in enumerate(records):
        index.add(number, record.inputs)
        visit = record.visits.get("", Visit())
        unmatched[number] = Evidence(
            record.inputs,
            visit,
            partial(output.wording, record),
            is_mostly_tests=partial(output.is_mostly_tests, record),
        )

    # The best evidence goes first, so that two files which swap names are both followed.
    found = [(entry, index.candidates(entry.inputs)) for entry in doable]
    found.sort(key=lambda each: -max(each[1].values(), default=Match.NONE))
    for entry, candidates in found:
        visit = details.get(entry.files, Visit())
        new = Evidence(entry.inputs, visit, partial(read_wording, entry.files))
        available = {number: unmatched[number] for number in candidates if number in unmatched}
        decision = decide(new, available)
        taken = [] if decision.same is None else [decision.same, *decision.absorbed]
        entry.earlier = [records[number] for number in taken]
        for number in taken:
            del unmatched[number]
    for entry, candidates in found:
        others = (records[number] for number in candidates if number in unmatched)
        entry.predecessors = [r for r in others if _places(r.inputs) & _places(entry.inputs)]
    _assign_names(doable, [records[number] for number in unmatched])
    return entries


def unique_name(stem: str, inputs: Inputs) -> str:
    """Return a name for these files that no other visit has."""
    facts = repr([(file.place, file.checksum) for file in inputs])
    return f"{stem[:_STEM_CHARACTERS]}_{hashlib.sha256(facts.encode()).hexdigest()[:8]}"


def _places(inputs: Inputs) -> set[str]:
    return {file.place for file in inputs}


def _skip_copies(entries: Sequence[BatchEntry], records: Sequence[Record]) -> None:
    """Give a `CopyError` to each entry that duplicates another.

    The one with the most files is kept. In a tie, that is the one which the folder has already.
    """
    known = {(file.place, file.checksum) for record in records for file in record.inputs}

    def rank(entry: BatchEntry) -> tuple[int, bool]:
        first = entry.inputs[0]
        return -len(entry.inputs), (first.place, first.checksum) not in known

    ranked = sorted(entries, key=rank)
    index = VisitIndex[int]()
    for number, entry in enumerate(ranked):
        counted = {n: Evidence(ranked[n].inputs) for n in index.candidates(entry.inputs)}
        same = decide(Evidence(entry.inputs), counted).same
        if same is None:
            index.add(number, entry.inputs)
        else:
            entry.copy_of = ranked[same]
            original = ranked[same].files.paths[0]
            entry.error = CopyError(
                f"{entry.files.paths[0]}: it is the same visit as {original}, which is counted once"
            )


def _assign_names(entries: Sequence[BatchEntry], others: Sequence[Record]) -> None:
    """Name each entry's results. A visit keeps its earlier name while that fits its file.

    `others` are the folder's records that belong to none of these entries.
    """
    choices = [_candidate_names(entry.files) for entry in entries]
    for entry, names in zip(entries, choices, strict=True):
        unique = re.escape(entry.files.name[:_STEM_CHARACTERS]) + "_[0-9a-f]{8}"
        fitting = (r.name for r in entry.earlier if r.name in names or re.fullmatch(unique, r.name))
        entry.name = next(fitting, "")
    # Nothing is known of the inputs of a damaged record, so it goes to whoever wants its name.
    unknown = {record.name.casefold(): record for record in others if not record.inputs}
    # Every name is counted, done or not, so that a resumed batch names as an unbroken one does.
    wanted = Counter(name.casefold() for names in choices for name in set(names))
    used = {record.name.casefold() for record in others if record.inputs}
    used |= {entry.name.casefold() for entry in entries}
    for entry, names in zip(entries, choices, strict=True):
        if entry.name:
            continue
        usable = [name for name in names if name.casefold() in unknown]
        # A folder's name would not tell it from a visit that lay in the same place.
        allowed = names[:1] if entry.predecessors else names
        for name in allowed:
            if wanted[name.casefold()] == 1 and name.casefold() not in used:
                usable.append(name)
        entry.name = usable[0] if usable else unique_name(entry.files.name, entry.inputs)
        if damaged := unknown.pop(entry.name.casefold(), None):
            entry.earlier.append(damaged)
        used.add(entry.name.casefold())


def _candidate_names(files: VisitFiles) -> list[str]:
    """List the possible names for a visit's results, from the shortest to the most specific."""
    path: Path = files.paths[0].resolve()
    folders, stem = path.parts[1:-1], files.name
    depths = range(1, min(len(folders), _FOLDERS_IN_NAME) + 1)
    longer = [as_text("_".join([*folders[-depth:], stem])) for depth in depths]
    names = (stem, *longer, f"{stem}_{path.suffix[1:]}")
    return [name for name in names if len(name.encode()) <= MAX_NAME_BYTES]
