"""A folder of results: each visit's files, and the tables of them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.likeness import Wording, wording_of
from clinic.core.stored import NewerFormatError
from clinic.core.visit import Visit
from clinic.exports.formats import dictionary_csv
from clinic.exports.tables import (
    CHANGES_FILE,
    SUMMARY,
    TABLES,
    WORDS,
    ResultTable,
    sheet_cells,
    sheet_columns_of,
)
from clinic.exports.task_rows import CHANGE_COLUMNS, change_rows
from clinic.formats.tables.writer import csv_rows, to_csv
from clinic.measures.row import Cells, FeatureRow, rows_by_task
from clinic.results.analysis_json import read_analysis
from clinic.results.output_folder import STATE, OutputFolder
from clinic.results.records import (
    FORMAT,
    PLOTLY_FILE,
    SHARED_FILES,
    TASK_FILES,
    Record,
    own_files,
    read_records,
)
from clinic.screening.change import changes
from clinic.system.files import Contents, writing_to


class Output:
    """Writes a results folder. `tell` gets what the user should know besides each outcome."""

    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self.records = {record.name: record for record in read_records(folder)}
        self.folder = OutputFolder(folder, own_files(self.records.values()), tell)
        self._owners = {
            name.casefold(): record.name
            for record in self.records.values()
            for name in record.files
        }
        self.folder.refuse_foreign([*SHARED_FILES, *TASK_FILES])

    def is_whole(self, record: Record) -> bool:
        return all(map(self.folder.is_unchanged, record.files))

    def analyses(self, record: Record) -> list[Analysis] | None:
        """Read a record's analyses, or return None if any of them is missing or damaged."""
        try:
            return [read_analysis(self.folder.path / name) for name in record.analysis_files]
        except NewerFormatError:
            raise
        except InputError:
            return None

    def wording(self, record: Record) -> dict[str, Wording]:
        """Return the words of each of its analyses, for comparison."""
        analyses = self.analyses(record) or []
        return {each.provenance.part: wording_of(each.version.speech) for each in analyses}

    def is_mostly_tests(self, record: Record) -> bool:
        """Say whether each of its analyses consists mostly of tests."""
        analyses = self.analyses(record) or []
        return bool(analyses) and all(each.is_mostly_tests for each in analyses)

    def holder_of(self, name: str) -> Record | None:
        """Return the record that has this name, in any letter case."""
        return self.records.get(name) or self.records.get(
            self._owners.get(f"{name}.json".casefold(), "")
        )

    def add(self, record: Record, files: Mapping[str, bytes], earlier: Sequence[Record]) -> None:
        """Write a visit's files in place of those of its `earlier` records."""
        names = {record.name, *(each.name for each in earlier)}
        for name in files:
            if self._owners.get(name.casefold(), record.name) not in names:
                raise InputError(f"{self.folder.path / name}: is another input's; rename this one")
        self.folder.refuse_foreign(files)
        old = {name for each in earlier for name in each.files}
        # The files are claimed first, so that after a kill none is taken for someone else's.
        self._save(replace(record, settings="", files=tuple(sorted(old.union(files)))))
        for name in names - {record.name}:
            self._forget(name, record.name)
        disposable = [name for name in old if self._is_disposable(name)]
        for name in old.difference(files):
            self.folder.remove(name, disposable=name in disposable)
            self._owners.pop(name.casefold(), None)
        self.folder.write(files, disposable)
        self._save(replace(record, files=tuple(sorted(files))))

    def _is_disposable(self, name: str) -> bool:
        """Tell whether a result was cut short, or has no checksum that would show an edit."""
        path = self.folder.path / name
        if not (path.is_file() and self.folder.has_receipt(name)):
            return True
        return not path.read_bytes().rstrip().endswith((b"}", b"</html>"))

    def _save(self, record: Record) -> None:
        self.folder.write_state(f"{record.name}.json", FORMAT.encode(record))
        self.records[record.name] = record
        self._owners.update((name.casefold(), record.name) for name in record.files)

    def _forget(self, name: str, successor: str) -> None:
        del self.records[name]
        old, new = (self.folder.path / STATE / f"{each}.json" for each in (name, successor))
        with writing_to(self.folder.path):
            # Where letter case is ignored, a change of it alone leaves the same file.
            if old.exists() and not old.samefile(new):
                old.unlink()

    def write_tables(self) -> list[InputError]:
        """Rewrite the tables from every analysis here, and return why any had to be left out."""
        from plotly.offline import get_plotlyjs

        names = {name for record in self.records.values() for name in record.analysis_files}
        paths = [path for name in sorted(names) if (path := self.folder.path / name).exists()]
        if not paths:
            return []
        # The words are too many to hold, so they are written first and the rest collected.
        own = sheet_columns_of(map(_read_visit, paths))
        plain = [table for table in TABLES if table not in (WORDS, SUMMARY)]
        collected = {table.file_name: [csv_rows([table.header(own)])] for table in plain}
        summary: list[Cells] = []
        followed: list[FeatureRow] = []  # The task rows of visits that have a code and a date.
        problems = []

        def lines(table: ResultTable, analysis: Analysis) -> bytes:
            header = table.header(own)
            return csv_rows(map(row.get, header) for row in table.rows(analysis))

        def words() -> Iterator[bytes]:
            """Read one analysis at a time, and fill in the other tables on the way."""
            yield csv_rows([WORDS.header(own)])
            for path in paths:
                try:
                    analysis = read_analysis(path)
                except NewerFormatError:
                    raise
                except InputError as error:
                    problems.append(
                        InputError(f"{error}; it is in no table until its input is analysed again")
                    )
                    continue
                for table in plain:
                    collected[table.file_name].append(lines(table, analysis))
                summary.extend(SUMMARY.rows(analysis))
                if analysis.visit.patient and analysis.visit.date:
                    followed.extend(rows_by_task(analysis))
                yield lines(WORDS, analysis)

        def change_table() -> Iterator[bytes]:
            found = list(changes(followed))
            cells = zip(
                change_rows(found), (sheet_cells(c.later.visit) for c in found), strict=True
            )
            yield to_csv([*CHANGE_COLUMNS, *own], ({**row, **more} for row, more in cells))

        def summary_table() -> Iterator[bytes]:
            yield to_csv(SUMMARY.header(own, summary), summary)

        tables: Contents = {
            WORDS.file_name: words(),
            **collected,
            SUMMARY.file_name: summary_table(),
            CHANGES_FILE: change_table(),
            "dictionary.csv": dictionary_csv(own),
            PLOTLY_FILE: get_plotlyjs().encode(),
        }
        disposable = [PLOTLY_FILE]
        if not self.folder.has_receipt("dictionary.csv"):
            disposable.append("dictionary.csv")
        self.folder.write(tables, disposable)
        return problems


class _WithVisit(msgspec.Struct):
    visit: Visit = msgspec.field(default_factory=Visit)


def _read_visit(path: Path) -> Visit:
    """Read only the visit from an analysis, which is quick. A damaged one gives an empty visit."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=_WithVisit).visit
    except (msgspec.DecodeError, ValueError):
        return Visit()
