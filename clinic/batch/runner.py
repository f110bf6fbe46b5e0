"""Running a batch in this process, in several, or on a Dask cluster, with the same results."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import clinic
from clinic.assessment import filed
from clinic.batch.outcome import Outcome, remarks_on
from clinic.batch.output import Output
from clinic.batch.paperwork import has_paperwork_name, is_paperwork
from clinic.batch.plan import CopyError, Entry, plan
from clinic.batch.records import PLOTLY_FILE, Record
from clinic.batch.sheets import Sheet, task_sheet, visit_sheet
from clinic.batch.workers import Workers
from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError, InputError, NotATranscriptError
from clinic.core.progress import Progress, silent
from clinic.core.statements import Statements
from clinic.core.stored import NewerFormatError
from clinic.core.tasks import TimedTask
from clinic.core.visit import Visit
from clinic.inputs import VisitFiles
from clinic.options import Options
from clinic.pipeline import part_name, run
from clinic.readers.dispatch import is_recording
from clinic.report.page import report
from clinic.sheets.tasks import TaskRow
from clinic.sheets.visits import VisitRow
from clinic.stages import Stages, folder_checksum
from clinic.storage import analysis_json

_WAITING_PER_WORKER = 2  # Tasks, so that no worker waits for the next one.


@dataclass(frozen=True)
class _Result:
    visits: dict[str, Visit]
    """As in a `Record`."""
    files: dict[str, bytes]
    remarks: list[str]


@dataclass(frozen=True)
class _Task:
    """All that is needed to make one visit's results, in whichever process. It writes nothing."""

    files: VisitFiles
    options: Options
    details: "_Details"
    earlier_file: Path | None
    """An earlier analysis of the visit, whose recognised words may serve again."""

    def __call__(self, progress: Progress = silent) -> _Result | ClinicError:
        try:
            return self.result(self._analyses(progress))
        except ClinicError as error:
            return error
        except Exception as error:
            # The rest of the batch must go on. The error's own text might quote a patient.
            name = self.files.paths[0]
            return ClinicError(f"{name}: clinic failed on it ({type(error).__name__})")

    def _analyses(self, progress: Progress) -> list[Analysis]:
        earlier = None
        if self.earlier_file and any(map(is_recording, self.files.paths)):
            with suppress(InputError):
                earlier = analysis_json.read_analysis(self.earlier_file)
        o = self.options
        analyse = partial(
            run,
            earlier=earlier,
            visit_of=self.details.visit_of,
            statements_of=lambda part: Statements(
                o.roles, o.speakers, o.start, o.end, tuple(self.details.tasks_of(part))
            ),
        )
        try:
            return list(analyse(self.files, self.options, progress))
        except NotATranscriptError:
            first, *rest = self.files.paths
            if not (self.files.found and is_recording(first) and all(map(is_paperwork, rest))):
                raise
        # The recording's namesake was something else, such as its metadata.
        alone = replace(self.files, paths=(first,))
        return list(analyse(alone, self.options, progress))

    def result(self, analyses: Sequence[Analysis]) -> _Result:
        result = _Result({}, {}, remarks_on(self.files, analyses))
        for analysis in analyses:
            part = analysis.provenance.part
            name, result.visits[part] = (
                part_name(self.files.name, part),
                self.details.visit_of(part),
            )
            named = filed(analysis, name, result.visits[part], self.files.path)
            result.files[f"{name}.json"] = analysis_json.dumps(named)
            result.files[f"{name}.html"] = report(named, plotly_file=PLOTLY_FILE)
        return result


