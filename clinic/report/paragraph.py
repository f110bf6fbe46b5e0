"""The paragraph that a clinician pastes into the patient's record."""

from collections.abc import Iterator, Sequence

from clinic.core.analysis import Analysis, Speaker
from clinic.core.plurals import counted
from clinic.core.screens import SENSITIVITY_UNKNOWN, Screen, Verdict
from clinic.report.changes import describe_speech_changes
from clinic.report.scores import describe_scores
from clinic.report.summary import describe_unconfirmed, is_speech_corrected, screened_counts
from clinic.report.tables import count_labels
from clinic.report.wording import NO_DIAGNOSIS, NO_FIGURES, listed
from clinic.screening.change import Change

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
_VERDICTS = {
    Verdict.TYPICAL: "Disfluency was within the reference group's range.",
    Verdict.ELEVATED: "Disfluency was higher than in about 95% of the reference group.",
    Verdict.NOT_ASSESSED: "Disfluency was not compared with a reference group.",
}


def paragraph(analysis: Analysis, changes: Sequence[Change] = ()) -> str:
    """Describe the visit in plain text, which carries its own caveats wherever it is pasted."""
    visit = f": {analysis.visit}" if str(analysis.visit) else ""
    way = "transcribed automatically" if analysis.provenance.source == "recognised" else "typed"
    checked = "corrected by hand" if is_speech_corrected(analysis) else "not corrected by hand"
    sentences = [f"Speech analysis ({way}, {checked}){visit}."]
    if analysis.in_doubt:
        sentences.append(NO_FIGURES)
    elif not analysis.patient:
        sentences.append("No speaker is marked as the patient, so nobody was screened.")
    else:
        sentences += describe_scores(analysis, changes)
        sentences += _speech_sentences(analysis.patient)
        sentences += describe_speech_changes(changes)
    if unconfirmed := describe_unconfirmed(analysis):
        sentences.append(unconfirmed)
    if questions := dict.fromkeys(map(str, analysis.next_questions)):
        sentences += ["Still to be answered:", *questions]
    return " ".join([*sentences, NO_DIAGNOSIS])


def _speech_sentences(patient: Speaker) -> Iterator[str]:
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


def _word_finding_sentence(screen: Screen) -> str:
    if screen.word_finding is Verdict.ELEVATED:
        signs = count_labels(screen.word_finding_drivers)
        return (
            f"Signs of word-finding trouble were above the reference group's range, mainly {signs}."
        )
    if screen.word_finding is Verdict.TYPICAL:
        return "Signs of word-finding trouble were within the reference group's range."
    return "Word-finding was not compared with a reference group."
