"""Reading a study from a table or a folder of results, and its labels."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from clinic.cohort.blocks.speech import Speech
from clinic.cohort.labels import FROM_FOLDERS, labels_from_columns, read_labels
from clinic.cohort.manifest import StudyFiles
from clinic.cohort.plan import Plan, SpeechSource, Study
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.transcript import Role
from clinic.exports.tables import TABLE_COLUMNS
from clinic.formats.inputs import SoundFiles, recording_among
from clinic.formats.tables.cells import column_key
from clinic.measures.row import FeatureRow
from clinic.results.analysis_json import read_analysis
from clinic.results.output_folder import STATE
from clinic.results.records import analysis_files, read_records
from clinic.screening.features import read_features
from clinic.sheets.headings import Field, field_of


def table_of(given: Path, task: str) -> Path:
    """Find the table to read: the given file, or features.csv or tasks.csv of those results."""
    if given.is_dir():
        if not (given / "features.csv").exists():
            raise InputError(f"{given}: holds no results of `clinic analyze`")
        return given / ("tasks.csv" if task else "features.csv")
    is_results = (given.parent / STATE).is_dir() and given.name == "features.csv"
    return given.with_name("tasks.csv") if task and is_results else given


def speech_beside(table: Path) -> SpeechSource | None:
    """Return a reader of the analyses beside a table, or None if the table is on its own."""
    records = {name: r for r in read_records(table.parent) for name in r.analysis_files}

    @lru_cache(maxsize=1)  # A recording's speakers come one after another.
    def load(name: str) -> tuple[Analysis, SoundFiles | None]:
        if name not in records:
            raise InputError(f"{table}: there is no {name} among the results beside it")
        return read_analysis(table.parent / name), recording_among(records[name].inputs)

    def speech_of(row: FeatureRow) -> Speech:
        analysis, recording = load(f"{row.recording}.json")
        return Speech.of(analysis, row, recording)

    return speech_of if records else None


def read_study(files: StudyFiles, plan: Plan) -> Study:
    table = table_of(Path(files.features), plan.task)
    rows = read_features(table, needs_dates=False)
    columns = replace(files.columns, label=plan.target or files.columns.label)
    person_field = field_of(column_key(columns.person or ""))
    if plan.speaker is Role.CLINICIAN and person_field is Field.EXAMINER:
        columns = replace(columns, person=None)  # The examiner is the person in any case.
    if files.labels:
        labels = read_labels(files.labels, rows, plan.positive, columns)
    else:
        own = [name for row in rows[:1] for name in row.extra if name not in TABLE_COLUMNS]
        labels = labels_from_columns(rows, own, columns)
    labels.notes += labels.odd_cells
    return Study(rows, labels, speech_beside(table))


def absolute(files: StudyFiles) -> StudyFiles:
    """Make a study's paths absolute, so that they are found again from any folder."""
    labels = [each if each == FROM_FOLDERS else str(Path(each).resolve()) for each in files.labels]
    return replace(files, features=str(Path(files.features).resolve()), labels=labels)


def checksums(studies: Sequence[StudyFiles], plan: Plan) -> dict[str, str]:
    """Compute the SHA-256 of each input file. An analysis holds that of its own recording."""
    found = {}
    for path in (path for files in studies for path in _files(files, plan) if path.is_file()):
        with path.open("rb") as file:
            found[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def _files(files: StudyFiles, plan: Plan) -> Iterator[Path]:
    table = table_of(Path(files.features), plan.task)
    yield table
    for source in (Path(each) for each in files.labels if each != FROM_FOLDERS):
        yield from sorted(source.rglob("*.[cC][hH][aA]")) if source.is_dir() else [source]
    if plan.blocks:
        yield from analysis_files(table.parent)
