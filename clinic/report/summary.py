"""The plain summary: who is who, the screen and its reasons, the counts, and what to doubt."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup

from clinic.core.analysis import Analysis, Speaker
from clinic.core.lexicon import is_word
from clinic.core.screens import SENSITIVITY_UNKNOWN, Prediction, Screen, Verdict
from clinic.core.tasks import task_label
from clinic.formats.document import UNNAMED
from clinic.measures.catalogue import MEASURES
from clinic.report.html import Macros, parts
from clinic.report.wording import NO_FIGURES, feature_label, listed, shown_percentile
from clinic.scoring.sections import Section, Sections
from clinic.screening.reference import MIN_WORDS, mismatch
from clinic.screening.subject import COUNTS, REVISED, REVISED_PARTS, SIGNS

_SUMMARY = Macros("summary")
_HIGH_PERCENTILE = 95
_MAX_SHOWN = 4  # Speakers side by side.
_SHORT = 300  # Words.
_UNINTELLIGIBLE_SHARE = 0.05
_PER_TASK = ("words", "edit_terms", "repairs", "long_pauses", *SIGNS)


def shown_speakers(analysis: Analysis) -> list[Speaker]:
    """Choose the speakers to show: the patient first, then those who spoke most."""
    ranked = sorted(
        analysis.speakers, key=lambda s: (s is not analysis.patient, -(s.measures["words"] or 0))
    )
    return ranked[:_MAX_SHOWN]


def title_of(speaker: Speaker) -> str:
    return (
        speaker.name if speaker.name.lower() == speaker.role else f"{speaker.name} ({speaker.role})"
    )


def screened_counts(speaker: Speaker) -> dict[str, int]:
    """Return the counts in connected speech, or the whole recording's if those weren't stored."""
    whole = {name: speaker.measures[name] for name in ("words", *COUNTS, *SIGNS)}
    return speaker.screen.counts or {name: int(n) for name, n in whole.items() if n is not None}


def cautions(analysis: Analysis) -> Iterator[str]:
    """Yield whatever makes this analysis less reliable than usual."""
    transcript, provenance, patient = analysis.transcript, analysis.provenance, analysis.patient
    if list(transcript.streams) == [UNNAMED]:
        yield "The file names no speakers, so all its words are counted as one person's."
    elif provenance.source == "recognised" and len(analysis.speakers) == 1:
        yield (
            "Only one voice was found. If two people spoke, give the number of speakers and "
            "analyse again."
        )
    words = screened_counts(patient)["words"] if patient and not analysis.in_doubt else 0
    if MIN_WORDS <= words < _SHORT:
        yield f"The patient's rates rest on only {words} words, so they are uncertain."
    not_counted = {transcript.spans[i] for i in analysis.left_out}
    lost = sum(span.duration for span in transcript.unintelligible if span not in not_counted)
    spoken = sum(speaker.measures["speaking_seconds"] or 0 for speaker in analysis.speakers)
    if spoken and lost > _UNINTELLIGIBLE_SHARE * spoken:
        yield (
            f"{lost:.0f} s of speech has no words in the transcript, so disfluencies may be "
            "missing."
        )
    if provenance.source == "aligned" and not transcript.has_word_times:
        yield (
            "The recording holds only part of the transcript. All its words are counted, but "
            "pauses and speech rate were not measured."
        )
    elif not transcript.has_word_times:
        yield "The words have no times of their own, so pauses and speech rate were not measured."
    if provenance.counted_from == "marks":
        yield "The counts are the transcriber's marks, not the tagger's."
    if left_out := sum(is_word(transcript.words[i].text) for i in analysis.left_out):
        yield f"{left_out} words are left out of every measure."
    yield from analysis.replaced


def who_html(analysis: Analysis) -> Markup:
    if analysis.in_doubt:
        return _SUMMARY.who(map(title_of, analysis.speakers), analysis.roles_guessed)
    people = [f"{title_of(s)}, {s.measures['words']:,.0f} words" for s in analysis.speakers]
    return _SUMMARY.who(people, analysis.roles_guessed)


def account_html(analysis: Analysis) -> Markup:
    """Show how each file was read, and what in it was not counted."""
    return Markup().join(map(_SUMMARY.account, analysis.provenance.accounts))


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


def count_labels(names: Iterable[str]) -> str:
    """List counts by their labels, as in "repetitions and revisions"."""
    return listed(_label(name).lower() if name != "dont_knows" else _label(name) for name in names)


def _label(count: str) -> str:
    return "Revisions with false starts" if count == REVISED else MEASURES[count].label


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


def is_like_the_reference(analysis: Analysis) -> bool:
    """Say whether the visit was measured as the reference group was, so that its range applies."""
    provenance = analysis.provenance
    method = {
        "source": provenance.source,
        "counted_from": provenance.counted_from,
        "tagger": provenance.tagger,
        "recogniser": str(provenance.recipe.recogniser or ""),
    }
    return not mismatch(method, analysis.reference.makeup)


def _shown_counts(analysis: Analysis) -> tuple[str, ...]:
    """Name the counts of disfluency as the analysis's reference group combines them."""
    if REVISED not in analysis.reference.screened:
        return COUNTS
    return (*(name for name in COUNTS if name not in REVISED_PARTS), REVISED)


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
    counts = _shown_counts(analysis)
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


