"""The plain summary: who is who, the screen and its reasons, the rates, and what to doubt."""

from collections.abc import Iterator

from markupsafe import Markup

from clinic.analysis import NOT_A_DIAGNOSIS, Analysis, Prediction, Speaker
from clinic.files import DEFAULT_TAGGER
from clinic.formats.document import UNNAMED
from clinic.measures.catalogue import MEASURES
from clinic.report.html import table, tag
from clinic.screening.reference import COUNTS, MIN_WORDS, Verdict

DEMONSTRATION = "Demonstration only: trained on simulated data. It says nothing about real people."
_MAX_SHOWN = 4  # Speakers side by side.
_SHORT = 300  # Words.
_UNINTELLIGIBLE_SHARE = 0.05
_TIDIED_RATE = 0.5  # Filled pauses per 100 words; conversation has 3 or more.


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
    lost = sum(span.duration for span in transcript.unintelligible)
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
    if not transcript.has_word_times:
        yield "The words have no times of their own, so pauses and speech rate were not measured."
    if provenance.counted_from == "marks":
        yield (
            "The counts are the transcriber's marks, while the reference group's are the tagger's."
        )
    elif (tagger := provenance.tagger.rpartition(" ")[0]) != DEFAULT_TAGGER:
        yield (
            f"The counts come from the tagger {tagger}. The screen holds only if the reference "
            "group was counted with it too, and the shipped group was not."
        )
    if analysis.left_out:
        yield f"{len(analysis.left_out)} words are left out of every measure."


def who_html(analysis: Analysis) -> Markup:
    people = [f"{title_of(s)}, {s.measures['words']:,.0f} words" for s in analysis.speakers]
    guess = " The roles are a guess from what was said; please check them." * analysis.roles_guessed
    return tag("p", tag("strong", "Who is who: "), "; ".join(people), ".", guess)


def screen_html(analysis: Analysis) -> Markup:
    patient = analysis.patient
    if patient is None:
        return tag(
            "div", "No speaker is marked as the patient, so there is no screen.", classes="box"
        )
    screen = patient.screen
    high = [name for name, percentile in screen.percentiles.items() if percentile >= 95]
    drivers, singly = (
        " and ".join(MEASURES[name].label.lower() for name in names)
        for names in (screen.drivers, high)
    )
    reason = {
        Verdict.TYPICAL: (
            "All in all, the patient is no more disfluent than is usual in the reference group."
            + f" Taken singly, {singly} are in its top 5%." * bool(high)
        ),
        Verdict.ELEVATED: (
            "The patient is more disfluent than about 95% of the reference group, mainly in "
            f"{drivers}."
        ),
        Verdict.NOT_ASSESSED: (
            f"The patient said fewer than the {MIN_WORDS} words that a comparison needs."
        ),
    }[screen.verdict]
    group = analysis.reference
    return tag(
        "div",
        tag("p", tag("strong", f"Screen: {screen.verdict.replace('_', ' ')}. "), reason),
        tag(
            "p",
            f"{NOT_A_DIAGNOSIS} Reference group: {group.name}. {group.description}",
            classes="quiet",
        ),
        classes=f"box {screen.verdict}",
    ) + (_prediction_html(patient.prediction) if patient.prediction else "")


def _prediction_html(prediction: Prediction) -> Markup:
    moves = ", ".join(
        f"{feature_label(n)} ({change:+.0%})" for n, change in prediction.drivers.items()
    )
    answer = f"no answer: {prediction.abstained}." if prediction.abstained else ""
    if prediction.probability is not None:
        answer = (
            f"{prediction.probability:.0%} for the label {prediction.positive}, moved most by "
            f"{moves}."
        )
    note = (
        "The probability holds for people like those that the model was trained on. It is not a "
        "diagnosis."
    )
    return tag(
        "div",
        tag("p", tag("strong", f"Model {prediction.model}: "), answer),
        tag(
            "p", tag("strong", DEMONSTRATION) if prediction.demonstration else note, classes="quiet"
        ),
        classes="box",
    )


def feature_label(name: str) -> str:
    measure = MEASURES[name]
    if measure.unit == "count" or measure.unit in measure.label.lower():
        return measure.label
    return f"{measure.label}{' ' if measure.unit.startswith('per') else ', '}{measure.unit}"


def rates_html(analysis: Analysis) -> Markup:
    speakers = shown_speakers(analysis)

    def cell(speaker: Speaker, name: str) -> Markup:
        rate, low, high = (
            speaker.measures[f"{name}_per_100_words{end}"] for end in ("", "_low", "_high")
        )
        if rate is None:
            return Markup("not measured")
        percentile = speaker.screen.percentiles.get(name)
        rank = "" if percentile is None else f", percentile {min(max(percentile, 1), 99):.0f}"
        return tag("strong", f"{rate:.1f} ") + tag(
            "span", f"({low:.1f} to {high:.1f}){rank}", classes="quiet"
        )

    def usual(name: str) -> Markup:
        low, middle, high = analysis.reference.typical[name]
        return Markup(f"{middle:.1f} ") + tag("span", f"({low:.1f} to {high:.1f})", classes="quiet")  # noqa: S704

    rows = (
        [MEASURES[name].label, *(cell(s, name) for s in speakers), usual(name)] for name in COUNTS
    )
    note = (
        "In brackets: a speaker's 95% interval, and the range of the reference group's middle 90%."
    )
    return table(["Per 100 words", *map(title_of, speakers), "Reference"], rows) + tag(
        "p", note, classes="quiet"
    )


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
    return tag("ul", *(tag("li", note) for note in notes)) if notes else Markup()


def summary_html(analysis: Analysis) -> Markup:
    return who_html(analysis) + screen_html(analysis) + notes_html(analysis) + rates_html(analysis)


def measures_html(analysis: Analysis, names: list[str]) -> Markup:
    """Those of these measures that could be measured for anyone."""
    speakers = shown_speakers(analysis)
    rows = [(feature_label(name), [s.measures[name] for s in speakers]) for name in names]
    return table(
        ["", *map(title_of, speakers)],
        (
            [label, *("" if v is None else f"{v:.3g}" if v < 1000 else f"{v:.0f}" for v in values)]
            for label, values in rows
            if any(value is not None for value in values)
        ),
    )
