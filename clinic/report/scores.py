"""A visit's test scores in words: as a table, and as sentences to paste."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from clinic.core.analysis import Analysis
from clinic.core.facts import Standing
from clinic.core.plurals import counted
from clinic.core.scores import FLUENCY_KINDS, NoScore, ScoredTest, ScoreTotal
from clinic.core.tasks import task_label
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import FeatureRow
from clinic.report.layout import Element, PrintedCell, PrintedTable, Prose, Style, to_html
from clinic.report.wording import judge_change, ordinal
from clinic.screening.change import Change

_NOT_CONFIRMED = "not confirmed"
_NO_THRESHOLD = (
    "A difference between two visits' scores is called reliable only where the clinic has set a "
    "threshold for that test."
)
_LOWEST_PERCENTILE, _HIGHEST_PERCENTILE = 1, 99


@dataclass(frozen=True)
class _LastScore:
    """The score at the last visit that had the same test."""

    correct: float
    date: str
    is_confirmed: bool
    judgement: str = ""
    """Whether the change is reliable. It is empty without the clinic's own threshold."""

    @property
    def remarks(self) -> list[str]:
        unconfirmed = "" if self.is_confirmed else f"{_NOT_CONFIRMED} then"
        return [remark for remark in (unconfirmed, self.judgement) if remark]


@dataclass(frozen=True)
class _Entry:
    """One test, or one sum of tests, as the table and the sentences both give it."""

    label: str
    rules: str = ""
    no_score: NoScore | None = None
    """Why there is no score. The fields below are then empty."""
    score: str = ""
    faults: str = ""
    is_confirmed: bool = False
    percentile: str = ""
    norms: str = ""
    """The norms' source, or else why there is no percentile."""
    last: _LastScore | None = None


def is_score_change(change: Change) -> bool:
    """Tell a change in a test's score from one in a measure of speech."""
    return change.measure not in MEASURES


def name_test(analysis: Analysis, scored: ScoredTest) -> str:
    """Name a test without claiming one that may not have been given, and number any twins."""
    label = scored.label
    twins = [each.key for each in analysis.scores if each.label == label]
    if len(twins) > 1:
        label += f" ({ordinal(twins.index(scored.key) + 1)} time)"
    return f"A possible test ({label})" if scored.standing is Standing.OPEN else label


def label_tasks(analysis: Analysis) -> list[tuple[str, range]]:
    """Return each task's label and positions. A test is labelled as in the table of scores."""
    tests = {scored.positions: name_test(analysis, scored) for scored in analysis.scores}
    return [(tests.get(own) or task_label(name), own) for name, own in analysis.tasks]


def name_rules(scored: ScoredTest) -> str:
    """Say what marked a test, as in "CERAD rules, 60 s"."""
    if scored.test.kind not in FLUENCY_KINDS or scored.is_typed:
        return scored.rules_label
    return f"{scored.rules_label} rules, {scored.test.seconds:g} s"


def _score_text(scored: ScoredTest) -> str:
    possible = scored.details.get("possible")
    return f"{scored.correct} of {possible:g}" if possible else str(scored.correct)


def _faults_text(scored: ScoredTest) -> str:
    counts = {"repeat": scored.repeats, "error": scored.errors}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count is not None)


def _percentile_and_norms(result: ScoredTest | ScoreTotal) -> tuple[str, str]:
    if result.percentile is None:
        return "", result.no_percentile.label if result.no_percentile else ""
    rank = round(result.percentile.value)
    beyond = {_LOWEST_PERCENTILE: " or below", _HIGHEST_PERCENTILE: " or above"}.get(rank, "")
    return ordinal(rank) + beyond, result.percentile.source


def _last_score(change: Change | None) -> _LastScore | None:
    if change is None:
        return None
    judgement = ""
    if change.threshold is not None:
        judgement = f"{judge_change(change)}, clinic's threshold {change.threshold:g}"
    earlier = change.earlier
    return _LastScore(change.before, earlier.visit.date, earlier.is_confirmed, judgement)


def _last_total(parts: Sequence[Change | None]) -> _LastScore | None:
    """Add up the parts' last scores, if one earlier visit had them all."""
    found = [change for change in parts if change]
    visits = {(change.earlier.recording, change.earlier.visit.date) for change in found}
    if len(found) < len(parts) or len(visits) != 1:
        return None
    return _LastScore(
        sum(change.before for change in found),
        found[0].earlier.visit.date,
        all(change.earlier.is_confirmed for change in found),
    )


def _list_entries(analysis: Analysis, changes: Sequence[Change]) -> Iterator[_Entry]:
    """Yield the tests in the visit's order, with each sum right after the last of its parts."""
    by_number = {
        change.later.number: change
        for change in changes
        if is_score_change(change) and change.earlier.language == change.later.language
    }
    for scored in analysis.scores:
        last = _last_score(by_number.get(scored.number))
        yield _test_entry(name_test(analysis, scored), scored, last)
        for total in analysis.totals:
            if max(total.numbers) == scored.number:
                yield _total_entry(total, [by_number.get(number) for number in total.numbers])


