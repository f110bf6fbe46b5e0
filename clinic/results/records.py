"""What a results folder remembers of each visit, so that a batch can resume and grow."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from clinic.core.errors import InputError
from clinic.core.identity import InputFile
from clinic.core.statements import Statements, Topic
from clinic.core.stored import NewerFormatError, StoredFormat
from clinic.core.visit import Visit
from clinic.formats.dispatch import is_recording
from clinic.results.analysis_json import read_analysis
from clinic.results.output_folder import STATE, OutputFolder

PLOTLY_FILE = "plotly.min.js"
SHARED_FILES = ("features.csv", "words.csv", "dictionary.csv", PLOTLY_FILE)
TASK_FILES = ("tasks.csv", "changes.csv", "scores.csv", "answers.csv", "turns.csv", "summary.csv")
"""A user may keep a TASKS.csv of their own there, so only a receipt shows these to be clinic's."""


@dataclass(frozen=True)
class Record:
    name: str
    inputs: tuple[InputFile, ...]
    path: str = ""
    """The input's path, as its results show it."""
    visits: dict[str, Visit] = field(default_factory=dict)
    """Under "", or for a table of several recordings under the name that each has in it."""
    settings: str = ""
    """The checksum of all else that its results depend on; empty until they are all written."""
    files: tuple[str, ...] = ()
    statements: dict[str, Statements] | None = None
    """Under the keys of `visits`. None before version 3, and in a damaged record."""
    former_inputs: tuple[InputFile, ...] = ()
    """What its files were before they were renamed, moved or corrected."""
    has_corrections: bool = False
    """Whether `clinic correct` changed its analyses, so that new ones must take that over."""

    def without(self, topics: Collection[Topic]) -> "Record":
        """Withdraw what was stated on these topics."""
        statements = {part: own.without(topics) for part, own in (self.statements or {}).items()}
        visits = dict.fromkeys(self.visits, Visit()) if Topic.DETAILS in topics else self.visits
        return replace(self, visits=visits, statements=statements)

    @property
    def analysis_files(self) -> list[str]:
        return [name for name in self.files if name.endswith(".json")]


class _Version1(msgspec.Struct):
    """A record of release 0.1.0, which knew only the first input file."""

    source: str
    name: str
    content: str
    files: tuple[str, ...]


def _from_version_1(data: bytes) -> Record:
    old = msgspec.json.decode(data, type=_Version1)
    first = Path(old.source)
    inputs = (InputFile(first.name, old.content, is_recording(first), old.source),)
    return Record(old.name, inputs, files=old.files)


FORMAT = StoredFormat("batch record", Record, version=3, migrations={1: _from_version_1})


def read_records(folder: Path) -> list[Record]:
    return [_read(path) for path in sorted((folder / STATE).glob("*.json"))]


def _read(path: Path) -> Record:
    """Read a record. A damaged one becomes a record that is due to be done again."""
    try:
        return FORMAT.read(path)
    except NewerFormatError:
        raise
    except InputError:
        pass
    try:
        inputs = read_analysis(path.parent.parent / path.name).provenance.inputs
    except InputError:
        inputs = ()
    return Record(path.stem, inputs, files=(path.name, f"{path.stem}.html"))


def own_files(records: Iterable[Record]) -> set[str]:
    """Return the names of the files that `clinic analyze` wrote for these records."""
    names = {name for record in records for name in record.files}
    return names.union(SHARED_FILES) if names else names


def unapplied_edits(folder: Path) -> str:
    """Return a warning if the words.csv among these results was edited, or else ""."""
    words = folder / "words.csv"
    if not words.is_file():
        return ""
    results = OutputFolder(folder, (), lambda _: None)
    if not results.has_receipt(words.name) or results.is_unchanged(words.name):
        return ""
    return (
        f"{words} has been edited, and the results don't have those edits. To apply them, run: "
        f"clinic correct {folder} {words} --out DIR"
    )


def analysis_files(folder: Path) -> list[Path]:
    paths = (folder / name for record in read_records(folder) for name in record.analysis_files)
    return sorted(path for path in paths if path.exists())
