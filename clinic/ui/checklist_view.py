"""A visit's tests, answers and open questions, worded for the Tests tab."""

import math

from clinic.core.administrations import Answer, Doubt, Reason
from clinic.core.analysis import Analysis
from clinic.core.facts import Standing
from clinic.core.plurals import counted
from clinic.core.questions import QuestionCode
from clinic.core.score_wording import DOUBT_LABELS, MARK_LABELS, REASON_LABELS
from clinic.core.scores import FLUENCY_KINDS, NoScore, ScoredTest, ScoreTotal
from clinic.core.statements import Topic
from clinic.core.times import clock
from clinic.report.answers import describe_details, with_remarks_as_written
from clinic.report.scores import name_rules, name_test
from clinic.report.wording import ordinal
from clinic.ui.checklist_form import fill_form
from clinic.ui.editing import Message

_WORTH_A_LISTEN = (Reason.NEAR_MISS, Reason.SOUNDS_THE_SAME, Reason.UNCHECKED)
_NAME_A_MEMBER = (Reason.NEAR_MISS, Reason.SOUNDS_THE_SAME)
_STANDINGS = {
    Standing.STATED: "Not confirmed",
    Standing.PROPOSED: "Found automatically",
    Standing.OPEN: "Unsure",
}
_INSTRUCTION_WORDS = 40


def describe_visit(analysis: Analysis) -> Message:
    """Return all that the Tests tab shows of a visit."""
    asked = (each for each in analysis.next_questions if each.topic is Topic.DETAILS)
    return {
        "details": analysis.visit.cells(),
        "detailsAsked": {question.subject: str(question) for question in asked},
        "marks": dict(MARK_LABELS),
        "tests": [_describe_test(analysis, scored) for scored in analysis.scores],
        "totals": list(map(_describe_total, analysis.totals)),
    }


def _describe_test(analysis: Analysis, scored: ScoredTest) -> Message:
    questions = (each for each in analysis.next_questions if each.code is QuestionCode.TEST)
    question = next((str(each) for each in questions if each.key == scored.key), "")
    problems = [DOUBT_LABELS[doubt] for doubt in scored.doubts]
    if scored.no_score and not problems and not question:
        problems = [scored.no_score.label]
    lacks_cue = scored.test.kind in FLUENCY_KINDS and not scored.test.cue
    answers = (
        () if scored.is_typed else with_remarks_as_written(scored, analysis.transcript).answers
    )
    return {
        "key": scored.key,
        "label": name_test(analysis, scored),
        "first": scored.first,
        "last": scored.last,
        "score": _word_score(scored),
        "percentile": _word_percentile(scored),
        "rules": name_rules(scored) if scored.rules else "",
        "standing": "Confirmed" if scored.is_confirmed else _STANDINGS[scored.standing],
        "question": question,
        "problems": problems,
        "instruction": _quote_instruction(analysis, scored),
        "gaps": _list_gaps(analysis, scored),
        "details": describe_details(scored),
        "basis": _word_basis(scored),
        "isConfirmed": scored.is_confirmed,
        "isTyped": scored.is_typed,
        "needsTyping": scored.no_score is NoScore.NOT_MARKED,
        "canConfirm": scored.provisional is not None,
        "lacksCue": lacks_cue,
        "answers": [_describe_answer(analysis, scored, answer) for answer in answers],
        "form": fill_form(analysis, scored),
    }


def _describe_total(total: ScoreTotal) -> str:
    return ", ".join(filter(None, [f"{total.label}: {total.correct}", _word_percentile(total)]))


def _describe_answer(analysis: Analysis, scored: ScoredTest, answer: Answer) -> Message:
    reason = REASON_LABELS[answer.reason]
    if scored.has_units and answer.text:
        reason = f"“{answer.text}”: {reason}"
    elif answer.counts_as and answer.reason in _NAME_A_MEMBER:
        reason += f" ({answer.counts_as})"
    words = analysis.transcript.words
    return {
        "text": answer.counts_as if scored.has_units else answer.text,
        "unit": answer.counts_as if scored.has_units else None,
        "positions": list(answer.positions),
        "words": [words[i].text for i in answer.positions],
        "canSplit": scored.test.kind in FLUENCY_KINDS and len(answer.positions) > 1,
        "time": "" if answer.seconds is None else f"{round(answer.seconds)} s",
        "mark": answer.mark,
        "reason": reason,
        "doubt": DOUBT_LABELS[answer.doubt] if answer.doubt else "",
        "needsListen": not scored.is_confirmed
        and (answer.doubt is not None or answer.reason in _WORTH_A_LISTEN),
    }


def _word_score(scored: ScoredTest) -> str:
    """Word a test's score, or the one that confirming its doubted marks would give."""
    if scored.is_typed:
        return f"Score {scored.correct}"
    if scored.no_score not in (None, NoScore.DOUBTED):
        return "No score"
    text = f"{scored.provisional} correct"
    if scored.has_units:
        text = f"{scored.provisional} of {counted(len(scored.answers), 'unit')}"
    if scored.repeats is not None and scored.errors is not None:
        text += f", {counted(scored.repeats, 'repeat')}, {counted(scored.errors, 'error')}"
    return f"To check: {text}" if scored.no_score else text


def _word_percentile(result: ScoredTest | ScoreTotal) -> str:
    return f"{ordinal(round(result.percentile.value))} percentile" if result.percentile else ""


def _word_basis(scored: ScoredTest) -> str:
    """Say which clock and norms a score rests on."""
    sentences = []
    if scored.test.seconds and scored.rules and not scored.is_typed:
        if scored.clock_start is None:
            sentences.append("Without times, late answers count too.")
        else:
            sentences.append(f"The clock starts at {clock(scored.clock_start)}.")
    if scored.percentile:
        sentences.append(f"Norms: {scored.percentile.source.removesuffix('.')}. Low is poor.")
    elif scored.no_percentile:
        sentences.append(scored.no_percentile.label)
    return " ".join(sentences)


def _list_gaps(analysis: Analysis, scored: ScoredTest) -> list[Message]:
    """List the speech that gave no words, where it puts a score in doubt, so that it is heard."""
    if Doubt.UNINTELLIGIBLE not in scored.doubts or scored.start is None or scored.end is None:
        return []
    # An answer that was missed may come after the test's last recognised word.
    following = analysis.transcript.span_of(range(scored.last + 1, len(analysis.transcript.words)))
    end = max(scored.end, following.start) if following else math.inf
    return [
        {"clock": clock(gap.start), "start": gap.start, "end": gap.end}
        for gap in analysis.transcript.unintelligible
        if scored.start < gap.end and gap.start < end
    ]


def _quote_instruction(analysis: Analysis, scored: ScoredTest) -> Message | None:
    """Quote the words before the test's clock starts, by which a user knows the test."""
    stop = scored.last + 1 if scored.clock_from is None else scored.clock_from
    texts = [word.text for word in analysis.transcript.words[scored.first : stop]]
    if not texts:
        return None
    ending = " …" if len(texts) > _INSTRUCTION_WORDS else ""
    return {"text": " ".join(texts[:_INSTRUCTION_WORDS]) + ending, "last": stop - 1}
