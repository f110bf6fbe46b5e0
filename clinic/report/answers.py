"""What each test's score rests on: every answer, with its mark and the reason for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from clinic.core.administrations import Answer, Mark, Reason
from clinic.core.lexicon import strip_punctuation
from clinic.core.score_wording import DOUBT_LABELS, MARK_LABELS, REASON_LABELS
from clinic.core.scores import NoScore, ScoredTest
from clinic.core.transcript import Transcript
from clinic.report.layout import Element, PrintedCell, PrintedTable, Prose, Style, cells, to_html

_DETAIL_LABELS = {
    "first_answer_s": "Seconds to the first answer",
    "clusters": "Clusters",
    "switches": "Switches",
    "verbatim": "Units recalled verbatim",
}
_QUARTERS = [f"correct_quarter_{number}" for number in (1, 2, 3, 4)]


def describe_details(scored: ScoredTest) -> str:
    """Give what a test has besides its score, such as its switches, or "" if it has nothing."""
    details = {name: value for name, value in scored.details.items() if value is not None}
    sentences = [
        f"{label}: {round(details[name], 1):g}."
        for name, label in _DETAIL_LABELS.items()
        if name in details
    ]
    if quarters := [f"{details[name]:g}" for name in _QUARTERS if name in details]:
        sentences.append(f"Correct in each quarter of the time: {', '.join(quarters)}.")
    return " ".join(sentences)


def has_answers_to_show(scored: ScoredTest) -> bool:
    """Say whether a test's marks mean anything: not while its kind or its patient is unsure."""
    return bool(scored.answers) and scored.no_score in (None, NoScore.DOUBTED)


def with_remarks_as_written(scored: ScoredTest, transcript: Transcript) -> ScoredTest:
    """Give remarks such as "I don't know" their capitals back. A marker reads all in lower case."""

    def as_written(answer: Answer) -> Answer:
        texts = (strip_punctuation(transcript.words[i].text) for i in answer.positions)
        written = {transcript.language.normalise(text): text for text in texts}
        return replace(answer, text=" ".join(written.get(w, w) for w in answer.text.split()))

    answers = (
        as_written(each) if each.reason is Reason.REMARK else each for each in scored.answers
    )
    return replace(scored, answers=tuple(answers))


def answers_html(scored: ScoredTest) -> Markup:
    """List a test's answers, or its story's or picture's units, each with its mark and reason."""
    if not has_answers_to_show(scored):
        return Markup()
    elements: list[Element] = []
    if scored.no_score:
        elements.append(Prose("These marks give no score until someone has checked them."))
    elif scored.is_typed:
        elements.append(Prose("The score was typed in, and does not rest on these marks."))
    elements.append(_tabulate_units(scored) if scored.has_units else _tabulate_answers(scored))
    if details := describe_details(scored):
        elements.append(Prose(details, Style.QUIET))
    return to_html(elements)


def _tabulate_units(scored: ScoredTest) -> PrintedTable:
    rows = [
        [*cells(answer.counts_as, answer.text if answer.positions else ""), *_mark(scored, answer)]
        for answer in scored.answers
    ]
    return PrintedTable("marks", cells("Unit", "Said", "Mark", "Reason"), rows, (25, 30, 15, 30))


def _tabulate_answers(scored: ScoredTest) -> PrintedTable:
    answers = list(_join_remarks(scored.answers))
    rows = [[PrintedCell(_answer_text(answer)), *_mark(scored, answer)] for answer in answers]
    header = cells("Answer", "Mark", "Reason")
    if all(answer.seconds is None for answer in answers):
        return PrintedTable("marks", header, rows, (40, 15, 45))
    times = ("" if answer.seconds is None else f"{answer.seconds:.1f}" for answer in answers)
    timed = [[PrintedCell(time), *row] for time, row in zip(times, rows, strict=True)]
    return PrintedTable("marks", [PrintedCell("Seconds"), *header], timed, (10, 35, 15, 40))


def _answer_text(answer: Answer) -> str:
    if answer.mark is Mark.NO_ANSWER or answer.counts_as.casefold() in answer.text.casefold():
        return answer.text
    return f"{answer.text} (as {answer.counts_as})"


def _mark(scored: ScoredTest, answer: Answer) -> list[PrintedCell]:
    """Make the cells of an answer's mark and reason. A doubt ends when the score is given."""
    reason = REASON_LABELS[answer.reason]
    if answer.doubt and scored.no_score:
        return [
            PrintedCell("To check", is_bold=True),
            PrintedCell(reason, DOUBT_LABELS[answer.doubt]),
        ]
    return cells(MARK_LABELS[answer.mark], reason)


def _join_remarks(answers: Sequence[Answer]) -> Iterator[Answer]:
    """Join each run of words that are uncounted for one reason, so that it reads as it was said."""
    run = answers[0]
    for answer in answers[1:]:
        is_alike = (answer.mark, answer.reason, answer.doubt) == (run.mark, run.reason, run.doubt)
        if is_alike and answer.mark is Mark.NO_ANSWER:
            run = replace(run, text=f"{run.text} {answer.text}")
        else:
            yield run
            run = answer
    yield run
