"""How the measures of speech have changed since the last visit, as sentences and as a table."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from clinic.core.tasks import task_label
from clinic.report.html import parts
from clinic.report.scores import is_score_change
from clinic.report.wording import feature_label, in_sentence, judge_change
from clinic.screening.change import JUDGED_RATES, Change

_BASIS_OF_CHANGE = (
    "For a rate of speech, reliable means more than the variation within one visit; visits on "
    "different days may vary more."
)


def describe_speech_changes(changes: Sequence[Change]) -> Iterator[str]:
    """Yield sentences on the rates that changed reliably, or on why none can be said to have."""
    rates = [change for change in changes if change.measure in JUDGED_RATES]
    for date in dict.fromkeys(change.earlier.visit.date for change in rates):
        own = [change for change in rates if change.earlier.visit.date == date]
        told = [
            f"{in_sentence(feature_label(change.measure))} in "
            f"{_name_task(change)} went from {change.before:.3g} to "
            f"{change.after:.3g} ({judge_change(change)})"
            for change in own
            if change.is_reliable
        ]
        is_any_judged = any(change.is_reliable is not None for change in own)
        if is_any_judged and not told:
            told.append("no rate changed reliably")
        for change in own:
            rates_meant = f"rates in {_name_task(change)}" if is_any_judged else "rates"
            objection = f"{rates_meant} are not compared ({change.note})"
            if change.note and objection not in told:
                told.append(objection)
        yield f"Since {date}: {'; '.join(told)}."
    if any(change.is_reliable is not None for change in rates):
        yield _BASIS_OF_CHANGE


def _name_task(change: Change) -> str:
    return in_sentence(task_label(change.later.task))


def changes_html(changes: Sequence[Change]) -> Markup:
    """Show each measure's change, beside the least that would be reliable."""
    shown = [each for each in changes if each.before or each.after or is_score_change(each)]
    # A task that the last visit lacked is compared with an earlier one, and then dates differ.
    earlier = {change.earlier.visit.date for change in shown}
    rows = [
        [
            change.later.test_label or task_label(change.later.task),
            feature_label(change.measure),
            f"{change.before:.3g}"
            + (f" ({change.earlier.visit.date})" if len(earlier) > 1 else ""),
            f"{change.after:.3g}",
            f"{change.threshold:.2g}" if change.threshold else "",
            parts.strong(judge_change(change)) if change.is_reliable else judge_change(change),
        ]
        for change in shown
    ]
    if not rows:
        return Markup()
    dates = min(earlier) if len(earlier) == 1 else "Last time", shown[0].later.visit.date
    html = parts.table(["Task", "Measure", *dates, "Threshold", "Change"], rows)
    if not all(map(is_score_change, shown)):
        html += parts.remark(_BASIS_OF_CHANGE)
    return html
