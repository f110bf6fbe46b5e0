"""The columns of features.csv and words.csv, and the cells of their rows."""

from collections.abc import Iterable, Iterator

from clinic.core.analysis import Analysis, Speaker
from clinic.core.reference import COUNTS
from clinic.core.screens import Prediction, Screen
from clinic.formats.tables.cells import Cell
from clinic.measures.catalogue import MEASURES, RATES, is_newer
from clinic.measures.row import Cells, FeatureRow
from clinic.screening.counts import COMPARED, WITH_NORMS, WITH_QUANTILES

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
    "recogniser": "The recogniser that heard or timed the words, and its weights' checksum.",
    "replaced": "What corrections had to use in place of the analysis's own models.",
    **_VISIT,
    "age": "The patient's, in years.",
    "sex": "The patient's: female, male or other.",
    "education": "The patient's, in years.",
    "examiner": "Who saw the patient.",
    "tasks": "The tasks in the recording, in order. tasks.csv has the measures of each.",
    "role_is_doubtful": (
        "1 if it is in doubt who the patient is, how many spoke or in what language, so that "
        "nobody is screened, else 0."
    ),
    "screen_note": "Why there is no verdict, or what the comparison allows for.",
    "looks_tidied": "1 for a transcript with hardly a filler or a repeat from anyone, else 0.",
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
                "typical or elevated in disfluency against the reference group, or not_assessed. "
                "Not a diagnosis.",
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
    for name in COMPARED:
        yield f"screened_{name}", f"`{name}` outside word lists and other tests, as it is screened."
    for name in (*WITH_NORMS, *WITH_QUANTILES):
        if name not in COUNTS:
            yield f"{name}_percentile", f"Where `{name}` lies in the reference group, if it has it."
    yield "model_estimate", "A cohort regression's estimate of its target. Not a diagnosis."
    yield (
        "word_finding_screen",
        "typical or elevated in signs of word-finding trouble against the reference group, or "
        "not_assessed. Not a diagnosis.",
    )
    yield "language", "The code of the language that was spoken, such as en."


def keep_released_places(columns: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Move the columns of newer measures to the end, so that no released column changes place."""
    return dict(sorted(columns, key=lambda column: is_newer(column[0])))


FEATURE_COLUMNS = keep_released_places(_feature_columns())


def prediction_cells(prediction: Prediction | None) -> dict[str, Cell]:
    """Return the cells that depend on a cohort model."""
    if prediction is None:
        return dict.fromkeys(("model_probability", "model_estimate", "model_note"))
    return {
        "model_probability": prediction.probability,
        "model_estimate": prediction.estimate,
        "model_note": str(prediction),
    }


def screen_cells(screen: Screen, reference_name: str) -> dict[str, Cell]:
    """Return the cells that depend on the reference group."""
    percentiles = {
        f"{n}_percentile": screen.percentiles.get(n) for n in (*WITH_NORMS, *WITH_QUANTILES)
    }
    return {
        **percentiles,
        "reference_screen": screen.verdict.value,
        "word_finding_screen": screen.word_finding.value,
        "screen_drivers": " ".join(screen.drivers),
        "screen_note": screen.note,
        "reference_group": reference_name,
    }


def provenance_cells(analysis: Analysis) -> dict[str, Cell]:
    """Return the cells that say how an analysis was made, which all of its rows share."""
    provenance = analysis.provenance
    return {
        "role_is_guess": int(analysis.roles_guessed),
        "source": provenance.source,
        "counted_from": str(provenance.counted_from),
        "tagger": provenance.tagger,
        "corrections": analysis.corrected,
        "clinic_version": provenance.versions.get("clinic"),
        "recogniser": str(provenance.recipe.recogniser or ""),
        "replaced": " ".join(analysis.replaced),
        "tasks": "; ".join(task.name for task in analysis.tasks),
    }


def feature_row(analysis: Analysis, speaker: Speaker) -> dict[str, Cell]:
    """Return one speaker's row of features.csv."""
    cells = {
        **FeatureRow.of(analysis, speaker).cells(),
        **provenance_cells(analysis),
        **screen_cells(speaker.screen, analysis.reference.name),
        **prediction_cells(speaker.prediction),
    }
    return {column: cell for column, cell in cells.items() if column in FEATURE_COLUMNS}


def feature_rows(analysis: Analysis) -> list[Cells]:
    """Return an analysis's rows of features.csv."""
    return [feature_row(analysis, speaker) for speaker in analysis.speakers]


def word_rows(analysis: Analysis) -> Iterator[Cells]:
    """Yield an analysis's rows of words.csv."""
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
