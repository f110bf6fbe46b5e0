"""Runs a batch in this process, in several, or on a Dask cluster, with the same results."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import msgspec

import clinic
from clinic.batch.inputs import keep_joined
from clinic.batch.instructions import (
    CommandSheets,
    Instructions,
    VisitInstructions,
    remarks_on_statements,
)
from clinic.batch.job import BatchJob, JobResult, render_result_files
from clinic.batch.outcome import Outcome, listed, remarks_on
from clinic.batch.paperwork import is_paperwork
from clinic.batch.plan import BatchEntry, CopyError, make_entry, plan_batch, unique_name
from clinic.batch.recovery import with_recovered_statements
from clinic.batch.workers import Workers
from clinic.core.errors import ClinicError, InputError, NotATranscriptError
from clinic.core.identity import Match, compare_files
from clinic.core.options import Options
from clinic.core.progress import Progress, silent
from clinic.core.statements import Statements
from clinic.core.stored import NewerFormatError
from clinic.core.visit import Visit
from clinic.formats.dispatch import is_recording
from clinic.formats.inputs import VisitFiles
from clinic.formats.unread import has_paperwork_name
from clinic.pipeline.assessment import with_visit
from clinic.pipeline.models import ModelSet, folder_checksum
from clinic.pipeline.run import part_name
from clinic.results import analysis_json
from clinic.results.folder import Output
from clinic.results.records import Record, read_records
from clinic.sheets.names import name_key

_WAITING_PER_WORKER = 2  # Jobs, so that no worker waits for the next one.


class Batch:
    """One run of `clinic analyze`. It passes general remarks for the user to `tell`."""

    def __init__(
        self,
        visits: Sequence[VisitFiles],
        out: Path,
        options: Options,
        instructions: Instructions,
        tell: Callable[[str], None],
    ) -> None:
        """Plan the batch, so that a bad sheet or folder is refused before anything is written."""
        self._visits, self._out, self._tell = visits, out, tell
        self._options, self._instructions = options, instructions
        self._settings = _shared_settings(options)
        self._plan()

    def run(self, workers: Workers | None = None, progress: Progress = silent) -> Iterator[Outcome]:
        """Yield each visit's outcome as it ends. Results that are up to date are reused."""
        if not self._entries and not self._output.records:
            return
        with self._output.folder.locked():
            if read_records(self._out) != list(self._output.records.values()):
                self._plan()  # Another batch has been here meanwhile.
            doable = [
                VisitInstructions.of(entry, self._sheets)
                for entry in self._entries
                if not entry.error
            ]
            try:
                yield from self._process_entries(workers, progress)
            finally:
                left_out = self._output.write_tables()
        yield from map(Outcome, left_out)
        records = list(self._output.records.values())
        for remark in (*self._sheets.remarks(records), *remarks_on_statements(doable)):
            self._tell(remark)

    def _plan(self) -> None:
        self._output = Output(self._out, self._tell)
        records = list(map(self._with_statements, self._output.records.values()))
        unplanned = list(map(make_entry, keep_joined(self._visits, records)))
        # Rows are found by the entries' names, but may then show an entry to be another visit.
        details: dict[VisitFiles, Visit] = {}
        for _ in range(2):
            self._entries = plan_batch(unplanned, records, self._output, details)
            doable = [entry for entry in self._entries if not entry.error]
            self._sheets = CommandSheets(self._instructions, doable, records)
            for entry in doable:
                if entry.earlier and (row := self._sheets.row_of(entry.name, "")):
                    details[entry.files] = row.visit
            if not details:
                break
        self._sheets.check()
        for entry in self._entries:
            self._refuse_disputed_copy(entry)

    def _refuse_disputed_copy(self, entry: BatchEntry) -> None:
        """Make a copy a failure if the visit sheet says that it is another visit."""
        if entry.copy_of is None:
            return
        own = self._sheets.row_of(name_key(entry.files.name), "")
        other = self._sheets.row_of(entry.copy_of.name, "")
        if own and other and own.visit.contradicts(other.visit):
            entry.error = InputError(
                f"{entry.files.paths[0]}: it is not analysed, since it holds the same as "
                f"{entry.copy_of.files.paths[0]}, but rows {own.number} and {other.number} of the "
                "visit sheet differ in patient or date. Check that each is the right file. If two "
                "visits have the very same words, type each one's code or date above its first turn"
            )

    def _with_statements(self, record: Record) -> Record:
        """Return the record, with its statements recovered if its format didn't store them."""
        if record.statements is not None:
            return record
        return with_recovered_statements(record, self._output.analyses(record) or [])

    def _process_entries(self, workers: Workers | None, progress: Progress) -> Iterator[Outcome]:
        running: dict[Future[JobResult | ClinicError], BatchEntry] = {}

        def collect(workers: Workers, at_most: int) -> Iterator[Outcome]:
            while len(running) > at_most:
                for future in workers.wait_for_any(running):
                    with workers.reporting_loss():
                        result = future.result()
                    yield self._store_result(running.pop(future), result)

        for entry in self._entries:
            if entry.error:
                yield Outcome(entry.error, skipped=isinstance(entry.error, CopyError))
            elif outcome := self._reuse_earlier_results(entry):
                yield outcome
            elif workers:
                with workers.reporting_loss():
                    running[workers.executor.submit(self._make_job(entry))] = entry
                yield from collect(workers, _WAITING_PER_WORKER * workers.count)
            else:
                yield self._store_result(entry, self._make_job(entry)(progress))
        if workers:
            yield from collect(workers, 0)

    def _make_job(self, entry: BatchEntry) -> BatchJob:
        files, given = (
            replace(entry.files, name=entry.name),
            VisitInstructions.of(entry, self._sheets),
        )
        paths = (self._out / name for each in entry.earlier for name in each.analysis_files)
        earlier_json = next((path.read_bytes() for path in paths if path.is_file()), b"")
        corrected = [
            analysis_json.dumps(analysis)
            for record in entry.earlier
            if record.has_corrections
            for analysis in self._output.analyses(record) or []
        ]
        return BatchJob(files, self._options, given, earlier_json, corrected)

    def _make_record(
        self, entry: BatchEntry, visits: dict[str, Visit], statements: dict[str, Statements]
    ) -> Record:
        # The speakers of several transcripts are named after the files, so those names count.
        texts = [path for path in entry.files.paths if not is_recording(path)]
        names = [path.name if len(texts) > 1 else path.suffix.lower() for path in texts]
        facts = self._settings, [file.checksum for file in entry.inputs], names
        # Read back from JSON, 90 seconds are 90.0.
        stated = msgspec.convert(msgspec.to_builtins(statements), dict[str, Statements])
        former = [file for each in entry.earlier for file in (*each.former_inputs, *each.inputs)]
        return Record(
            entry.name,
            entry.inputs,
            entry.files.path,
            visits,
            hashlib.sha256(msgspec.json.encode((facts, stated), order="sorted")).hexdigest(),
            statements=statements,
            former_inputs=tuple(file for file in dict.fromkeys(former) if file not in entry.inputs),
            has_corrections=any(record.has_corrections for record in entry.earlier),
        )

    def _reuse_earlier_results(self, entry: BatchEntry) -> Outcome | None:
        """Finish an entry without analysing it, if only its name, place or details changed."""
        if len(entry.earlier) != 1:
            return None
        (earlier,), given = entry.earlier, VisitInstructions.of(entry, self._sheets)
        visits = {part: given.visit_of(part) for part in earlier.visits}
        record = self._make_record(
            entry, visits, {part: given.statements_of(part) for part in visits}
        )
        if record.settings != earlier.settings or not (analyses := self._output.analyses(earlier)):
            return None
        if replace(record, files=earlier.files) == earlier and self._output.is_whole(earlier):
            return Outcome(remarks=remarks_on(entry.files, analyses))
        return self._store_result(entry, self._make_job(entry).refile(analyses))

    def _store_result(self, entry: BatchEntry, result: JobResult | ClinicError) -> Outcome:
        """Write a job's files and record to the folder, or report why the job failed."""
        if isinstance(result, ClinicError):
            skipped = _is_no_transcript(entry.files, result)
            return Outcome(result, skipped, _remarks_on_failure(entry))
        try:
            self._free_name(entry)
            record = self._make_record(entry, result.visits, result.statements)
            self._output.add(record, result.files, entry.earlier)
        except NewerFormatError:
            raise
        except ClinicError as error:
            return Outcome(error, remarks=_remarks_on_failure(entry))
        return Outcome(remarks=[*_remarks_on_identity(entry), *result.remarks])

    def _free_name(self, entry: BatchEntry) -> None:
        """Move aside a visit that still has this entry's name, as when two files swap names.

        That visit gets its own new name later in the batch. If that fails, it is not lost.
        """
        holder = self._output.holder_of(entry.name)
        if holder is None or holder.name in (record.name for record in entry.earlier):
            return
        moved = replace(self._with_statements(holder), name=unique_name(holder.name, holder.inputs))
        analyses = [
            with_visit(each, part_name(moved.name, each.provenance.part), each.visit)
            for each in self._output.analyses(holder) or []
        ]
        self._output.add(moved, render_result_files(analyses), [holder])
        for other in self._entries:
            other.earlier = [
                self._output.records[moved.name] if record.name == holder.name else record
                for record in other.earlier
            ]


