"""What following one patient needs: each visit's tasks and sums, and each score's norms."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from clinic.core.scores import ScoreTotal
from clinic.core.visit import Visit
from clinic.measures.row import FeatureRow
from clinic.report.gaps import why_not_compared
from clinic.scoring.columns import main_column
from clinic.scoring.norms import UsualScores, find_usual_scores
from clinic.workspace.recording import Recording
from clinic.workspace.store import Workspace
from clinic.workspace.studies import task_rows_of
from clinic.workspace.views import visits_of


class _Scores(NamedTuple):
    totals: tuple[ScoreTotal, ...]
    usual: dict[int, UsualScores]
    """By a test's number. The sums are numbered on from the visit's last test."""


def patient_rows(workspace: Workspace, recording: Recording) -> list[FeatureRow]:
    """Return the patient's row for each task, and one for each sum of tests such as F+A+S."""
    rows = [row for row in task_rows_of(workspace, recording) if row.is_patient]
    if not (tests := {row.number: row for row in rows if row.score}):
        return rows
    for number, total in enumerate(_scores_of(workspace, recording).totals, len(tests) + 1):
        rows.append(_row_of_sum(total, number, [tests[part] for part in total.numbers]))
    return rows


def usual_scores(workspace: Workspace, recording: Recording, row: FeatureRow) -> UsualScores | None:
    """Return what people like the patient score in this row's test, if it has norms."""
    return _scores_of(workspace, recording).usual.get(row.number) if row.number else None


def explain_lack_of_change(workspace: Workspace, recording: Recording) -> list[str]:
    """Say why a visit is compared with none before it. A first visit needs no such reason."""

    def rows_of(visit: Recording) -> list[FeatureRow]:
        return [row for row in task_rows_of(workspace, visit) if row.is_patient]

    code, date = recording.details.patient, recording.details.date
    visits = visits_of(workspace, code) if code else []
    others = [each for each in visits if each.id != recording.id]
    if not (earlier := [each for each in others if not date or each.details.date <= date]):
        return []
    return why_not_compared(rows_of(recording), [row for each in earlier for row in rows_of(each)])


def _row_of_sum(total: ScoreTotal, number: int, parts: list[FeatureRow]) -> FeatureRow:
    scores = [part.score for part in parts if part.score]
    score = replace(
        scores[0],
        number=number,
        test=total.test,
        answers=tuple(answer for part in scores for answer in part.answers),
        correct=total.correct,
        details={},
        is_confirmed=total.is_confirmed,
        percentile=total.percentile,
        no_percentile=total.no_percentile,
    )
    return replace(parts[0], score=score, measures={main_column(total.test.kind): total.correct})


def _scores_of(workspace: Workspace, recording: Recording) -> _Scores:
    return _read_scores(workspace, recording.id, recording.revision, recording.details)


@lru_cache(maxsize=256)
def _read_scores(workspace: Workspace, key: str, revision: int, details: Visit) -> _Scores:
    """Read a recording's sums and norms once for each revision and set of details."""
    if (analysis := workspace.history.latest(key)) is None:
        return _Scores((), {})
    own = analysis.battery.norms if analysis.battery else ()
    language, usual = analysis.transcript.language.code, {}
    tests = [*(score.test for score in analysis.scores), *(each.test for each in analysis.totals)]
    for number, test in enumerate(tests, 1):
        if found := find_usual_scores(test, analysis.visit, language=language, own=own):
            usual[number] = found
    return _Scores(analysis.totals, usual)
