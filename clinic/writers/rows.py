"""The rows of features.csv and words.csv, and the dictionary that explains their columns."""

from collections.abc import Iterator

from clinic.core.analysis import Analysis, Speaker
from clinic.core.screens import Prediction
from clinic.measures.catalogue import MEASURES, RATES
from clinic.readers.table import Cell
from clinic.screening.reference import COUNTS, MIN_WORDS

Row = dict[str, Cell]

_WHO = {
    "recording": "The file's name without its ending, made unique where names clash.",
    "speaker": "The name in the transcript, or Speaker 1, 2 ... in order of first speaking.",
}
_VISIT = {
    "patient": "The code that links one person's visits.",
    "visit": "The visit's date, as in 2025-02-28.",
}
_AFTER_MEASURES = {
    "role_is_guess": "1 if the roles were guessed from the speech, else 0.",
    "screen_drivers": "The counts behind an elevated screen, strongest first.",
    "reference_group": "Whom the screen and the percentiles compare with.",
    "model_probability": (
        "A cohort classifier's probability of its positive label. Not a diagnosis."
    ),
    "model_note": "Which classifier, and the features behind its answer or why it gave none.",
    "source": "recognised, transcript, or aligned (a transcript timed from its recording).",
    "counted_from": "tagger, or marks (the transcriber's own).",
    "repairs_agreement": (
        "F-score between the tagger's repair onsets and the transcript's own marks."
    ),
    "edit_terms_agreement": (
        "F-score between the tagger's edit terms and the transcript's own marks."
    ),
    "tagger": "The tagger's name, and the checksums of its weights and its JSON, joined by +.",
    "words_left_out": "How many of the speaker's words the user or the file leaves uncounted.",
    "corrections": "What a user corrected by hand.",
    "path": "The input's folders and name, below the folder that was given.",
    "clinic_version": "The version that made the row.",
    "recogniser": "The Whisper model that heard or timed the words, and its weights' checksum.",
    "replaced": "What corrections had to use in place of the analysis's own models.",
    **_VISIT,
    "age": "The patient's, in years.",
    "sex": "The patient's: female, male or other.",
    "education": "The patient's, in years.",
    "examiner": "Who saw the patient.",
    "tasks": "The named tasks in the recording, in order. The measures cover all of it.",
    "role_is_doubtful": (
        "1 if it is in doubt who the patient is or how many spoke, so nobody is screened, else 0."
    ),
}
WORD_COLUMNS = {
    **_WHO,
    "start": "Seconds; empty where the word has no time of its own.",
    "end": "Seconds; empty where the word has no time of its own.",
    "word": "As written, with its punctuation.",
    "pos": "Penn Treebank tag. A contraction has its parts' tags joined: I'm is PRPVBP.",
    "edit_term": "1 for a filler or an aside such as I mean, else 0.",
    "reparandum": "1 for a word that a repair takes back, else 0.",
    "repair_onset": "1 for a repair's first word, or the word after a delete, else 0.",
    "utterance_end": "1 for an utterance's last word, else 0.",
    "disfluency_tag": "f, e, rpS-N (the reparandum starts N own words back), rpMid, rpnRep, rpnSub "
    "or rpnDel. A one-word repair has two, as in rpS-1_rpnRep.",
    "utterance_tag": "B, I, E or S: begins, is inside, ends or is a whole utterance. The paper's "
    "own four tags would be taken for formulas by a spreadsheet.",
    "left_out": "1 for a word that no measure counts, as the user or the file says, else 0.",
    "repair_probability": "At a repair's onset, the tagger's probability that it is one. Empty "
    "where a person marked it, and for a tagger that was never calibrated.",
    "task": "The named task that the word is in, if any.",
    **_VISIT,
}
_UTTERANCE_TAGS = {".w-": "B", "-w-": "I", "-w.": "E", ".w.": "S"}


