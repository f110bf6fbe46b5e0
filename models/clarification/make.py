"""Fit the model of clarification requests, and print its card's figures: SWITCHBOARD_FOLDER."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from clinic.core.transcript import TaggedTranscript, Tags, Word
from clinic.dialogue.sentences import Dialogue
from clinic.languages import ENGLISH
from clinic.measures.clarification import (
    MODEL_FILE,
    MODEL_FORMAT,
    Exchange,
    RequestModel,
    find_requests,
    list_candidates,
    list_features,
)
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.swda import TRAINING, parse_side
from clinic.training.evaluation.counts import DetectionCounts

FOLDER = Path(__file__).parent
HELD_OUT, TEST = "4[5-9]??", "4[01]??"
_MIN_EXAMPLES = 3  # A rarer feature would only name its examples.
_REGULARISATION = 0.3  # scikit-learn's C.
_SYNTHETIC_WEIGHT = 2.0
_UNMARKED_WEIGHT = 0.5
_SMALLEST_WEIGHT = 0.02  # In log odds. Dropping smaller ones keeps the file small.
_THRESHOLD = 0.33  # A calibrated model has its best F-score at half that score, here about .66.
_FOLDS = 5


class Act(NamedTuple):
    """One dialogue act, with its tag in Switchboard's scheme."""

    speaker: str
    tag: str
    words: list[str]

    @property
    def is_request(self) -> bool:
        """Whether it signals non-understanding (br), or is a reformulation (bf) that asks."""
        asks = any("?" in word for word in self.words)
        return self.tag.startswith("br") or (self.tag.startswith("bf") and asks)


class Example(NamedTuple):
    exchange: Exchange
    is_request: bool
    call: int
    weight: float


def read_calls(source: Path, numbers: str) -> Iterator[list[Act]]:
    for content in corpus_files(source, f"sw_*_{numbers}.utt.csv").values():
        acts = []
        for row in csv.DictReader(io.StringIO(content.decode())):
            if words := [word.text for word in parse_side([(row["text"], "")]).words]:
                acts.append(Act(row["caller"], row["act_tag"], words))
        yield acts


def read_synthetic() -> Iterator[list[Act]]:
    for line in (FOLDER / "data" / "exchanges.txt").read_text().splitlines():
        if not line.startswith("#"):
            before, sentence, reply = (part.split() for part in line[1:].split("|"))
            tag = "br" if line.startswith("+") else "qy"
            yield [Act("A", "sd", before), Act("B", tag, sentence), Act("A", "sd", reply)]


def as_dialogue(acts: Sequence[Act], *, is_punctuated: bool) -> tuple[Dialogue, list[int]]:
    """Return the acts as a dialogue, with the number of each word's act."""
    words, tags, numbers = [], [], []
    within, last = Tags(), Tags(ends_utterance=True)
    for number, act in enumerate(acts):
        for text in act.words:
            words.append(Word(text if is_punctuated else re.sub("[,.?!]", "", text), act.speaker))
        tags += [within] * (len(act.words) - 1) + [last]
        numbers += [number] * len(act.words)
    return Dialogue(TaggedTranscript(tuple(words), tags=tuple(tags)), {}), numbers


def list_examples(calls: Sequence[list[Act]], weight: float = 1) -> Iterator[Example]:
    """Yield each candidate sentence twice: with its transcript's punctuation, and without."""
    for call, acts in enumerate(calls):
        for is_punctuated, share in ((True, 1), (False, _UNMARKED_WEIGHT)):
            dialogue, numbers = as_dialogue(acts, is_punctuated=is_punctuated)
            for sentence, _, exchange in list_candidates(dialogue):
                is_request = any(
                    acts[numbers[i]].is_request for i in (*sentence.positions, sentence.last)
                )
                yield Example(exchange, is_request, call, weight * share)


def fit(real: Sequence[Example], synthetic: Sequence[Example]) -> RequestModel:
    """Fit the weights, and print their cross-validated score on the real calls."""
    examples = [*real, *synthetic]
    columns = CountVectorizer(
        analyzer=lambda each: list_features(each.exchange, ENGLISH), min_df=_MIN_EXAMPLES
    )
    features = columns.fit_transform(examples)
    labels = np.array([each.is_request for each in examples])
    weights = np.array([each.weight for each in examples])
    regression = LogisticRegression(C=_REGULARISATION, solver="liblinear", intercept_scaling=10)
    chances = cross_val_predict(
        regression,
        features,
        labels,
        groups=[each.call for each in examples],
        cv=GroupKFold(_FOLDS),
        method="predict_proba",
        params={"sample_weight": weights},
    )[:, 1]
    punctuated = [n for n, each in enumerate(real) if each.exchange.is_question is not None]
    found = [n for n in punctuated if chances[n] >= _THRESHOLD]
    counts = DetectionCounts.of(found, [n for n in punctuated if labels[n]])
    print(f"cross-validated, of the sentences that it judges: {describe(counts)}")
    regression.fit(features, labels, weights)
    named = zip(columns.get_feature_names_out(), regression.coef_[0].tolist(), strict=True)
    kept = {name: round(weight, 3) for name, weight in named if abs(weight) >= _SMALLEST_WEIGHT}
    return RequestModel(kept, round(float(regression.intercept_[0]), 3), _THRESHOLD)


def score(calls: Sequence[list[Act]], *, is_punctuated: bool) -> DetectionCounts:
    """Score the shipped model by dialogue act. A found sentence stands for its last act."""
    total = DetectionCounts()
    for acts in calls:
        dialogue, numbers = as_dialogue(acts, is_punctuated=is_punctuated)
        found = [numbers[finding.quote[-1]] for finding in find_requests(dialogue)]
        total += DetectionCounts.of(found, [n for n, act in enumerate(acts) if act.is_request])
    return total


def describe(counts: DetectionCounts) -> str:
    return f"F {counts.f1 or 0:.2f}, {counts}"


if __name__ == "__main__":
    source = Path(sys.argv[1])
    calls = [*read_calls(source, TRAINING), *read_calls(source, HELD_OUT)]
    real = list(list_examples(calls))
    synthetic = list(list_examples(list(read_synthetic()), _SYNTHETIC_WEIGHT))
    (FOLDER / MODEL_FILE).write_bytes(MODEL_FORMAT.encode(fit(real, synthetic)))
    test = list(read_calls(source, TEST))
    print(f"test: {describe(score(test, is_punctuated=True))}")
    print(f"test, without punctuation: {describe(score(test, is_punctuated=False))}")
