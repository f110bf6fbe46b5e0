"""The plain summary: who is who, how the files were read, and what to doubt."""

from collections.abc import Iterator

from markupsafe import Markup

from clinic.core.account import Account
from clinic.core.analysis import Analysis, Speaker
from clinic.core.corrections import Correction
from clinic.core.facts import Standing
from clinic.core.layers import LayerName
from clinic.core.lexicon import is_word
from clinic.core.plurals import counted
from clinic.core.reference import COUNTS
from clinic.core.statements import Topic
from clinic.formats.document import UNNAMED
from clinic.languages import ENGLISH
from clinic.measures.catalogue import MEASURES
from clinic.report.html import parts
from clinic.report.layout import Prose, to_html
from clinic.report.wording import in_sentence, listed
from clinic.screening.counts import SIGNS
from clinic.screening.screen import MIN_WORDS

_MAX_SHOWN = 4  # Speakers side by side.
_SHORT = 300  # Words.
_UNINTELLIGIBLE_SHARE = 0.05
_CORRECTIONS_OF_SPEECH = {
    Correction.TAGS_ACCEPTED,
    Correction.TAGS_ADDED,
    Correction.TAGS_REJECTED,
    Correction.WORDS_CHANGED,
    Correction.WORDS_MOVED,
}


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
        yield f"The patient's rates rest on only {counted(words, 'word')}, so they are uncertain."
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
    language = transcript.language
    if language is not ENGLISH and analysis.version.standing(Topic.LANGUAGE) is Standing.PROPOSED:
        yield f"The language was taken to be {language.name}, which nobody has confirmed."
    if language.fillers and not language.models.tagger:
        yield f"In {language.name} only filled pauses and exact repeats are found."
    if provenance.counted_from == "marks":
        yield "The counts are the transcriber's marks, not the tagger's."
    if left_out := sum(is_word(transcript.words[i].text) for i in analysis.left_out):
        yield f"{counted(left_out, 'word is', 'words are')} left out of every measure."
    yield from analysis.replaced


def is_speech_corrected(analysis: Analysis) -> bool:
    """Say whether a person corrected any words or tags. Confirming a score corrects neither."""
    return not _CORRECTIONS_OF_SPEECH.isdisjoint(analysis.correction_codes)


def describe_unconfirmed(analysis: Analysis) -> str:
    """Say in one sentence what no person has confirmed, or return "" if there is nothing."""
    subjects = ["who is who"] if analysis.roles_guessed else []
    scores = [scored for scored in analysis.scores if scored.correct is not None]
    unconfirmed = sum(not scored.is_confirmed for scored in scores)
    if unconfirmed == len(scores) > 0:
        subjects.append("the test score" if unconfirmed == 1 else "the test scores")
    elif unconfirmed:
        subjects.append(f"{unconfirmed} of the {len(scores)} test scores")
    codes, provenance = analysis.correction_codes, analysis.provenance
    if provenance.source == "recognised":
        some_changed = Correction.WORDS_CHANGED in codes
        subjects.append(f"the {'rest of the ' if some_changed else ''}automatic transcript")
    if provenance.counted_from != "marks":
        subjects.append("the automatic counts of disfluency")
    return f"Nobody has confirmed {listed(subjects, 'or')}." if subjects else ""


def describe_who(analysis: Analysis) -> Prose:
    """Name each speaker and their role, and say if the roles are a guess."""
    if analysis.in_doubt:
        people = [title_of(speaker) for speaker in analysis.speakers]
    else:
        people = [
            f"{title_of(s)}, {counted(s.measures['words'] or 0, 'word')}" for s in analysis.speakers
        ]
    text = f"{'; '.join(people)}."
    if analysis.roles_guessed:
        text += " The roles are a guess from what was said; please check them."
    return Prose(text, lead="Who is who:")


def who_html(analysis: Analysis) -> Markup:
    return to_html([describe_who(analysis)])


def describe_account(account: Account) -> Prose:
    """Say how a file was read, and what in it was not counted."""
    if account.omissions:
        text = f"Not counted: {'; '.join(map(str, account.omissions))}."
    else:
        text = "Everything in it but labels and times is counted as speech."
    if account.layout:
        return Prose(f"{account.layout}. {text}", lead=f"Read from {account.file}:")
    return Prose(text, lead=f"Read from {account.file}.")


def account_html(analysis: Analysis) -> Markup:
    return to_html(map(describe_account, analysis.provenance.accounts))


def list_notes(analysis: Analysis) -> list[str]:
    """List the cautions, how far the tagger agrees with a file's marks, and what was corrected."""
    notes = list(cautions(analysis))
    version = analysis.version
    if LayerName.TRANSCRIBER in version.layers and version.counted_from is LayerName.TAGGER:
        notes.append(
            "The transcript has disfluency marks of its own, which can be counted in place of the "
            "tagger's."
        )
    for speaker in shown_speakers(analysis):
        scores = {
            in_sentence(MEASURES[k].label): v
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
    return notes


def notes_html(analysis: Analysis) -> Markup:
    return parts.bullets(list_notes(analysis))