def _test_entry(label: str, scored: ScoredTest, last: _LastScore | None = None) -> _Entry:
    if scored.no_score:
        return _Entry(label, no_score=scored.no_score)
    percentile, norms = _percentile_and_norms(scored)
    return _Entry(
        label,
        name_rules(scored),
        score=_score_text(scored),
        faults=_faults_text(scored),
        is_confirmed=scored.is_confirmed,
        percentile=percentile,
        norms=norms,
        last=last,
    )


def _total_entry(total: ScoreTotal, changes: Sequence[Change | None]) -> _Entry:
    percentile, norms = _percentile_and_norms(total)
    return _Entry(
        total.label,
        f"sum of {counted(len(total.numbers), 'score')}",
        score=str(total.correct),
        is_confirmed=total.is_confirmed,
        percentile=percentile,
        norms=norms,
        last=_last_total(changes),
    )


def tabulate_scores(analysis: Analysis, changes: Sequence[Change] = ()) -> list[Element]:
    """Lay out a row for each test. The column of the last visit is there only if any has one."""
    return _tabulate("Test", list(_list_entries(analysis, changes)))


def history_html(rows: Sequence[FeatureRow]) -> Markup:
    """Tabulate one test's score at each of a patient's visits."""
    entries = [_test_entry(row.visit.date or row.recording, row.score) for row in rows if row.score]
    return to_html(_tabulate("Visit", entries))


def _tabulate(heading: str, entries: Sequence[_Entry]) -> list[Element]:
    if not entries:
        return []
    has_last = any(entry.last for entry in entries)
    header = [
        PrintedCell(heading),
        PrintedCell("Score"),
        PrintedCell("Percentile", "Low is poor"),
        *([PrintedCell("Last visit")] if has_last else []),
        PrintedCell("Confirmed"),
    ]
    widths = (26, 17, 24, 25, 10) if has_last else (32, 18, 38, 12)
    table = PrintedTable(
        "scores", header, [_row(entry, has_last=has_last) for entry in entries], widths
    )
    return [table, Prose(_NO_THRESHOLD, Style.QUIET)] if has_last else [table]


def _row(entry: _Entry, *, has_last: bool) -> list[PrintedCell]:
    if entry.no_score:
        return [PrintedCell(entry.label), PrintedCell(f"No score. {entry.no_score.label}")]
    row = [
        PrintedCell(entry.label, entry.rules),
        PrintedCell(entry.score, entry.faults, is_bold=True),
        PrintedCell(entry.percentile or "None", entry.norms, is_bold=bool(entry.percentile)),
    ]
    if last := entry.last:
        row.append(PrintedCell(f"{last.correct:g} on {last.date}", "; ".join(last.remarks)))
    elif has_last:
        row.append(PrintedCell(remark="None to compare"))
    return [*row, PrintedCell("Yes") if entry.is_confirmed else PrintedCell("No", is_bold=True)]


def scores_html(analysis: Analysis, changes: Sequence[Change] = ()) -> Markup:
    return to_html(tabulate_scores(analysis, changes))


def describe_scores(analysis: Analysis, changes: Sequence[Change] = ()) -> Iterator[str]:
    """Yield a sentence for each test, which says by itself if nobody has confirmed the score."""
    entries = list(_list_entries(analysis, changes))
    for entry in entries:
        if entry.no_score is NoScore.NOT_MARKED:
            continue
        if entry.no_score:
            yield f"{entry.label} has no score. {entry.no_score.label}"
            continue
        remarks = ["confirmed" if entry.is_confirmed else _NOT_CONFIRMED, entry.faults, entry.rules]
        clauses = [f"{entry.label}, score {entry.score}{_in_brackets(remarks)}"]
        if entry.percentile:
            clauses.append(f"{entry.percentile} percentile ({entry.norms})")
        if last := entry.last:
            clauses.append(
                f"previously {last.correct:g} on {last.date}{_in_brackets(last.remarks)}"
            )
        yield ", ".join(clauses) + "."
    if unmarked := [entry.label for entry in entries if entry.no_score is NoScore.NOT_MARKED]:
        yield f"No score was typed in for these, which clinic can't mark: {'; '.join(unmarked)}."
    if any(entry.percentile for entry in entries):
        yield "A low test percentile is poor."
    if any(entry.last and not entry.last.judgement for entry in entries):
        yield _NO_THRESHOLD


def _in_brackets(remarks: Sequence[str]) -> str:
    text = "; ".join(remark for remark in remarks if remark)
    return f" ({text})" if text else ""