class Batch:
    """`tell` gets whatever the user should know besides each visit's outcome."""

    def __init__(
        self,
        visits: Sequence[VisitFiles],
        out: Path,
        options: Options,
        sheet: Path | None,
        tell: Callable[[str], None],
        tasks: Path | None = None,
    ) -> None:
        self._options, self._tell = options, tell
        self._settings = _shared_settings(options)
        self._output = Output(out, tell)
        self._entries = plan(visits, list(self._output.records.values()))
        doable = [entry for entry in self._entries if not entry.error]
        self._visits = visit_sheet(sheet, doable) if sheet else None
        self._tasks = task_sheet(tasks, doable) if tasks else None

    def run(self, workers: Workers | None = None, progress: Progress = silent) -> Iterator[Outcome]:
        """An outcome for each visit as it ends. What the folder has already is not done again."""
        try:
            yield from self._outcomes(workers, progress)
        finally:
            left_out = self._output.write_tables()
        yield from map(Outcome, left_out)
        for sheet in (self._visits, self._tasks):
            for remark in sheet.remarks(self._output.records.values()) if sheet else ():
                self._tell(remark)

    def _outcomes(self, workers: Workers | None, progress: Progress) -> Iterator[Outcome]:
        running: dict[Future[_Result | ClinicError], Entry] = {}

        def collect(workers: Workers, leave: int) -> Iterator[Outcome]:
            while len(running) > leave:
                for future in workers.wait_for_any(running):
                    with workers.reporting_loss():
                        result = future.result()
                    yield self._finish(running.pop(future), result)

        for entry in self._entries:
            if entry.error:
                yield Outcome(entry.error, skipped=isinstance(entry.error, CopyError))
            elif outcome := self._from_earlier(entry):
                yield outcome
            elif workers:
                with workers.reporting_loss():
                    running[workers.executor.submit(self._task(entry))] = entry
                yield from collect(workers, _WAITING_PER_WORKER * workers.count)
            else:
                yield self._finish(entry, self._task(entry)(progress))
        if workers:
            yield from collect(workers, 0)

    def _task(self, entry: Entry) -> _Task:
        known = {part: visit for each in entry.earlier[::-1] for part, visit in each.visits.items()}
        details = _Details(entry.name, self._visits, self._tasks, known)
        names = (name for each in entry.earlier for name in each.analysis_files)
        earlier_file = next((self._output.folder.path / name for name in names), None)
        return _Task(replace(entry.files, name=entry.name), self._options, details, earlier_file)

    def _record(self, entry: Entry, visits: dict[str, Visit]) -> Record:
        # The speakers of several transcripts are named after the files, so those names count.
        texts = [path for path in entry.files.paths if not is_recording(path)]
        names = [path.name if len(texts) > 1 else path.suffix.lower() for path in texts]
        tasks = [self._task(entry).details.tasks_of(part) for part in visits]
        facts = repr((self._settings, [file.checksum for file in entry.inputs], names, tasks))
        settings = hashlib.sha256(facts.encode()).hexdigest()
        return Record(entry.name, entry.inputs, entry.files.path, visits, settings)

    def _from_earlier(self, entry: Entry) -> Outcome | None:
        """Without analysing again, if at most its name, place or visit has changed."""
        if len(entry.earlier) != 1:
            return None
        (earlier,), task = entry.earlier, self._task(entry)
        record = self._record(entry, {part: task.details.visit_of(part) for part in earlier.visits})
        # A visit that was renamed may find that another has already taken its old name.
        if record.settings != earlier.settings or self._output.records.get(earlier.name) != earlier:
            return None
        analyses = self._output.analyses(earlier)
        if not analyses:
            return None
        if replace(record, files=earlier.files) == earlier and self._output.is_whole(earlier):
            return Outcome(remarks=remarks_on(entry.files, analyses))
        return self._finish(entry, task.result(analyses))

    def _finish(self, entry: Entry, result: _Result | ClinicError) -> Outcome:
        if isinstance(result, ClinicError):
            return Outcome(result, skipped=_is_no_transcript(entry.files, result))
        try:
            self._output.add(self._record(entry, result.visits), result.files, entry.earlier)
        except NewerFormatError:
            raise
        except ClinicError as error:
            return Outcome(error)
        return Outcome(remarks=result.remarks)


def _is_no_transcript(files: VisitFiles, error: ClinicError) -> bool:
    """Whether what was refused just lay in a folder, as a read-me or a list of labels does."""
    if not files.found or not isinstance(error, InputError) or any(map(is_recording, files.paths)):
        return False
    is_other = is_paperwork if isinstance(error, NotATranscriptError) else has_paperwork_name
    return all(map(is_other, files.paths))


@dataclass(frozen=True)
class _Details:
    """What the user's sheets say of one input, for each of its recordings."""

    name: str
    visits: Sheet[VisitRow] | None
    tasks: Sheet[TaskRow] | None
    known: dict[str, Visit]
    """The details that an earlier run gave it, which hold where the sheet has no row."""

    def visit_of(self, part: str) -> Visit:
        rows = self.visits.rows_of(self.name, part) if self.visits else []
        return rows[0].visit if rows else self.known.get(part, Visit())

    def tasks_of(self, part: str) -> list[TimedTask]:
        return [row.task for row in self.tasks.rows_of(self.name, part)] if self.tasks else []


def _shared_settings(options: Options) -> str:
    """All but its own files that a visit's results depend on."""
    own_model = options.asr_model and Path(options.asr_model).is_dir()
    recogniser = own_model and folder_checksum(Path(str(options.asr_model)), "*.safetensors")
    return repr((clinic.__version__, options, Stages.load(options).recipe, recogniser))