def _feature_columns() -> Iterator[tuple[str, str]]:
    yield from _WHO.items()
    yield "role", "patient, clinician or other."
    for name, measure in MEASURES.items():
        yield name, measure.definition
        if name == "repairs_per_utterance":
            yield (
                "reference_screen",
                f"typical or elevated against the reference group; not_assessed under {MIN_WORDS} "
                "words. Not a diagnosis.",
            )
    for name in COUNTS:
        yield (
            f"{name}_percentile",
            f"Where the rate of `{name}` lies in the reference group, 0 to 100.",
        )
    for name in RATES:
        yield f"{name}_low", f"Lower end of the 95% interval of `{name}`."
        yield f"{name}_high", f"Upper end of the 95% interval of `{name}`."
    yield from _AFTER_MEASURES.items()


FEATURE_COLUMNS = dict(_feature_columns())
DICTIONARY_COLUMNS = ("file", "column", "unit", "definition", "flucalc")


def dictionary_rows() -> Iterator[Row]:
    for file, columns in (("features.csv", FEATURE_COLUMNS), ("words.csv", WORD_COLUMNS)):
        for column, definition in columns.items():
            measure = MEASURES.get(column) if columns is FEATURE_COLUMNS else None
            unit, flucalc = (measure.unit, measure.flucalc) if measure else ("", "")
            cells = (file, column, unit, definition.replace("`", ""), flucalc)
            yield dict(zip(DICTIONARY_COLUMNS, cells, strict=True))


def prediction_cells(prediction: Prediction | None) -> Row:
    if prediction is None:
        return {}
    return {"model_probability": prediction.probability, "model_note": str(prediction)}


def feature_row(analysis: Analysis, speaker: Speaker) -> Row:
    provenance = analysis.provenance
    stream = analysis.transcript.streams[speaker.name]
    return {
        "recording": analysis.recording,
        "speaker": speaker.name,
        "role": speaker.role.value,
        **speaker.measures,
        "reference_screen": speaker.screen.verdict.value,
        **{f"{name}_percentile": value for name, value in speaker.screen.percentiles.items()},
        "role_is_guess": int(analysis.roles_guessed),
        "screen_drivers": " ".join(speaker.screen.drivers),
        "reference_group": analysis.reference.name,
        **prediction_cells(speaker.prediction),
        "source": provenance.source,
        "counted_from": str(provenance.counted_from),
        **{f"{name}_agreement": score for name, score in analysis.agreement(speaker.name).items()},
        "tagger": provenance.tagger,
        "words_left_out": len(analysis.left_out.intersection(stream)),
        "corrections": analysis.corrected,
        "path": provenance.settings.get("path"),
        "clinic_version": provenance.versions.get("clinic"),
        "recogniser": str(provenance.recipe.recogniser or ""),
        "replaced": " ".join(analysis.replaced),
        **analysis.visit.cells(),
        "tasks": "; ".join(task.name for task in analysis.tasks),
        "role_is_doubtful": int(analysis.in_doubt),
    }


def feature_rows(analysis: Analysis) -> list[Row]:
    return [feature_row(analysis, speaker) for speaker in analysis.speakers]


def word_rows(analysis: Analysis) -> Iterator[Row]:
    transcript = analysis.transcript
    for position, (word, tags) in enumerate(zip(transcript.words, transcript.tags, strict=True)):
        cells = (
            analysis.recording,
            word.speaker,
            word.start,
            word.end,
            word.text,
            tags.pos,
            int(tags.edit_term),
            int(position in transcript.reparandum_words),
            int(tags.reach > 0),
            int(tags.ends_utterance),
            tags.disfluency,
            _UTTERANCE_TAGS[tags.utterance],
            int(position in analysis.left_out),
            None if tags.probability is None else round(tags.probability, 2),
            analysis.version.task_names.get(word.id, ""),
            analysis.visit.patient,
            analysis.visit.date,
        )
        yield dict(zip(WORD_COLUMNS, cells, strict=True))
