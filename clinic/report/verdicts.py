"""The patient's screens and any model's answer, each with its reasons."""

from markupsafe import Markup

from clinic.core.analysis import Analysis, Speaker
from clinic.core.screens import SENSITIVITY_UNKNOWN, Prediction, Screen, Verdict
from clinic.core.tasks import task_label
from clinic.report.html import Macros, parts
from clinic.report.summary import screened_counts
from clinic.report.tables import count_labels, shown_counts
from clinic.report.wording import feature_label, listed
from clinic.scoring.sections import Sections
from clinic.screening.screen import MIN_WORDS

_SUMMARY = Macros("summary")
_HIGH_PERCENTILE = 95


def screen_html(analysis: Analysis, sections: Sections) -> Markup:
    """Show the patient's two verdicts with their reasons, and any model's answer."""
    patient = analysis.patient
    if patient is None:
        return parts.box("No speaker is marked as the patient, so there is no screen.", "")
    screen = patient.screen
    reason = screen_reason(analysis, screen)
    if analysis.in_doubt or screen.verdict is Verdict.NOT_ASSESSED:
        html = _SUMMARY.screen("Disfluency screen", Verdict.NOT_ASSESSED, reason)
        html += _SUMMARY.screen("Word-finding screen", Verdict.NOT_ASSESSED, "The same applies.")
    else:
        html = _SUMMARY.screen("Disfluency screen", screen.verdict, reason)
        reason = _word_finding_reason(screen)
        html += _SUMMARY.screen("Word-finding screen", screen.word_finding, reason)
        html += parts.remark(f"{SENSITIVITY_UNKNOWN} {_scope(patient, sections)} {screen.note}")
    if patient.prediction and not analysis.in_doubt:
        html += _SUMMARY.model_answer(patient.prediction, _moves(patient.prediction))
    return html


def _word_finding_reason(screen: Screen) -> str:
    if screen.word_finding is Verdict.ELEVATED:
        return (
            "The patient shows more signs of word-finding trouble than nearly all of the "
            f"reference group, mainly {count_labels(screen.word_finding_drivers)}."
        )
    if screen.word_finding is Verdict.TYPICAL:
        return "The signs that clinic can count are no more than is usual in the reference group."
    return (
        "The reference group has no threshold for word-finding. Analyse the visit again, or make "
        "your own group again."
    )


def screen_reason(analysis: Analysis, screen: Screen) -> str:
    """Explain a verdict in a sentence or two, or why there is none."""
    if analysis.in_doubt:
        return analysis.next_questions[0].explanation
    if screen.verdict is Verdict.NOT_ASSESSED:
        return screen.note or f"A comparison needs {MIN_WORDS} words."
    if screen.verdict is Verdict.ELEVATED:
        return (
            "The patient is more disfluent than about 95% of the reference group, mainly in "
            f"{count_labels(screen.drivers)}."
        )
    reason = "All in all, the patient is no more disfluent than is usual in the reference group."
    counts = shown_counts(analysis)
    if high := [name for name in counts if screen.percentiles[name] >= _HIGH_PERCENTILE]:
        reason += f" Taken singly, {count_labels(high)} are in its top 5%."
    return reason


def _scope(patient: Speaker, sections: Sections) -> str:
    """Say what the screen looked at, and what it didn't."""
    own = [part for part in sections.parts if patient.name in part.speakers]
    screened, others = (
        [task_label(part.name).lower() for part in own if part.kind.is_connected_speech is wanted]
        for wanted in (True, False)
    )
    words = screened_counts(patient)["words"]
    return (
        f"Screened: {words:,} words of {listed(screened)}. "
        f"Not screened: {listed([*others, 'pauses', 'memory'])}."
    )


def _moves(prediction: Prediction) -> list[str]:
    style = "+.1f" if prediction.target else "+.0%"
    moves = prediction.drivers.items()
    return [f"{feature_label(name)} ({move:{style}})" for name, move in moves]
