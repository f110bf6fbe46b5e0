"""Recovers what the user had stated from an analysis whose record doesn't hold that."""

from dataclasses import asdict, replace
from math import inf, nextafter
from pathlib import Path

from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError
from clinic.core.identity import Inputs
from clinic.core.statements import Statements
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.dialogue.roles import assign_roles
from clinic.formats.document import Document
from clinic.formats.inputs import VisitFiles
from clinic.pipeline.contents import read_documents
from clinic.results.records import Record


def with_recovered_statements(record: Record, analyses: list[Analysis]) -> Record:
    """Complete a record of an earlier format, or a damaged one, from its analyses."""
    by_part = {analysis.provenance.part: analysis for analysis in analyses}
    visits = {part: given_visit(each) for part, each in by_part.items()} | record.visits
    statements = {part: recover_statements(each, record.inputs) for part, each in by_part.items()}
    return replace(record, visits=visits, statements=statements)


def given_visit(analysis: Analysis) -> Visit:
    """Return the visit's details, leaving out those that its transcript states itself."""
    stated = asdict(analysis.provenance.stated_visit)
    details = asdict(analysis.visit)
    return Visit(**{name: value for name, value in details.items() if value != stated[name]})


def recover_statements(analysis: Analysis, inputs: Inputs) -> Statements:
    """Infer the user's statements: whatever the files and clinic's own guesses don't explain."""
    typed = _read_again(inputs, analysis.provenance.part)
    recovered = Statements(_recover_roles(analysis, typed), tasks=_recover_tasks(analysis, typed))
    return recovered.updated_by(analysis.provenance.statements)


def _read_again(inputs: Inputs, part: str) -> Document | None:
    paths = tuple(Path(file.place) for file in inputs if file.place)
    try:
        return read_documents(VisitFiles("", paths, "")).get(part)
    except ClinicError:
        return None


def _recover_roles(analysis: Analysis, typed: Document | None) -> dict[str, str]:
    if analysis.roles_doubtful:
        return {}
    stated: dict[str, Role] = {}
    for role in (Role.PATIENT, Role.CLINICIAN):
        unaided = assign_roles(analysis.version.speech, typed.roles if typed else {}, stated)
        is_unexplained = unaided.doubtful or (unaided.guessed and not analysis.roles_guessed)
        for name in (name for name, own in analysis.roles.items() if own is role):
            if is_unexplained or unaided.roles[name] is not role:
                stated[name] = role
    return {name: role.value for name, role in stated.items()}


def _recover_tasks(analysis: Analysis, typed: Document | None) -> tuple[TimedTask, ...]:
    """Time each task so that it has the very words that it had."""
    if analysis.version.tasks_proposed or (typed and typed.task_names):
        return ()
    words, tasks = analysis.version.speech.words, []
    for task in analysis.version.named_stretches:
        spans = [span for position in task.positions if (span := words[position].around)]
        middles = [(span.start + span.end) / 2 for span in spans]
        if middles:
            tasks.append(TimedTask(task.name, min(middles), nextafter(max(middles), inf)))
    return tuple(tasks)
