"""Why a patient's visit has no point in a plot, or no change to show."""

from collections.abc import Sequence

from clinic.core.facts import Standing
from clinic.core.tasks import TaskKind, task_label
from clinic.measures.row import FeatureRow
from clinic.report.series import group_like_with_like
from clinic.report.wording import feature_label, listed
from clinic.screening.change import changes


def why_no_point(
    rows: Sequence[FeatureRow], series: Sequence[FeatureRow], measures: Sequence[str]
) -> str:
    """Say why a visit lacks a point in the plots of these measures, or return "" if it has all.

    `rows` are the patient's at that visit, and `series` those of the task that is being followed.
    """
    if reason := _why_unusable(rows):
        return reason
    own = [row for row in series if row.recording_id == rows[0].recording_id]
    if not own:
        return _why_absent(rows, series[-1]) if series else _why_unsure(rows)
    lacking = [
        name
        for name in measures
        if all(row.measures.get(name) is None for row in own)
        and any(row.measures.get(name) is not None for row in series)
    ]
    if (score := own[0].score) and score.no_score:
        return f"There is no score. {score.no_score.label}"
    if lacking:
        return f"This could not be measured: {listed(map(feature_label, lacking))}."
    return ""


def _why_unusable(rows: Sequence[FeatureRow]) -> str:
    """Say why none of a visit's tasks can be followed, or return "" if they can."""
    if not rows:
        return "No speaker is marked as the patient. Choose one under Speakers in Review."
    if rows[0].in_doubt:
        return "It is not sure which words are the patient's. Answer the question in Review."
    if not rows[0].visit.date:
        return "There is no date. Give one under Details in Review."
    return ""


def _label(row: FeatureRow) -> str:
    return row.test_label or task_label(row.task)


def _why_unsure(rows: Sequence[FeatureRow]) -> str:
    if any(row.score and row.score.standing is Standing.OPEN for row in rows):
        return "It is not sure which test was given. Answer the question in Review."
    return ""


def _why_absent(rows: Sequence[FeatureRow], wanted: FeatureRow) -> str:
    label = _label(wanted)
    if namesakes := [row for row in rows if _label(row).casefold() == label.casefold()]:
        if reason := _why_unsure(namesakes):
            return reason
        if not (wanted.score and (wanted.score.test.cue or wanted.score.test.items)):
            return f"Nothing shows that {label} was the same test each time. Name it in Review."
        return (
            f"{label} had other rules, items, language or time limit, so it is followed "
            "apart. Choose it under Task."
        )
    if wanted.score and (reason := _why_unsure(rows)):
        return reason
    others = dict.fromkeys(_label(row) for row in rows if row.task != TaskKind.CONVERSATION)
    if not others or wanted.task == TaskKind.CONVERSATION:
        return f"There is no {label}."
    return (
        f"There is no {label}, but there is {listed(others)}. If that is the same task, "
        "rename it in Review."
    )


def why_no_change(series: Sequence[FeatureRow]) -> str:
    """Say why the last two days of a series aren't compared, or return "" if they are."""
    dates = sorted({row.visit.date for row in series} - {""})
    if not dates:
        return "A change needs this task at two visits with different dates."
    if len(dates) == 1:
        return f"A change needs this task on two different days, and so far it has only {dates[0]}."
    before, last = dates[-2:]
    earlier = [row for row in series if row.visit.date == before]
    if len(earlier) > 1:
        names = dict.fromkeys(row.recording for row in earlier)
        remedy = "Join them if they are parts of one visit, or correct a date."
        if len(names) == 1:
            remedy = "Remove or rename one of them in Review."
        return (
            f"This task is there more than once on {before}, in {listed(names)}, so it would be a "
            f"guess which to compare with {last}. {remedy}"
        )
    if any(change.later.visit.date == last for change in changes(series)):
        return ""
    for row in series:
        if row.visit.date in (before, last) and row.score and row.score.no_score:
            return f"There is no score on {row.visit.date}. {row.score.no_score.label}"
    return "Only scores and the rates of connected speech are compared, and this task has neither."


def why_not_compared(rows: Sequence[FeatureRow], earlier: Sequence[FeatureRow]) -> list[str]:
    """Say why a visit is not compared with the earlier ones: as a whole, or task by task.

    `rows` are the patient's at that visit, and `earlier` theirs at the others up to that day.
    """
    if reason := _why_unusable(rows):
        return [reason]
    reasons = []
    for series in group_like_with_like([*earlier, *rows]).values():
        if series[-1].recording_id == rows[0].recording_id and (reason := why_no_change(series)):
            reasons.append(f"{_label(series[-1])}. {reason}")
    if reason := _why_unsure(rows):
        reasons.append(reason)
    return reasons
