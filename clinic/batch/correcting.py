"""Applies the exports that a coder has edited to a folder of results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinic.batch.job import render_result_files
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.identity import checksums
from clinic.core.plurals import counted
from clinic.core.progress import Progress, silent
from clinic.formats.dispatch import naming
from clinic.pipeline.corrections.returned import (
    RETURNED_ENDINGS,
    Returned,
    bring_back,
    read_returned,
)
from clinic.results.analysis_json import read_analysis
from clinic.results.folder import Output
from clinic.results.records import Record, read_records


@dataclass
class CorrectionReport:
    """What `correct` did. `str` gives it as the command prints it."""

    corrections: dict[str, int] = field(default_factory=dict)
    """How many were made in each recording that the files have."""
    problems: list[str] = field(default_factory=list)
    """The edits that could not be applied, with their places."""
    remarks: list[str] = field(default_factory=list)

    @property
    def headline(self) -> str:
        changed = sum(map(bool, self.corrections.values()))
        total, recordings = sum(self.corrections.values()), len(self.corrections)
        return f"{counted(total, 'correction')} in {changed} of {counted(recordings, 'recording')}"

    def __str__(self) -> str:
        return "\n".join([*self.problems, *self.remarks, self.headline])


def correct(
    results: str | Path, *files: str | Path, out: str | Path, progress: Progress = silent
) -> CorrectionReport:
    """Apply edited copies of words.csv, or of ELAN or TextGrid exports, to a folder of results.

    `files` may be folders of such files. The recordings that they have are written to `out`, which
    may be `results` itself. If any file is refused, nothing is written.
    """
    source, report = Path(results), CorrectionReport()
    records = {
        Path(name).stem: each for each in read_records(source) for name in each.analysis_files
    }
    if not records:
        raise InputError(f"{source}: holds no results of `clinic analyze`")
    returned = _read_all([Path(each) for each in files], list(records))
    corrected: dict[str, Analysis] = {}
    for done, (name, (path, part)) in enumerate(returned.items()):
        progress("Correcting", done / len(returned))
        with naming(f"{path}, recording {name}"):
            found = bring_back(read_analysis(source / f"{name}.json"), part)
        corrected[name], report.corrections[name] = found.analysis, found.new_edits
        report.problems += [f"{path}, recording {name}: not applied: {p}" for p in found.problems]
    _write(corrected, records, Path(out), report)
    return report


def _read_all(given: Sequence[Path], names: Sequence[str]) -> dict[str, tuple[Path, Returned]]:
    """Read the files, and return each recording's part with the file that it is from."""
    found: dict[str, tuple[Path, Returned]] = {}
    for path in _list_files(given):
        for part in read_returned(path, names):
            if part.recording in found:
                other = found[part.recording][0]
                raise InputError(f"{other} and {path} are both of {part.recording}; give only one")
            found[part.recording] = path, part
    if not found:
        raise InputError("give an edited words.csv, ELAN file or TextGrid")
    return found


def _list_files(given: Sequence[Path]) -> Iterator[Path]:
    for path in given:
        if not path.is_dir():
            yield path
        elif read_records(path):
            yield path / "words.csv"
        else:
            inside = (
                each for each in sorted(path.iterdir()) if not each.name.startswith((".", "~$"))
            )
            yield from (each for each in inside if each.suffix.lower() in RETURNED_ENDINGS)


def _write(
    corrected: dict[str, Analysis], records: dict[str, Record], out: Path, report: CorrectionReport
) -> None:
    """Write the analyses, each with its record, and then the tables of all that `out` has."""
    with Output(out, report.remarks.append).folder.locked():
        output = Output(out, report.remarks.append)  # Another command may have been here meanwhile.
        touched = {records[name].name: records[name] for name in corrected}
        for record in touched.values():
            held = output.holder_of(record.name)
            if held and checksums(held.inputs) != checksums(record.inputs):
                raise InputError(
                    f"{out}: has another visit called {held.name}; choose another folder"
                )
        for record in touched.values():
            held = output.holder_of(record.name)
            # A table of several recordings has one record, so those of them that are here stay.
            analyses = {each.recording: each for each in (held and output.analyses(held)) or []}
            analyses |= {name: corrected[name] for name in corrected if records[name] is record}
            is_whole = len(analyses) == len(record.analysis_files)
            record = replace(
                record,
                settings=record.settings if is_whole else "",
                has_corrections=any(each.is_corrected for each in analyses.values()),
            )
            output.add(record, render_result_files(list(analyses.values())), [held] if held else [])
        report.remarks += map(str, output.write_tables())