def _remarks_on_failure(entry: BatchEntry) -> list[str]:
    """Warn that a failed entry's earlier results are still in the tables."""
    if not (names := [record.name for record in (*entry.earlier, *entry.predecessors)]):
        return []
    return [
        f"{entry.files.paths[0]}: the earlier results of {listed(names)} stay in the tables. They "
        "are from an earlier run, and not of this file as it is now with these options"
    ]


def _remarks_on_identity(entry: BatchEntry) -> list[str]:
    """Tell the user whether a changed file was taken for a new visit or for a correction."""
    path = entry.files.paths[0]
    if entry.predecessors and not entry.earlier:
        names = listed([record.name for record in entry.predecessors])
        return [
            f"{path}: it holds another visit than before, so it is added as {entry.name} and "
            f"inherits nothing. The results of {names} stay"
        ]
    if entry.earlier:
        record = entry.earlier[0]
        sounds = [sum(f.is_recording for f in files) for files in (entry.inputs, record.inputs)]
        if 0 < sounds[0] < sounds[1]:
            return [f"{path}: it replaces {record.name}, which was joined from more recordings"]
        is_corrected = compare_files(entry.inputs, record.inputs) is Match.NAME
        if is_corrected and any(visit.patient for visit in record.visits.values()):
            return [f"{path}: it has most of the words of {record.name}, and replaces it"]
    return []


def _is_no_transcript(files: VisitFiles, error: ClinicError) -> bool:
    """Tell whether a refused file merely lay in the folder, as a read-me or a label list does."""
    if not files.found or not isinstance(error, InputError) or any(map(is_recording, files.paths)):
        return False
    is_other = is_paperwork if isinstance(error, NotATranscriptError) else has_paperwork_name
    return all(map(is_other, files.paths))


def _shared_settings(options: Options) -> str:
    """Describe the version, options and models on which every visit's results depend."""
    own_model = options.asr_model and Path(options.asr_model).is_dir()
    recogniser = own_model and folder_checksum(Path(str(options.asr_model)), "*.safetensors")
    return repr((clinic.__version__, options, ModelSet.load(options).recipe, recogniser))
