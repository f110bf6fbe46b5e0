"""The plain summary: who is who, the screen and its reasons, the rates, and what to doubt."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup

from clinic.core.analysis import Analysis, Speaker
from clinic.core.lexicon import is_word
from clinic.core.screens import Prediction, Screen, Verdict
from clinic.files import DEFAULT_TAGGER
from clinic.measures.catalogue import MEASURES
from clinic.readers.document import UNNAMED
from clinic.report.html import Macros, parts
from clinic.report.transcript import clock
from clinic.screening.reference import COUNTS, MIN_WORDS

_SUMMARY = Macros("summary")
_HIGH_PERCENTILE = 95
_MAX_SHOWN = 4  # Speakers side by side.
_SHORT = 300  # Words.
_UNINTELLIGIBLE_SHARE = 0.05
_TIDIED_RATE = 0.5  # Filled pauses per 100 words; conversation has 3 or more.
_IN_DOUBT = (
    "What was said doesn't show for sure who the patient is. Say who in the app, or with --patient."
)
_COUNT_IN_DOUBT = (
    "The voices don't show for sure how many people spoke, so the patient's words may be mixed "
    "with another's. Give the number in the app, or with --speakers."
)
_MAY_BE_TWO = (
    "The only speaker may be a relative, or two people taken for one. Give the number of speakers, "
    "or confirm that this is the patient, in the app or with --speakers or --patient."
)


def shown_speakers(analysis: Analysis) -> list[Speaker]:
    """The patient first, then those who spoke most."""
    ranked = sorted(
        analysis.speakers, key=lambda s: (s is not analysis.patient, -(s.measures["words"] or 0))
    )
    return ranked[:_MAX_SHOWN]


def title_of(speaker: Speaker) -> str:
    return (
        speaker.name if speaker.name.lower() == speaker.role else f"{speaker.name} ({speaker.role})"
    )


def cautions(analysis: Analysis) -> Iterator[str]:
    """Whatever makes this analysis less reliable than usual."""
    transcript, provenance, patient = analysis.transcript, analysis.provenance, analysis.patient
    if list(transcript.streams) == [UNNAMED]:
        yield "The file names no speakers, so all its words are counted as one person's."
    elif provenance.source == "recognised" and len(analysis.speakers) == 1:
        yield (
            "Only one voice was found. If two people spoke, give the number of speakers and "
            "analyse again."
        )
    if patient and MIN_WORDS <= (words := patient.measures["words"] or 0) < _SHORT:
        yield f"The patient said only {words:.0f} words, so the rates are uncertain."
    not_counted = {transcript.spans[i] for i in analysis.left_out}
    lost = sum(span.duration for span in transcript.unintelligible if span not in not_counted)
    spoken = sum(speaker.measures["speaking_seconds"] or 0 for speaker in analysis.speakers)
    if spoken and lost > _UNINTELLIGIBLE_SHARE * spoken:
        yield (
            f"{lost:.0f} s of speech has no words in the transcript, so disfluencies may be "
            "missing."
        )
    total, fillers = (
        sum(s.measures[name] or 0 for s in analysis.speakers) for name in ("words", "filled_pauses")
    )
    if (
        provenance.source != "recognised"
        and total >= _SHORT
        and 100 * fillers < _TIDIED_RATE * total
    ):
        yield "The transcript has hardly any fillers. If it was tidied, the rates are too low."
    if provenance.source == "aligned" and not transcript.has_word_times:
        yield (
            "The recording holds only part of the transcript. All its words are counted, but "
            "pauses and speech rate were not measured."
        )
    elif not transcript.has_word_times:
        yield "The words have no times of their own, so pauses and speech rate were not measured."
    if provenance.counted_from == "marks":
        yield (
            "The counts are the transcriber's marks, while the reference group's are the tagger's."
        )
    elif (tagger := provenance.recipe.tagger.name) != DEFAULT_TAGGER:
        yield (
            f"The counts come from the tagger {tagger}. The screen holds only if the reference "
            "group was counted with it too, and the shipped group was not."
        )
    if left_out := sum(is_word(transcript.words[i].text) for i in analysis.left_out):
        yield f"{left_out} words are left out of every measure."
    yield from analysis.replaced


def who_html(analysis: Analysis) -> Markup:
    people = [f"{title_of(s)}, {s.measures['words']:,.0f} words" for s in analysis.speakers]
    tasks = []
    for name, positions in analysis.tasks:
        spans = [span for i in positions if (span := analysis.transcript.words[i].around)]
        times = f", {clock(spans[0].start)} to {clock(spans[-1].end)}" if spans else ""
        tasks.append(f"{name}, {len(positions):,} words{times}")
    return _SUMMARY.who(str(analysis.visit), people, analysis.roles_guessed, tasks)


def account_html(analysis: Analysis) -> Markup:
    """How each transcript was read, and what in it was not counted."""
    return Markup().join(map(_SUMMARY.account, analysis.provenance.accounts))


def screen_html(analysis: Analysis) -> Markup:
    patient = analysis.patient
    if patient is None:
        return parts.box("No speaker is marked as the patient, so there is no screen.", "")
    reason = _reason(patient.screen)
    if analysis.count_doubtful:
        reason = _COUNT_IN_DOUBT
    elif analysis.roles_doubtful:
        reason = _IN_DOUBT if len(analysis.speakers) > 1 else _MAY_BE_TWO
    html = _SUMMARY.screen(patient.screen.verdict, reason, analysis.reference)
    if patient.prediction:
        html += _SUMMARY.model_answer(patient.prediction, _moves(patient.prediction))
    return html


def _reason(screen: Screen) -> str:
    def listed(names: Iterable[str]) -> str:
        return " and ".join(MEASURES[name].label.lower() for name in names)

    if screen.verdict is Verdict.NOT_ASSESSED:
        return f"The patient said fewer than the {MIN_WORDS} words that a comparison needs."
    if screen.verdict is Verdict.ELEVATED:
        return (
            "The patient is more disfluent than about 95% of the reference group, mainly in "
            f"{listed(screen.drivers)}."
        )
    reason = "All in all, the patient is no more disfluent than is usual in the reference group."
    if high := [name for name, own in screen.percentiles.items() if own >= _HIGH_PERCENTILE]:
        reason += f" Taken singly, {listed(high)} are in its top 5%."
    return reason


def _moves(prediction: Prediction) -> list[str]:
    return [f"{feature_label(name)} ({move:+.0%})" for name, move in prediction.drivers.items()]


def feature_label(name: str) -> str:
    measure = MEASURES[name]
    if measure.unit == "count" or measure.unit in measure.label.lower():
        return measure.label
    return f"{measure.label}{' ' if measure.unit.startswith('per') else ', '}{measure.unit}"


def rates_html(analysis: Analysis) -> Markup:
    speakers = shown_speakers(analysis)

    def cell(speaker: Speaker, name: str) -> object:
        rate, low, high = (
            speaker.measures[f"{name}_per_100_words{end}"] for end in ("", "_low", "_high")
        )
        if rate is None:
            return "not measured"
        if (percentile := speaker.screen.percentiles.get(name)) is not None:
            percentile = min(max(percentile, 1), 99)
        return _SUMMARY.own_rate(rate, low, high, percentile)

    rows = (
        [
            MEASURES[name].label,
            *(cell(speaker, name) for speaker in speakers),
            _SUMMARY.usual_rate(*analysis.reference.typical[name]),
        ]
        for name in COUNTS
    )
    note = (
        "In brackets: a speaker's 95% interval, and the range of the reference group's middle 90%."
    )
    table = parts.table(["Per 100 words", *map(title_of, speakers), "Reference"], rows)
    return table + parts.remark(note)


def notes_html(analysis: Analysis) -> Markup:
    notes = list(cautions(analysis))
    for speaker in shown_speakers(analysis):
        scores = {
            MEASURES[k].label.lower(): v
            for k, v in analysis.agreement(speaker.name).items()
            if v is not None
        }
        if scores:
            listed = ", ".join(f"{label} {score:.2f}" for label, score in scores.items())
            notes.append(
                f"Agreement of the tagger with the transcript's own marks for {speaker.name} "
                f"(F-score): {listed}."
            )
    if analysis.corrections:
        notes.append(f"Corrected by hand: {analysis.corrected}.")
    return parts.bullets(notes)


def summary_html(analysis: Analysis) -> Markup:
    pieces = who_html, screen_html, account_html, notes_html, rates_html
    return Markup().join(piece(analysis) for piece in pieces)


def measures_html(analysis: Analysis, names: list[str]) -> Markup:
    """Those of these measures that could be measured for anyone."""
    speakers = shown_speakers(analysis)
    rows = [(feature_label(name), [s.measures[name] for s in speakers]) for name in names]
    return parts.table(
        ["", *map(title_of, speakers)],
        (
            [label, *("" if v is None else f"{v:.3g}" if v < 1000 else f"{v:.0f}" for v in values)]
            for label, values in rows
            if any(value is not None for value in values)
        ),
    )
