"""The patient's screens and any model's answer, each with its reasons."""

from markupsafe import Markup

from clinic.core.analysis import Analysis, Speaker
from clinic.core.plurals import counted
from clinic.core.screens import SENSITIVITY_UNKNOWN, Prediction, Screen, Verdict
from clinic.core.tasks import task_label
from clinic.report.html import DEMONSTRATION
from clinic.report.layout import Prose, Style, to_html
from clinic.report.summary import screened_counts
from clinic.report.tables import count_labels, shown_counts
from clinic.report.wording import feature_label, in_sentence, listed
from clinic.scoring.sections import Sections
from clinic.screening.screen import MIN_WORDS

_HIGH_PERCENTILE = 95


def screen_html(analysis: Analysis, sections: Sections) -> Markup:
    return to_html(describe_screens(analysis, sections))


def describe_screens(analysis: Analysis, sections: Sections) -> list[Prose]:
    """Give the patient's two verdicts with their reasons, and any model's answer."""
    patient = analysis.patient
    if patient is None:
        return [Prose("No speaker is marked as the patient, so there is no screen.", Style.BOX)]
    screen = patient.screen
    reason = screen_reason(analysis, screen)
    if analysis.in_doubt or screen.verdict is Verdict.NOT_ASSESSED:
        paragraphs = [
            _verdict_box("Disfluency", Verdict.NOT_ASSESSED, reason),
            _verdict_box("Word-finding", Verdict.NOT_ASSESSED, "The same applies."),
        ]
    else:
        paragraphs = [
            _verdict_box("Disfluency", screen.verdict, reason),
            _verdict_box("Word-finding", screen.word_finding, _word_finding_reason(screen)),
            Prose(f"{SENSITIVITY_UNKNOWN} {_scope(patient, sections)} {screen.note}", Style.QUIET),
        ]
    if patient.prediction and not analysis.in_doubt:
        paragraphs += _describe_prediction(patient.prediction)
    return paragraphs


def _verdict_box(subject: str, verdict: Verdict, reason: str) -> Prose:
    style = Style.ALERT if verdict is Verdict.ELEVATED else Style.BOX
    return Prose(reason, style, lead=f"{subject} screen: {verdict.replace('_', ' ')}.")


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
    screened = dict.fromkeys(
        in_sentence(task_label(part.name)) for part in own if part.kind.is_connected_speech
    )
    others = ["pauses", "memory"]
    if not all(part.kind.is_connected_speech for part in own):
        others.insert(0, "tests with short answers")
    words = screened_counts(patient)["words"]
    return (
        f"Screened: {counted(words, 'word')} of {listed(screened)}. Not screened: {listed(others)}."
    )


def _describe_prediction(prediction: Prediction) -> list[Prose]:
    style = "+.1f" if prediction.target else "+.0%"
    moves = ", ".join(
        f"{feature_label(name)} ({move:{style}})" for name, move in prediction.drivers.items()
    )
    if prediction.abstained:
        answer = f"no answer: {prediction.abstained}."
    elif prediction.target:
        answer = (
            f"{prediction.target} is estimated at {prediction.estimate:.1f}, moved most by {moves}."
        )
    else:
        answer = (
            f"{prediction.probability:.0%} for the label {prediction.positive}, "
            f"moved most by {moves}."
        )
    box = Prose(f"{answer} {prediction.caveats}", Style.BOX, lead=f"Model {prediction.model}:")
    if prediction.demonstration:
        return [box, Prose("", Style.QUIET, lead=DEMONSTRATION)]
    limit = (
        "The answer holds for people like those that the model was trained on. "
        "It is not a diagnosis."
    )
    return [box, Prose(limit, Style.QUIET)]
