"""A paragraph on a model's methods for a paper, with the works that it cites."""

from collections.abc import Iterator

import msgspec

from clinic.cohort.blocks.speech import SOUND, TAGS, WORDS
from clinic.cohort.manifest import Manifest
from clinic.cohort.plan import SVM
from clinic.cohort.results import Folds
from clinic.core.method import MARKS, Method, Source
from clinic.report.validation_tables import ValidationResults, are_clinicians
from clinic.report.wording import feature_label, listed

_WORKS = {
    "Benjamini and Hochberg 1995": "Controlling the false discovery rate. Journal of the Royal "
    "Statistical Society B 57, 289-300.",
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
    "Rohanian, Hough and Purver 2020": "Multi-modal fusion with gating using audio, lexical and "
    "disfluency features for Alzheimer's dementia recognition from spontaneous speech. "
    "Interspeech.",
    "Srivastava, Greff and Schmidhuber 2015": "Highway networks. arXiv:1505.00387.",
    "Wieting and Kiela 2019": "No training required: exploring random encoders for sentence "
    "classification. ICLR.",
}


def describe_methods(results: ValidationResults, manifest: Manifest) -> tuple[str, list[str]]:
    """Write the paragraph, and a line for each work that it cites."""
    text = " ".join([*_data(results), *_model(results, manifest), *_validation(results)])
    versions = listed(f"{name} {version}" for name, version in manifest.versions.items())
    text += f" The random seed was {manifest.plan.seed}, and the software was {versions}."
    return text, [f"{authors}. {work}" for authors, work in _WORKS.items() if authors in text]


def _data(results: ValidationResults) -> Iterator[str]:
    methods = msgspec.convert(results["methods"], list[Method])
    task = f", in the task {results['task']}" if results["task"] else ""
    yield f"We analysed {results['rows']} samples of speech from {results['people']} people{task}."
    if are_clinicians(results):
        yield (
            "The people were clinicians, and each sample had its patient's label. No clinician "
            "and no patient was in both the training and the test side of a fold. Table 1's "
            "standard errors are from a jackknife over the clinicians."
        )
    if methods:
        yield f"They were {listed(map(str, methods))}."
    if any(method.source is Source.RECOGNISED for method in methods):
        yield "Speech was recognised verbatim with Whisper (Radford et al. 2023)."
    if any(method.counter not in ("", MARKS) for method in methods):
        yield "Disfluencies were tagged by clinic's model, after Rohanian and Hough 2020."


def _model(results: ValidationResults, manifest: Manifest) -> Iterator[str]:
    goal = f"estimate {results['target']}" if results["target"] else f"detect {results['positive']}"
    vectors = (
        f"the mean of frozen word vectors from {manifest.plan.encoder} (Reimers and Gurevych 2019)"
    )
    if results["model"] == SVM:
        inputs = [feature_label(name).lower() for name in results["features"]]
        inputs += [vectors] if results["blocks"] else []
        yield (
            f"To {goal}, a support vector machine with a "
            f"{'linear' if results['blocks'] else 'radial'} kernel (Pedregosa et al. 2011) was "
            f"given: {'; '.join(inputs)}. Its settings were chosen in four inner folds."
        )
        return
    blocks = {
        SOUND: "statistics of the speaker's MFCCs, spectral shape (McFee et al. 2015) and pitch",
        WORDS: vectors,
        TAGS: "the words' disfluency tags, pauses and surprisal",
    }
    yield (
        f"To {goal}, we used gated fusion, after Rohanian, Hough and Purver 2020, of: "
        f"{'; '.join(blocks[name] for name in results['blocks'])}."
    )
    if {SOUND, TAGS}.intersection(results["blocks"]):
        yield (
            "Sequences of frames or tags were also read by bidirectional LSTMs with fixed random "
            "weights (Wieting and Kiela 2019)."
        )
    yield (
        "Each input had a ridge read-out. Their leave-one-person-out scores trained a gate for "
        "each, and three highway layers (Srivastava, Greff and Schmidhuber 2015)."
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
    intervals = (
        "t intervals on the log scale for errors, and Fisher's for r"
        if results["target"]
        else "score intervals, for the AUC after Newcombe 2006"
    )
    yield (
        f"We give 95% {intervals}. They count people, and double the variance because "
        "cross-validated scores depend on each other."
    )
    yield f"Chance was tested with {results['permutations']} permutations of the untuned model."
    if test := results.get("test"):
        yield f"The final model was then scored on {test['people']} other people."
    yield "Table 1's p-values are corrected after Benjamini and Hochberg 1995."
    if results["covariates"]:
        yield f"Its effects are adjusted for {listed(results['covariates'])} by least squares."
