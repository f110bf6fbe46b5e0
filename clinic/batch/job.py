"""Analyses one visit of a batch, in any process, and returns its files without writing them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from clinic.batch.instructions import VisitInstructions
from clinic.batch.outcome import remarks_on
from clinic.batch.paperwork import is_paperwork
from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError, InputError, NotATranscriptError
from clinic.core.options import Options
from clinic.core.progress import Progress, silent
from clinic.core.statements import Statements
from clinic.core.visit import Visit
from clinic.formats.dispatch import is_recording
from clinic.formats.inputs import VisitFiles
from clinic.pipeline.assessment import prediction_for, with_prediction, with_visit
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.losses import describe
from clinic.pipeline.models import ModelSet
from clinic.pipeline.run import part_name, run
from clinic.report.page import report
from clinic.results import analysis_json
from clinic.results.records import PLOTLY_FILE


@dataclass(frozen=True)
class JobResult:
    """A finished job's files, with what the visit's record is to remember."""

    visits: dict[str, Visit]
    statements: dict[str, Statements]
    """Like `visits`, these are keyed by the part of a table, or by "" for any other input."""
    files: dict[str, bytes]
    remarks: list[str]


@dataclass(frozen=True)
class BatchJob:
    """Everything that a worker needs to analyse one visit."""

    files: VisitFiles
    options: Options
    given: VisitInstructions
    earlier_json: bytes = b""
    """An earlier analysis of the visit, whose recognised words may serve again."""
    corrected_json: Sequence[bytes] = ()
    """Its earlier analyses, if `clinic correct` has changed them."""

    def __call__(self, progress: Progress = silent) -> JobResult | ClinicError:
        """Analyse the visit. An error is returned, not raised, so that the batch can go on."""
        try:
            return self._carry_corrections(self._analyse(progress))
        except ClinicError as error:
            return error
        except Exception as error:
            # The rest of the batch must go on. The error's own text might quote a patient.
            name = self.files.paths[0]
            return ClinicError(f"{name}: clinic failed on it ({type(error).__name__})")

    def refile(self, analyses: Sequence[Analysis]) -> JobResult | ClinicError:
        """Give unchanged analyses their present name and details, and ask the model again."""
        classifier = ModelSet.load(self.options).classifier
        refiled = []
        try:
            for analysis in analyses:
                part = analysis.provenance.part
                name, visit = part_name(self.files.name, part), self.given.visit_of(part)
                analysis = with_visit(analysis, name, visit, self.files.path)
                if classifier:
                    analysis = with_prediction(
                        analysis, prediction_for(analysis, classifier, self.files.recording)
                    )
                refiled.append(analysis)
        except ClinicError as error:
            return error
        return self._make_result(refiled)

    def _analyse(self, progress: Progress) -> list[Analysis]:
        earlier = None
        with suppress(InputError):
            earlier = analysis_json.loads(self.earlier_json)
        analyse = partial(
            run,
            earlier=earlier,
            visit_of=self.given.visit_of,
            statements_of=self.given.statements_of,
            restated=self.given.newly_stated(earlier.provenance.part if earlier else "").roles,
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

    def _carry_corrections(self, analyses: Sequence[Analysis]) -> JobResult:
        """Give the new analyses the corrections of the earlier ones, and name any that are lost."""
        earlier = {a.provenance.part: a for a in map(analysis_json.loads, self.corrected_json)}
        kept, remarks = [], []
        for analysis in analyses:
            if old := earlier.get(analysis.provenance.part):
                analysis, losses, _ = carry_over(old, analysis)
                if lost := describe(losses):
                    remarks.append(f"{self.files.paths[0]}: {lost}")
            kept.append(analysis)
        result = self._make_result(kept)
        result.remarks.extend(remarks)
        return result

    def _make_result(self, analyses: Sequence[Analysis]) -> JobResult:
        result = JobResult({}, {}, render_result_files(analyses), remarks_on(self.files, analyses))
        for analysis in analyses:
            part, applied = analysis.provenance.part, analysis.provenance.statements
            result.visits[part], result.statements[part] = self.given.visit_of(part), applied
            wanted = self.given.statements_of(part)
            for role in sorted(set(wanted.roles.values()) - set(applied.roles.values())):
                result.remarks.append(
                    f"{self.files.paths[0]}: the speaker who was stated to be the {role} can't be "
                    f"found again, so that role is guessed. State it again with --{role}"
                )
        return result


def render_result_files(analyses: Sequence[Analysis]) -> dict[str, bytes]:
    """Return each analysis's JSON and report, by file name."""
    files = {}
    for analysis in analyses:
        files[f"{analysis.recording}.json"] = analysis_json.dumps(analysis)
        files[f"{analysis.recording}.html"] = report(analysis, plotly_file=PLOTLY_FILE)
    return files
