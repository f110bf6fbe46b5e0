"""A paragraph on a model's methods for a paper, with the works that it cites."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from clinic.cohort.blocks.speech import SOUND, TAGS, WORDS
from clinic.cohort.fitting import design
from clinic.cohort.manifest import Manifest
from clinic.cohort.plan import FUSION, SVM
from clinic.cohort.results import Folds, sentences
from clinic.core.method import MARKS, Method, Source
from clinic.core.plurals import counted
from clinic.languages import get_language, language_codes
from clinic.report.html import DEMONSTRATION
from clinic.report.validation_tables import ValidationResults, are_clinicians
from clinic.report.wording import feature_label, in_sentence, listed

_TAGGERS = {
    "multitask": "clinic's multi-task LSTM, after Rohanian and Hough 2020",
    "transformer": "clinic's transformer, after Rohanian and Hough 2021",
}
_WORKS = {
    "Airola et al. 2011": "An experimental comparison of cross-validation techniques for "
    "estimating the area under the ROC curve. Computational Statistics & Data Analysis 55, "
    "1828-1844.",
    "Benjamini and Hochberg 1995": "Controlling the false discovery rate. Journal of the Royal "
    "Statistical Society B 57, 289-300.",
    "Besag and Clifford 1991": "Sequential Monte Carlo p-values. Biometrika 78, 301-304.",
    "McFee et al. 2015": "librosa: audio and music signal analysis in Python. Proceedings of the "
    "14th Python in Science Conference, 18-24.",
    "Newcombe 2006": "Confidence intervals for an effect size measure based on the Mann-Whitney "
    "statistic, part 2. Statistics in Medicine 25, 559-573.",
    "Pedregosa et al. 2011": "Scikit-learn: machine learning in Python. Journal of Machine "
    "Learning Research 12, 2825-2830.",
    "Radford et al. 2023": "Robust speech recognition via large-scale weak supervision. ICML.",
    "Reimers and Gurevych 2019": "Sentence-BERT: sentence embeddings using Siamese BERT-networks. "
    "EMNLP-IJCNLP.",
    "Rohanian and Hough 2020": "Re-framing incremental deep language models for dialogue "
    "processing with multi-task learning. COLING.",
    "Rohanian and Hough 2021": "Best of both worlds: making high accuracy non-incremental "
    "transformer-based disfluency detection incremental. ACL-IJCNLP, 3693-3703.",
    "Rohanian, Hough and Purver 2020": "Multi-modal fusion with gating using audio, lexical and "
    "disfluency features for Alzheimer's dementia recognition from spontaneous speech. "
    "Interspeech.",
    "Sekoyan et al. 2025": "Canary-1B-v2 & Parakeet-TDT-0.6B-v3: efficient and high-performance "
    "models for multilingual ASR and AST. arXiv:2509.14128.",
    "Srivastava, Greff and Schmidhuber 2015": "Highway networks. arXiv:1505.00387.",
    "Wieting and Kiela 2019": "No training required: exploring random encoders for sentence "
    "classification. ICLR.",
}


def describe_methods(results: ValidationResults, manifest: Manifest) -> tuple[str, list[str]]:
    """Write the paragraph, and a line for each work that it cites."""
    parts = [_data(results), _model(results, manifest), _validation(results), _test_set(results)]
    text = " ".join(sentence for part in (*parts, _table_one(results)) for sentence in part)
    versions = listed(f"{name} {version}" for name, version in manifest.versions.items())
    text += f" The random seed was {manifest.plan.seed}, and the software was {versions}."
    return text, [f"{authors}. {work}" for authors, work in _WORKS.items() if authors in text]


def _data(results: ValidationResults) -> Iterator[str]:
    methods = msgspec.convert(results["methods"], list[Method])
    task = f", in the task {results['task']}" if results["task"] else ""
    if results["demonstration"]:
        yield DEMONSTRATION
    people = counted(results["people"], "person", "people")
    yield f"We analysed {counted(results['rows'], 'sample')} of speech from {people}{task}."
    if are_clinicians(results):
        yield (
            "The people were clinicians, and each sample had its patient's label. No clinician "
            "and no patient was in both the training and the test side of a fold. Table 1's "
            "standard errors are from a jackknife over the clinicians."
        )
    if methods:
        # A tagger's checksum tells a reader nothing, and its name follows.
        kinds = (each if each.counter == MARKS else Method(each.source) for each in methods)
        if sources := [name for name in dict.fromkeys(map(str, kinds)) if name]:
            yield f"The samples were {listed(sources)}."
    if any(method.source is Source.RECOGNISED for method in methods):
        # A release that stored no names had no recogniser but Whisper.
        names = [_recogniser(name) for name in results.get("recognisers", ())]
        yield f"Speech was recognised with {listed(names) or 'Whisper (Radford et al. 2023)'}."
    if any(method.counter not in ("", MARKS) for method in methods):
        names = [_tagger(name) for name in results.get("taggers", ())]
        yield f"Disfluencies were tagged by {listed(names) or 'an automatic tagger'}."


def _tagger(name: str) -> str:
    if name in _TAGGERS:
        return _TAGGERS[name]
    for language in map(get_language, language_codes()):
        if name in language.models.taggers:
            return f"clinic's LSTM for {language.name}, after Rohanian and Hough 2020"
    return f"the tagger {name}"


def _recogniser(name: str) -> str:
    from clinic.speech.recognisers.weights import MODEL_NAMES, PARAKEET  # It imports torch.

    if name == PARAKEET:
        return "Parakeet TDT 0.6B v3 (Sekoyan et al. 2025)"
    if name in MODEL_NAMES:
        return f"Whisper {name} (Radford et al. 2023)"
    return f"the recogniser {name}" if name else "an unnamed recogniser"


def _model(results: ValidationResults, manifest: Manifest) -> Iterator[str]:
    goal = f"estimate {results['target']}" if results["target"] else f"detect {results['positive']}"
    vectors = f"frozen word vectors from {manifest.plan.encoder} (Reimers and Gurevych 2019)"
    if results["model"] == SVM:
        inputs = [in_sentence(feature_label(name)) for name in results["features"]]
        inputs += [f"the mean of {vectors}"] if results["blocks"] else []
        yield (
            f"To {goal}, a support vector machine with a "
            f"{'linear' if results['blocks'] else 'radial'} kernel (Pedregosa et al. 2011) was "
            f"given: {'; '.join(inputs)}. Its settings were chosen in four inner folds."
        )
        return
    described = {
        SOUND: "statistics of the speaker's MFCCs, spectral shape (McFee et al. 2015) and pitch",
        WORDS: vectors,
        TAGS: "the words' disfluency tags, pauses, surprisal and length",
    }
    blocks = "; ".join(described[name] for name in results["blocks"])
    if results["model"] == FUSION:
        yield f"To {goal}, a gated network after Rohanian, Hough and Purver 2020 read: {blocks}."
        yield from _network(results["blocks"])
        return
    yield f"To {goal}, we stacked ridge regressions, one on the means of each of: {blocks}."
    if not results.get("gate_usage"):
        yield "Their penalties, and their weights in a sum, were chosen on left-out people."
        return
    # Only a model of release 0.2.0 has gates.
    if {SOUND, TAGS}.intersection(results["blocks"]):
        yield (
            "Sequences of frames or tags were also read by bidirectional LSTMs with fixed random "
            "weights (Wieting and Kiela 2019)."
        )
    yield (
        "The regressions' leave-one-person-out scores trained a gate for each, and three highway "
        "layers (Srivastava, Greff and Schmidhuber 2015)."
    )
    if not results["target"]:
        yield "Log-odds that varied less than they would by chance were stretched to that spread."


def _network(blocks: Sequence[str]) -> Iterator[str]:
    if SOUND in blocks:
        yield (
            f"The {design.INPUTS} acoustic statistics that correlated most with the target were "
            f"read in windows of {design.WINDOWS['sound']} half-seconds."
        )
    if WORDS in blocks:
        yield (
            f"The word vectors were reduced to at most {design.INPUTS} principal components, and "
            f"read in windows of {design.WINDOWS['words']} words."
        )
    yield (
        f"Each branch was a bidirectional LSTM with {design.LAYERS} layers of {design.UNITS} "
        f"units. Their mean states passed through {design.HIGHWAY_LAYERS} highway layers "
        "(Srivastava, Greff and Schmidhuber 2015), and all were trained together with Adam. We "
        f"averaged {design.NETWORKS} such networks, and calibrated them on the people whom each "
        "had left out."
    )


def _validation(results: ValidationResults) -> Iterator[str]:
    folds = {
        Folds.LEAVE_ONE_OUT: "leave-one-person-out",
        Folds.TEN: "ten-fold",
        Folds.LEAVE_SITE_OUT: f"leave-one-{results.get('leave_out')}-out",
    }[results["folds"]]
    yield (
        f"Performance was estimated by {folds} cross-validation, with each person's samples kept "
        "together and all scaling, tuning and calibration inside the folds."
    )
    if results["folds"] == Folds.LEAVE_ONE_OUT:
        unless = ", unless the clinician had seen both groups" if are_clinicians(results) else ""
        yield (
            "To keep the mix of classes constant, one random person of the other class was also "
            f"left out of each fold's training{unless}."
        )
    if results.get("auc_within_folds"):
        yield (
            "The AUC was the share of rightly ordered pairs among those that one fold's model "
            "scored without having seen either (Airola et al. 2011)."
        )
    elif not results["target"]:
        yield "The AUC was computed from all the folds' scores together."
    intervals = (
        "t intervals on the log scale for errors, and Fisher's for r"
        if results["target"]
        else "score intervals, for the AUC after Newcombe 2006"
    )
    yield (
        f"We give 95% {intervals}. For cross-validated figures they count people, and double the "
        "variance because the scores depend on each other."
    )
    count = results["permutations"]
    if results.get("permuted_untuned"):
        yield f"Chance was tested with {count} permutations of a simpler, untuned model."
    elif count:
        yield (
            f"Chance was tested by repeating the whole validation on {count} permutations of the "
            "labels, stopping early if p could no longer reach .05 (Besag and Clifford 1991)."
        )


def _test_set(results: ValidationResults) -> Iterator[str]:
    if not (test := results.get("test")):
        return
    people = counted(test["people"], "other person", "other people")
    yield (
        f"The final model was then scored on {counted(test['rows'], 'sample')} from {people}, "
        "whose intervals have the usual variance, not doubled."
    )
    if unscored := sentences(test.get("unscored", ())):
        reasons = "; ".join(f"{reason} ({count})" for reason, count in Counter(unscored).items())
        yield (
            f"The test set's figures leave out {counted(len(unscored), 'labelled sample')} that "
            f"the model would not score, for these reasons: {reasons}."
        )


def _table_one(results: ValidationResults) -> Iterator[str]:
    yield "Table 1's p-values are corrected after Benjamini and Hochberg 1995."
    if results["covariates"]:
        yield f"Its effects are adjusted for {listed(results['covariates'])} by least squares."