def counts_html(analysis: Analysis) -> Markup:
    """Tabulate the patient's disfluency and word-finding: each count, its rate and percentile."""
    if analysis.in_doubt:
        return Markup()
    speaker = shown_speakers(analysis)[0]
    counts = screened_counts(speaker)
    counts = counts | {REVISED: sum(counts[name] for name in REVISED_PARTS)}
    words = counts["words"]
    typical = analysis.reference.typical if is_like_the_reference(analysis) else {}

    def row(name: str) -> list[object]:
        percentile = speaker.screen.percentiles.get(name)
        if name in SIGNS and counts[name] == 1:
            percentile = None  # One event says too little to rank anyone by.
        return [
            _label(name),
            _SUMMARY.count(counts[name]),
            f"{100 * counts[name] / words:.1f}" if words else "",
            "{:.1f} to {:.1f}".format(*typical[name][::2]) if name in typical else "",
            shown_percentile(percentile, counts[name]),
        ]

    heading = f"{speaker.name}, in {words:,} words"
    groups = [
        [row(name) for name in names if name in counts]
        for names in (_shown_counts(analysis), SIGNS)
    ]
    return _SUMMARY.counts(heading, groups, analysis.reference)


def rates_html(analysis: Analysis) -> Markup:
    """Tabulate each speaker's disfluency in the whole recording."""
    if analysis.in_doubt:
        return Markup()
    speakers = shown_speakers(analysis)

    def cell(speaker: Speaker, name: str) -> object:
        rate, low, high = (
            speaker.measures[f"{name}_per_100_words{end}"] for end in ("", "_low", "_high")
        )
        if rate is None:
            return "not measured"
        return _SUMMARY.own_rate(speaker.measures[name], rate, low, high)

    rows = ([MEASURES[n].label, *(cell(speaker, n) for speaker in speakers)] for n in COUNTS)
    table = parts.table(["In the whole recording", *map(title_of, speakers)], rows)
    return table + parts.remark("Each count, its rate per 100 words, and the rate's 95% interval.")


def notes_html(analysis: Analysis) -> Markup:
    notes = list(cautions(analysis))
    for speaker in shown_speakers(analysis):
        scores = {
            MEASURES[k].label.lower(): v
            for k, v in analysis.agreement(speaker.name).items()
            if v is not None
        }
        if scores and not analysis.in_doubt:
            figures = ", ".join(f"{label} {score:.2f}" for label, score in scores.items())
            notes.append(
                f"Agreement of the tagger with the transcript's own marks for {speaker.name} "
                f"(F-score): {figures}."
            )
    if analysis.is_corrected:
        notes.append(f"Corrected by hand: {analysis.corrected}.")
    return parts.bullets(notes)


def measures_html(analysis: Analysis, names: list[str]) -> Markup:
    """Tabulate these measures with any percentiles, skipping those that nobody has."""
    if analysis.in_doubt:
        return parts.remark(NO_FIGURES)
    speakers = shown_speakers(analysis)

    def cell(speaker: Speaker, name: str) -> str:
        if (value := speaker.measures[name]) is None:
            return ""
        text = f"{value:.3g}" if value < 1000 else f"{value:.0f}"
        compared = MEASURES[name].counted or name
        # The other table has those that are compared in connected speech alone.
        if compared in (*COUNTS, *SIGNS) or MEASURES[name].unit == "count":
            return text
        percentile = shown_percentile(speaker.screen.percentiles.get(compared))
        return f"{text} (percentile {percentile})" if percentile else text

    rows = ([feature_label(name), *(cell(each, name) for each in speakers)] for name in names)
    return parts.table(["", *map(title_of, speakers)], (row for row in rows if any(row[1:])))


def section_measures_html(section: Section, speaker: str) -> Markup:
    """Show a speaker's main counts in one task, in a line."""
    values = section.measures(speaker)
    counts = (
        f"{MEASURES[name].label.lower()} {values[name]:.0f}" for name in _PER_TASK if values[name]
    )
    return parts.remark(f"{speaker}: {', '.join(counts) or 'no words'}.")
