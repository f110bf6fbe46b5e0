"""What a clinician files: the change since the last visit, and a paragraph for the notes."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from clinic.core.analysis import Analysis, Speaker
from clinic.core.screens import SENSITIVITY_UNKNOWN, Screen, Verdict
from clinic.core.tasks import task_label
from clinic.measures.catalogue import MEASURES
from clinic.report.evidence import score_text
from clinic.report.html import parts
from clinic.report.summary import screened_counts
from clinic.report.tables import count_labels
from clinic.report.wording import NO_FIGURES, counted, feature_label, listed
from clinic.scoring.sections import Sections
from clinic.screening.change import JUDGED_RATES, Change

_COUNT_NAMES = {
    "edit_terms": ("filler or aside", "fillers and asides"),
    "filled_pauses": ("filled pause", "filled pauses"),
    "repairs": ("self-repair", "self-repairs"),
}
_SIGN_NAMES = {
    "word_searches": ("word search", "word searches"),
    "empty_words": ("empty word", ""),
    "dont_knows": ('"I don\'t know" answer', ""),
    "repeated_questions": ("repeated question", ""),
    "answered_by_others": ("question answered by a companion", "questions answered by a companion"),
    "words_supplied": ("word supplied by others", "words supplied by others"),
}
_BASIS_OF_CHANGE = (
    "Reliable means more than the variation within one visit; visits on different days may vary "
    "more."
)
_VERDICTS = {
    Verdict.TYPICAL: "Disfluency was within the reference group's range.",
    Verdict.ELEVATED: "Disfluency was higher than in about 95% of the reference group.",
    Verdict.NOT_ASSESSED: "Disfluency was not compared with a reference group.",
}


def paragraph(analysis: Analysis, sections: Sections, changes: Sequence[Change] = ()) -> str:
    """Describe the visit in a few sentences of plain text."""
    visit = f": {analysis.visit}" if str(analysis.visit) else ""
    way = "transcribed automatically" if analysis.provenance.source == "recognised" else "typed"
    checked = "corrected by hand" if analysis.is_corrected else "not corrected by hand"
    sentences = [f"Speech analysis ({way}, {checked}){visit}."]
    if analysis.in_doubt:
        sentences.append(NO_FIGURES)
    elif not analysis.patient:
        sentences.append("No speaker is marked as the patient, so nobody was screened.")
    else:
        sentences += _result_sentences(analysis.patient, sections)
        sentences += _change_sentences(changes)
    sentences += [f"Still to be answered: {question}" for question in analysis.open_questions]
    return " ".join([*sentences, "This describes speech, and is not a diagnosis."])


def _result_sentences(patient: Speaker, sections: Sections) -> Iterator[str]:
    counts = screened_counts(patient)
    if words := counts["words"]:
        # Without a tagger, only the filled pauses are counted.
        names = ("edit_terms", "repairs") if "repairs" in counts else ("filled_pauses",)
        rates = (
            f"{counted(counts[name], *_COUNT_NAMES[name])} "
            f"({100 * counts[name] / words:.1f} per 100 words)"
            for name in names
        )
        yield f"In {counted(words, 'word')} of connected speech: {listed(rates)}."
        yield _VERDICTS[patient.screen.verdict]
        if signs := [
            counted(counts[n], *nouns) for n, nouns in _SIGN_NAMES.items() if counts.get(n)
        ]:
            yield f"Word-finding: {listed(signs)}."
        yield _word_finding_sentence(patient.screen)
        if Verdict.TYPICAL in (patient.screen.verdict, patient.screen.word_finding):
            yield SENSITIVITY_UNKNOWN
    for part in sections.parts:
        if score := score_text(part, patient.name):
            yield f"{task_label(part.name)}: {score}."


def _word_finding_sentence(screen: Screen) -> str:
    if screen.word_finding is Verdict.ELEVATED:
        signs = count_labels(screen.word_finding_drivers)
        return (
            f"Signs of word-finding trouble were above the reference group's range, mainly {signs}."
        )
    if screen.word_finding is Verdict.TYPICAL:
        return "Signs of word-finding trouble were within the reference group's range."
    return "Word-finding was not compared with a reference group."


def _change_sentences(changes: Sequence[Change]) -> Iterator[str]:
    for date in dict.fromkeys(change.earlier.visit.date for change in changes):
        own = [change for change in changes if change.earlier.visit.date == date]
        told = [
            f"{feature_label(change.measure).lower()} in "
            f"{task_label(change.later.task).lower()} went from {change.before:.3g} to "
            f"{change.after:.3g} ({_judgement(change)})"
            for change in own
            if change.is_reliable or change.measure not in MEASURES
        ]
        if any(c.is_reliable is False for c in own) and not any(c.is_reliable for c in own):
            told.append("no rate changed reliably")
        reasons = dict.fromkeys(c.note for c in own if c.measure in JUDGED_RATES and c.note)
        told += [f"rates are not compared ({reason})" for reason in reasons]
        if told:
            yield f"Since {date}: {'; '.join(told)}."
    if any(change.is_reliable is not None for change in changes):
        yield _BASIS_OF_CHANGE


def _judgement(change: Change) -> str:
    if change.is_reliable is None:
        return change.note
    if change.is_reliable:
        return f"a reliable {'rise' if change.after > change.before else 'fall'}"
    return "no reliable change"


def changes_html(changes: Sequence[Change]) -> Markup:
    """Show each measure's change, beside the least that would be reliable."""
    rows = [
        [
            task_label(change.later.task),
            feature_label(change.measure),
            f"{change.before:.3g} ({change.earlier.visit.date})",
            f"{change.after:.3g}",
            f"{change.threshold:.2g}" if change.threshold else "",
            parts.strong(_judgement(change)) if change.is_reliable else _judgement(change),
        ]
        for change in changes
        if change.before or change.after
    ]
    header = ["Task", "Measure", "Last visit", "Now", "Threshold", "Change"]
    return parts.table(header, rows) + parts.remark(_BASIS_OF_CHANGE) if rows else Markup()
